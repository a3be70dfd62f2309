"""Recurring background work."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot import metrics
from bot.contracts import Gone, Hidden, Unavailable
from bot.errors import Problem
from bot.models.meter import charging
from bot.models.providers import ModelFailed
from bot.net.http import CouldNotRead
from bot.storage.database import AWAY

if TYPE_CHECKING:
    from bot.app import App

log = logging.getLogger(__name__)

Work = Callable[[], Awaitable[Any]]
_FIRST_RUN_WITHIN = 600  # seconds; or a bot that restarts often would never get to its hourly work


class Jobs:
    """Runs its jobs for the length of an `async with`."""

    def __init__(self, app: "App") -> None:
        """Starts with the core's and the cogs', of those that fall to this process."""
        self._scheduler = AsyncIOScheduler(timezone=UTC)
        self._running: dict[Work, asyncio.Task[None]] = {}
        self.leads = app.directory.shards.owns(None)
        self.every(2, app.options.refresh)
        self.every(10, app.retention.apply)
        if self.leads:
            self.every(1, app.archive.finish_deleting)
            self.every(1, app.backups.ledger.ship)
            self.every(60, app.tools.expire)
            self.every(3600, app.retention.expire_records)
        for job in app.declared.jobs:
            if self.leads or job.every_shard:
                self.every(job.seconds, job.handler, job.cog.name)

    def every(self, seconds: float, work: Work, feature: str = "background") -> None:
        first = datetime.now(UTC) + timedelta(seconds=seconds if seconds > 3600 else min(seconds, _FIRST_RUN_WITHIN))
        how = {"next_run_time": first, "coalesce": True, "misfire_grace_time": None}
        self._scheduler.add_job(self._tick, "interval", [work, feature], seconds=seconds, **how)

    async def __aenter__(self) -> None:
        self._scheduler.start()

    async def __aexit__(self, *_: object) -> None:
        self._scheduler.pause()
        await asyncio.sleep(0)  # a tick may already be on its way
        self._scheduler.shutdown(wait=False)
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _tick(self, work: Work, feature: str) -> None:
        # The tasks are ours, not the scheduler's, so that leaving can wait for them to end.
        if work not in self._running or self._running[work].done():
            self._running[work] = asyncio.create_task(_run(work, feature))


async def _run(work: Work, feature: str) -> None:
    try:
        with charging(feature):
            await work()
        return
    except (Problem, ModelFailed, CouldNotRead, Hidden, Gone, Unavailable, *AWAY) as error:
        log.warning("Background work is waiting: %s", error)
    except Exception:
        log.exception("Background work failed, and will be tried again")
    metrics.JOB_FAILURES.labels(work.__qualname__).inc()
    await asyncio.sleep(5)
