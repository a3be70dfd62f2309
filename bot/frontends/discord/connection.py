"""py-cord, as the transport: it keeps the gateway alive and obeys rate limits.

Its model of servers is left out. That model drops events for what it has not cached, and its
permission helpers let outsiders read private threads and voice chat.
"""

import asyncio
import json
import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import aiohttp
import discord
from discord.backoff import ExponentialBackoff
from discord.http import Route

from bot.access.directory import Raw
from bot.access.server import (
    ADD_REACTIONS,
    ATTACH_FILES,
    CONNECT,
    EMBED_LINKS,
    READ_HISTORY,
    SEND_IN_THREADS,
    SEND_MESSAGES,
    VIEW_CHANNEL,
)
from bot.access.shards import Shards
from bot.contracts import Gone, Hidden, Refused, Unavailable
from bot.errors import Problem, first_line

_EVENTS = """
    READY RESUMED RATE_LIMITED INTERACTION_CREATE GUILD_CREATE GUILD_UPDATE GUILD_DELETE GUILD_ROLE_CREATE
    GUILD_ROLE_UPDATE GUILD_ROLE_DELETE GUILD_MEMBER_ADD GUILD_MEMBER_UPDATE GUILD_MEMBER_REMOVE GUILD_MEMBERS_CHUNK
    CHANNEL_CREATE CHANNEL_UPDATE CHANNEL_DELETE THREAD_CREATE THREAD_UPDATE THREAD_DELETE THREAD_LIST_SYNC
    THREAD_MEMBERS_UPDATE MESSAGE_CREATE MESSAGE_UPDATE MESSAGE_DELETE MESSAGE_DELETE_BULK
    MESSAGE_REACTION_ADD MESSAGE_REACTION_REMOVE TYPING_START VOICE_STATE_UPDATE GUILD_EMOJIS_UPDATE
"""
_PERMISSIONS = (
    VIEW_CHANNEL | READ_HISTORY | CONNECT | SEND_MESSAGES | SEND_IN_THREADS | ATTACH_FILES | EMBED_LINKS | ADD_REACTIONS
)
_SECONDS_BETWEEN_SHARDS = _SECONDS_FOR_AN_ANSWER = 5
Heard = Callable[[int, str, Raw], None]
PORTAL = "https://discord.com/developers/applications"
_UNKNOWN_CHANNEL, UNKNOWN_MESSAGE = 10003, 10008
_NO_DM = (50007, 50033, 50278)  # closed to the bot, no such recipient, no server in common
_NEEDS_SHARDS = 4011
_NETWORK = (OSError, aiohttp.ClientError, TimeoutError)
_PATIENCE = aiohttp.ClientTimeout(total=120, sock_connect=10, sock_read=20)
_PAUSES = (0.2, 1, 3, 5, 7)  # the first is short, as an interaction must be acknowledged in three seconds
_DONE_ALREADY = {("POST", 40060), ("DELETE", UNKNOWN_MESSAGE)}  # acknowledged, or deleted, by a try that seemed to fail


class _Route(Route):
    @property
    def bucket(self) -> str:
        # Otherwise every interaction would wait behind every other, and miss its three seconds.
        return f"{self.method}:{super().bucket}:{self.webhook_token}"


class _Client(discord.Client):
    """One shard."""

    def __init__(self, shard: int, count: int, heard: Heard, disconnected: Callable[[int], None]) -> None:
        wanted = "guilds members messages guild_reactions guild_typing emojis_and_stickers voice_states message_content"
        intents = discord.Intents(**dict.fromkeys(wanted.split(), True))
        super().__init__(intents=intents, max_messages=None, shard_id=shard, shard_count=count)
        self._connection.parsers = {event: partial(heard, shard, event) for event in _EVENTS.split()}
        self._disconnected = partial(disconnected, shard)
        self.presence = ""

    def dispatch(self, event: str, *args: Any, **kwargs: Any) -> None:
        if event == "disconnect":
            self._disconnected()
        super().dispatch(event, *args, **kwargs)

    async def stay_connected(self) -> None:
        while True:
            try:
                return await self.connect()
            except AttributeError:  # py-cord tries to resume even a first connection that closed before its greeting
                if self.ws is not None:
                    raise
                await asyncio.sleep(1)

    @property
    def is_heard(self) -> bool:
        """False once a heartbeat has gone unanswered, which is well before py-cord gives up and reconnects."""
        beat: Any = self.ws and self.ws.open and self.ws._keep_alive
        return bool(beat and time.perf_counter() - beat._last_recv < beat.interval + _SECONDS_FOR_AN_ANSWER)


def invite_link(application_id: str) -> str:
    scope = "bot+applications.commands"
    return f"https://discord.com/oauth2/authorize?client_id={application_id}&scope={scope}&permissions={_PERMISSIONS}"


