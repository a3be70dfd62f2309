"""A server's settings, and the log of their changes."""

import re
from typing import Any

from bot.access.scope import Place
from bot.access.server import MANAGE_SERVER
from bot.cog import ChannelId, action, command, completion
from bot.contracts import Gone, Hidden
from bot.language.locales import moment, say
from bot.language.markdown import LIMIT
from bot.options import CORE, RETENTION_DAYS, Option
from bot.turn import Button, Refusal, Reply, Request
from cogs.admin.part import admin_command
from cogs.admin.values import Values

_LOG_LINES = 20


class Configuring(Values):
    @admin_command
    async def admin_settings(self, request: Request, channel: ChannelId | None = None) -> Reply:
        server, locale, options = self.server(request), request.locale, self.app.options
        if channel:
            self.must_see(request, channel)
        lines = [self.say(locale, "settings_there", channel=channel) if channel else self.say(locale, "settings")]
        for option, about in self._options(locale).values():
            value = self.shown(request, option, options.get(option, Place(server.id, channel or 0, private=False)))
            overrides = [] if channel else self._overrides(request, option)
            lines.append(f"- `{option.name}`: **{'**; **'.join([value, *overrides])}**. {about}")
        return Reply("\n".join(lines))

    @admin_command
    async def admin_set(self, request: Request, setting: str, value: str, channel: ChannelId | None = None) -> Reply:
        option = self._option(request, setting, channel)
        return await self._change_or_ask(request, option, self.parsed(request, option, value.strip()), channel or 0)

    @admin_command
    async def admin_reset(self, request: Request, setting: str, channel: ChannelId | None = None) -> Reply:
        return await self._change_or_ask(request, self._option(request, setting, channel), None, channel or 0)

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
            change = f" → {self.shown(request, options[what][0], value)}" if what in options else ""
            when = moment(request.locale, at.astimezone(request.now.tzinfo))
            lines.append(f"- {when}, {who}: `{what}`{f' <#{channel_id}>' * bool(channel_id)}{change}")
        return Reply("\n".join([self.say(request.locale, "log" if lines else "empty_log"), *lines]))

    @command(permission=MANAGE_SERVER)
    async def say_(self, request: Request, text: str, channel: ChannelId | None = None) -> Reply:
        server, channel_id = self.server(request), channel or request.place.channel_id
        self.must_see(request, channel_id)
        if not server.can_post(request.person.id, channel_id):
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

    async def _change_or_ask(self, request: Request, option: Option[Any], value: Any, channel_id: int) -> Reply:
        """A retention period deletes for good, so it is confirmed first, even one that a reset would let through."""
        server, days = self.server(request), value
        if option is RETENTION_DAYS and value is None and channel_id:
            above = Place(server.id, server.channels[channel_id].parent_id or 0, private=False)
            days = self.app.options.get(option, above)
        if option is not RETENTION_DAYS or not days:
            return await self._change(request, option, value, channel_id)
        argument = f"{channel_id}:{'' if value is None else value}"
        button = Button(self.say(request.locale, "delete_older"), "shorten_retention", argument, dangerous=True)
        where = self._where(request, channel_id)
        return Reply(self.say(request.locale, "confirm_retention", days=days, where=where), buttons=(button,))

    async def _change(self, request: Request, option: Option[Any], value: Any, channel_id: int) -> Reply:
        server, locale = self.server(request), request.locale
        await self.app.options.set(option, value, request.person, server.id, channel_id)
        place = Place(server.id, channel_id, private=False)
        now = self.shown(request, option, self.app.options.get(option, place))
        lines = [self.say(locale, "set", name=option.name, value=now, where=self._where(request, channel_id))]
        if not channel_id and (overrides := self._overrides(request, option)):
            lines.append(self.say(locale, "overridden", overrides="; ".join(overrides)))
        for cog in self.app.declared.cogs:
            if option in cog.options and not cog.is_on(place):
                lines.append(self.say(locale, "feature_off", cog=cog.name))
        return Reply("\n".join(lines))

    def _overrides(self, request: Request, option: Option[Any]) -> list[str]:
        return [
            f"<#{channel_id}>: {self.shown(request, option, own)}"
            for (server_id, channel_id), own in self.app.options.chosen(option).items()
            if server_id == request.place.server_id and channel_id and self.sees(request, channel_id)
        ]

    def _where(self, request: Request, channel_id: int) -> str:
        return f"<#{channel_id}>" if channel_id else self.say(request.locale, "this_server")
