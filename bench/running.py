"""Earshot on a database of the benchmark's own, never the operator's."""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from bot.app import App, open_app
from bot.files import CACHE_DIR, ROOT
from bot.settings import Settings

WORK = CACHE_DIR / "bench"  # archives are kept here, so that a second run need not build them


def open_archive(data_dir: Path, **settings: Any) -> AbstractAsyncContextManager[App]:
    return open_app(Settings(data_dir=data_dir, database_url=None, **settings))


@contextmanager
def scratch() -> Iterator[Path]:
    """On the same disk as the archives that are kept."""
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        yield Path(folder)


@contextmanager
def fresh_install(**settings: str) -> Iterator[None]:
    """Puts an empty DATA_DIR and these settings in the environment, and keeps `.env` out."""
    with scratch() as folder:
        os.environ.update(settings, DATA_DIR=str(folder), DATABASE_URL="", ENV_FILE=os.devnull, HEALTH_PORT="0")
        yield


@asynccontextmanager
async def bot_process() -> AsyncIterator[int]:
    """Runs the bot with the settings in the environment, and gives its process id."""
    process = await asyncio.create_subprocess_exec(sys.executable, ROOT / "main.py")
    try:
        yield process.pid
    finally:
        process.terminate()
        await process.wait()
