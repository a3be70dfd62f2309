"""Runs the whole bot in this process, with the settings in the environment, and finds its cogs."""

import asyncio
from contextlib import asynccontextmanager, suppress

from bot.app import open_app
from bot.frontends.running import Running
from bot.settings import Settings, read
from tests.loopback.discord import until


@asynccontextmanager
async def running_on(discord, is_ready=lambda: True):
    """Gives the app once it knows every server, and `is_ready`."""
    async with open_app(read(Settings)) as app:
        bot = asyncio.create_task(Running(app).run())
        try:
            await until(lambda: bot.done() or (len(app.directory.servers) == len(discord.guilds) and is_ready()))
            assert not bot.done(), bot.exception()
            yield app
        finally:
            bot.cancel()
            with suppress(asyncio.CancelledError):
                await bot


def cog_of(app, name):
    [cog] = [cog for cog in app.declared.cogs if cog.name == name]
    return cog
