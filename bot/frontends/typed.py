"""Commands that are typed as a line of text, in the terminal or in Telegram."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

from bot.app import App
from bot.cog import ChannelId, PersonId
from bot.declarations import Argument, Command
from bot.frontends.replying import Call
from bot.language.locales import say
from bot.language.markdown import escape, message_links
from bot.language.terms import fold
from bot.messages import LAST_ID, Attachment, storable
from bot.turn import Refusal, Request

_MOST_CHOICES = 50


def refuse(locale: str, key: str, **values: object) -> NoReturn:
    raise Refusal(say(locale, f"typed.{key}", **values))


def choose(locale: str, choices: list[str]) -> NoReturn:
    refuse(locale, "choose" if choices else "no_choices", choices=", ".join(map(escape, choices[:_MOST_CHOICES])))


def _on_linked_message(call: Call, typed: str) -> Call:
    """An entry of a message's menu takes that message's link."""
    linked = tuple(message_links(typed))
    return replace(call, text=typed, handler=lambda request: call.handler(replace(request, quoted=linked)))


class TypedCommand:
    """`attach` turns a path into a file, where the person may read this machine's."""

    def __init__(self, app: App, request: Request, attach: Callable[[str], Attachment] | None = None) -> None:
        self._app, self._request, self._locale, self._attach = app, request, request.locale, attach

    async def read(self, line: str) -> Call:
        """Takes `/schedule list` or `/schedule_list`. Raises Refusal."""
        for command in self._app.declared.commands.values():
            if named := re.match(rf"/{command.name.replace(' ', '[ _]')}(?:@\w+)?(?:\s|$)", line, re.IGNORECASE):
                typed = line[named.end() :].strip()
                call = Call.command(command, await self._arguments(command, typed))
                return _on_linked_message(call, typed) if command.on_message else call
        name = line.split()[0]
        if group := [f"/{c.name}" for c in self._app.declared.commands.values() if f"/{c.group}" == name.lower()]:
            choose(self._locale, group)
        refuse(self._locale, "no_command", name=escape(name[:100]))

    async def _arguments(self, command: Command, typed: str) -> dict[str, Any]:
        """As in Discord, `name:value` gives an option. What comes before any is the first argument."""
        if not command.arguments:
            return {}
        first, *rest = re.split(rf"(?:^|\s)({'|'.join(a.name for a in command.arguments)}):", typed)
        given = {command.arguments[0].name: first, **dict(zip(rest[::2], rest[1::2], strict=True))}
        values: dict[str, Any] = {}
        for argument in command.arguments:
            if value := given.get(argument.name, "").strip():
                values[argument.name] = await self._value(argument, value)
            elif argument.type is Attachment and self._request.attachments:
                values[argument.name] = self._request.attachments[0]
            elif argument.required:
                form = " ".join(f"{a.name}:…" for a in command.arguments if a.required)
                refuse(self._locale, "missing", command=command.name, arguments=form)
        return values

    async def _value(self, argument: Argument, typed: str) -> Any:
        kind, choices = argument.type, ["true", "false"] if argument.type is bool else list(argument.choices)
        if choices and typed.lower() not in choices:
            choose(self._locale, choices)
        if choices:
            return typed.lower() == "true" if kind is bool else typed.lower()
        if kind is str:
            return storable(typed)
        if kind is Attachment:
            return self._attach(typed) if self._attach else choose(self._locale, [])
        if typed.isdecimal() and len(typed) < 20 and int(typed) <= LAST_ID:
            return int(typed)
        if kind is int:
            refuse(self._locale, "not_a_number", argument=argument.name)
        names = await self._names(kind)
        matches = [id_ for id_, name in names.items() if fold(name) == fold(typed.lstrip("#@"))]
        if len(matches) != 1:
            choose(self._locale, [f"{names[id_]} ({id_})" for id_ in matches] or sorted(names.values()))
        return matches[0]

    async def _names(self, kind: Any) -> dict[int, str]:
        if kind is ChannelId:
            return {id_: c.name for id_, c in (await self._app.reader.channel_names(self._request.scope)).items()}
        server = self._app.directory.servers.get(self._request.place.server_id or 0)
        return {} if server is None else server.names if kind is PersonId else server.role_names
