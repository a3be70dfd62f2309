"""Connected apps: the MCP servers and tools that the operator allows, and the credentials for them."""

import re
from typing import Any
from urllib.parse import urlsplit

from psycopg.types.json import Jsonb
from pydantic import BaseModel

from bot.access.scope import OPERATOR, Person
from bot.app import App
from bot.language.secrets import key_starting
from bot.options import Option

CYBERWEALTH = "cwk_"
LONGEST_KEY = 200
_KEY_FORMS = {CYBERWEALTH: r"cwk_(?:live|test|dev)_[\w-]{10}_[\w-]{43}"}


class Tool(BaseModel, frozen=True, defer_build=True):
    """As its server described it when the operator allowed it, so that no later change reaches the model unseen."""

    name: str
    description: str
    parameters: dict[str, Any]
    read_only: bool = False


class Connected(BaseModel, frozen=True, defer_build=True):
    id: str
    name: str
    url: str  # less any path and query that could hold a secret
    sealed_url: str = ""  # all of it, if it has those
    issuer: str = ""  # with one, the secret is an OAuth client's; without, it is a bearer token
    client_id: str = ""
    audience: str = ""
    scope: str = ""
    key_prefix: str = ""  # how people's own keys start, if it takes them
    personal_tools: str = ""  # how the names of the tools that take such a key start
    tools: tuple[Tool, ...] = ()

    def is_personal(self, tool: str) -> bool:
        return bool(self.key_prefix) and tool.startswith(self.personal_tools)

    def key_in(self, text: str) -> str | None:
        return key_starting(self.key_prefix, text) if self.key_prefix else None

    def is_whole(self, key: str) -> bool:
        return len(key) <= LONGEST_KEY and bool(re.fullmatch(_KEY_FORMS.get(self.key_prefix, ".+"), key))


_APPS = Option[tuple[Connected, ...]]("mcp_apps", tuple[Connected, ...], ())


class Apps:
    """They are one of the operator's options, so every process has them in memory and each change is audited."""

    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db

    def all(self) -> tuple[Connected, ...]:
        return self._app.options.of(_APPS, 0)

    def taking_keys(self) -> list[Connected]:
        return [one for one in self.all() if one.key_prefix]

    def find(self, name_or_id: str) -> Connected | None:
        return next((one for one in self.all() if name_or_id in (one.name, one.id)), None)

    def address(self, connected: Connected) -> str | None:
        """None if it was sealed under another SECRET_KEY."""
        return self._app.seal.open(connected.sealed_url) if connected.sealed_url else connected.url

    async def put(self, connected: Connected, by: Person) -> None:
        apps = sorted([*(one for one in self.all() if one.id != connected.id), connected], key=lambda one: one.name)
        await self._app.options.set(_APPS, tuple(map(self._sealed, apps)), by, 0)

    async def seal_addresses(self) -> None:
        """Those that were stored as typed, and their copies in the audit log."""
        query = "SELECT id, value FROM audit WHERE what = %s AND jsonb_typeof(value) = 'array'"
        for line, value in await self._db.rows(query, [_APPS.name]):
            apps = _APPS.adapter.validate_python(value)
            if (sealed := tuple(map(self._sealed, apps))) != apps:
                stored = Jsonb(_APPS.adapter.dump_python(sealed, mode="json"))
                await self._db.run("UPDATE audit SET value = %s WHERE id = %s", [stored, line])
        if (sealed := tuple(map(self._sealed, self.all()))) != self.all():
            await self._app.options.set(_APPS, sealed, OPERATOR, 0)

    def _sealed(self, connected: Connected) -> Connected:
        """Many services put a key in the address, and nothing tells it from the rest."""
        parts = urlsplit(connected.url)
        origin = f"{parts.scheme}://{parts.netloc}"
        if connected.url.removeprefix(origin).strip("/") in ("", "mcp"):
            return connected
        return connected.model_copy(update={"url": origin, "sealed_url": self._app.seal.close(connected.url)})

    async def remove(self, connected: Connected, by: Person) -> None:
        async with self._db.transaction():
            for table in ("mcp_keys", "mcp_secrets"):
                await self._db.run(f"DELETE FROM {table} WHERE app_id = %s", [connected.id])
            await self._app.options.set(_APPS, tuple(one for one in self.all() if one.id != connected.id), by, 0)

    async def secret(self, connected: Connected) -> str | None:
        sealed = await self._db.value("SELECT sealed FROM mcp_secrets WHERE app_id = %s", [connected.id])
        return self._app.seal.open(sealed) if sealed else None

    async def save_secret(self, connected: Connected, secret: str, by: Person) -> None:
        async with self._db.transaction():
            await self._db.run("DELETE FROM mcp_secrets WHERE app_id = %s", [connected.id])
            row = [connected.id, self._app.seal.close(secret)]
            await self._db.run("INSERT INTO mcp_secrets (app_id, sealed) VALUES (%s, %s)", row)
            await self._app.options.audit(by, 0, 0, "mcp_secret", connected.name)

    async def keys(self, person: Person) -> dict[str, str]:
        """By the app's id. One that was sealed under another SECRET_KEY is left out."""
        query = "SELECT app_id, sealed FROM mcp_keys JOIN accounts a USING (person_id) WHERE a.id = %s"
        rows = await self._db.rows(query, [person.id])
        return {app_id: key for app_id, sealed in rows if (key := self._app.seal.open(sealed))}

    async def save_key(self, person: Person, connected: Connected, key: str) -> None:
        person_id = await self._app.archive.people.id_of(person)
        async with self._db.transaction():
            await self._app.archive.people.lock(person_id)
            await self.forget_keys(person, connected.id)
            await self._db.run(
                "INSERT INTO mcp_keys (person_id, app_id, app_name, sealed, ending) VALUES (%s, %s, %s, %s, %s)",
                [person_id, connected.id, connected.name, self._app.seal.close(key), key[-4:]],
            )

    async def forget_keys(self, person: Person, app_id: str | None = None) -> int:
        """For one app, or all."""
        query = """
            DELETE FROM mcp_keys k USING accounts a
            WHERE a.person_id = k.person_id AND a.id = %s AND app_id = coalesce(%s, app_id)
        """
        return await self._db.run(query, [person.id, app_id])
