"""Turns mentions, DMs, commands and button presses into requests, and posts the replies."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from bot.access.directory import Raw
from bot.access.scope import Person, Place, Scope
from bot.app import App
from bot.contracts import Gone, Hidden, Platform, Unavailable
from bot.frontends.discord import commands, translate
from bot.frontends.discord.connection import Connection
from bot.frontends.discord.inbox import Inbox
from bot.frontends.discord.posts import ANYONE, EPHEMERAL, Destination, InChannel, InInteraction, Posts
from bot.language.locales import locale_of, nearest, say
from bot.messages import Kind, first_id_at, storable
from bot.turn import Reply, Request

log = logging.getLogger(__name__)

Handler = Callable[[Request], Awaitable[Reply]]

_COMMAND, _PRESS = 2, 3
_THINKING, _UPDATING = 5, 6
_SECONDS_FOR_MEMBERS = 5


@dataclass(frozen=True)
class _Call:
    handler: Handler
    private: bool = True
    text: str = ""
    replaces: bool = False  # the message that holds the button


class Conversations:
    def __init__(self, app: App, connection: Connection, platform: Platform, posts: Posts, inbox: Inbox) -> None:
        self._posts = posts
        self._app, self._connection, self._platform, self._inbox = app, connection, platform, inbox

    async def on_message(self, data: Raw) -> None:
        """For a DM, or a message that is meant for the bot."""
        channel_id, message_id = int(data["channel_id"]), int(data["id"])
        await self._inbox.caught_up()
        if not await self._app.db.run("INSERT INTO answered VALUES (%s) ON CONFLICT DO NOTHING", [message_id]):
            return
        typing = asyncio.create_task(self._show_typing(channel_id))
        server_id = int(data["guild_id"]) if data.get("guild_id") else None
        server = self._app.directory.servers.get(server_id or 0)
        text = storable(translate.calls(server, self._app.directory.bot_id).sub("", data["content"])).strip(" ,:\n")
        place = Place(server_id, channel_id, private=server_id is None)
        request = await self._request(data["author"], place, text, server.locale if server else "")
        replied_to = translate.reply_to(data)
        quoted = ((channel_id, replied_to),) if replied_to else ()
        follows, mentions = translate.follows(data, self._app.directory.bot_id), translate.mentions(data, server)
        request = replace(request, id=message_id, mentions=mentions, quoted=quoted, follows=follows)
        destination = InChannel(self._connection, channel_id, str(message_id), replying_to=message_id)
        await self._reply(request, self._app.answer, destination, lasting=True)
        await typing

    async def on_interaction(self, data: Raw) -> None:
        if data["type"] not in (_COMMAND, _PRESS):
            return
        user, details = data.get("user") or data["member"]["user"], data["data"]
        call = self._command(details) if data["type"] == _COMMAND else self._press(data, user)
        call = call or _Call(partial(_fixed, "unknown_command"))
        # Who will see the reply is settled here, and cannot be changed afterwards.
        flags = {"data": {"flags": EPHEMERAL}} if call.private and not call.replaces else {}
        path = "/interactions/{webhook_id}/{webhook_token}/callback"
        body = {"type": _UPDATING if call.replaces else _THINKING, **flags}
        await self._connection.call("POST", path, body, webhook_id=data["id"], webhook_token=data["token"])

        await self._inbox.caught_up()
        server_id = int(data["guild_id"]) if data.get("guild_id") else None
        in_own_dm = server_id is None and data.get("context", 1) == 1
        place = Place(server_id, int(data.get("channel_id") or data["channel"]["id"]), call.private or in_own_dm)
        users = (details.get("resolved") or {}).get("users") or {}
        server = self._app.directory.servers.get(server_id or 0)
        request = replace(
            await self._request(user, place, call.text, data.get("locale") or ""),
            id=int(data["id"]),
            mentions={int(id_): translate.names_of(mentioned, server)[0] for id_, mentioned in users.items()},
            quoted=((place.channel_id, int(details["target_id"])),) if details.get("target_id") else (),
        )
        destination = InInteraction(self._connection, data, call.private)
        await self._reply(request, call.handler, destination, lasting=not call.private)

    def _command(self, details: Raw) -> _Call | None:
        command, arguments = commands.called(self._app.declared.commands.values(), details)
        text = " ".join(value for value in arguments.values() if isinstance(value, str))
        return _Call(partial(command.handler, **arguments), command.is_private(arguments), text) if command else None

    def _press(self, data: Raw, user: Raw) -> _Call | None:
        name, owner, argument = [*data["data"]["custom_id"].split(":", 2), "", ""][:3]
        if owner not in (user["id"], ANYONE):
            return _Call(partial(_fixed, "not_your_button"))
        if (action := self._app.declared.actions.get(name)) is None:
            return None
        replaces, was_private = action.shown == "instead", bool(data["message"].get("flags", 0) & EPHEMERAL)
        private = was_private if replaces else action.shown == "privately"
        return _Call(partial(action.handler, argument=argument), private, replaces=replaces)

    async def forget_answered(self) -> None:
        yesterday = first_id_at(datetime.now(self._app.settings.answer_timezone)) - (86_400_000 << 22)
        await self._app.db.run("DELETE FROM answered WHERE message_id < %s", [yesterday])

    async def _request(self, user: Raw, place: Place, text: str, locale: str) -> Request:
        directory = self._app.directory
        person = Person(int(user["id"]), translate.names_of(user, directory.servers.get(place.server_id or 0))[0])
        await self._learn(place)

        async def rescope() -> Scope:
            return directory.scope(person, place)

        now = datetime.now(self._app.settings.answer_timezone)
        return Request(person, place, await rescope(), rescope, locale_of(text, nearest(locale)), now, text)

    async def _learn(self, place: Place) -> None:
        """Finds out who is in a room. What cannot be found out leaves the scope empty."""
        directory = self._app.directory
        channel = directory.channel(place.channel_id)
        if place.server_id and (channel is None or channel.kind is Kind.PRIVATE_THREAD):
            with suppress(Hidden, Gone, Unavailable):
                await self._platform.look_up(place.channel_id)
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_FOR_MEMBERS):
                while not directory.settled(place):
                    await asyncio.sleep(0.05)

    async def _reply(self, request: Request, handler: Handler, destination: Destination, *, lasting: bool) -> None:
        async def handle(request: Request) -> Reply:
            reply = await handler(request)
            await self._inbox.caught_up()
            return reply

        post = self._posts.start(request, destination, lasting_in=request.place.channel_id if lasting else None)
        await post.finish(await self._app.respond(replace(request, draft=post.draft), handle))

    async def _show_typing(self, channel_id: int) -> None:
        with suppress(Hidden, Gone, Unavailable):
            await self._connection.call("POST", "/channels/{channel_id}/typing", channel_id=channel_id)


async def _fixed(key: str, request: Request) -> Reply:
    return Reply(say(request.locale, key))
