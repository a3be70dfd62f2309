"""Turns mentions, DMs, commands and button presses into requests, and posts the replies."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from bot.access.directory import Raw
from bot.access.scope import Person, Place, Scope
from bot.app import App
from bot.contracts import Gone, Hidden, Platform, Unavailable
from bot.frontends.discord import commands, translate
from bot.frontends.discord.connection import Connection, Refused
from bot.frontends.discord.inbox import Inbox
from bot.frontends.discord.platform import UNKNOWN_MESSAGE
from bot.frontends.discord.posts import EPHEMERAL, Destination, InChannel, InInteraction, Post, quiet
from bot.language.locales import locale_of, nearest, say
from bot.messages import Kind, first_id_at, storable
from bot.turn import Reply, Request

log = logging.getLogger(__name__)

Handler = Callable[[Request], Awaitable[Reply]]

_COMMAND, _PRESS = 2, 3
_THINKING, _UPDATING = 5, 6
_WITHDRAWAL = "discord_post"
_SECONDS_FOR_MEMBERS = 5


class Conversations:
    def __init__(self, app: App, connection: Connection, platform: Platform, inbox: Inbox) -> None:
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
        request = replace(request, mentions=translate.mentions(data, server), quoted=quoted)
        await self._reply(request, self._app.answer, InChannel(self._connection, channel_id, message_id), lasting=True)
        await typing

    async def on_interaction(self, data: Raw) -> None:
        user, details = data.get("user") or data["member"]["user"], data.get("data") or {}
        text, private, acknowledgement = "", True, _THINKING
        handler: Handler = partial(_fixed, "unknown_command")
        if data["type"] == _COMMAND and (command := self._app.declared.commands.get(details["name"])):
            arguments = commands.arguments(command, details)
            arguments = {
                name: storable(value) if isinstance(value, str) else value for name, value in arguments.items()
            }
            handler, private = partial(command.handler, **arguments), command.is_private(arguments)
            text = " ".join(value for value in arguments.values() if isinstance(value, str))
        elif data["type"] == _PRESS:
            name, owner, argument = [*details["custom_id"].split(":", 2), "", ""][:3]
            if owner != user["id"]:
                handler = partial(_fixed, "not_your_button")
            elif action := self._app.declared.actions.get(name):
                handler, acknowledgement = partial(action.handler, argument=argument), _UPDATING
                private = bool(data["message"].get("flags", 0) & EPHEMERAL)
        elif data["type"] != _COMMAND:
            return
        # Who will see the reply is settled here, and cannot be changed afterwards.
        flags = {"data": {"flags": EPHEMERAL}} if private and acknowledgement == _THINKING else {}
        path = "/interactions/{webhook_id}/{webhook_token}/callback"
        body = {"type": acknowledgement, **flags}
        await self._connection.call("POST", path, body, webhook_id=data["id"], webhook_token=data["token"])

        await self._inbox.caught_up()
        server_id = int(data["guild_id"]) if data.get("guild_id") else None
        in_own_dm = server_id is None and data.get("context", 1) == 1
        place = Place(server_id, int(data.get("channel_id") or data["channel"]["id"]), private or in_own_dm)
        request = await self._request(user, place, text, data.get("locale") or "")
        users = (details.get("resolved") or {}).get("users") or {}
        server = self._app.directory.servers.get(server_id or 0)
        request = replace(request, mentions={int(id_): translate.names_of(u, server)[0] for id_, u in users.items()})
        await self._reply(request, handler, InInteraction(self._connection, data, private), lasting=not private)

    async def withdraw_answers(self) -> None:
        """Replaces posted answers that have lost a source."""
        await self._app.provenance.clean_up(_WITHDRAWAL, self._withdraw)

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
        """A `lasting` reply stays in the channel, so it has to be withdrawn if it loses a source."""
        watched: int | None = None

        async def shown(reply: Reply, message_ids: list[int]) -> None:
            nonlocal watched
            if lasting and message_ids:
                where = {"channel": request.place.channel_id, "messages": message_ids, "locale": request.locale}
                quoted = (*reply.citations, *reply.context)
                watched = await self._app.provenance.when_gone(quoted, _WITHDRAWAL, where, instead_of=watched)

        async def cleared(draft: Reply) -> bool:
            await self._inbox.caught_up()
            return await self._app.may_show(request, draft)

        async def handle(request: Request) -> Reply:
            reply = await handler(request)
            await self._inbox.caught_up()
            return reply

        post = Post(destination, request.person.id, cleared, shown)
        await post.finish(await self._app.respond(replace(request, draft=post.draft), handle))

    async def _withdraw(self, where: dict[str, Any]) -> None:
        channel = InChannel(self._connection, where["channel"], 0)
        first, *rest = where["messages"]
        notice = {**quiet(say(where["locale"], "withdrawn")), "components": []}
        for method, message_id, body in [("PATCH", first, notice), *(("DELETE", part, None) for part in rest)]:
            try:
                await channel.change(method, message_id, body)
            except Gone:
                return
            except Refused as refusal:
                if refusal.code != UNKNOWN_MESSAGE:  # a message in an archived thread can be deleted, but not edited
                    await channel.change("DELETE", message_id)

    async def _show_typing(self, channel_id: int) -> None:
        with suppress(Hidden, Gone, Unavailable):
            await self._connection.call("POST", "/channels/{channel_id}/typing", channel_id=channel_id)


async def _fixed(key: str, request: Request) -> Reply:
    return Reply(say(request.locale, key))
