"""Applies events to the archive one at a time, in order, and loses none to a database that is away."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import psycopg

from bot.storage.database import patiently

log = logging.getLogger(__name__)

_MOST_TOGETHER = 200
_SECONDS_OF_PATIENCE = 10
_MOST_HELD_UP = 10_000
Work = Callable[[], Awaitable[object]]


class Inbox:
    def __init__(self) -> None:
        self._queue: asyncio.Queue[Work] = asyncio.Queue()
        self._joinable: list[Any] | None = None  # the items of the last work in the queue, if it takes several
        self._waiting: set[asyncio.Event] = set()
        self._stalled = False
        self._held = 0  # events that have come since it stalled

    @property
    def is_swamped(self) -> bool:
        """Whether to leave out what can be read again later, as memory would not last through a long outage."""
        return self._held >= _MOST_HELD_UP

    def put(self, work: Work) -> None:
        self._held += self._stalled
        self._joinable = None
        self._queue.put_nowait(work)

    def put_together(self, work: Callable[[list[Any]], Awaitable[object]], item: Any) -> None:
        """Items that come in a row, while earlier work is being done, are given to one call of `work`."""
        items = self._joinable
        if items is None or len(items) == _MOST_TOGETHER:
            self.put(partial(work, items := []))
        else:
            self._held += self._stalled
        items.append(item)
        self._joinable = items

    async def caught_up(self) -> None:
        """Returns when everything put so far is done, so that a question sees a deletion that came before it.

        Raises OperationalError once the database has held events up for longer than a restart takes.
        """
        woken, reached = asyncio.Event(), False

        async def mark() -> None:
            nonlocal reached
            reached = True
            woken.set()

        if not self._stalled:
            self.put(mark)
            self._waiting.add(woken)
            try:
                await woken.wait()
            finally:
                self._waiting.discard(woken)
        if not reached:
            raise psycopg.OperationalError("events are waiting for the database")

    async def run(self) -> None:
        while True:
            work = await self._queue.get()
            if self._queue.empty():
                self._joinable = None
            try:
                await patiently(work, partial(self._held_up, since=time.monotonic()))
            except Exception:
                log.exception("An event could not be applied; the next pass over its channel will make up for it")
            self._stalled, self._held = False, 0

    def _held_up(self, since: float) -> None:
        self._stalled = time.monotonic() - since > _SECONDS_OF_PATIENCE
        for woken in self._waiting if self._stalled else ():
            woken.set()
