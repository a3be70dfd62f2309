"""Installs conda-forge's Postgres and pgvector, once."""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

from bot.errors import Problem, first_line
from bot.files import CACHE_DIR, locked

log = logging.getLogger(__name__)

VERSION = 18
_PAUSES = (0.5, 2)
_SECONDS_A_PACKAGE = 600


def postgres_programs() -> Path:
    """The folder of `postgres`, `initdb` and the rest."""
    # Root runs Postgres under another account, to which root's home is closed.
    cache = Path("/var/cache/earshot") if os.geteuid() == 0 else CACHE_DIR
    return install(cache) / "bin"


def install(cache: Path, channel: str = "conda-forge") -> Path:
    """Unless it is there. What an interrupted try has left is thrown away."""
    prefix, downloads = cache / f"postgres-{VERSION}", cache / "postgres.download"
    if not (prefix / "ready").exists():
        mask = os.umask(0o022)
        try:
            with locked(cache / "postgres.lock"):
                if not (prefix / "ready").exists():
                    log.info("Fetching Postgres (once, 42 MB)")
                    asyncio.run(_persevere(channel, prefix, downloads))
                    (prefix / "ready").touch()
        except Exception as error:
            raise Problem(
                f"Could not install Postgres in {cache}: {first_line(error)}. "
                "Check the network and the free space, or set DATABASE_URL."
            ) from error
        finally:
            os.umask(mask)
    return prefix


async def _persevere(channel: str, prefix: Path, downloads: Path) -> None:
    """rattler gives up on a package that breaks off."""
    for pause in _PAUSES:
        with suppress(Exception):
            return await _install(channel, prefix, downloads)
        await asyncio.sleep(pause)
    return await _install(channel, prefix, downloads)


async def _install(channel: str, prefix: Path, downloads: Path) -> None:
    import rattler

    for folder in (prefix, downloads):
        shutil.rmtree(folder, ignore_errors=True)
    wanted = [f"postgresql={VERSION}", "pgvector>=0.8"]
    packages = await rattler.solve([channel], wanted, virtual_packages=rattler.VirtualPackage.detect())
    client = rattler.Client(timeout=_SECONDS_A_PACKAGE)
    try:
        await rattler.install(packages, prefix, cache_dir=downloads, show_progress=os.isatty(2), client=client)
    finally:
        shutil.rmtree(downloads, ignore_errors=True)
