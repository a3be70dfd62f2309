"""Writes holdings and activity out. Whatever would identify a wallet is left out unless it may be named."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from bot.finance.addresses import checksummed
from bot.finance.contracts import Stale
from bot.finance.writing import from_outside, health_factor, money, quantity
from bot.language.locales import listing, moment
from bot.net.http import CouldNotRead
from bot.turn import File, Reply, Request, could_not_read
from cogs.wallets.activity import Activity, Entry
from cogs.wallets.addresses import Chosen, say
from cogs.wallets.holdings import Amount, Holdings, Loans, Position, Total

PARTS = ("balances", "positions", "loans")
MOST_BALANCES, MOST_POSITIONS, MOST_ENTRIES = 15, 25, 30


@dataclass(frozen=True)
class Wording:
    request: Request
    chosen: Chosen
    in_full: bool = False

    def holdings(self, held: list[Holdings], parts: Sequence[str], *, itemised: bool) -> Reply:
        return self._reply(lambda wording: wording._holdings(held, parts, itemised))

    def activity(self, done: list[Activity], start: datetime, end: datetime, notes: list[str]) -> Reply:
        return self._reply(lambda wording: wording._activity(done, start, end, notes))

    def _reply(self, write: Callable[["Wording"], list[str]]) -> Reply:
        """What does not fit is in a file."""
        short, full = ("\n".join(write(replace(self, in_full=in_full))) for in_full in (False, True))
        return Reply(short, files=(File("wallet.md", full.encode()),) if full != short else (), outside=True)

    def _holdings(self, held: list[Holdings], parts: Sequence[str], itemised: bool) -> list[str]:
        lines = []
        for wallet in self.chosen.addresses:
            own = [one for one in held if one.wallet == wallet]
            lines.append(self._name(wallet))
            for one in own:
                lines += self._chain(one, parts, itemised)
            if any(not one.failure for one in own) and (len(own) > 1 or not itemised):
                lines.append(self._say("total", total=self._total(_sum(own, parts))))
        if len(self.chosen.addresses) > 1 and any(not one.failure for one in held):
            lines.append(self._say("grand_total", total=self._total(_sum(held, parts))))
        if any("balances_unlisted" in one.gaps_in(*parts) for one in held):
            lines.append(self._say("only_listed"))
        if read := [one for one in held if one.at]:
            label = from_outside(
                self.request, self._list(one.chain for one in read), min(one.at for one in read if one.at)
            )
            pricers = self._list(source for one in read for source in one.priced_by)
            lines.append(f"{label} · {self._say('priced_by', sources=pricers)}" if pricers else label)
        return lines

    def _activity(self, done: list[Activity], start: datetime, end: datetime, notes: list[str]) -> list[str]:
        days = {"start": self.request.day(start), "end": self.request.day(end)}
        lines = []
        for wallet in self.chosen.addresses:
            own = [one for one in done if one.wallet == wallet]
            entries = sorted((e for one in own for e in one.entries), key=lambda e: (e.at, e.order), reverse=True)
            lines.append(self._say("activity", wallet=self._name(wallet), **days))
            lines += self._some([self._entry(entry) for entry in entries if entry.kind != "called"], MOST_ENTRIES)
            if idle := sum(entry.kind == "called" for entry in entries):
                lines.append(self._say("called", count=idle))
            if not entries and (read := [one.chain for one in own if not (one.failure or one.cut_at)]):
                lines.append(self._say("no_activity", chains=self._list(read)))
            if paid := [entry.gas for entry in entries if entry.gas]:
                ether, is_whole = sum(gas.units for gas in paid), not any(one.failure or one.cut_at for one in own)
                worth = self._total(Total.of(paid) + Total(is_whole=is_whole))
                lines.append(self._say("gas_paid", ether=self._number(Decimal(ether), 3), worth=worth))
            if spam := sum(one.spam for one in own):
                lines.append(self._say("spam", count=spam))
            lines += [self._say("cut", chain=one.chain, when=self._when(one.cut_at)) for one in own if one.cut_at]
            lines += [f"⚠️ {one.chain}: {self.failure(one.failure)}" for one in own if one.failure]
        if chains := self._list(one.chain for one in done if not one.failure):
            notes = [*notes, from_outside(self.request, f"Blockscout ({chains})", self.request.now)]
        return [*lines, *notes]

    def unread(self, held: Holdings, parts: Sequence[str]) -> list[str]:
        if held.failure:
            return [f"⚠️ {self.failure(held.failure)}"]
        gaps = [gap for gap in held.gaps_in(*parts) if gap != "balances_unlisted"]
        return [f"⚠️ {self._say(f'gaps.{gap}', chain=held.chain)}" for gap in gaps]

    def failure(self, failure: CouldNotRead) -> str:
        if isinstance(failure, Stale):
            return self._say("stale", what=failure.what)
        return could_not_read(self.request.locale, failure)

    def _chain(self, held: Holdings, parts: Sequence[str], itemised: bool) -> list[str]:
        items = [line for part in parts for line in self._items(held, part)]
        unread = self.unread(held, parts)
        if not items:
            nothing = self._say(f"none.{parts[0]}" if len(parts) == 1 else "none.all")
            return unread or [f"**{held.chain}**: {nothing}"]
        if not itemised:
            found = [part for part in parts if any(self._items(held, part))]
            items = [f"- {self._say(f'parts.{part}')}: {self._total(held.total(part))}" for part in found]
        return [f"**{held.chain}**: {self._total(held.total(*parts))}", *items, *unread]

    def _items(self, held: Holdings, part: str) -> list[str]:
        if part == "loans":
            return list(self._loans(held.loans)) if held.loans else []
        if part == "positions":
            largest = sorted(held.positions, key=lambda position: -Total.of(position.amounts).dollars)
            return self._some(list(map(self._position, largest)), MOST_POSITIONS)
        balances = sorted(held.balances, key=lambda amount: -(amount.dollars or 0))
        pending = [self._say("pending", amount=self._amount(held.pending))] if held.pending else []
        return self._some([f"- {self._valued(amount)}" for amount in balances], MOST_BALANCES) + pending

    def _position(self, position: Position) -> str:
        stake, standing = position.stake, position.standing
        prices = {"low": standing.low, "high": standing.high, "price": standing.value}
        return self._say(
            "position",
            name=f"Uniswap {stake.protocol}" + f" #{stake.number}" * self.chosen.named,
            pair="/".join(stake.pair),
            tier=self._say("dynamic") if position.fee_tier is None else f"{self._number(position.fee_tier * 100)}%",
            state=self._say(f"states.{'closed' if standing.closed else 'in' if standing.in_range else 'out'}"),
            value=self._worth(position.amounts),
            bounds=self._say(
                "full_range" if position.is_full_range else "bounds",
                base=stake.pair[0],
                quote=stake.pair[1],
                **{name: self._number(price) for name, price in prices.items()},
            ),
            fees=self._worth(position.fees),
        )

    def _loans(self, loans: Loans) -> Iterator[str]:
        for side, amounts in (("supplied", loans.supplied), ("borrowed", loans.borrowed)):
            yield from (self._say(side, amount=self._valued(amount)) for amount in amounts)
        if loans.health.is_finite():
            yield self._say("health", factor=health_factor(self.request.locale, loans.health))
        elif loans.supplied:
            yield self._say("no_debt")

    def _entry(self, entry: Entry) -> str:
        in_dm = self.request.place.is_dm
        other = (
            f"`{checksummed(entry.other)}`"
            if in_dm and entry.other
            else self._say("hidden" if entry.other else "several")
        )
        gave, got = (" + ".join(map(self._amount, amounts)) or "–" for amounts in (entry.gave, entry.got))
        notes = [self._say("gas", amount=self._amount(entry.gas, 3))] if entry.gas else []
        notes += [self._say("relayed")] * entry.relayed + [self._say("twin")] * entry.has_twin
        kind = "aave_down" if entry.kind == "aave" and not entry.got else entry.kind
        what = self._say(f"entries.{kind}", gave=gave, got=got, other=other)
        return " · ".join([f"- {self._when(entry.at)}", entry.chain, what, *notes])

    def _name(self, wallet: str) -> str:
        if self.chosen.named:
            return self._say("wallet", name=f"`{checksummed(wallet)}`")
        number = self.chosen.addresses.index(wallet) + 1
        return self._say("wallet", name=number if len(self.chosen.addresses) > 1 else "").strip()

    def _amount(self, amount: Amount, digits: int = 6) -> str:
        shown = f"{self._number(amount.units, digits)} {amount.token.symbol}"
        return shown if amount.token.is_verified else self._say("unverified", amount=shown)

    def _valued(self, amount: Amount) -> str:
        dollars = amount.dollars
        worth = self._say("unpriced") if dollars is None else money(self.request.locale, dollars)
        return f"{self._amount(amount)}: {worth}"

    def _worth(self, amounts: Sequence[Amount]) -> str:
        parts = " + ".join(self._amount(amount) for amount in amounts if amount.raw)
        return self._total(Total.of(amounts)) + f" = {parts}" * bool(parts)

    def _total(self, total: Total) -> str:
        if not (total.is_whole or total.dollars):
            return self._say("unknown_value")
        dollars = money(self.request.locale, total.dollars)
        return dollars if total.is_whole else self._say("at_least", dollars=dollars)

    def _some(self, lines: list[str], most: int) -> list[str]:
        fits = self.in_full or len(lines) <= most
        return lines if fits else [*lines[:most], self._say("more", count=len(lines) - most)]

    def _when(self, at: datetime) -> str:
        return moment(self.request.locale, at.astimezone(self.request.now.tzinfo))

    def _list(self, names: Iterable[str]) -> str:
        return listing(self.request.locale, list(dict.fromkeys(names)))

    def _number(self, value: Decimal, digits: int = 6) -> str:
        return quantity(self.request.locale, value, digits)

    def _say(self, key: str, /, **values: object) -> str:
        return say(self.request.locale, key, **values)


def _sum(held: list[Holdings], parts: Sequence[str]) -> Total:
    return sum((one.total(*parts) for one in held), Total())
