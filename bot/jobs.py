"""Recurring background work."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC
from typing import Any

import psycopg
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.errors import Problem, first_line
from bot.models.providers import ModelFailed

log = logging.getLogger(__name__)


class Jobs:
    """Runs its jobs for the length of an `async with`."""

    def __init__(self) -> None:
        self._scheduler = AsyncIOScheduler(timezone=UTC)
        self._running: dict[Callable[[], Awaitable[Any]], asyncio.Task[None]] = {}

    def every(self, seconds: float, work: Callable[[], Awaitable[Any]]) -> None:
        self._scheduler.add_job(self._tick, "interval", [work], seconds=seconds, coalesce=True, misfire_grace_time=None)

    async def __aenter__(self) -> None:
        self._scheduler.start()

    async def __aexit__(self, *_: object) -> None:
        self._scheduler.pause()
        await asyncio.sleep(0)  # a tick may already be on its way
        self._scheduler.shutdown(wait=False)
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _tick(self, work: Callable[[], Awaitable[Any]]) -> None:
        # The tasks are ours, not the scheduler's, so that leaving can wait for them to end.
        if work not in self._running or self._running[work].done():
            self._running[work] = asyncio.create_task(_run(work))


async def _run(work: Callable[[], Awaitable[Any]]) -> None:
    try:
        await work()
    except (Problem, ModelFailed, psycopg.OperationalError) as error:
        log.warning("Background work is waiting: %s", first_line(error))
        await asyncio.sleep(5)
    except Exception:
        log.exception("Background work failed, and will be tried again")
        await asyncio.sleep(5)
