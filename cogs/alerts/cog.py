"""What alerts offer. Nothing is watched until its owner has seen what it is, and pressed Confirm."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any

from pydantic import Field

from bot.access.scope import Person
from bot.app import App
from bot.cog import Cog, CogSettings, Held, action, after, command, intent, job
from bot.contracts import Profile
from bot.finance.contracts import Markets, Stake, Stakes, Standing
from bot.finance.reading import COINS
from bot.finance.writing import money, quantity
from bot.language.locales import listing
from bot.language.terms import words
from bot.models.meter import current_tab
from bot.turn import Button, Refusal, Reply, Request
from cogs.alerts import wishes, wording
from cogs.alerts.book import MOST_EACH, Alert, Book, TooMany
from cogs.alerts.sweep import Sweep
from cogs.alerts.watch import Watch, widest_margin
from cogs.alerts.wishes import Wish

_FURTHEST_FALL = 50  # times
Found = tuple[dict[Watch, Standing], list[str]]  # with sentences on what was left out


class AlertSettings(CogSettings):
    enabled: bool = False
    every_seconds: float = Field(60, gt=0)
    outage_minutes: float = Field(30, gt=0, le=10**6)


class Alerts(Cog):
    Settings = AlertSettings
    holds = (
        Held(
            "alerts",
            "SELECT id, watch, created_at FROM alerts WHERE person_id = %(person)s ORDER BY id",
            ("watch",),
            wording.held,
        ),
    )
    tidies_up_when_off = True

    def __init__(self, app: App, name: str, settings: AlertSettings) -> None:
        super().__init__(app, name, settings)
        self._book = Book(app)
        self.sweep = Sweep(app, self._book, timedelta(minutes=settings.outage_minutes))
        self._every = settings.every_seconds

    @intent(personal=True)
    async def alert_me(self, request: Request) -> Reply | None:
        locale = request.locale
        if len(request.text) > wishes.LONGEST:
            return Reply(self.say(locale, "too_long", limit=wishes.LONGEST))
        if not (wished := wishes.read(request.text, locale)):
            return None
        if self.app.platform is None:
            return Reply(self.say(locale, "not_here"))
        current_tab().personal = True
        found, notes = await (self._prices(request, wished) if wished[0].coin else self._stakes(request, wished[0]))
        if not found:
            return Reply("\n".join(notes), outside=True)
        if len(found) > MOST_EACH:
            return Reply(self.say(locale, "too_many", count=MOST_EACH))
        return await self._propose(request, found, notes)

    @intent(personal=True)
    async def which_alerts(self, request: Request) -> Reply:
        """With a button to delete each, which also serves "cancel my alert"."""
        return await self.alert_list(request) if request.place.private else Reply(self.say(request.locale, "privately"))

    @command(group="alert")
    async def alert_create(self, request: Request, when: str) -> Reply:
        return await self.alert_me(replace(request, text=when)) or Reply(self.say(request.locale, "of_what"))

    @command(group="alert")
    async def alert_list(self, request: Request) -> Reply:
        locale, alerts = request.locale, await self._book.of(request.person)
        if not alerts:
            return Reply(self.say(locale, "none"))
        lines = [self.say(locale, "heading"), *(self._line(request, alert) for alert in alerts)]
        lines += [self.say(locale, "closed_dms")] * await self._book.has_closed_dms(request.person)
        buttons = (Button(self.say(locale, "delete", number=a.id), "delete_alert", str(a.id)) for a in alerts)
        return Reply("\n".join(lines), buttons=tuple(buttons))

    @command(group="alert")
    async def alert_delete(self, request: Request, number: int) -> Reply:
        found = [alert for alert in await self._book.of(request.person) if alert.id == number]
        await self._book.delete(found)
        return Reply(self.say(request.locale, "deleted" if found else "no_such", number=number))

    @action()
    async def confirm_alert(self, request: Request, argument: str) -> Reply:
        try:
            alerts = await self._book.confirm(request.person, argument)
        except TooMany:
            return Reply(self.say(request.locale, "too_many", count=MOST_EACH))
        heading = self.say(request.locale, "confirmed" if alerts else "expired")
        return Reply("\n".join([heading, *(self._line(request, alert) for alert in alerts)]))

    @action()
    async def cancel_alert(self, request: Request, argument: str) -> Reply:
        await self._book.discard(request.person, argument)
        return Reply(self.say(request.locale, "cancelled"))

    @action(shown="privately")
    async def delete_alert(self, request: Request, argument: str) -> Reply:
        return await self.alert_delete(request, int(argument))

    @after
    async def follow_saved_wallets(self, request: Request, reply: Reply) -> Reply:
        """Forgetting a wallet ends its alerts, which hold its address."""
        if not any(cog.name == current_tab().feature for cog in self.app.declared.implementing(Profile)):
            return reply
        orphans = await self._drop_orphans(request.person)
        if not (orphans and request.place.private):
            return reply
        return replace(reply, text=f"{reply.text}\n{self.say(request.locale, 'orphaned', count=len(orphans))}")

    @job(seconds=1)
    async def look(self) -> None:
        if self.settings.enabled and self.sweep.is_due(self._every):
            await self.sweep.run()

    @job(seconds=1)
    async def send(self) -> None:
        if self.settings.enabled:
            await self.sweep.send()

    @job(seconds=60)
    async def tidy(self) -> None:
        """A wallet may have been forgotten where alerts are off, or while they were."""
        await self._book.expire()
        if self.app.declared.implementing(Profile):
            for person in await self._book.watching_saved_wallets():
                await self._drop_orphans(person)

    async def _propose(self, request: Request, found: dict[Watch, Standing], notes: list[str]) -> Reply:
        locale, saved = request.locale, await self._saved(request.person)
        crossed = {watch: watch.is_crossed(now) for watch, now in found.items()}
        of_saved = [watch for watch in found if isinstance(watch.subject, Stake) and watch.subject.wallet in saved]
        draft = await self._book.draft(request.person, locale, crossed, of_saved)
        lines = [self.say(locale, "shall_i")]
        for watch, now in found.items():
            already = f" {self.say(locale, 'already')}" * crossed[watch]
            lines.append(f"- {wording.watched(request, watch)}: {wording.standing(request, watch, now)}.{already}")
        buttons = tuple(Button(self.say(locale, name), f"{name}_alert", draft) for name in ("confirm", "cancel"))
        lines += [*notes, *wording.sources(request, list(found.values()))]
        return Reply("\n".join(lines), buttons=buttons, outside=True)

    async def _drop_orphans(self, person: Person) -> list[Alert]:
        alerts, saved = await self._book.of(person), await self._saved(person)
        stakes = {alert: alert.watch.subject for alert in alerts if alert.of_saved_wallet and alert.watch}
        orphans = [alert for alert, stake in stakes.items() if isinstance(stake, Stake) and stake.wallet not in saved]
        await self._book.delete(orphans)
        return orphans

    async def _prices(self, request: Request, wished: list[Wish]) -> Found:
        markets, found = self._provider(request, Markets, "MARKETS_ENABLED"), {}
        for wish in wished:
            assert wish.coin
            price = await markets.price_of(wish.coin)
            if wish.limit * _FURTHEST_FALL < price.dollars:  # as in "100 grand", or "90 to 100k"
                figures = {"price": money(request.locale, price.dollars), "limit": money(request.locale, wish.limit)}
                raise Refusal(self.say(request.locale, "too_far", coin=wish.coin, **figures))
            rises = wish.kind == "above" or (wish.kind == "past" and wish.limit > price.dollars)
            watch = Watch("above" if rises else "below", wish.coin, wish.limit)
            found[watch] = Standing(price.dollars, price.source, price.at)
        return found, []

    async def _stakes(self, request: Request, wish: Wish) -> Found:
        locale = request.locale
        stakes, notes = await self._provider(request, Stakes, "WALLETS_ENABLED").stakes(request)
        if wish.kind == "health":
            found = {
                Watch("health", stake, wish.limit): now for stake, now in stakes.items() if stake.protocol == "aave"
            }
            return found, notes or [self.say(locale, "no_debt")] * (not found)
        meant = _positions_meant([stake for stake in stakes if stake.protocol != "aave"], request.text, wish)
        narrow = [stake for stake in meant if widest_margin(stakes[stake]) <= wish.limit]
        if narrow:
            pairs = listing(locale, ["/".join(stake.pair) for stake in narrow])
            notes.append(self.say(locale, "too_narrow", pairs=pairs, percent=quantity(locale, wish.limit * 100)))
        found = {Watch("range", stake, wish.limit): stakes[stake] for stake in meant if stake not in narrow}
        return found, notes or [self.say(locale, "no_position")] * (not found)

    def _provider(self, request: Request, contract: Any, setting: str) -> Any:
        for cog in self.app.declared.implementing(contract):
            if not cog.is_on(request.place):
                raise Refusal(self.say(request.locale, "off_here"))
            return cog
        raise Refusal(self.say(request.locale, "needs", setting=setting))

    async def _saved(self, person: Person) -> set[str]:
        profiles = self.app.declared.implementing(Profile)
        return {wallet.lower() for profile in profiles for wallet in await profile.saved(person, "ethereum")}

    def _line(self, request: Request, alert: Alert) -> str:
        state = "ended" if alert.ended else "unread" if alert.unread_since else "crossed" if alert.crossed else "armed"
        what = wording.watched(request, alert.watch)
        return f"- **{alert.id}** · {what} ({self.say(request.locale, f'states.{state}')})"


def _positions_meant(stakes: list[Stake], text: str, wish: Wish) -> list[Stake]:
    """All of them, unless the words name numbers, a version or tokens."""
    if wish.numbers:
        return [stake for stake in stakes if stake.number in wish.numbers]

    def bare(symbol: str) -> str:
        return COINS.get(unwrapped := re.sub(r"^(?:w|cb)(?=eth|btc)|\W.*", "", symbol.lower()), unwrapped)

    said = {bare(word) for word in words(re.sub(r"(?i)\b(?:on|na|no) ethereum\b", "", text))}
    tokens = said & {*COINS.values(), *(bare(symbol) for stake in stakes for symbol in stake.pair)}
    versions = said & {"v3", "v4"} or {"v3", "v4"}
    return [stake for stake in stakes if stake.protocol in versions and tokens <= set(map(bare, stake.pair))]
