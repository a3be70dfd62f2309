"""Reads the main text of a page, through the guarded client."""

import asyncio
import json
import re
import sys
from asyncio.subprocess import DEVNULL, PIPE
from datetime import UTC, datetime
from pathlib import Path

from bot.app import App
from bot.net.cache import Cache
from bot.net.http import CouldNotRead, Fetched
from cogs.web.sources import Page, WebSettings

_MOST_BYTES = 3_000_000
_READABLE = ("text/html", "application/xhtml+xml", "text/plain", "text/markdown", "application/json")
_PROGRAM = Path(__file__).with_name("extracting.py")
_SECONDS_TO_EXTRACT, _AT_ONCE = 15, 2


class Pages:
    def __init__(self, app: App, settings: WebSettings) -> None:
        self._app, self._seconds = app, settings.timeout_seconds
        self._cache, self._extracting = Cache[Page](settings.cache_seconds, most=32), asyncio.Semaphore(_AT_ONCE)

    async def read(self, url: str) -> Page:
        """Its text is empty if it has none, or is not a page. Raises CouldNotRead."""
        return await self._cache.get(url, lambda: self._read(url))

    async def _read(self, url: str) -> Page:
        fetched, title, text = await self._app.http.fetch(url, most_bytes=_MOST_BYTES, seconds=self._seconds), "", ""
        if fetched.content_type in _READABLE:
            try:
                async with asyncio.timeout(_SECONDS_TO_EXTRACT), self._extracting:
                    title, text = await extract(fetched)
            except TimeoutError:
                raise CouldNotRead("the page", "too_slow") from None
        return Page(title, fetched.url, text, datetime.now(UTC))


async def extract(fetched: Fetched) -> tuple[str, str]:
    """The title and the text. A page can be made to take minutes, and only a process can be stopped."""
    arguments = "-P", _PROGRAM, fetched.content_type, re.sub(r"[^\w-]", "", fetched.charset or "", flags=re.ASCII)
    # A stranger wrote the page, so its parser gets none of the secrets in the bot's environment.
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        *arguments,
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env={"PYTHONPATH": str(_PROGRAM.parents[2])},
    )
    try:
        printed, _ = await process.communicate(fetched.content)
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise CouldNotRead("the page", "unexpected")
    title, text = json.loads(printed)
    return title, text
