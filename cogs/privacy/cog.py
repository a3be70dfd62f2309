"""What /privacy offers."""

import asyncio
from dataclasses import replace
from typing import Any

from bot.access.scope import DM
from bot.cog import Cog, action, command, intent
from bot.contracts import Gone, Hidden
from bot.language.markdown import escape, excerpt
from bot.language.terms import words
from bot.messages import Erased
from bot.options import RETENTION_DAYS
from bot.policy import policy_of, recipients, survivors
from bot.turn import Button, File, Refusal, Reply, Request
from cogs.privacy.dossier import Entry, as_files, gather

_SHOWN_OF_EACH = 12
_SHOWN_OF_MANY = 3


class Privacy(Cog):
    holds = ()  # the core keeps erasures, as ids
    switchable = False
    always_answers = True

    @command()
    async def privacy(self, request: Request) -> Reply:
        locale, in_dm = request.locale, request.place.is_dm
        is_out = request.person.id in await self.app.archive.erasures.opted_out()
        offers = ["details"] * (not in_dm) + ["export_data", "show_policy"] + ["opt_in"] * is_out
        buttons = [Button(self.say(locale, f"buttons.{name}"), name) for name in offers]
        for how in ("delete",) if is_out else ("delete", "opt_out"):
            buttons.append(Button(self.say(locale, f"buttons.{how}"), "erase", how, dangerous=True))
        lines = [self.say(locale, "is_out")] * is_out + await self._account(request, with_values=in_dm)
        if days := self.app.options.get(RETENTION_DAYS, request.place):
            lines.append(self.say(locale, "retention", count=days))
        for heading, points in (("recipients", recipients), ("survivors", survivors)):
            lines += ["", self.say(locale, heading), *(f"- {point}" for point in points(self.app, locale))]
        return Reply("\n".join(lines), buttons=tuple(buttons))

    @intent(personal=True)
    async def about_my_data(self, request: Request) -> Reply:
        """Words alone delete nothing, and in a channel even the counts are private."""
        if request.place.private:
            return await self.privacy(request)
        return Reply(self.say(request.locale, "use_the_command"))

    @action(shown="privately")
    async def details(self, request: Request, argument: str) -> Reply:
        return await self._by_dm(request, [Reply("\n".join(await self._account(request, with_values=True)))])

    @action(shown="privately")
    async def export_data(self, request: Request, argument: str) -> Reply:
        files = await asyncio.to_thread(as_files, await gather(self.app, request, None))
        replies = [
            Reply(self.say(request.locale, "export", number=number, count=len(files)), files=(file,))
            for number, file in enumerate(files, 1)
        ]
        if request.place.is_dm and (len(files) == 1 or self.app.platform is None):
            return replace(replies[0], files=tuple(files))
        return await self._by_dm(request, replies)

    @action(shown="privately")
    async def show_policy(self, request: Request, argument: str) -> Reply:
        policy = policy_of(self.app, request.locale, request.place.server_id or 0)
        return Reply(self.say(request.locale, "policy"), files=(File("privacy-policy.md", policy.encode()),))

    @action(shown="privately", form=20)
    async def erase(self, request: Request, argument: str, typed: str) -> Reply:
        if words(typed) not in [words(word) for word in self.say.everywhere("confirming")]:
            return Reply(self.say(request.locale, "not_confirmed"))
        erasures, person = self.app.archive.erasures, request.person
        await erasures.begin(person.id, opt_out=argument == "opt_out", up_to=request.id)
        await self.app.handle(Erased(person.id))
        outcome = "erased" if await erasures.finish_if_small(person.id) else "erasing"
        future = "stays_out" if person.id in await erasures.opted_out() else "stays_in"
        return Reply(f"{self.say(request.locale, outcome)} {self.say(request.locale, future)}")

    @action(shown="privately")
    async def opt_in(self, request: Request, argument: str) -> Reply:
        await self.app.archive.erasures.opt_in(request.person.id, request.id)
        return Reply(self.say(request.locale, "opted_in"))

    async def _account(self, request: Request, *, with_values: bool) -> list[str]:
        entries = [entry for entry in await gather(self.app, request, _SHOWN_OF_EACH * with_values) if entry.count]
        lines = [self.say(request.locale, "held" if entries else "nothing_held")]
        for entry in entries:
            lines.append(self.say(request.locale, "entry", name=entry.name, count=entry.count, kept=entry.kept))
            lines += self._values(request, entry)
        return lines

    def _values(self, request: Request, entry: Entry) -> list[str]:
        rows = entry.rows if entry.count <= _SHOWN_OF_EACH else entry.rows[:_SHOWN_OF_MANY]
        lines = [(entry.in_words or _in_brief)(request, row) for row in rows]
        if 0 < len(rows) < entry.count:
            lines.append(self.say(request.locale, "more", count=entry.count - len(rows)))
        return [f"  - {line}" for line in lines]

    async def _by_dm(self, request: Request, replies: list[Reply]) -> Reply:
        if self.app.platform is None:
            raise Refusal(self.say(request.locale, "closed_dms"))
        try:
            for number, reply in enumerate(replies):
                await self.app.platform.deliver(replace(request, place=DM), reply, f"{request.id}.{number}")
        except (Hidden, Gone):
            raise Refusal(self.say(request.locale, "closed_dms")) from None
        return Reply(self.say(request.locale, "sent"))


def _in_brief(request: Request, row: dict[str, Any]) -> str:
    """Ids and structures, such as a reminder's rule, are left to the export, unless the row has nothing else."""
    plain = [value for name, value in row.items() if not (name.endswith("id") or isinstance(value, dict))]
    text = ", ".join(str(value) for value in plain or row.values() if value not in (None, ""))
    return escape(excerpt(text, "", 160))
