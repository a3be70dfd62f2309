"""Reads what someone wants to be told of, from their words."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from bot.finance.contracts import Coin
from bot.finance.reading import COINS, FIGURE, coins_named, read_figure
from bot.language.locales import Texts
from bot.language.secrets import WALLET
from bot.language.terms import fold
from bot.turn import Refusal

say = Texts("cogs.alerts")

LONGEST = 500
_MOST_HEALTH, _MOST_PERCENT, _MOST_DOLLARS = 100, 50, 10**9
_FEE_TIERS = ("0.01", "0.05", "0.3", "0.30", "1")


@dataclass(frozen=True)
class Wish:
    kind: Literal["above", "below", "past", "health", "range"]  # "past" is whichever side it is not on now
    limit: Decimal
    coin: Coin | None = None
    numbers: tuple[int, ...] = ()  # of the positions, if they named any


def says(key: str, text: str) -> re.Match[str] | None:
    return re.search(_any(key), fold(text))


def read(text: str, locale: str) -> list[Wish]:
    """None of them if it asks for no alert of ours. Raises Refusal."""
    text = fold(re.sub(WALLET, " ", text))
    listed = re.findall(rf"(?:#|{_any('position')} #?)(\d+(?:(?:, | and | e )#?\d+)*)\b(?![.,]\d| ?%)", text)
    numbers = tuple(map(int, re.findall(r"\d+", " ".join(listed))))
    text = re.sub(r"<[#@]!?\d+>|#\d+|\bv[34]\b", " ", text)
    coins = coins_named(text)
    if says("health", text) or (says("aave", text) and not (coins or says("price", text))):
        return [_health(text, locale)]
    is_of_a_position = numbers or says("position", text) or re.search("[/%]", text)
    is_of_prices = coins and re.search(r"\d", text) and not is_of_a_position
    if says("range", text) and not is_of_prices:
        return [_range(text, locale, numbers)]
    if not coins and re.search(rf"(?:{_any('above')}|{_any('below')})(?: \w+)? \S*?\d", text):
        raise Refusal(say(locale, "of_what"))  # "when gold passes 3000"
    return _prices(text, locale) if coins else []


def _health(text: str, locale: str) -> Wish:
    if says("above", text) and not says("below", text):
        raise Refusal(say(locale, "only_below"))
    limits = [read_figure(figure, locale, "ratio") for figure in re.findall(FIGURE, text)]
    if len(limits) != 1 or not limits[0] or not 1 <= limits[0] <= _MOST_HEALTH or "%" in text:
        raise Refusal(say(locale, "which_health", most=_MOST_HEALTH))
    return Wish("health", limits[0])


def _range(text: str, locale: str, numbers: tuple[int, ...]) -> Wish:
    if says("back", text):
        raise Refusal(say(locale, "only_leaving"))
    shares = list(re.finditer(rf"({FIGURE}) ?(?:%|{_any('percent')})", text))
    # In "my 0.3% pool", it is the pool's fee.
    shares = [share for share in shares if not re.match(rf" ?{_any('position')}", text[share.end() :])]
    if not says("near", text):  # and so it is in "ETH/USDC 0.05% goes out of range"
        shares = [
            share
            for share in shares
            if re.match(rf" ?{_any('away')}", text[share.end() :]) or share[1].replace(",", ".") not in _FEE_TIERS
        ]
    if not shares and not says("near", text):
        return Wish("range", Decimal(0), numbers=numbers)
    percent = read_figure(shares[-1][1], locale, "ratio") if shares else None
    if not percent or percent > _MOST_PERCENT:
        raise Refusal(say(locale, "which_percent", most=_MOST_PERCENT))
    return Wish("range", percent / 100, numbers=numbers)


def _prices(text: str, locale: str) -> list[Wish]:
    """Each figure goes with the coins and the direction named last before it: "BTC over 120k or under 90k"."""
    if says("other_money", text) or re.search(r"eth ?/ ?btc|btc ?/ ?eth", text):
        raise Refusal(say(locale, "in_dollars"))
    if says("not_a_price", text):
        raise Refusal(say(locale, "which_price"))
    wishes, since = [], 0
    for figure in re.finditer(FIGURE, text):
        before, after, since = text[since : figure.start()], text[figure.end() :], figure.end()
        if figure[0] == "1" and coins_named(after.lstrip().partition(" ")[0]):  # "when 1 BTC is worth…"
            continue
        limit = read_figure(figure[0], locale, "limit")
        if not limit or limit > _MOST_DOLLARS or re.match(rf" ?(?:%|{_any('percent')}|{_any('time')})", after):
            raise Refusal(say(locale, "which_price"))
        coins = coins_named((_coin_lists(text[: figure.start()])[-1:] or _coin_lists(after))[0])
        sides: dict[Literal["above", "below"], int] = {
            side: found.end() for side in ("above", "below") for found in re.finditer(_any(side), before)
        }
        wishes += [Wish(max(sides, key=sides.__getitem__) if sides else "past", limit, coin) for coin in coins]
    if not wishes:
        raise Refusal(say(locale, "which_price"))
    return list(dict.fromkeys(wishes))


def _coin_lists(text: str) -> list[str]:
    """Each coin that is named, together with those that are joined to it: "BTC or ETH"."""
    coin = rf"(?<![a-z0-9])(?:{'|'.join(COINS)})(?![a-z0-9])"
    return re.findall(rf"{coin}(?:(?:\W|{_any('joining')})+{coin})*", text)


def _any(key: str) -> str:
    return rf"(?<![a-z])(?:{'|'.join(say.everywhere(f'words.{key}'))})(?![a-z])"
