"""What facts offer. They are learned only from a person's own words to the bot, and never enter a prompt if private."""

import re
from dataclasses import replace
from datetime import date
from zoneinfo import ZoneInfo

from babel.dates import format_date

from bot.access.scope import Person
from bot.app import App
from bot.cog import Cog, CogSettings, Held, action, before, command, intent
from bot.language.locales import listing
from bot.language.markdown import escape
from bot.language.orders import is_order
from bot.language.terms import words
from bot.language.zones import zone_name
from bot.turn import Button, Reply, Request
from cogs.facts.statements import kinds_named, statements
from cogs.facts.store import MOST_WALLETS, Fact, Store
from cogs.facts.values import Kind

_PREFERENCES = [Kind.LANGUAGE, Kind.TIME_ZONE, Kind.PREFERRED_NAME]


class Facts(Cog):
    """Implements Profile and Portrait."""

    holds = (Held("facts", "SELECT kind, value FROM facts WHERE person_id = %(person)s ORDER BY id", ("value",)),)

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._store = Store(app)

    @before
    async def personalise(self, request: Request) -> Request:
        saved = {fact.kind: fact.value for fact in await self._store.of(request.person, _PREFERENCES)}
        if name := saved.get(Kind.TIME_ZONE):
            request = replace(request, own_zone=ZoneInfo(name), now=request.now.astimezone(ZoneInfo(name)))
        if request.place.private and (name := saved.get(Kind.PREFERRED_NAME)):
            request = replace(request, calling=name)
        return replace(request, locale=saved.get(Kind.LANGUAGE) or request.locale)

    async def save_zone(self, person: Person, zone: ZoneInfo) -> None:
        await self._store.save(person, Kind.TIME_ZONE, zone.key)

    async def saved(self, person: Person, kind: str) -> list[str]:
        return [fact.value for fact in await self._store.of(person, [Kind(kind)]) if fact.value]

    async def portrait(self, request: Request) -> list[str]:
        facts = await self._store.of(request.person, [kind for kind in Kind if not kind.is_private])
        return [f"{self.say(request.locale, f'kinds.{fact.kind}')}: {fact.value}" for fact in facts]

    async def learn(self, request: Request) -> Reply | None:
        is_stated = any(one.value for one in statements(request.text, request.locale))
        return await self.remember_this(request) if is_stated else None

    @intent(personal=True)
    async def remember_this(self, request: Request) -> Reply | None:
        stated = statements(request.text, request.locale)
        if not stated or (request.text.rstrip().endswith("?") and not any(one.value for one in stated)):
            return None
        saved, refused = [], []
        for one in stated:
            if one.value and await self._store.save(request.person, one.kind, one.value):
                saved.append(Fact(0, one.kind, one.value))
            else:
                refused.append((one.kind, "too_many" if one.value else f"invalid.{one.kind}"))
        request = await self.personalise(request)
        locale = request.locale
        lines = [self.say(locale, "saved"), *(self._line(request, fact) for fact in saved)] * bool(saved)
        if refused:
            lines.append(self.say(locale, "not_saved"))
            lines += [
                f"- {self.say(locale, f'kinds.{kind}')}: {self.say(locale, why, count=MOST_WALLETS)}"
                for kind, why in refused
            ]
        if not request.place.private and any(one.kind.is_private for one in stated):
            lines.append(self.say(locale, "said_in_public"))
        return Reply("\n".join(lines))

    @intent(personal=True)
    async def what_do_you_know(self, request: Request) -> Reply:
        kinds = kinds_named(request.text)
        if kinds == [Kind.FULL_NAME]:  # "what's my name?" may mean either
            kinds.append(Kind.PREFERRED_NAME)
        locale, in_dm = request.locale, request.place.is_dm
        # Outside a DM, not even whether a private fact is held is told.
        shown = [kind for kind in kinds or Kind if in_dm or not kind.is_private]
        facts, lines = await self._store.of(request.person, shown), []
        if facts:
            lines += [self.say(locale, "known"), *(self._line(request, fact) for fact in facts)]
        elif shown:
            lines.append(self.say(locale, "unknown" if kinds else "nothing_known"))
        if len(shown) < len(kinds or Kind):
            lines.append(self.say(locale, "ask_in_dm"))
        return Reply("\n".join(lines))

    @intent(personal=True)
    async def forget_this(self, request: Request) -> Reply:
        if not is_order(request.text, self.say.everywhere("forgetting")):
            return Reply(self.say(request.locale, "how_to_forget"))
        return await self.facts_forget(request, request.text)

    @action()
    async def forget_fact(self, request: Request, argument: str) -> Reply:
        facts = [fact for fact in await self._store.of(request.person, list(Kind)) if argument in ("all", str(fact.id))]
        return await self._forget(request, facts)

    @command(group="facts")
    async def facts_show(self, request: Request) -> Reply:
        return await self.what_do_you_know(request)

    @command(group="facts")
    async def facts_remember(self, request: Request, facts: str) -> Reply:
        reply = await self.remember_this(replace(request, text=facts))
        return reply or Reply(self.say(request.locale, "not_understood"))

    @command(group="facts")
    async def facts_forget(self, request: Request, which: str = "") -> Reply:
        if not (kinds := kinds_named(which)):
            label = self.say(request.locale, "forget_all")
            button = Button(label, "forget_fact", "all", dangerous=True, purpose="forget_all")
            return Reply(self.say(request.locale, "forget_what"), buttons=(button,))
        facts, said = await self._store.of(request.person, kinds), set(words(which))
        others = [fact for fact in facts if not fact.kind.is_wallet]
        meant = _wallets_meant([fact for fact in facts if fact.kind.is_wallet], said)
        every = not said.isdisjoint(words(" ".join(self.say.everywhere("every"))))
        if len(meant) <= 1 or every:
            return await self._forget(request, [*others, *meant])
        await self._store.forget(others)
        if not request.place.is_dm:
            return Reply(self.say(request.locale, "which_in_dm"))
        buttons = [Button(f"…{(w.value or '?')[-6:]}", "forget_fact", str(w.id), dangerous=True) for w in meant]
        return Reply(self.say(request.locale, "which_wallet"), buttons=tuple(buttons))

    async def _forget(self, request: Request, facts: list[Fact]) -> Reply:
        await self._store.forget(facts)
        if not request.place.private:
            return Reply(self.say(request.locale, "forgotten_if_held"))
        names = [self.say(request.locale, f"kinds.{kind}") for kind in dict.fromkeys(fact.kind for fact in facts)]
        return Reply(
            self.say(request.locale, "forgotten" if facts else "unknown", kinds=listing(request.locale, names))
        )

    def _line(self, request: Request, fact: Fact) -> str:
        locale, value = request.locale, fact.value
        if value is None:
            value = self.say(locale, "unreadable")
        elif fact.kind.is_private and not request.place.is_dm:
            value = self.say(locale, "hidden")
        elif fact.kind is Kind.BIRTH_DATE:
            form = self.say(locale, "day_and_month" if value[0] == "-" else "whole_date")
            value = format_date(date.fromisoformat(value.replace("--", "2000-")), form, locale.replace("-", "_"))
        elif fact.kind is Kind.LANGUAGE:
            value = self.say.lines(locale, f"languages.{value}")[0]
        else:
            value = escape(zone_name(value) if fact.kind is Kind.TIME_ZONE else value)
        return f"- {self.say(locale, f'kinds.{fact.kind}')}: {value}"


def _wallets_meant(wallets: list[Fact], said: set[str]) -> list[Fact]:
    """Those whose first or last characters were given, as in "forget my wallet …45e0", or else all of them."""
    ends = tuple(word for word in said if re.fullmatch(r"(?=.*\d)\w{3,}|[a-f]{4,}", word))

    def fits(address: str) -> bool:
        return not ends or address.startswith(ends) or address.endswith(ends)

    return [wallet for wallet in wallets if fits((wallet.value or "").lower())]
