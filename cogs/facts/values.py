"""The kinds of fact, and how a value of each is checked and written."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from enum import StrEnum
from functools import cache

from babel import Locale
from babel.numbers import list_currencies

from bot.finance.addresses import bitcoin_address, ethereum_address
from bot.language.locales import LOCALES, Texts
from bot.language.periods import day_and_month, months
from bot.language.secrets import EMAIL, PHONE
from bot.language.terms import STOP_WORDS, fold, words
from bot.language.zones import zone_named

say = Texts("cogs.facts")

_LONGEST_NAME, _LONGEST_ADDRESS = 80, 200


class Kind(StrEnum):
    FULL_NAME = "full_name"
    PREFERRED_NAME = "preferred_name"
    EMAIL = "email"
    PHONE = "phone"
    ADDRESS = "address"
    BIRTH_DATE = "birth_date"
    LANGUAGE = "language"
    TIME_ZONE = "time_zone"
    CURRENCY = "currency"
    ETHEREUM = "ethereum"
    BITCOIN = "bitcoin"

    @property
    def is_wallet(self) -> bool:
        return self in (Kind.ETHEREUM, Kind.BITCOIN)

    @property
    def is_private(self) -> bool:
        return self.is_wallet or self in (Kind.EMAIL, Kind.PHONE, Kind.ADDRESS, Kind.BIRTH_DATE)


def parse(kind: Kind, text: str, locale: str) -> str | None:
    """The value as it is stored, or None if it is not one of this kind."""
    return _birth_date(text, locale) if kind is Kind.BIRTH_DATE else _PARSERS[kind](text)


def _name(text: str) -> str | None:
    name = re.split(r"[,;!\n]|(?<=\w\w\w)\. ", text)[0].strip(" .\"'“”")
    parts = name.split()
    # "Call me when it is done" and "my name is on the list" give no name.
    is_name = (
        0 < len(parts) <= 8
        and (name[0].isupper() or fold(parts[0]) not in STOP_WORDS)
        and re.fullmatch(r"[^\W\d][\w .'’-]*", name)
    )
    return " ".join(parts) if is_name and len(name) <= _LONGEST_NAME and fold(name) not in _no_names() else None


@cache
def _no_names() -> set[str]:
    return set(words(" ".join(say.everywhere("no_names"))))


def _matching(pattern: str) -> Callable[[str], str | None]:
    def first(text: str) -> str | None:
        found = re.match(rf"[<\"'`]?({pattern})", text)
        return found and found[1]

    return first


def _address(text: str) -> str | None:
    is_address = re.search(r"\d", text) and re.search(r"[^\W\d]{3}", text) and len(text) <= _LONGEST_ADDRESS
    return " ".join(text.split()).rstrip(".") if is_address else None


def _birth_date(text: str, locale: str) -> str | None:
    """YYYY-MM-DD, or --MM-DD with no year. 03/04 is in the order of the person's language."""
    parts = [re.sub(r"^(\d+)(?:st|nd|rd|th|o)$", r"\1", word) for word in words(text)[:7]]
    parts = ["1" if part in words(" ".join(say.everywhere("first"))) else part for part in parts]
    numbers, named = [part for part in parts if part.isdecimal()], [months()[p] for p in parts if p in months()]
    years = [number for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) <= 2]
    if named:
        rest = [*named[:1], *rest]
    elif len(rest) >= 2 and numbers[0] not in years:
        rest[1], rest[0] = day_and_month(rest[0], rest[1], locale)
    today = date.today()  # noqa: DTZ011 (a day either way does not matter)
    if len(rest) == 3 and not years:
        years = [str(today.year - (today.year - rest.pop()) % 100)]
    with suppress(ValueError):
        month, day = rest
        born = date(int(years[0]) if years else 2000, month, day)
        if date(1900, 1, 1) <= born <= today:
            return born.isoformat() if years else f"--{born:%m-%d}"
    return None


def _language(text: str) -> str | None:
    known_as = {code: set(words(" ".join(say.everywhere(f"languages.{code}")))) for code in LOCALES}
    return next((code for word in words(text)[:3] for code in LOCALES if word in known_as[code]), None)


def _zone(text: str) -> str | None:
    zone = zone_named(text)
    return zone.key if zone else None


def _currency(text: str) -> str | None:
    said = words(text)
    names = (
        _currencies().get(" ".join(said[start:end])) for start in (0, 1) for end in (start + 3, start + 2, start + 1)
    )
    return _currencies().get(text.strip(" .").lower()) or next(filter(None, names), None)


@cache
def _currencies() -> dict[str, str]:
    names = {code.lower(): code for code in list_currencies() if code.lower() not in STOP_WORDS}
    for locale in LOCALES:
        for code, name in Locale.parse(locale, sep="-").currencies.items():
            names |= dict.fromkeys((" ".join(words(name)), " ".join(words(name)) + "s"), code)
        names |= {fold(name): code for code, known_as in say.get(locale, "currencies").items() for name in known_as}
    return names


_PARSERS: dict[Kind, Callable[[str], str | None]] = {
    Kind.FULL_NAME: _name,
    Kind.PREFERRED_NAME: _name,
    Kind.EMAIL: _matching(EMAIL),
    Kind.PHONE: _matching(PHONE),
    Kind.ADDRESS: _address,
    Kind.LANGUAGE: _language,
    Kind.TIME_ZONE: _zone,
    Kind.CURRENCY: _currency,
    Kind.ETHEREUM: ethereum_address,
    Kind.BITCOIN: bitcoin_address,
}
