"""Runs Earshot on Discord."""

import asyncio
import logging
from collections.abc import Coroutine
from functools import partial
from typing import Any

from bot import metrics
from bot.access.directory import Raw
from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.declarations import Declared
from bot.frontends.discord import commands, events, translate
from bot.frontends.discord.connection import Connection, invite_link
from bot.frontends.discord.conversations import Conversations
from bot.frontends.discord.platform import DiscordPlatform
from bot.frontends.discord.posts import Posts
from bot.frontends.inbox import Inbox
from bot.frontends.replying import Replies
from bot.jobs import Jobs
from bot.messages import AccessChanged
from bot.options import PRESENCE

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_MEMBER_REQUESTS = 35  # Discord allows one in 30


class DiscordBot:
    """Implements FrontEnd."""

    def __init__(self, app: App, inbox: Inbox, replies: Replies) -> None:
        self._app, self._directory, self._inbox = app, app.directory, inbox
        api_url = str(app.settings.discord_api_url)
        self._connection = Connection(api_url, app.directory.shards, self._heard, app.directory.disconnected)
        self._posts = Posts(app, self._connection, self._inbox)
        self._platform = app.platform = DiscordPlatform(self._connection, app, self._posts)
        self._conversations = Conversations(app, self._connection, self._platform, self._posts, replies)
        self._tasks: set[asyncio.Task[None]] = set()
        self._behind: set[int] = set()  # servers whose posts were left out, and which are yet to be read again
        self._application_id = ""
        self._registered: Declared | None = None  # the commands that Discord was last given

    async def log_in(self) -> None:
        assert self._app.settings.discord_token
        await self._connection.log_in(self._app.settings.discord_token.get_secret_value())

    async def listen(self) -> None:
        await self._connection.listen()

    def is_listening(self) -> bool:
        return self._directory.current and self._connection.is_heard()

    def add_jobs(self, jobs: Jobs) -> None:
        jobs.every(1, self._posts.withdraw_due)
        jobs.every(2, self._show_presence)
        if jobs.leads:
            jobs.every(0.5, self._register)

    async def hush(self) -> None:
        """Discord keeps nothing for later, and replies under way still need to hear of deletions."""

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._connection.close()

    def _heard(self, shard: int, name: str, data: Raw) -> None:
        """Permissions change here and now; everything else waits its turn in the inbox."""
        metrics.EVENTS.labels(name).inc()
        try:
            changes = self._directory.apply(name, data, shard)
        except Exception:
            log.exception("Could not follow %s, so its server is closed until Discord next sends it whole", name)
            self._directory.servers.pop(int(data.get("guild_id") or data.get("id") or 0), None)
            return
        try:
            server = self._directory.servers.get(int(data.get("guild_id") or 0))
            if name == "TYPING_START" and self._inbox.is_swamped:
                return
            for event in filter(None, (*changes, events.plain_event(name, data, server, self._directory.bot_id))):
                self._inbox.put(partial(self._app.handle, event))
            self._react(name, data)
        except Exception:
            log.exception("Could not follow %s", name)

    def _react(self, name: str, data: Raw) -> None:
        server = self._directory.servers.get(int(data.get("guild_id") or 0))
        match name:
            case "READY":
                self._inbox.put(partial(self._app.archive.people.mark_as_earshot, self._directory.bot_id))
                if not self._application_id:
                    self._application_id = data["application"]["id"]
                    link = invite_link(self._application_id)
                    log.info("Connected as %s. To add the bot to a server, open %s", data["user"]["username"], link)
            case "GUILD_CREATE":
                self._spawn(self._gather_members(int(data["id"]), 0))
            case "RATE_LIMITED" if guild_id := (data.get("meta") or {}).get("guild_id"):
                self._spawn(self._gather_members(int(guild_id), data["retry_after"], again=False))
            case "INTERACTION_CREATE":
                self._spawn(self._conversations.on_interaction(data))
            case "MESSAGE_CREATE" | "MESSAGE_UPDATE":
                if server and name == "MESSAGE_UPDATE":
                    self._inbox.put(partial(events.edited, self._app, self._platform, data))
                elif server and self._inbox.is_swamped:
                    self._leave_out(server.id)
                elif server:
                    self._inbox.put_together(partial(events.posted, self._app, self._platform), data)
                if name == "MESSAGE_CREATE" and translate.is_by_a_person(data):
                    in_dm = not data.get("guild_id")
                    if in_dm or (server and translate.is_for_bot(data, server)):
                        self._spawn(self._conversations.on_message(data))

    def _leave_out(self, server_id: int) -> None:
        async def read_again() -> None:
            self._behind.discard(server_id)
            await self._app.handle(AccessChanged(server_id, after_gap=True))

        if server_id not in self._behind:
            log.warning("New posts on server %d will be read from Discord once the database is back.", server_id)
            self._behind.add(server_id)
            self._inbox.put(read_again)

    async def _register(self) -> None:
        if self._application_id and self._registered is not (declared := self._app.declared):
            path, body = "/applications/{application_id}/commands", commands.definitions(declared)
            await self._connection.call("PUT", path, body, application_id=self._application_id)
            self._registered = declared

    async def _show_presence(self) -> None:
        await self._connection.show_presence(self._app.options.of(PRESENCE, 0))

    async def _gather_members(self, server_id: int, delay: float, *, again: bool = True) -> None:
        """Asks for the member list, and asks again whenever it stops arriving."""
        server, known = self._directory.servers.get(server_id), None
        await asyncio.sleep(delay)
        while server and server is self._directory.servers.get(server_id) and not server.members_complete:
            if self._directory.hears(server_id) and known in (None, len(server.members)):
                await self._connection.request_members(server_id)
            if not again:
                return
            known = len(server.members)
            await asyncio.sleep(_SECONDS_BETWEEN_MEMBER_REQUESTS)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Hidden | Gone | Unavailable):
            log.warning("A call to Discord failed: %s", error)
        elif error:
            log.error("A task failed", exc_info=error)
