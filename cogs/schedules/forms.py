"""The ways of writing a part of a time, and what each means."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from bot.language.locales import LOCALES, Texts
from bot.language.periods import ARTICLES, day_and_month, months, numbers, weekdays
from bot.language.terms import fold_in_place

say = Texts("cogs.schedules")

DAY = 86_400
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}
_MONTHS = {"month": 1, "year": 12}
_FIXED: dict[str, dict[str, Any]] = {
    "half_hour": {"seconds": 1800},
    "today": {"days_ahead": 0},
    "tomorrow": {"days_ahead": 1},
    "day_after_tomorrow": {"days_ahead": 2},
    "half_past": {"minute": 30},
    "hourly": {"seconds": 3600},
    "daily": {"seconds": DAY},
    "weekly": {"seconds": 7 * DAY},
    "monthly": {"months": 1},
    "every_workday": {"weekdays": (0, 1, 2, 3, 4)},
    "every_weekend": {"weekdays": (5, 6)},
}


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    said: dict[str, Any]


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(sorted(patterns, key=len, reverse=True))


@cache
def vocabulary(key: str) -> str:
    """A pattern for a list in the locales."""
    return f"(?:{_any_of(map(fold_in_place, say.everywhere(key)))})"


@cache
def _table(key: str) -> dict[str, str]:
    tables = [say.get(locale, key) for locale in LOCALES]
    return {fold_in_place(word): name for table in tables for name, found in table.items() for word in found}


@cache
def _amount() -> str:
    """Only a digit may touch its unit, or "and" would be "an d"."""
    return rf"(\d{{1,4}}(?:[.,]\d)? ?|\b(?:{_any_of(numbers())}) )({_any_of(_table('units'))})(?![a-z])"


def _spelled(below: int) -> str:
    return _any_of(word for word, number in numbers().items() if number < below and word not in ARTICLES)


@cache
def _forms() -> list[tuple[str, re.Pattern[str]]]:
    weekday = f"(?:{_any_of(weekdays())})s?"
    slots = {
        "length": rf"{_amount()}(?:(?:,? (?:and|e) | )?{_amount()})*(?:(?<=\dh)\d\d| and a half| e meia)?",
        "unit": _any_of(unit for unit in _table("units") if len(unit) > 1),
        "weekdays": rf"{weekday}(?:(?:,| and| e|, and| to| through| a| ate) (?:as? |nas? )?{weekday})*",
        "month": _any_of(months()),
        "hour": rf"\d\d?|{_spelled(below=24)}",
        "spelled_minute": _spelled(below=60),
        "half": r"am|pm|a\.m\.?|p\.m\.?",
        "part": _any_of(_table("parts")),
        "year": r"(?:20|(?<=/))\d\d",
        **dict.fromkeys(("day", "first", "second"), r"\d\d?"),
        **dict.fromkeys(("month_number", "minute"), r"\d\d"),
    }
    groups = {name: f"(?P<{name}>{pattern})" for name, pattern in slots.items()}
    groups["day"] += "(?:st|nd|rd|th|o)?"
    return [
        (form, re.compile(rf"(?<![\w:/]){fold_in_place(phrase).format(**groups)}(?![\w/']|:\d)"))
        for locale in LOCALES
        for form, phrases in say.get(locale, "forms").items()
        for phrase in phrases
    ]


def pieces(folded: str, locale: str) -> Iterator[Piece]:
    """In order. Of two that overlap, the longer counts."""
    matches = [(form, match) for form, pattern in _forms() for match in pattern.finditer(folded)]
    kept: list[tuple[str, re.Match[str]]] = []
    for form, match in sorted(matches, key=lambda pair: -len(pair[1][0])):
        if all(other.end() <= match.start() or match.end() <= other.start() for _, other in kept):
            kept.append((form, match))
    for form, match in sorted(kept, key=lambda pair: pair[1].start()):
        given = {name: value for name, value in match.groupdict().items() if value}
        said = _meaning(form, given, locale)
        if "hour" in given and (given["hour"].startswith("0") or re.search(r"\d ?h", match[0])):  # 05:00, or 5h
            said["of_24"] = True
        yield Piece(*match.span(), said)


def _meaning(form: str, given: dict[str, str], locale: str) -> dict[str, Any]:
    said: dict[str, Any] = {name: _number(given[name]) for name in ("day", "year", "hour", "minute") if name in given}
    if "spelled_minute" in given:
        said["minute"] = _number(given["spelled_minute"])
    if "year" in said:
        said["year"] = 2000 + said["year"] % 100
    if "first" in given:
        said["day"], said["month"] = day_and_month(int(given["first"]), int(given["second"]), locale)
    if month := months().get(given.get("month", "")) or int(given.get("month_number", 0)):
        said["month"] = month
    if "weekdays" in given:
        said["weekdays"] = _weekdays(given["weekdays"])
    if "part" in given:
        said["part"] = _table("parts")[given["part"]]
    if "half" in given:
        said["half"] = given["half"][0]
    if length := given.get("length") or ("unit" in given and f"1 {given['unit']}"):
        said |= _length(length)
    if form == "every_other":
        said |= {name: 2 * said[name] for name in ("seconds", "months") if name in said} or {"seconds": 14 * DAY}
    return said | _FIXED.get(form, {}) | ({"repeats": True} if form.startswith("every") or form.endswith("ly") else {})


def _number(word: str) -> int:
    return numbers().get(word) or int(word)


def _weekdays(words: str) -> tuple[int, ...]:
    days = [weekdays()[name] for name in re.findall(_any_of(weekdays()), words)]
    if len(days) == 2 and re.search(" (?:to|through|a|ate) ", words.replace(" e a ", " e ")):
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    return tuple(sorted(set(days)))


def _length(words: str) -> dict[str, int]:
    amounts = [
        (numbers().get(count.strip()) or float(count.replace(",", ".")), _table("units")[unit])
        for count, unit in re.findall(_amount(), words)
    ]
    if words.endswith(("half", "meia")):
        amounts.append((0.5, amounts[-1][1]))
    elif words[-1].isdigit():  # 1h30
        amounts.append((int(words[-2:]), "minute"))
    return {
        name: round(sum(count * table[unit] for count, unit in amounts if unit in table))
        for name, table in (("seconds", _SECONDS), ("months", _MONTHS))
        if any(unit in table for _, unit in amounts)
    }
