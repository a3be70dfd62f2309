"""Finds the coins and currencies in a question, and how much of which is meant."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from babel.numbers import get_currency_name, list_currencies

from bot.finance.reading import COINS, FIGURE, SIZE, read_figure
from bot.language.locales import LOCALES, Texts
from bot.language.terms import fold, fold_in_place

say = Texts("cogs.markets")


@dataclass(frozen=True)
class Asked:
    units: list[str]  # the one to convert comes first
    amount: Decimal | None


def read(text: str, locale: str) -> Asked | None:
    """None if its amount is no number."""
    look_alikes = rf"\b(?:{'|'.join(say.everywhere('look_alikes'))})\b"
    folded = re.sub(look_alikes, lambda words: " " * len(words[0]), fold_in_place(text))
    found = _units_in(text, folded)
    if re.search(r"\de[+-]?\d", folded):  # "1e9" would be read as 1, or as 9
        return None
    spelt = "|".join(sorted(_numbers(), key=len, reverse=True))
    in_words = rf"\b(?P<count>{spelt})\b(?: (?P<size>{SIZE}))?"
    others = "|".join(say.everywhere("other_numbers"))
    after_another = rf"(?:{FIGURE}|\b(?!an? $)(?:{spelt}|{others}))(?: e | and a | and |[ /-])$"
    for figure in (*re.finditer(FIGURE, folded), *re.finditer(in_words, folded)):
        after = [unit for start, _, unit in found if start >= figure.end() and _joins(folded[figure.end() : start])]
        before = [unit for _, end, unit in found if end <= figure.start() and not folded[end : figure.start()].strip()]
        if beside := after or before:
            if re.search(after_another, folded[: figure.start()]):  # only the end of "1/2" or "2 mil e 500"
                return None
            digits = f"{_numbers()[figure['count']]} {figure['size'] or ''}" if figure.re.groups else figure[0]
            amount = read_figure(digits, locale, "coins" if beside[0] in COINS.values() else "money")
            units = dict.fromkeys([beside[0], *(unit for _, _, unit in found)])
            return None if amount is None else Asked(list(units), amount)
    named = list(dict.fromkeys(unit for _, _, unit in found))
    after_into = rf"\w (?:{'|'.join(say.everywhere('into'))}) $"
    is_only_a_target = len(named) == 1 and re.search(after_into, folded[: found[0][0]])
    if is_only_a_target and named[0] not in COINS.values() and not re.search(r"\d", folded):
        return Asked([], None)  # "dogecoin in euros" does not ask what a euro is worth
    return Asked(named, None)


def _units_in(text: str, folded: str) -> list[tuple[int, int, str]]:
    """In order, each with where it starts and ends."""
    found = {(*name.span(), _names()[name[0]]) for name in _pattern().finditer(folded)}
    if not text.isupper():  # other codes count only in capitals, as many of them are also words
        found |= {
            (*code.span(), code[0]) for code in re.finditer(r"\b[A-Z]{3}\b", text) if code[0] in list_currencies()
        }
    return sorted(found)


def _joins(gap: str) -> bool:
    return gap.strip() in ("", "de", "from")  # "2 milhões de reais", "100 from USD"


@cache
def _numbers() -> dict[str, str]:
    return {
        word: digits for locale in LOCALES for digits, known in say.get(locale, "numbers").items() for word in known
    }


@cache
def _names() -> dict[str, str]:
    names: dict[str, str] = dict(COINS)
    for locale in LOCALES:
        for code, known_as in say.get(locale, "currencies").items():
            formal = [get_currency_name(code, count, locale.replace("-", "_")) for count in (1, 2)]
            names |= dict.fromkeys(map(fold, [*formal, *known_as]), code)
    return names


@cache
def _pattern() -> re.Pattern[str]:
    def bounded(name: str) -> str:
        return "(?<![a-z])" * name[0].isalpha() + re.escape(name) + "(?![a-z])" * name[-1].isalpha()

    return re.compile("|".join(map(bounded, sorted(_names(), key=len, reverse=True))))
