"""Runs code in the one engine that the operator chose, or not at all."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bot.errors import Problem
from bot.files import HOME
from bot.settings import Settings
from cogs.sandbox.bubblewrap import Bubblewrap
from cogs.sandbox.exchange import Outcome, exchange, on_the_host
from cogs.sandbox.guest.wire import MOST_MADE, Files
from cogs.sandbox.settings import MB, SandboxSettings
from cogs.sandbox.wording import refusal

log = logging.getLogger(__name__)

_SECONDS_IN_LINE = 20
_PAGE = 1 << 16  # the most that a tmpfs rounds a file up by


class Engine:
    def __init__(self, settings: SandboxSettings, core: Settings) -> None:
        self._settings, self._slots, self._probing = settings, asyncio.Semaphore(settings.runs_at_once), asyncio.Lock()
        self._private = [core.data_dir, core.backups, Path(os.environ.get("ENV_FILE") or HOME / ".env")]
        self.is_full = settings.engine == "bubblewrap"
        self._bubblewrap: Bubblewrap | None = None
        self._probed = False

    async def is_ready(self) -> bool:
        """Probes bubblewrap, the first time."""
        async with self._probing:
            if self.is_full and not self._probed:
                try:
                    bubblewrap = await asyncio.to_thread(Bubblewrap, self._settings.bubblewrap, self._private)
                    await bubblewrap.probe()
                    self._bubblewrap = bubblewrap
                except Problem as problem:
                    log.warning(
                        "No code will run, as bubblewrap failed its probe: %s. It needs Linux, bubblewrap 0.8 or "
                        "later and user namespaces. Mend that and restart, or unset SANDBOX_ENGINE.",
                        problem,
                    )
                self._probed = True
        return not self.is_full or self._bubblewrap is not None

    async def run(self, locale: str, code: str, language: str, files: Files) -> Outcome:
        """Raises Refusal."""
        if not await self.is_ready():
            raise refusal(locale, "unprobed")
        if language != "python" and not self.is_full:
            raise refusal(locale, "no_shell")
        settings = self._settings
        room = settings.quota_mb * MB
        job = {"seconds": settings.seconds, "memory": settings.memory_mb * MB, "processes": settings.processes}
        command = on_the_host("subset")
        if self._bubblewrap:
            command = self._bubblewrap.command(room + sum(map(len, files.values())) + _PAGE * (len(files) + MOST_MADE))
        async with self._slot(locale):
            outcome = await exchange(command, {**job, "room": room, "code": code, "language": language}, files)
        if outcome.ending == "broken":  # its last words are not logged, as they may be the person's
            log.warning("A run in %s ended without an answer", settings.engine)
            return Outcome("broken")
        return outcome

    async def sheets(self, locale: str, workbook: bytes) -> Outcome:
        """A CSV for each, by its name. Raises Refusal."""
        return await self._on_a_workbook("workbook", locale, workbook)

    async def defused(self, locale: str, workbook: bytes) -> bytes | None:
        """With no formula that reaches outside it. None if something else in it does. Raises Refusal."""
        return (await self._on_a_workbook("formulas", locale, workbook)).files.get("book")

    async def _on_a_workbook(self, program: str, locale: str, workbook: bytes) -> Outcome:
        job = {"seconds": self._settings.seconds, "room": self._settings.quota_mb * MB}
        async with self._slot(locale):
            return await exchange(on_the_host(program), job, {"book": workbook})

    @asynccontextmanager
    async def _slot(self, locale: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(_SECONDS_IN_LINE):
                await self._slots.acquire()
        except TimeoutError:
            raise refusal(locale, "busy") from None
        try:
            yield
        finally:
            self._slots.release()
