"""The operator's commands for connected apps."""

import json
import re
import secrets
from collections.abc import Sequence
from typing import Literal

from pydantic import HttpUrl, ValidationError

from bot.cog import action, command, completion, job
from bot.language.markdown import escape
from bot.language.secrets import holds_a_key
from bot.models.meter import current_tab
from bot.net.oauth import is_confidential
from bot.turn import Button, File, Refusal, Reply, Request
from cogs.mcp.apps import CYBERWEALTH, Connected
from cogs.mcp.part import Part

_MOST_APPS, _MOST_TOOLS, _MOST_LISTED = 10, 50, 100
_LONGEST_TOOL = 8000  # characters of description and schema
_LONGEST_TOOL_NAME = 42  # with its app's, within the 64 that models take


class Managing(Part):
    @command(group="mcp", operator=True)
    async def mcp_add(
        self,
        request: Request,
        called: str,
        url: str,
        preset: Literal["cyberwealth"] | None = None,
        issuer: str = "",
        client_id: str = "",
        audience: str = "",
        scope: str = "",
        key_prefix: str = "",
        personal_tools: str = "",
    ) -> Reply:
        current_tab().personal = True  # an address may hold a key
        new = Connected(
            id=secrets.token_hex(12),
            name=called.lower(),
            url=url,
            issuer=issuer,
            client_id=client_id,
            audience=audience,
            scope=scope,
            key_prefix=key_prefix or (CYBERWEALTH if preset else ""),
            personal_tools=personal_tools or ("my_" if preset else ""),
        )
        if problem := self._problem_with(new):
            return Reply(self.say(request.locale, f"invalid.{problem}", most=_MOST_APPS))
        await self.apps.put(new, request.person)
        return Reply(self.say(request.locale, "added", app=new.name), buttons=self._secret_button(request, new))

    @action(operator=True, form=4000)
    async def set_app_secret(self, request: Request, argument: str, typed: str) -> Reply:
        current_tab().personal = True
        connected = self._named(request, argument)
        if not re.fullmatch(r"[!-~]{8,}", secret := typed.strip().removeprefix("Bearer ")):
            return Reply(self.say(request.locale, "invalid.secret"), buttons=self._secret_button(request, connected))
        await self.apps.save_secret(connected, secret, request.person)
        return Reply(self.say(request.locale, "secret_saved", app=connected.name))

    @command(group="mcp", operator=True)
    async def mcp_remove(self, request: Request, app: str) -> Reply:
        connected = self._named(request, app)
        await self.apps.remove(connected, request.person)
        return Reply(self.say(request.locale, "removed", app=connected.name))

    @command(group="mcp", operator=True)
    async def mcp_list(self, request: Request) -> Reply:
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

    @command(group="mcp", operator=True)
    async def mcp_tools(self, request: Request, app: str) -> Reply:
        connected, locale = self._named(request, app), request.locale
        lines = [
            f"- **{escape(tool.name[:100])}** ({self._standing(locale, connected, tool.name)}): "
            + escape(tool.description[:150])
            for tool in (await self.calls.listed(connected, request))[:_MOST_LISTED]
        ]
        heading = self.say(locale, "has_tools" if lines else "has_no_tools", app=connected.name)
        return Reply("\n".join([heading, *lines]))

    @command(group="mcp", operator=True)
    async def mcp_allow(self, request: Request, app: str, tool: str, read_only: bool = False) -> Reply:
        locale, listed = request.locale, await self.calls.listed(self._named(request, app), request)
        connected = self._named(request, app)  # which may have changed meanwhile
        if not (found := next((one for one in listed if one.name == tool), None)):
            return Reply(self.say(locale, "no_such_tool", app=connected.name))
        if len(tool) > _LONGEST_TOOL_NAME or len(found.description + json.dumps(found.parameters)) > _LONGEST_TOOL:
            return Reply(self.say(locale, "tool_too_large", name=_LONGEST_TOOL_NAME, size=_LONGEST_TOOL))
        others = [other for other in connected.tools if other.name != tool]
        if len(others) + sum(len(one.tools) for one in self.apps.all() if one.id != connected.id) >= _MOST_TOOLS:
            return Reply(self.say(locale, "too_many_tools", most=_MOST_TOOLS))
        connected = connected.model_copy(update={"tools": (*others, found.model_copy(update={"read_only": read_only}))})
        await self.apps.put(connected, request.person)
        standing = self._standing(locale, connected, tool)
        text = self.say(locale, "allowed", tool=escape(tool), how=standing, about=escape(found.description))
        # The model reads the schema too, and may send out any name or value in it.
        return Reply(text, files=(File("schema.json", json.dumps(found.parameters, indent=1).encode()),))

    @command(group="mcp", operator=True)
    async def mcp_deny(self, request: Request, app: str, tool: str) -> Reply:
        connected = self._named(request, app)
        others = tuple(other for other in connected.tools if other.name != tool)
        if others == connected.tools:
            return Reply(self.say(request.locale, "was_not_allowed"))
        await self.apps.put(connected.model_copy(update={"tools": others}), request.person)
        return Reply(self.say(request.locale, "denied", tool=escape(tool)))

    @completion("app")
    async def app_names(self, request: Request) -> Sequence[str]:
        return [one.name for one in self.apps.all()]

    @job(seconds=3600)
    async def seal_addresses(self) -> None:
        await self.apps.seal_addresses()

    def _problem_with(self, new: Connected) -> str | None:
        """A key under `invalid` in the locales."""
        prefixes = [one.key_prefix for one in self.apps.taking_keys()]
        problems = {
            "name": not re.fullmatch(r"[a-z][a-z0-9-]{0,19}", new.name),
            "taken": self.apps.find(new.name),
            "too_many": len(self.apps.all()) >= _MOST_APPS,
            "url": not _is_plain_url(new.url),
            "not_https": (new.issuer or new.key_prefix) and not is_confidential(new.url),
            "issuer": (new.issuer or new.client_id) and not (is_confidential(new.issuer) and new.client_id),
            # Or the archive would keep such a key when it is pasted in a channel.
            "key_prefix": new.key_prefix and not holds_a_key(new.key_prefix + "a1" * 20),
            "shared_prefix": new.key_prefix and any(_overlap(new.key_prefix, prefix) for prefix in prefixes),
        }
        return next((name for name, holds in problems.items() if holds), None)

    def _named(self, request: Request, name: str) -> Connected:
        if (connected := self.apps.find(name)) is None:
            raise Refusal(self.say(request.locale, "no_such_app"))
        return connected

    def _standing(self, locale: str, connected: Connected, name: str) -> str:
        tool = next((tool for tool in connected.tools if tool.name == name), None)
        marks = ["not_allowed" if tool is None else "read_only" if tool.read_only else "changes"]
        marks += ["personal"] * connected.is_personal(name)
        return ", ".join(self.say(locale, f"standing.{mark}") for mark in marks)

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
