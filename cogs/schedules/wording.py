"""Reads a time to come out of a sentence: "in 30 minutes", "toda segunda às 9"."""

import re
from dataclasses import dataclass
from datetime import time
from functools import cache
from typing import Any

from bot.language.locales import LOCALES, Texts
from bot.language.periods import months, numbers, weekdays
from bot.language.terms import fold_in_place
from cogs.schedules.rule import Rule

say = Texts("cogs.schedules")

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_592_000}
_HOURS = {"morning": 9, "noon": 12, "afternoon": 15, "evening": 20, "midnight": 0}
_GONE = "\0"


@dataclass(frozen=True)
class Worded:
    rule: Rule | None  # None: it names no time, or one that does not exist
    rest: str  # what is left once the time and the "remind me" are taken out


def _longest_first(names: Any) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


@cache
def _table(key: str) -> dict[str, str]:
    return {
        fold_in_place(word): name
        for locale in LOCALES
        for name, found in say.get(locale, key).items()
        for word in found
    }


@cache
def _forms() -> list[tuple[str, re.Pattern[str]]]:
    weekday, unit = f"(?:{_longest_first(weekdays())})s?", _longest_first(_table("units"))
    count = rf"\d{{1,4}}(?:[.,]\d)?|{_longest_first(numbers())}"
    slots = {
        "length": rf"(?:(?:{count}) ?(?:{unit})(?![a-z])(?:,? (?:and|e) | ?))+",
        "count": count,
        "unit": unit,
        "weekdays": rf"{weekday}(?:(?:,| and| e|, and) (?:as? |nas? )?{weekday})*",
        "month": _longest_first(months()),
        "day": r"\d\d?",
        "first": r"\d\d?",
        "second": r"\d\d?",
        "month_number": r"\d\d",
        "year": r"20\d\d",
        "hour": r"\d\d?",
        "minute": r"\d\d",
        "half": "am|pm|a\\.m\\.?|p\\.m\\.?",
        "part": _longest_first(_table("parts")),
    }
    groups = {name: f"(?P<{name}>{pattern})" for name, pattern in slots.items()}
    groups["day"] += "(?:st|nd|rd|th|o)?"
    return [
        (form, re.compile(rf"(?<![\w:/]){fold_in_place(phrase).format(**groups)}(?![\w:/])"))
        for locale in LOCALES
        for form, phrases in say.get(locale, "forms").items()
        for phrase in phrases
    ]


def read(text: str, locale: str) -> Worded:
    """Of several times, the one nearest to "remind me" counts, so that "the 3pm meeting" stays in the text."""
    folded, found = fold_in_place(text), dict[str, Any]()
    asking = re.search(rf"\b(?:{_longest_first(map(fold_in_place, say.everywhere('asking')))})\b", folded)
    matches = [(form, match) for form, pattern in _forms() for match in pattern.finditer(folded)]
    longest = [(f, m) for f, m in matches if not any(_covers(other, m) for _, other in matches)]
    left = list(text)
    for form, match in sorted(longest, key=lambda pair: (not _is_beside(pair[1], asking, longest), -pair[1].start())):
        said = _meaning(form, match.groupdict(), locale)
        if not _clashes(said, found) and _GONE not in left[match.start() : match.end()]:
            found |= said
            left[match.start() : match.end()] = _GONE * len(match[0])
    if asking:
        # What comes before it is a greeting, unless nothing comes after: "Buy milk, remind me at six".
        start = 0 if _tidied("".join(left[asking.end() :])) else asking.start()
        left[start : asking.end()] = _GONE * (asking.end() - start)
    return Worded(_rule(found), _tidied("".join(left)))


def _covers(other: re.Match[str], match: re.Match[str]) -> bool:
    return other.start() < match.end() and match.start() < other.end() and len(other[0]) > len(match[0])


def _is_beside(match: re.Match[str], asking: re.Match[str] | None, others: list[tuple[str, re.Match[str]]]) -> bool:
    """Whether only other times stand between it and "remind me"."""
    if asking is None:
        return False
    between = range(min(asking.end(), match.end()), max(asking.start(), match.start()))
    return all(not match.string[at].isalnum() or any(m.start() <= at < m.end() for _, m in others) for at in between)


