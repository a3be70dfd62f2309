"""Runs Earshot on Discord."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from bot.access.directory import Raw
from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.frontends.discord import commands, translate
from bot.frontends.discord.connection import Connection
from bot.frontends.discord.conversations import Conversations
from bot.frontends.discord.inbox import Inbox
from bot.frontends.discord.platform import DiscordPlatform
from bot.frontends.discord.posts import Posts
from bot.messages import AccessChanged, Deleted, Event, Reacted, Renamed, Said
from bot.storage.shard import ShardLock

log = logging.getLogger(__name__)

# View Channels, Send Messages, Read Message History, Connect (to read voice chat) and Send Messages in Threads.
_PERMISSIONS = 1 << 10 | 1 << 11 | 1 << 16 | 1 << 20 | 1 << 38
_WHOLE_MESSAGE = {"author", "content", "timestamp"}
_SECONDS_BETWEEN_MEMBER_REQUESTS = 35  # Discord allows one in 30


class DiscordBot:
    def __init__(self, app: App) -> None:
        self._app, self._directory, self._inbox = app, app.directory, Inbox()
        self._connection = Connection(str(app.settings.discord_api_url), self._heard, self._disconnected)
        self._posts = Posts(app, self._connection, self._inbox)
        self._platform = app.platform = DiscordPlatform(self._connection, app.directory, self._posts)
        self._conversations = Conversations(app, self._connection, self._platform, self._posts, self._inbox)
        self._tasks: set[asyncio.Task[None]] = set()
        self._introduced = False

    async def run(self, token: str) -> None:
        """Until cancelled."""
        async with AsyncExitStack() as stack:
            shard = await stack.enter_async_context(ShardLock(self._app.db, 0))
            stack.push_async_callback(self._connection.close)
            await self._connection.log_in(token)
            await self._app.warm_up()
            await self._app.reading.start()
            jobs = self._app.jobs()
            jobs.every(1, self._posts.withdraw_due)
            jobs.every(1, self._app.reading.read_due)
            jobs.every(3600, self._conversations.forget_answered)
            await stack.enter_async_context(jobs)
            self._spawn(self._inbox.run())
            stack.push_async_callback(self._wind_down)
            lifelines = [asyncio.create_task(self._connection.listen()), asyncio.create_task(shard.keep())]
            try:
                await next(asyncio.as_completed(lifelines))
            finally:
                for task in lifelines:
                    task.cancel()

    def _heard(self, name: str, data: Raw) -> None:
        """Permissions change here and now; everything else waits its turn in the inbox."""
        try:
            events = self._directory.apply(name, data)
        except Exception:
            log.exception("Could not follow %s, so its server is closed until Discord next sends it whole", name)
            self._directory.servers.pop(int(data.get("guild_id") or data.get("id") or 0), None)
            return
        try:
            for event in (*events, *self._react(name, data)):
                self._inbox.put(partial(self._app.handle, event))
        except Exception:
            log.exception("Could not follow %s", name)

    def _react(self, name: str, data: Raw) -> list[Event]:
        server = self._directory.servers.get(int(data.get("guild_id") or 0))
        match name:
            case "READY":
                self._inbox.put(partial(self._app.archive.people.mark_as_earshot, self._directory.bot_id))
                self._spawn(self._introduce(data))
            case "GUILD_CREATE":
                self._spawn(self._gather_members(int(data["id"]), 0))
            case "RATE_LIMITED" if guild_id := (data.get("meta") or {}).get("guild_id"):
                self._spawn(self._gather_members(int(guild_id), data["retry_after"], again=False))
            case "GUILD_MEMBER_UPDATE" if server:
                return [Renamed(server.id, int(data["user"]["id"]), translate.names_of(data["user"], server))]
            case "INTERACTION_CREATE":
                self._spawn(self._conversations.on_interaction(data))
            case "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK":
                return [Deleted(int(data["channel_id"]), tuple(map(int, data.get("ids") or [data["id"]])))]
            case "MESSAGE_REACTION_ADD" | "MESSAGE_REACTION_REMOVE":
                emoji = data["emoji"].get("name") or ""
                return [Reacted(int(data["message_id"]), int(data["user_id"]), emoji, added=name.endswith("ADD"))]
            case "MESSAGE_UPDATE" if not data.get("guild_id") and data.get("edited_timestamp"):
                if (data.get("author") or {}).get("id") != str(self._directory.bot_id):
                    return [Deleted(int(data["channel_id"]), (int(data["id"]),))]  # its old words may be remembered
            case "MESSAGE_CREATE" | "MESSAGE_UPDATE":
                if server:
                    self._inbox.put(partial(self._archive, data, edited=name == "MESSAGE_UPDATE"))
                if name == "MESSAGE_CREATE" and translate.is_by_a_person(data):
                    in_dm = not data.get("guild_id")
                    if in_dm or (server and translate.is_for_bot(data, server)):
                        self._spawn(self._conversations.on_message(data))
        return []

    async def _archive(self, data: Raw, *, edited: bool) -> None:
        channel_id = int(data["channel_id"])
        with suppress(Hidden, Gone):
            if self._directory.channel(channel_id) is None:  # a thread that was archived until now
                await self._platform.look_up(channel_id)
                await self._app.handle(AccessChanged(int(data["guild_id"]), channel_id))
            server = self._directory.servers.get(int(data["guild_id"]))
            if data.keys() >= _WHOLE_MESSAGE:
                message = server and translate.message(data, server)
            else:
                message = await self._platform.message(channel_id, int(data["id"]))
            if message:
                await self._app.handle(Said(message, edited))

    def _disconnected(self) -> None:
        self._directory.current = False

    async def _introduce(self, ready: Raw) -> None:
        if self._introduced:
            return
        application_id = ready["application"]["id"]
        log.info(
            "Connected as %s. To add the bot to a server, open %s",
            ready["user"]["username"],
            f"https://discord.com/oauth2/authorize?client_id={application_id}"
            f"&scope=bot+applications.commands&permissions={_PERMISSIONS}",
        )
        body = commands.definitions(self._app.declared.commands.values())
        await self._connection.call(
            "PUT", "/applications/{application_id}/commands", body, application_id=application_id
        )
        self._introduced = True

    async def _gather_members(self, server_id: int, delay: float, *, again: bool = True) -> None:
        """Asks for the member list, and asks again whenever it stops arriving."""
        server, known = self._directory.servers.get(server_id), None
        await asyncio.sleep(delay)
        while server and server is self._directory.servers.get(server_id) and not server.members_complete:
            if self._directory.current and known in (None, len(server.members)):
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

    async def _wind_down(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._inbox.caught_up(), 5)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
