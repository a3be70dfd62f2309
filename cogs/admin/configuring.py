"""A server's settings, and the log of their changes."""

import re
from typing import Any, Literal, get_args, get_origin

from pydantic import ValidationError

from bot.access.scope import Place
from bot.access.server import MANAGE_SERVER, SEND_MESSAGES
from bot.cog import ChannelId, action, command, completion
from bot.contracts import Gone, Hidden
from bot.language.locales import moment, say
from bot.language.markdown import LIMIT, escape, excerpt
from bot.language.terms import fold
from bot.options import CORE, MODEL, PERSON_BUDGET, RATE, RETENTION_DAYS, SERVER_BUDGET, Option, Roles
from bot.turn import Button, Refusal, Reply, Request
from cogs.admin.part import Part, admin_command

_LOG_LINES = 20


class Configuring(Part):
    @admin_command
    async def admin_settings(self, request: Request, channel: ChannelId | None = None) -> Reply:
        server, locale, options = self.server(request), request.locale, self.app.options
        if channel:
            self.must_see(request, channel)
        lines = [self.say(locale, "settings_there", channel=channel) if channel else self.say(locale, "settings")]
        for option, about in self._options(locale).values():
            value = self._shown(request, option, options.get(option, Place(server.id, channel or 0, private=False)))
            overrides = [] if channel else self._overrides(request, option)
            lines.append(f"- `{option.name}`: **{'**; **'.join([value, *overrides])}**. {about}")
        return Reply("\n".join(lines))

    @admin_command
    async def admin_set(self, request: Request, setting: str, value: str, channel: ChannelId | None = None) -> Reply:
        option = self._option(request, setting, channel)
        parsed = self._parsed(request, option, value.strip())
        return self._warning(request, option, parsed, channel or 0) or await self._change(
            request, option, parsed, channel or 0
        )

    @admin_command
    async def admin_reset(self, request: Request, setting: str, channel: ChannelId | None = None) -> Reply:
        option = self._option(request, setting, channel)
        return self._warning(request, option, None, channel or 0) or await self._change(
            request, option, None, channel or 0
        )

    @action(permission=MANAGE_SERVER)
    async def shorten_retention(self, request: Request, argument: str) -> Reply:
        channel_id, _, days = argument.partition(":")
        option = self._option(request, RETENTION_DAYS.name, int(channel_id))
        return await self._change(request, option, int(days) if days else None, int(channel_id))

    @completion("setting")
    async def setting_names(self, request: Request) -> list[str]:
        return list(self._options(request.locale))

    @admin_command
    async def admin_log(self, request: Request) -> Reply:
        server, options = self.server(request), self._options(request.locale)
        visible = [0, *(channel_id for channel_id in server.channels if self.sees(request, channel_id))]
        lines = []
        for at, account_id, channel_id, what, value in await self.app.db.rows(
            "SELECT at, a.id, channel_id, what, value FROM audit LEFT JOIN accounts a USING (person_id) "
            f"WHERE server_id = %s AND channel_id = ANY(%s::bigint[]) ORDER BY audit.id DESC LIMIT {_LOG_LINES}",
            [server.id, visible],
        ):
            who = f"<@{account_id}>" if account_id else self.say(request.locale, "someone")
            change = f" → {self._shown(request, options[what][0], value)}" if what in options else ""
            when = moment(request.locale, at.astimezone(request.now.tzinfo))
            lines.append(f"- {when}, {who}: `{what}`{f' <#{channel_id}>' * bool(channel_id)}{change}")
        return Reply("\n".join([self.say(request.locale, "log" if lines else "empty_log"), *lines]))

    @command(permission=MANAGE_SERVER)
    async def say_(self, request: Request, text: str, channel: ChannelId | None = None) -> Reply:
        server, channel_id = self.server(request), channel or request.place.channel_id
        self.must_see(request, channel_id)
        if not (
            server.can(request.person.id, SEND_MESSAGES, channel_id) and server.channels[channel_id].kind.has_messages
        ):
            return Reply(self.say(request.locale, "may_not_post"))
        if not text.strip() or len(text.encode("utf-16-le")) > 2 * LIMIT or self.app.platform is None:
            return Reply(self.say(request.locale, "say_length", limit=LIMIT))
        try:
            await self.app.platform.post(channel_id, text)
        except (Hidden, Gone):
            return Reply(self.say(request.locale, "cannot_post"))
        await self.app.options.audit(request.person, server.id, channel_id, "say")
        return Reply(self.say(request.locale, "said", channel=channel_id))

    def _options(self, locale: str) -> dict[str, tuple[Option[Any], str]]:
        """By name, with what each does."""
        found = [(option, say(locale, f"options.{option.name}")) for option in CORE]
        for cog in self.app.declared.cogs:
            found += [(cog.switch, cog.say(locale, "about"))] * cog.switchable
            found += [(option, cog.say(locale, f"options.{option.name}")) for option in cog.options]
        return {option.name: (option, about) for option, about in found}

    def _option(self, request: Request, name: str, channel_id: int | None) -> Option[Any]:
        found = self._options(request.locale).get(re.sub(r"[ -]", "_", name.strip().lower()))
        if found is None:
            raise Refusal(self.say(request.locale, "no_such_setting"))
        if channel_id:
            self.must_see(request, channel_id)
            if not found[0].per_channel:
                raise Refusal(self.say(request.locale, "whole_server", name=found[0].name))
        return found[0]

    def _parsed(self, request: Request, option: Option[Any], typed: str) -> Any:
        locale, settings = request.locale, self.app.settings
        if option.kind == Roles:
            return self._roles(request, typed)
        if option.kind is bool:
            for value, key in ((True, "yes"), (False, "no")):
                if fold(typed) in map(fold, self.say.everywhere(key)):
                    return value
            raise Refusal(self.say(locale, "on_or_off", name=option.name))
        choices = get_args(option.kind) if get_origin(option.kind) is Literal else ()
        choices = tuple(self.app.models.allowed) if option is MODEL else choices
        if option is MODEL or choices:
            listed = ", ".join(f"`{choice}`" for choice in choices)
            if chosen := [choice for choice in choices if fold(str(choice)) == fold(typed)]:
                return chosen[0]
            raise Refusal(self.say(locale, "choose" if choices else "no_models", name=option.name, choices=listed))
        schema = option.adapter.json_schema()
        if schema.get("type") in ("integer", "number"):
            if re.search(r",\d{3}\b" if locale == "en" else r"\.\d{3}\b", typed):  # a thousand, or a fraction?
                raise Refusal(self.say(locale, "no_separators"))
            typed = typed.replace(",", ".").removeprefix("$")
        ceilings = {SERVER_BUDGET: settings.server_budget_dollars, PERSON_BUDGET: settings.person_budget_dollars}
        most = (ceilings | {RATE: settings.requests_per_minute}).get(option) if option.default is None else None
        limits = {"least": schema.get("minimum", 0), "most": schema.get("maximum", schema.get("maxLength", "…"))}
        try:
            parsed = option.adapter.validate_python(typed)
        except ValidationError:
            parsed = None
        if parsed is None or (most is not None and parsed > most):
            limits |= {} if most is None else {"most": f"{most:g}"}
            raise Refusal(self.say(locale, f"invalid.{schema.get('type', 'string')}", name=option.name, **limits))
        return parsed

    def _roles(self, request: Request, typed: str) -> tuple[int, ...]:
        names, roles = self.server(request).role_names, []
        if fold(typed) in map(fold, self.say.everywhere("none")):
            return ()
        for part in filter(str.strip, re.split(r"[,;]|(<@&\d+>)", typed)[::2] + re.findall(r"<@&\d+>", typed)):
            wanted = fold(part).strip().strip("<>@&")
            fitting = [id_ for id_, name in names.items() if wanted in (str(id_), fold(name).lstrip("@"))]
            if len(fitting) != 1:
                raise Refusal(self.say(request.locale, "no_such_role", role=escape(excerpt(part, "", 100))))
            roles += fitting
        return tuple(dict.fromkeys(roles))

    def _shown(self, request: Request, option: Option[Any], value: Any) -> str:
        if isinstance(value, bool):
            return self.say.lines(request.locale, "yes" if value else "no")[0]
        if option.kind == Roles and value is not None:
            return " ".join(f"<@&{role_id}>" for role_id in value) or self.say.lines(request.locale, "none")[0]
        if value is None or value == "":
            return self.say(request.locale, "default")
        return f"{value:g}" if isinstance(value, float) else escape(excerpt(str(value), "", 100))

    def _warning(self, request: Request, option: Option[Any], value: Any, channel_id: int) -> Reply | None:
        """A retention period deletes for good, so it is confirmed first."""
        if option is not RETENTION_DAYS:
            return None
        server = self.server(request)
        above = Place(server.id, server.channels[channel_id].parent_id or 0, private=False) if channel_id else None
        if not (days := self.app.options.get(option, above) if value is None and above else value):
            return None
        argument = f"{channel_id}:{'' if value is None else value}"
        button = Button(self.say(request.locale, "delete_older"), "shorten_retention", argument, dangerous=True)
        where = self._where(request, channel_id)
        return Reply(self.say(request.locale, "confirm_retention", days=days, where=where), buttons=(button,))

    async def _change(self, request: Request, option: Option[Any], value: Any, channel_id: int) -> Reply:
        server, locale = self.server(request), request.locale
        await self.app.options.set(option, value, request.person, server.id, channel_id)
        place = Place(server.id, channel_id, private=False)
        now = self._shown(request, option, self.app.options.get(option, place))
        lines = [self.say(locale, "set", name=option.name, value=now, where=self._where(request, channel_id))]
        if not channel_id and (overrides := self._overrides(request, option)):
            lines.append(self.say(locale, "overridden", overrides="; ".join(overrides)))
        for cog in self.app.declared.cogs:
            if option in cog.options and not cog.is_on(place):
                lines.append(self.say(locale, "feature_off", cog=cog.name))
        return Reply("\n".join(lines))

    def _overrides(self, request: Request, option: Option[Any]) -> list[str]:
        return [
            f"<#{channel_id}>: {self._shown(request, option, own)}"
            for (server_id, channel_id), own in self.app.options.chosen(option).items()
            if server_id == request.place.server_id and channel_id and self.sees(request, channel_id)
        ]

    def _where(self, request: Request, channel_id: int) -> str:
        return f"<#{channel_id}>" if channel_id else self.say(request.locale, "this_server")
