"""Connected apps' tools, as the chat model is offered them, and the credential that each call carries."""

import asyncio
import importlib
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.language.locales import Texts
from bot.language.markdown import escape
from bot.messages import storable
from bot.net.cache import Cache
from bot.net.http import CouldNotRead
from bot.net.oauth import Client, Issuer, ServiceToken
from bot.net.service import Pace
from bot.turn import Passage, Refusal, Request, Usable, could_not_read
from cogs.mcp.apps import Apps, Connected, Tool
from cogs.mcp.settings import McpSettings

if TYPE_CHECKING:
    from cogs.mcp.connection import Connection

T = TypeVar("T")
_MOST_CHARACTERS = 20_000


class Calls:
    def __init__(self, app: App, apps: Apps, settings: McpSettings, texts: Texts) -> None:
        self._app, self._apps, self._say, self._seconds = app, apps, texts, settings.timeout_seconds
        self._cache = Cache[tuple[str, datetime]](settings.cache_seconds)
        self._paces: dict[str, Pace] = {}
        self._tokens: dict[tuple[str, str], ServiceToken] = {}

    async def offered(self, request: Request) -> list[Usable]:
        """No server is asked. A tool that takes a person's key is offered to those who have one."""
        apps = self._apps.all()
        keys = await self._apps.keys(request.person) if request.place.is_dm and apps else {}
        return [
            Usable(
                re.sub(r"[^\w-]", "_", f"{connected.name}__{tool.name}", flags=re.ASCII),
                tool.description,
                tool.parameters,
                partial(self._run, connected, tool),
                outside=True,
                changes=not tool.read_only,
                dm_only=connected.is_personal(tool.name),
            )
            for connected in apps
            for tool in connected.tools
            if connected.id in keys or not connected.is_personal(tool.name)
        ]

    async def listed(self, connected: Connected, request: Request) -> list[Tool]:
        """What the server has. It may show some tools only to a person, so the operator's own key is used too."""
        key, found = (await self._apps.keys(request.person)).get(connected.id), list[Tool]()
        if key:
            found += await self._as_the_person(connected, request, lambda connection: connection.tools())
        if not key or await self._apps.secret(connected):
            found += await self._as_the_bot(connected, request, lambda connection: connection.tools())
        return sorted({tool.name: tool for tool in found}.values(), key=lambda tool: tool.name)

    async def _run(
        self, connected: Connected, tool: Tool, request: Request, arguments: dict[str, Any]
    ) -> Sequence[Passage]:
        call, personal = partial(self._call, connected, tool, request, arguments), connected.is_personal(tool.name)
        if tool.read_only and not personal:
            text, at = await self._cache.get((connected.id, tool.name, json.dumps(arguments, sort_keys=True)), call)
        else:
            try:
                text, at = await call()
            finally:
                if not tool.read_only:
                    self._cache.clear()
        label = f"{connected.name}: {tool.name}, {request.moment(at)}"
        return [Passage(label, text or self._say(request.locale, "no_result"), outside=True, personal=personal)]

    async def _call(
        self, connected: Connected, tool: Tool, request: Request, arguments: dict[str, Any]
    ) -> tuple[str, datetime]:
        async def send(connection: "Connection") -> tuple[str, bool]:
            try:
                return await connection.call(tool.name, arguments)
            except CouldNotRead as failure:
                if tool.read_only or 400 <= failure.status < 500:
                    raise
                why = could_not_read(request.locale, failure)
                raise Refusal(self._say(request.locale, "may_have_happened", why=why, app=connected.name)) from None

        if connected.is_personal(tool.name):
            text, failed = await self._as_the_person(connected, request, send)
        else:
            text, failed = await self._as_the_bot(connected, request, send)
        if failed and tool.read_only:
            raise CouldNotRead(connected.name, "unexpected")
        if failed:
            error = escape(storable(text[:500]))
            raise Refusal(self._say(request.locale, "tool_failed", app=connected.name, error=error))
        return storable(text[:_MOST_CHARACTERS]), datetime.now(UTC)

    async def _as_the_person(
        self, connected: Connected, request: Request, use: Callable[["Connection"], Awaitable[T]]
    ) -> T:
        if not (key := (await self._apps.keys(request.person)).get(connected.id)):
            raise Refusal(self._say(request.locale, "no_key"))
        try:
            # One person's rate limit holds nobody else up, so their call has a pace of its own.
            return await use(await self._connect(connected, request, key, Pace(connected.name)))
        except CouldNotRead as failure:
            if failure.status == 401 and self._app.platform:
                notice = self._say(request.locale, "key_refused", app=connected.name, ending=key[-4:])
                with suppress(Hidden, Gone, Unavailable):
                    await self._app.platform.tell(request.person.id, notice)
            raise

    async def _as_the_bot(
        self, connected: Connected, request: Request, use: Callable[["Connection"], Awaitable[T]]
    ) -> T:
        pace = self._paces.setdefault(connected.id, Pace(connected.name))

        async def with_bearer(bearer: str | None) -> T:
            return await use(await self._connect(connected, request, bearer, pace))

        secret = await self._apps.secret(connected)
        if not (secret and connected.issuer):
            return await with_bearer(secret)
        issuer = Issuer(self._app.http, connected.name, connected.issuer, self._seconds)
        token = ServiceToken(issuer, Client(connected.client_id, secret), connected.scope, connected.audience)
        return await self._tokens.setdefault((connected.id, secret), token).using(with_bearer)

    async def _connect(self, connected: Connected, request: Request, bearer: str | None, pace: Pace) -> "Connection":
        if (url := self._apps.address(connected)) is None:
            raise Refusal(self._say(request.locale, "address_lost", app=connected.name))
        module = await asyncio.to_thread(importlib.import_module, "cogs.mcp.connection")
        connection: Connection = module.Connection(connected.name, pace, self._seconds, url, bearer)
        return connection
