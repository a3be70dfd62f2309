"""What markets offer. Only fixed requests leave: no word of the question does."""

import asyncio
import re
from dataclasses import replace
from decimal import Decimal

from babel.numbers import format_percent

from bot.app import App
from bot.cog import Cog, after, command, intent
from bot.contracts import Profile
from bot.finance.contracts import Coin, Price, Stale
from bot.finance.reading import COINS
from bot.finance.writing import from_outside, money, quantity
from bot.language.locales import day, listing
from bot.language.periods import find_period
from bot.language.terms import fold
from bot.models.meter import current_tab
from bot.net.http import CouldNotRead
from bot.turn import Reply, Request, could_not_read
from cogs.markets import dollars, units
from cogs.markets.sources import MarketSettings, Rates, Sources, Unpriced

_LONGEST = 300
_MOST_APART = 10
_SECONDS_FOR_A_RATE = 2  # that any other reply will wait


class Market(Cog):
    """Implements Markets."""

    Settings = MarketSettings
    holds = ()

    def __init__(self, app: App, name: str, settings: MarketSettings) -> None:
        super().__init__(app, name, settings)
        self._sources = Sources(app.http, settings)

    @intent()
    async def what_is_the_price(self, request: Request) -> Reply | None:
        """Of coins, the index or currencies, whichever it names."""
        text, locale = request.text[:_LONGEST], request.locale
        if not (asked := units.read(text, locale)):
            return Reply(self.say(locale, "no_number"))
        index = re.search(rf"\b(?:{'|'.join(self.say.everywhere('index'))})\b", fold(text))
        coins = [COINS[unit.lower()] for unit in asked.units if unit.lower() in COINS]
        if not (index or asked.units):
            return None
        named = find_period(fold(text), request.now) if asked.amount is None else None
        if asked.amount is None and not (index or coins or named) and re.search(r"\d", text):
            return Reply(self.say(locale, "of_what"))  # an amount of something that is not known
        parts = [await self._index(request)] if index else []
        if asked.amount is None and len(coins) == len(asked.units):
            parts += [await self._coin(request, coin) for coin in coins]
        elif asked.amount is None and coins:
            parts += [await self._convert(request, None, coin, asked.units) for coin in coins]
        elif not index:
            parts.append(await self._convert(request, asked.amount, asked.units[0], asked.units))
        if named and request.now not in named[0]:
            parts.insert(0, self.say(locale, "only_now"))
        lines = dict.fromkeys("\n".join(parts).splitlines())
        reply = Reply("\n".join(sorted(lines, key=lambda line: line.startswith("-#"))), outside=True)
        is_shown = any(currency in asked.units for currency in await self._saved_currency(request))
        return reply if is_shown or asked.units == ["USD"] else await self.in_their_currency(request, reply)

    @intent()
    async def convert_money(self, request: Request) -> Reply | None:
        return await self.what_is_the_price(request)

    @command(private=False)
    async def price(self, request: Request, of: str = "BTC, ETH, S&P 500", private: bool = False) -> Reply:
        return await self.what_is_the_price(replace(request, text=of)) or Reply(self.say(request.locale, "of_what"))

    @after
    async def add_their_currency(self, request: Request, reply: Reply) -> Reply:
        is_ours = current_tab().feature == self.name
        return reply if is_ours else await self.in_their_currency(request, reply)

    @after
    async def say_what_is_known(self, request: Request, reply: Reply) -> Reply:
        """An unknown price, such as solana's, is left to the archive. If that has nothing, they learn why."""
        if not (reply.unanswered and request.text) or reply.outside:
            return reply
        route = await self.app.router.route(request.text)
        if route is None or route.cog is not self:
            return reply
        return replace(reply, text=f"{reply.text}\n-# {self.say(request.locale, 'of_what')}")

    async def price_of(self, coin: Coin) -> Price:
        return await self._sources.price(coin)

    async def in_their_currency(self, request: Request, reply: Reply) -> Reply:
        saved = await self._saved_currency(request) if dollars.has_dollars(reply.text) else []
        if saved in ([], ["USD"]):
            return reply
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_RATE):
                rates = await self._sources.rates()
            rate = rates.between("USD", saved[0])
        except (CouldNotRead, TimeoutError, KeyError):
            return reply
        text, apart = dollars.annotate(
            reply.text,
            request.locale,
            lambda value: money(request.locale, value * rate, saved[0]),
            all_quoted=bool(reply.citations and not reply.written),
        )
        if text == reply.text and not apart:
            return reply
        quoted = [f"-# {' · '.join(apart[:_MOST_APART])}"] if apart else []
        return replace(reply, text="\n".join([text, *quoted, self._rate(request, rates, "USD", saved)]))

    async def _coin(self, request: Request, coin: Coin) -> str:
        try:
            price = await self.price_of(coin)
        except CouldNotRead as failure:
            return self._unread(request, failure, coin)
        label = from_outside(request, price.source, price.at)
        return f"**{coin}**: {money(request.locale, price.dollars)}\n{label}"

    async def _index(self, request: Request) -> str:
        locale = request.locale
        try:
            close = await self._sources.sp500()
        except CouldNotRead as failure:
            return self._unread(request, failure, "S&P 500")
        change = format_percent(close.change, "+0.00%;-0.00%", locale.replace("-", "_"))
        label = from_outside(request, "FRED", self.say(locale, "close_of", day=day(locale, close.day)))
        return f"{self.say(locale, 'points', points=quantity(locale, close.points, 7), change=change)}\n{label}"

    async def _convert(self, request: Request, amount: Decimal | None, source: str, named: list[str]) -> str:
        locale, targets = request.locale, await self._targets(request, amount, source, named)
        coins = [COINS[unit.lower()] for unit in (source, *targets) if unit.lower() in COINS]
        currencies = [unit for unit in (source, *targets) if unit not in (*coins, "USD")]
        try:
            prices = {coin: await self.price_of(coin) for coin in coins}
            rates = await self._sources.rates() if currencies else None
        except CouldNotRead as failure:
            return self._unread(request, failure, source)
        in_dollars = {"USD": Decimal(1)} | {str(coin): price.dollars for coin, price in prices.items()}
        labels = [from_outside(request, price.source, price.at) for price in prices.values()]
        if rates:
            if unknown := [unit for unit in currencies if unit not in rates.per_euro]:
                return self.say(locale, "no_rate", currencies=listing(locale, unknown))
            in_dollars |= {unit: rates.between(unit, "USD") for unit in currencies}
            others = [unit for unit in targets if unit not in coins]
            labels.append(self._rate(request, rates, *(("USD", currencies) if coins else (source, others))))

        def shown(value: Decimal, unit: str) -> str:
            is_fine = unit in coins or 0 < value < Decimal("0.1")
            return f"{quantity(locale, value)} {unit}" if is_fine else money(locale, value, unit)

        amount = Decimal(1) if amount is None else amount
        worth = [f"**{shown(amount * in_dollars[source] / in_dollars[unit], unit)}**" for unit in targets]
        return "\n".join([" = ".join([shown(amount, source), *worth]), *dict.fromkeys(labels)])

    async def _targets(self, request: Request, amount: Decimal | None, source: str, named: list[str]) -> list[str]:
        """The other units named, or else dollars, or from dollars the person's own currency."""
        if others := [unit for unit in named if unit != source and (amount is not None or unit.lower() not in COINS)]:
            return others
        own = [*await self._saved_currency(request), self.say(request.locale, "own_currency")]
        usual = ["USD"] if source.lower() in COINS else [*own, "USD", "EUR"]
        return [next(unit for unit in usual if unit != source)]

    def _rate(self, request: Request, rates: Rates, source: str, targets: list[str]) -> str:
        locale = request.locale
        each = ", ".join(f"{source}/{unit} {quantity(locale, rates.between(source, unit))}" for unit in targets)
        when = self.say(locale, "rate_of", day=day(locale, rates.day), rates=each)
        return from_outside(request, self.say(locale, "ecb"), when)

    def _unread(self, request: Request, failure: CouldNotRead, what: str) -> str:
        reasons = [
            self.say(request.locale, "stale", what=one.what)
            if isinstance(one, Stale)
            else could_not_read(request.locale, one)
            for one in (failure.failures if isinstance(failure, Unpriced) else [failure])
        ]
        return f"**{what}**: {' '.join(reasons)}"

    async def _saved_currency(self, request: Request) -> list[str]:
        profiles = self.app.declared.implementing(Profile)
        return [code for profile in profiles for code in await profile.saved(request.person, "currency")][:1]