def _meaning(form: str, parts: dict[str, str | None], locale: str) -> dict[str, Any]:
    given = {name: value for name, value in parts.items() if value}
    said: dict[str, Any] = {name: int(given[name]) for name in ("day", "year", "hour", "minute") if name in given}
    if "first" in given:
        first, second = int(given["first"]), int(given["second"])
        day_first = first > 12 or (locale != LOCALES[0] and second <= 12)
        said["day"], said["month"] = (first, second) if day_first else (second, first)
    if month := months().get(given.get("month", "")) or int(given.get("month_number", 0)):
        said["month"] = month
    if "weekdays" in given:
        named = re.findall(_longest_first(weekdays()), given["weekdays"])
        said["weekdays"] = tuple(sorted({weekdays()[name] for name in named}))
    if "half" in given or "part" in given:
        said["part"] = _table("parts").get(given.get("part", "")) or (
            "morning" if given["half"][0] == "a" else "evening"
        )
    if "length" in given or "unit" in given:
        said["seconds"] = _length(given.get("length") or f"{given.get('count', 1)} {given['unit']}")
    fixed: dict[str, dict[str, Any]] = {
        "half_hour": {"seconds": 1800},
        "today": {"days_ahead": 0},
        "tomorrow": {"days_ahead": 1},
        "day_after_tomorrow": {"days_ahead": 2},
        "hourly": {"seconds": _SECONDS["hour"]},
        "daily": {"seconds": _SECONDS["day"]},
        "weekly": {"seconds": _SECONDS["week"]},
        "monthly": {"seconds": _SECONDS["month"]},
        "every_other": {"seconds": 2 * said.get("seconds", _SECONDS["week"])},
        "every_workday": {"weekdays": (0, 1, 2, 3, 4)},
        "every_weekend": {"weekdays": (5, 6)},
    }
    return said | fixed.get(form, {}) | ({"repeats": True} if form.startswith("every") or form.endswith("ly") else {})


def _length(words: str) -> int:
    pairs = re.findall(rf"([\d.,]*\d|{_longest_first(numbers())}) ?({_longest_first(_table('units'))})(?![a-z])", words)
    return round(
        sum(
            float(numbers().get(n) or n.lstrip(".,").replace(",", ".")) * _SECONDS[_table("units")[u]] for n, u in pairs
        )
    )


def _clashes(said: dict[str, Any], found: dict[str, Any]) -> bool:
    days = {"days_ahead", "day", "weekdays"}
    one, other = (found, said) if "seconds" in found else (said, found)
    if 0 < one.get("seconds", 0) < _SECONDS["day"] and other:
        return True  # "in 10 minutes" leaves no room for a day or an hour
    if "seconds" in one and "repeats" not in one and days & other.keys():
        return True
    return bool(said.keys() & found.keys() - {"repeats"} or (days & said.keys() and days & found.keys()))


def _rule(found: dict[str, Any]) -> Rule | None:
    if not found or found.get("seconds") == 0:
        return None
    part, hour, minute = found.pop("part", None), found.pop("hour", None), found.pop("minute", 0)
    if hour is not None and part and hour <= 12:
        is_late = part in ("afternoon", "evening", "noon")
        hour = hour % 12 + 12 * is_late
    elif hour is None and part:
        hour = _HOURS[part]
    if (hour or 0) > 23 or minute > 59:
        return None
    days, odd = divmod(found.get("seconds", 0), _SECONDS["day"])
    if days and not odd and (found.get("repeats") or hour is not None):
        del found["seconds"]
        if not found.get("repeats"):
            found["days_ahead"] = days
        elif days == 30:
            found.setdefault("day", 1)
        else:
            found["every_days"] = days
    return Rule(**found, clock=None if "seconds" in found else time(9 if hour is None else hour, minute))


def _tidied(left: str) -> str:
    edge = rf"(?:[\s\0,.:;!?-]|\b(?:{_longest_first(map(fold_in_place, say.everywhere('fillers')))})\b)"
    folded = fold_in_place(left)
    start = len((re.match(rf"{edge}*", folded) or [""])[0])
    polite = _longest_first(map(fold_in_place, say.everywhere("closings")))
    end = re.search(rf"(?:[\s\0,.;!?]|\b(?:{polite})\b){{0,200}}$", folded)
    return " ".join(left[start : end.start() if end else None].replace(_GONE, " ").split())


def is_question(rest: str) -> bool:
    return bool(
        re.match(rf"(?:{_longest_first(map(fold_in_place, say.everywhere('questions')))})\b", fold_in_place(rest))
    )
