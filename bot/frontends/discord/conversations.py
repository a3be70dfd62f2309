"""Turns mentions, DMs, commands and button presses into requests, and posts the replies."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.access.directory import Raw
from bot.access.scope import Person, Place
from bot.app import App
from bot.contracts import Gone, Hidden, Platform, Unavailable
from bot.frontends.discord import translate
from bot.frontends.discord.connection import Connection
from bot.frontends.discord.interactions import Interactions, user_of
from bot.frontends.discord.posts import Destination, InChannel, InInteraction, Posts, quiet
from bot.frontends.replying import Call, Replies, passed_on
from bot.language.locales import locale_of, nearest
from bot.messages import Kind
from bot.turn import Request


class Conversations:
    def __init__(self, app: App, connection: Connection, platform: Platform, posts: Posts, replies: Replies) -> None:
        self._posts = posts
        self._app, self._connection, self._platform, self._replies = app, connection, platform, replies
        self._interactions = Interactions(app, partial(self._request_in, private=True, text=""))

    async def on_message(self, data: Raw) -> None:
        """For a DM, or a message that is meant for the bot."""
        channel_id, message_id, directory = int(data["channel_id"]), int(data["id"]), self._app.directory
        server_id = int(data["guild_id"]) if data.get("guild_id") else None
        place, server = Place(server_id, channel_id, private=server_id is None), directory.servers.get(server_id or 0)
        if self._app.gate.is_blocked(place):
            return
        text, replied_to = translate.own_words(data, server, directory.bot_id), translate.reply_to(data)
        destination = InChannel(self._connection, channel_id, str(message_id), replying_to=message_id)
        locale = locale_of(text, nearest(server.locale if server else ""))
        async with self._replies.under_way(locale, lambda sorry: destination.send(0, quiet(sorry))):
            await self._replies.caught_up()
            if not await self._replies.is_first(message_id):
                return
            typing = asyncio.create_task(self._show_typing(channel_id))
            request = replace(
                await self._request(data["author"], place, text, locale),
                id=message_id,
                mentions=translate.mentions(data, server),
                quoted=((channel_id, replied_to),) if replied_to else (),
                follows=translate.follows(data, directory.bot_id),
                # In a DM, what they reply to is theirs or the bot's, and in no scope.
                attachments=translate.attachments(data)
                + translate.attachments((not server_id and data.get("referenced_message")) or {}),
            )
            if place.is_dm:
                request = replace(request, forwarded=passed_on(translate.forwarded(data), request.locale))
            await self._reply(request, Call(self._app.answer), destination, lasting=True)
            await typing

    async def on_interaction(self, data: Raw) -> None:
        destination: InInteraction | None = None

        async def apologise(sorry: str) -> None:
            if destination:  # suggestions have nowhere to say it
                await destination.send(0, quiet(sorry))

        async with self._replies.under_way(nearest(data.get("locale") or ""), apologise):
            response, call = await self._interactions.take(data)
            path = "/interactions/{webhook_id}/{webhook_token}/callback"
            await self._connection.call("POST", path, response, webhook_id=data["id"], webhook_token=data["token"])
            if call:
                destination = InInteraction(self._connection, data, call.private)
                await self._replies.caught_up()
                request = await self._request_in(data, call.private, call.text)
                await self._reply(request, call, destination, lasting=not call.private)

    async def _request_in(self, interaction: Raw, private: bool, text: str) -> Request:
        server_id = int(interaction["guild_id"]) if interaction.get("guild_id") else None
        in_own_dm = server_id is None and interaction.get("context", 1) == 1
        channel_id = int(interaction.get("channel_id") or interaction["channel"]["id"])
        place = Place(server_id, channel_id, private or in_own_dm)
        details, server = interaction["data"], self._app.directory.servers.get(server_id or 0)
        users = (details.get("resolved") or {}).get("users") or {}
        return replace(
            await self._request(user_of(interaction), place, text, interaction.get("locale") or ""),
            id=int(interaction["id"]),
            mentions={int(id_): translate.names_of(mentioned, server)[0] for id_, mentioned in users.items()},
            quoted=((place.channel_id, int(details["target_id"])),) if details.get("target_id") else (),
        )

    async def _request(self, user: Raw, place: Place, text: str, locale: str) -> Request:
        directory = self._app.directory
        person = Person(int(user["id"]), translate.names_of(user, directory.servers.get(place.server_id or 0))[0])
        await self._learn(place)
        return await self._app.request(person, place, locale_of(text, nearest(locale)), text)

    async def _learn(self, place: Place) -> None:
        """Finds out who is in a room. What cannot be found out leaves the scope empty."""
        directory = self._app.directory
        channel = directory.channel(place.channel_id)
        if place.server_id and (channel is None or channel.kind is Kind.PRIVATE_THREAD):
            with suppress(Hidden, Gone, Unavailable):
                await self._platform.look_up(place.channel_id)
        await self._replies.settled(place)

    async def _reply(self, request: Request, call: Call, destination: Destination, *, lasting: bool) -> None:
        post = self._posts.start(request, destination, lasting_in=request.place.channel_id if lasting else None)
        await post.finish(await self._replies.to(replace(request, draft=post.draft), call))

    async def _show_typing(self, channel_id: int) -> None:
        with suppress(Hidden, Gone, Unavailable):
            await self._connection.call("POST", "/channels/{channel_id}/typing", channel_id=channel_id)
