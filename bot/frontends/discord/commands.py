"""The cogs' commands, as Discord's slash commands."""

from collections.abc import Iterable
from typing import Any

from bot.access.directory import Raw
from bot.cog import ChannelId, Command, RoleId
from bot.language.locales import DEFAULT, LOCALES

_OPTION_TYPES: dict[Any, int] = {str: 3, bool: 5, ChannelId: 7, RoleId: 8}
_IN_SERVERS, _IN_DMS = 0, 1


def definitions(commands: Iterable[Command]) -> list[Raw]:
    return [
        {
            "name": command.name,
            "type": 1,
            **_described(command, "description"),
            "contexts": [_IN_SERVERS] if command.permission else [_IN_SERVERS, _IN_DMS],
            "integration_types": [0],
            "default_member_permissions": command.permission or None,
            "options": [
                {
                    "name": argument.name,
                    "type": _OPTION_TYPES[argument.type],
                    "required": argument.required,
                    **_described(command, argument.name),
                }
                for argument in command.arguments
            ],
        }
        for command in commands
    ]


def arguments(command: Command, data: Raw) -> dict[str, Any]:
    given = {option["name"]: option["value"] for option in data.get("options") or ()}
    return {
        argument.name: int(given[argument.name]) if argument.type in (ChannelId, RoleId) else given[argument.name]
        for argument in command.arguments
        if argument.name in given
    }


def _described(command: Command, part: str) -> Raw:
    others = {locale: command.describe(locale, part) for locale in LOCALES if locale != DEFAULT}
    return {"description": command.describe(DEFAULT, part), "description_localizations": others}
