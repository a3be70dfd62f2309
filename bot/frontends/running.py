"""Keeps the bot running on whichever of Discord and Telegram have a token."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime, timedelta
from typing import Protocol

import psycopg

from bot.access.scope import DM, Person, Scope
from bot.app import App, open_app
from bot.errors import Problem
from bot.frontends import http
from bot.frontends.inbox import Inbox
from bot.frontends.replying import Replies
from bot.jobs import Jobs
from bot.messages import AccessChanged, first_id_at
from bot.reloading import reload
from bot.settings import Settings
from bot.storage.database import Unreachable
from bot.storage.peers import Peers

log = logging.getLogger(__name__)

_SECONDS_FOR_EVENTS = 5
_SECONDS_BETWEEN_STARTS = 2


class FrontEnd(Protocol):
    async def log_in(self) -> None:
        """Raises Problem."""

    async def listen(self) -> None:
        """Until cancelled."""

    def is_listening(self) -> bool: ...

    def add_jobs(self, jobs: Jobs) -> None: ...

    async def hush(self) -> None:
        """Takes in no more, if the platform will keep it for the next start."""

    async def close(self) -> None: ...


async def keep_running(settings: Settings) -> None:
    """Until it is cancelled, or told to restart. If the database goes away in the midst of a start, it starts over."""
    was_reached = False
    while True:
        try:
            async with open_app(settings) as app:
                return await Running(app).run()
        except (psycopg.OperationalError, Unreachable) as error:
            was_reached |= not isinstance(error, Unreachable)
            if not was_reached:  # a wrong address is likelier than an outage
                raise
            log.warning("Waiting for the database, to start again: %s", error)
        await asyncio.sleep(_SECONDS_BETWEEN_STARTS)


class Running:
    def __init__(self, app: App) -> None:
        self._app, self._inbox = app, Inbox()
        self._replies = Replies(app, self._inbox.caught_up)
        self._front_ends: list[FrontEnd] = []
        # Both libraries are slow to import.
        if app.settings.discord_token:
            from bot.frontends.discord.bot import DiscordBot

            self._front_ends.append(DiscordBot(app, self._inbox, self._replies))
        if app.settings.telegram_token and app.directory.shards.owns(None):
            from bot.frontends.telegram.bot import TelegramBot

            self._front_ends.append(TelegramBot(app, self._replies))

    async def run(self) -> None:
        """Until it is cancelled, or told to restart."""
        app = self._app
        async with AsyncExitStack() as stack:
            peers = Peers(app.db, app.directory.shards, self._scope_for_a_peer, app.orders.put_nowait, app.seal)
            app.peers = await stack.enter_async_context(peers)
            for front_end in self._front_ends:
                stack.push_async_callback(front_end.close)
                await front_end.log_in()
            await app.warm_up()
            await app.reading.start()
            await stack.enter_async_context(http.health(app, lambda: all(f.is_listening() for f in self._front_ends)))
            work: list[Awaitable[None]] = [self._inbox.run(), peers.keep(), self._work()]
            lifelines = list(map(asyncio.ensure_future, [*work, *(f.listen() for f in self._front_ends)]))
            stack.push_async_callback(self._wind_down, lifelines)
            ended, _ = await asyncio.wait(lifelines, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()

    async def _work(self) -> None:
        """Runs the cogs' jobs and pages, afresh after each reload."""
        app = self._app
        while True:
            jobs = Jobs(app)
            jobs.every(1, app.reading.read_due)
            if jobs.leads:
                jobs.every(60, app.backups.when_due)
                jobs.every(3600, self._forget_answered)
            for front_end in self._front_ends:
                front_end.add_jobs(jobs)
            async with jobs, http.pages(app):
                while (order := await app.orders.get()) == "reload":  # from another process
                    try:
                        await reload(app)
                    except Problem as problem:
                        log.warning("Nothing was reloaded. %s", problem)
            if order == "restart":
                return
            await app.warm_up()
            await app.reading.start()
            for server_id in list(app.directory.servers):
                await app.handle(AccessChanged(server_id, after_gap=True))

    async def _scope_for_a_peer(self, account_id: int) -> Scope:
        await self._inbox.caught_up()  # so that its answer sees the deletions that came before
        return self._app.own_scope(Person(account_id, ""), DM)

    async def _forget_answered(self) -> None:
        yesterday = first_id_at(datetime.now(UTC) - timedelta(days=1))
        await self._app.db.run("DELETE FROM answered WHERE message_id < %s", [yesterday])

    async def _wind_down(self, lifelines: list[asyncio.Task[None]]) -> None:
        """Replies under way are finished. A job's claim on its rows lapses, so what it leaves comes due again."""
        for front_end in self._front_ends:
            await front_end.hush()
        await self._replies.close()
        with suppress(TimeoutError, psycopg.OperationalError):
            await asyncio.wait_for(self._inbox.caught_up(), _SECONDS_FOR_EVENTS)
        for task in lifelines:
            task.cancel()
        await asyncio.gather(*lifelines, return_exceptions=True)