class Connection:
    def __init__(self, api_url: str, shards: Shards, heard: Heard, disconnected: Callable[[int], None]) -> None:
        Route.API_BASE_URL = api_url.rstrip("/") + "/v{API_VERSION}"
        # At most 64 s between tries to reconnect, where py-cord would come to wait 17 minutes.
        vars(discord.client)["ExponentialBackoff"] = partial(ExponentialBackoff, 1 / 16)  # type: ignore[arg-type]
        self._shards, self._clients = (
            shards,
            {id_: _Client(id_, shards.count, heard, disconnected) for id_ in shards.ids},
        )
        self._client = self._clients[shards.ids[0]]  # makes every call, so that they share its rate limits

    async def log_in(self, token: str) -> None:
        try:
            for client in self._clients.values():
                await client.login(token)
        except discord.LoginFailure:
            raise Problem(f"Discord rejected DISCORD_TOKEN. Reset the token under Bot at {PORTAL}.") from None
        except (discord.HTTPException, *_NETWORK) as error:
            raise Problem(
                f"Cannot reach Discord: {first_line(error)}. Check the network and DISCORD_API_URL."
            ) from None

    async def listen(self) -> None:
        async def connect(turn: int, client: _Client) -> None:
            await asyncio.sleep(turn * _SECONDS_BETWEEN_SHARDS)
            await client.stay_connected()

        shards = [asyncio.create_task(connect(*entry)) for entry in enumerate(self._clients.values())]
        try:
            await asyncio.gather(*shards)
        except discord.PrivilegedIntentsRequired:
            raise Problem(
                f"Discord refused the bot's intents. Turn on Server Members and Message Content under Bot at {PORTAL}."
            ) from None
        except discord.ConnectionClosed as closed:
            if closed.code == _NEEDS_SHARDS:
                raise Problem("The bot is in too many servers for its shards. Raise SHARD_COUNT.") from None
            raise Problem(
                f"Discord closed the gateway with code {closed.code}. Check DISCORD_TOKEN, then start again."
            ) from None
        finally:
            for shard in shards:
                shard.cancel()

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    def is_heard(self) -> bool:
        return all(client.is_heard for client in self._clients.values())

    async def show_presence(self, text: str) -> None:
        for client in self._clients.values():
            if client.presence != text and client.is_heard:
                activity = client.activity = discord.CustomActivity(text) if text else None  # also for a new session
                await client.ws.change_presence(activity=activity)
                client.presence = text

    async def request_members(self, server_id: int) -> None:
        socket = self._clients[self._shards.of(server_id)].ws
        await socket.request_chunks(server_id, query="", limit=0, nonce=secrets.token_hex(8))

    async def call(
        self, method: str, path: str, body: Any = None, query: Raw | None = None, *, repeatable: bool = True, **ids: Any
    ) -> Any:
        """Raises Hidden, Gone or Unavailable. What failed may have arrived, so it is retried only if `repeatable`."""
        options = {**({"json": body} if body is not None else {}), **({"params": query} if query else {})}
        if isinstance(body, dict) and (files := body.get("files")):
            attachments = [{"id": str(number), "filename": file.name} for number, file in enumerate(files)]
            payload = {**{key: body[key] for key in body.keys() - {"files"}}, "attachments": attachments}
            parts = [{"name": f"files[{n}]", "value": f.content, "filename": f.name} for n, f in enumerate(files)]
            options = {"form": [{"name": "payload_json", "value": json.dumps(payload)}, *parts]}
        route, pauses = _Route(method, path, **ids), list(_PAUSES if repeatable else ())
        is_a_retry = False
        while True:
            try:
                return await self._request(route, options)
            except Refused as refusal:
                if is_a_retry and (method, refusal.code) in _DONE_ALREADY:
                    return None
                raise
            except Unavailable:
                if not pauses:
                    raise
            is_a_retry = True
            await asyncio.sleep(pauses.pop(0))

    async def _request(self, route: Route, options: Raw) -> Any:
        """Waits out rate limits."""
        http = self._client.http
        while True:
            try:
                return await http.request(route, **options, timeout=_PATIENCE, raise_for_status=_raise_for_outage)
            except discord.HTTPException as error:
                if error.status == 429:  # py-cord waits out only those that come by way of Discord's own proxy
                    await asyncio.sleep(float(error.response.headers.get("Retry-After", 5)))
                    continue
                if error.status == 403 or error.code in _NO_DM:
                    raise Hidden(first_line(error)) from None
                if error.code == _UNKNOWN_CHANNEL:
                    raise Gone(first_line(error)) from None
                raise Refused(first_line(error), error.code) from None
            except _NETWORK as error:
                raise Unavailable(type(error).__name__) from None  # its words can hold an interaction's token
            except asyncio.CancelledError:
                http._global_over.set()  # if this call was the one waiting out a global limit, all would wait for ever
                raise


async def _raise_for_outage(response: aiohttp.ClientResponse) -> None:
    """Before py-cord sees it, as that would send anything again, even what had arrived."""
    if response.status >= 500:
        response.release()
        raise Unavailable(f"{response.status} {response.reason}")
