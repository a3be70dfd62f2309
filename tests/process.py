"""Runs the real process."""

import asyncio
import os
import subprocess
from contextlib import asynccontextmanager, suppress

from bot.files import ROOT


@asynccontextmanager
async def started(*arguments, program=(ROOT / "run_bot.sh",), **settings):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = {**os.environ, **{name: str(value) for name, value in settings.items()}}
    process = await asyncio.create_subprocess_exec(*program, *arguments, cwd="/", env=environment, **pipes)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()


async def earshot(*arguments, typed="", **options):
    async with started(*arguments, **options) as process:
        output, errors = await asyncio.wait_for(process.communicate(typed.encode()), 90)
        return process.returncode, output.decode(), errors.decode()
