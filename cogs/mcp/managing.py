"""The operator's commands."""

import json
import re
from dataclasses import dataclass

from pydantic import HttpUrl, ValidationError

from bot.app import App
from bot.language.locales import Texts
from bot.language.markdown import escape
from bot.language.secrets import holds_a_key
from bot.models.meter import current_tab
from bot.net.oauth import is_confidential
from bot.turn import Button, File, Refusal, Reply, Request
from cogs.mcp.apps import Apps, Connected
from cogs.mcp.calls import Calls
from cogs.mcp.tokens import Issued, Tokens

_MOST_APPS, _MOST_TOOLS, _MOST_LISTED = 10, 50, 100
_LONGEST_TOOL = 8000  # characters of description and schema
_LONGEST_TOOL_NAME = 42  # with its app's, within the 64 that models take


@dataclass(frozen=True)
class Managing:
    app: App
    apps: Apps
    calls: Calls
    tokens: Tokens
    say: Texts

    async def add(self, request: Request, new: Connected) -> Reply:
        current_tab().personal = True  # an address may hold a key
        if problem := self._problem_with(new):
            return Reply(self.say(request.locale, f"invalid.{problem}", most=_MOST_APPS))
        await self.apps.put(new, request.person)
        return Reply(self.say(request.locale, "added", app=new.name), buttons=self._secret_button(request, new))

    async def set_secret(self, request: Request, app_id: str, secret: str) -> Reply:
        current_tab().personal = True
        connected = self._named(request, app_id)
        if not re.fullmatch(r"[!-~]{8,}", secret := secret.strip().removeprefix("Bearer ")):
            return Reply(self.say(request.locale, "invalid.secret"), buttons=self._secret_button(request, connected))
        await self.apps.save_secret(connected, secret, request.person)
        return Reply(self.say(request.locale, "secret_saved", app=connected.name))

    async def remove(self, request: Request, name: str) -> Reply:
        await self.apps.remove(connected := self._named(request, name), request.person)
        return Reply(self.say(request.locale, "removed", app=connected.name))

    async def overview(self, request: Request) -> Reply:
        locale, lines, buttons = request.locale, [], list[Button]()
        for connected in self.apps.all():
            secret = ("oauth" if connected.issuer else "bearer") if await self.apps.secret(connected) else "none"
            address = escape(connected.url) + " …" * bool(connected.sealed_url)
            lines.append(f"**{connected.name}** {address} ({self.say(locale, f'credentials.{secret}')})")
            lines += [
                f"- {escape(tool.name)}: {self._standing(locale, connected, tool.name)}" for tool in connected.tools
            ]
            buttons += self._secret_button(request, connected)
        return Reply("\n".join(lines) or self.say(locale, "no_apps"), buttons=tuple(buttons))

    async def tools(self, request: Request, name: str) -> Reply:
        connected, locale = self._named(request, name), request.locale
        lines = [
            f"- **{escape(tool.name[:100])}** ({self._standing(locale, connected, tool.name)}): "
            + escape(tool.description[:150])
            for tool in (await self.calls.listed(connected, request))[:_MOST_LISTED]
        ]
        return Reply(
            "\n".join([self.say(locale, "has_tools" if lines else "has_no_tools", app=connected.name), *lines])
        )

    async def allow(self, request: Request, name: str, tool_name: str, *, read_only: bool) -> Reply:
        locale, listed = request.locale, await self.calls.listed(self._named(request, name), request)
        connected = self._named(request, name)  # which may have changed meanwhile
        if not (tool := next((tool for tool in listed if tool.name == tool_name), None)):
            return Reply(self.say(locale, "no_such_tool", app=connected.name))
        if len(tool.name) > _LONGEST_TOOL_NAME or len(tool.description + json.dumps(tool.parameters)) > _LONGEST_TOOL:
            return Reply(self.say(locale, "tool_too_large", name=_LONGEST_TOOL_NAME, size=_LONGEST_TOOL))
        others = [other for other in connected.tools if other.name != tool.name]
        if len(others) + sum(len(one.tools) for one in self.apps.all() if one.id != connected.id) >= _MOST_TOOLS:
            return Reply(self.say(locale, "too_many_tools", most=_MOST_TOOLS))
        connected = connected.model_copy(update={"tools": (*others, tool.model_copy(update={"read_only": read_only}))})
        await self.apps.put(connected, request.person)
        standing = self._standing(locale, connected, tool.name)
        text = self.say(locale, "allowed", tool=escape(tool.name), how=standing, about=escape(tool.description))
        # The model reads the schema too, and may send out any name or value in it.
        return Reply(text, files=(File("schema.json", json.dumps(tool.parameters, indent=1).encode()),))

    async def deny(self, request: Request, name: str, tool_name: str) -> Reply:
        connected = self._named(request, name)
        others = tuple(tool for tool in connected.tools if tool.name != tool_name)
        if others == connected.tools:
            return Reply(self.say(request.locale, "was_not_allowed"))
        await self.apps.put(connected.model_copy(update={"tools": others}), request.person)
        return Reply(self.say(request.locale, "denied", tool=escape(tool_name)))

    async def issued(self, request: Request, account_id: int | None) -> Reply:
        issued = await self.tokens.issued(account_id)
        lines = [f"- `#{one.id}` <@{one.account_id}> {self.describe(request, one)}" for one in issued[-_MOST_LISTED:]]
        return Reply("\n".join([self.say(request.locale, "issued", count=len(issued)), *lines]))

    async def revoke(self, request: Request, token_id: int | None, account_id: int | None) -> Reply:
        if token_id is None and account_id is None:
            return Reply(self.say(request.locale, "revoke_which"))
        ids = [one.id for one in await self.tokens.issued(account_id) if token_id in (None, one.id)]
        await self.tokens.revoke(ids)
        await self.app.options.audit(request.person, 0, 0, "mcp_revoke", ids)
        return Reply(self.say(request.locale, "revoked", count=len(ids)))

    def describe(self, request: Request, token: Issued) -> str:
        used = request.day(token.used_at) if token.used_at else self.say(request.locale, "never")
        return self.say(request.locale, "token", ending=token.ending, until=request.day(token.expires_at), used=used)

    def _problem_with(self, new: Connected) -> str | None:
        """A key under `invalid` in the locales."""
        apps = self.apps.all()
        problems = {
            "name": not re.fullmatch(r"[a-z][a-z0-9-]{0,19}", new.name),
            "taken": self.apps.find(new.name),
            "too_many": len(apps) >= _MOST_APPS,
            "url": not _is_plain_url(new.url),
            "not_https": (new.issuer or new.key_prefix) and not is_confidential(new.url),
            "issuer": (new.issuer or new.client_id) and not (is_confidential(new.issuer) and new.client_id),
            # Or the archive would keep such a key when it is pasted in a channel.
            "key_prefix": new.key_prefix and not holds_a_key(new.key_prefix + "a1" * 20),
            "shared_prefix": new.key_prefix
            and any(_overlap(new.key_prefix, one.key_prefix) for one in apps if one.key_prefix),
        }
        return next((name for name, holds in problems.items() if holds), None)

    def _named(self, request: Request, name: str) -> Connected:
        if (connected := self.apps.find(name)) is None:
            raise Refusal(self.say(request.locale, "no_such_app"))
        return connected

    def _standing(self, locale: str, connected: Connected, name: str) -> str:
        tool = next((tool for tool in connected.tools if tool.name == name), None)
        marks = ["not_allowed" if tool is None else "read_only" if tool.read_only else "changes"]
        return ", ".join(
            self.say(locale, f"standing.{mark}") for mark in marks + ["personal"] * connected.is_personal(name)
        )

    def _secret_button(self, request: Request, connected: Connected) -> tuple[Button, ...]:
        button = Button(self.say(request.locale, "set_secret", app=connected.name), "set_app_secret", connected.id)
        return (button,) if is_confidential(connected.url) else ()


def _is_plain_url(url: str) -> bool:
    try:
        address = HttpUrl(url)
    except ValidationError:
        return False
    return not (address.username or address.password or re.search(r"\s", url))


def _overlap(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)
