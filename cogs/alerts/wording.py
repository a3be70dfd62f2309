"""Says what is watched, and where it stands. A wallet, or a position's number, shows only in a DM."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from bot.finance.contracts import Stake, Standing
from bot.finance.writing import from_outside, health_factor, money, quantity
from bot.turn import Request
from cogs.alerts.watch import Watch, margin
from cogs.alerts.wishes import say


def watched(request: Request, watch: Watch | None) -> str:
    if watch is None:
        return say(request.locale, "unreadable")
    locale, subject = request.locale, watch.subject
    if not isinstance(subject, Stake):
        return say(locale, f"watches.{watch.kind}", coin=subject, limit=money(locale, watch.limit))
    in_dm = request.place.is_dm
    if watch.kind == "health":
        where = subject.chain + f" (`{subject.wallet[:6]}…{subject.wallet[-4:]}`)" * in_dm
        return say(locale, "watches.health", where=where, limit=quantity(locale, watch.limit))
    name = f"{'/'.join(subject.pair)} (Uniswap {subject.protocol}{f' #{subject.number}' * in_dm}, {subject.chain})"
    key = "watches.near" if watch.limit else "watches.range"
    return say(locale, key, position=name, percent=quantity(locale, watch.limit * 100))


def held(request: Request, row: dict[str, Any]) -> str:
    try:
        return watched(request, TypeAdapter(Watch).validate_json(row["watch"]))
    except ValidationError:  # it is still sealed
        return watched(request, None)


def standing(request: Request, watch: Watch, now: Standing) -> str:
    locale = request.locale
    if watch.kind != "range":
        value = health_factor(locale, now.value) if watch.kind == "health" else money(locale, now.value)
        return say(locale, "now.at", value=value)
    prices = {name: quantity(locale, getattr(now, name)) for name in ("value", "low", "high")}
    if not now.in_range:
        return say(locale, "now.out", **prices)
    return say(locale, "now.inside", percent=quantity(locale, margin(now) * 100, 2), **prices)


def sources(request: Request, standings: list[Standing]) -> list[str]:
    oldest = {one.source: one.at for one in sorted(standings, key=lambda one: one.at, reverse=True)}
    return [from_outside(request, source, at) for source, at in oldest.items()]
