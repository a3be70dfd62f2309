"""Seeing how the bot stands, what it would use and what it has cost."""

import json
from dataclasses import replace
from datetime import timedelta
from typing import Literal

from bot.access.scope import Person, Place, Scope
from bot.answering.tools import schema
from bot.checks import Check, examine
from bot.cog import ChannelId, PersonId, RoleId
from bot.language.locales import say
from bot.language.markdown import MESSAGE_LINK, escape
from bot.language.secrets import must_be_withheld
from bot.messages import LAST_ID
from bot.models.chat import Chat
from bot.turn import Earlier, File, Refusal, Reply, Request
from cogs.admin import preview, usage
from cogs.admin.part import Part, admin_command

_MOST_PREVIEWED = 60


class Inspecting(Part):
    @admin_command
    async def admin_doctor(self, request: Request) -> Reply:
        # Discord closes the gateway to a bot with a bad token or without its intents.
        checks = [Check(True, self.say(request.locale, "connected")), *await examine(self.app, request.locale, request)]
        checks.sort(key=lambda check: check.passed)
        return Reply("\n".join(f"{'✅' if check.passed else '❌'} {_with_code(check.text)}" for check in checks))

    @admin_command
    async def admin_model(self, request: Request) -> Reply:
        chat = self.app.chat(request.place)
        lines = self.abilities(request, chat) if chat else [self.say(request.locale, "no_model")]
        if allowed := ", ".join(f"`{name}`" for name in self.app.models.allowed):
            lines.append(self.say(request.locale, "allowed", models=allowed))
        return Reply("\n".join(lines))

    def abilities(self, request: Request, chat: Chat) -> list[str]:
        lines, locale = [f"**{escape(chat.name)}**"], request.locale
        for name, value in chat.abilities:
            shown = self.say(locale, f"known.{value}") if value is None or isinstance(value, bool) else f"{value:,}"
            lines.append(f"- {self.say(locale, f'abilities.{name}')}: {shown}")
        prices = chat.price(10**6, 0), chat.price(0, 10**6)
        unpriced = self.say(locale, "unpriced", price=self.app.settings.unpriced_dollars_per_million)
        return [*lines, unpriced if prices[0] is None else self.say(locale, "price", read=prices[0], written=prices[1])]

    @admin_command
    async def admin_preview(
        self,
        request: Request,
        member: PersonId | None = None,
        role: RoleId | None = None,
        place: ChannelId | None = None,
        privately: bool = False,
    ) -> Reply:
        server, locale, room = self.server(request), request.locale, place or request.place.channel_id
        self.must_see(request, room)
        if ((member or 0) in server.members) == (role in server.roles):
            return Reply(self.say(locale, "member_or_role"))
        held = [c for c in (await self.app.archive.channels(request.scope)).values() if c.name]
        where = Place(server.id, room, private=privately)
        with preview.standing_in(server, member, role) as member_id:
            verdicts = preview.verdicts(self.app, server, member_id, where, held)
        who = f"<@{member}>" if member else f"<@&{role}>"
        lines = [self.say(locale, "preview_private" if privately else "preview", who=who, channel=room)]
        for verdict in verdicts[:_MOST_PREVIEWED]:
            permission = say(locale, f"permissions.{verdict.permission}")
            why = self.say(locale, f"why.{verdict.why}", permission=permission, whose=verdict.whose)
            lines.append(f"{'✅' if verdict.usable else '❌'} <#{verdict.channel_id}>: {why}")
        lines += [self.say(locale, "more", count=len(verdicts) - _MOST_PREVIEWED)] * (len(verdicts) > _MOST_PREVIEWED)
        return Reply("\n".join([*lines, self.say(locale, "preview_limit")]))

    @admin_command
    async def admin_context(self, request: Request, message: str) -> Reply:
        asking = await self._as_asked(request, message)
        if must_be_withheld(asking.text):
            return Reply(say(request.locale, "withheld"))
        question = await self.app.reader.read_in_context(asking)
        prompt = await self.app.answerer.prompt(asking, question, await self.app.memory.find(asking.scope, question))
        whole = {"messages": prompt.turns, "tools": list(map(schema, prompt.tools.values()))}
        file = File("prompt.json", json.dumps(whole, ensure_ascii=False, indent=1).encode())
        return replace(prompt.evidence.reply(self.say(request.locale, "context")), files=(file,), picture="")

    @admin_command
    async def admin_usage(
        self, request: Request, by: Literal["person", "feature", "model", "tool"] = "feature", days: int = 30
    ) -> Reply:
        server, meter = self.server(request), self.app.meter
        [(payer, budget)] = meter.budgets(server.id, 0).items()
        reply = await self.usage(request, server.id, by, days)
        spent = self.say(request.locale, "budget", spent=await meter.used(payer), budget=budget)
        return replace(reply, text=f"{reply.text}\n{spent}")

    async def usage(self, request: Request, server_id: int | None, by: str, days: int) -> Reply:
        if not 1 <= days <= 400:
            raise Refusal(self.say(request.locale, "invalid.integer", name="days", least=1, most=400))
        spent = await usage.read(self.app, server_id, by, request.now - timedelta(days=days))
        if not spent:
            return Reply(self.say(request.locale, "no_usage", days=days))
        totals, nobody = usage.totals(spent), self.say(request.locale, "nobody")
        lines = [self.say(request.locale, "usage", days=days, dollars=sum(total.dollars for total in totals))]
        for total in totals[: usage.MOST_LISTED]:
            form = "tool_line" if by == "tool" else "usage_line"
            lines.append(self.say(request.locale, form, **vars(total) | {"name": escape(total.name or nobody)}))
        title = self.say(request.locale, "chart_calls" if by == "tool" else "chart_dollars")
        return Reply("\n".join(lines), files=(await usage.chart(spent, title, nobody, calls=by == "tool"),))

    @admin_command
    async def admin_optouts(self, request: Request) -> Reply:
        count = sum(id_ in self.server(request).members for id_ in await self.app.archive.erasures.opted_out())
        return Reply(self.say(request.locale, "optouts", count=count))

    async def _as_asked(self, request: Request, typed: str) -> Request:
        """The message in its room or else, for words, here. It stays within what the caller can read."""
        app, bare = self.app, replace(request, text=typed, calling="", earlier=Earlier(), alone=True)
        channel_id, message_id = request.place.channel_id, 0
        if link := MESSAGE_LINK.fullmatch(typed.strip()):
            channel_id, message_id = int(link[1]), int(link[2])
            readable = channel_id in request.scope and message_id <= LAST_ID
            found = await app.platform.message(channel_id, message_id) if app.platform and readable else None
            if not (found and await app.archive.wanted([found])):
                raise Refusal(say(request.locale, "no_such_message"))
            quoted = ((channel_id, found.reply_to),) if found.reply_to else ()
            bare = replace(bare, person=Person(request.person.id, found.author), text=found.unkept or found.text)
            bare = replace(bare, id=found.id, quoted=quoted, attachments=found.attachments)
        room = Place(request.place.server_id, channel_id, private=False)

        async def rescope() -> Scope:
            return app.own_scope(request.person, room).narrowed((await request.rescope()).channels)

        return replace(bare, place=room, scope=await rescope(), rescope=rescope)


def _with_code(text: str) -> str:
    """Escapes it, and keeps the commands that it names as code."""
    return escape(text).replace("\\`", "`")
