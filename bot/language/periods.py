"""Finds a period named in a question. Days, weeks and months are calendar ones, and weeks start on Monday."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names

from bot.language.locales import DEFAULT, LOCALES, say
from bot.language.terms import fold
from bot.messages import LAST_ID, first_id_at

Days = tuple[date, date]  # the first day, and the day after the last
ARTICLES = ("a", "an")  # they count one of something, but are no number by themselves
_DAY = timedelta(days=1)
_DAYS_IN = {"day": 1, "week": 7, "weekend": 7, "month": 30, "year": 365}


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime  # exclusive
    any_year: bool = False  # a date was named without its year

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    def each_year(self) -> list["Period"]:
        """This one, then the same dates in each earlier year of Discord's."""
        return [
            Period(_years_before(self.start, n), _years_before(self.end, n))
            for n in range(max(self.start.year - 2014, 1))
        ]


def ids_in(period: Period | None) -> tuple[int, int]:
    """The first and the last that a message of the period, or of any time, can have."""
    return (first_id_at(period.start), first_id_at(period.end) - 1) if period else (0, LAST_ID)


def day_and_month(first: int, second: int, locale: str) -> tuple[int, int]:
    """03/04 is in the order of the language, unless only the other order is a date."""
    day_first = first > 12 or (locale != DEFAULT and second <= 12)
    return (first, second) if day_first else (second, first)


def _years_before(moment: datetime, years: int) -> datetime:
    return moment.replace(year=moment.year - years, day=1) + _DAY * (moment.day - 1)  # 29 February may not exist


def find_period(folded: str, now: datetime) -> tuple[Period, tuple[int, int]] | None:
    """The period, and where in the text it is named. The longest naming wins."""
    found = sorted(_namings(folded), key=lambda naming: naming[1].start() - naming[1].end())
    for form, match in found:
        try:
            first, after = _days(form, match.groupdict(), now.date())
        except (ValueError, OverflowError):  # 31 February
            continue
        start, end = datetime.combine(first, time(), now.tzinfo), datetime.combine(after, time(), now.tzinfo)
        if form == "last_hours":
            start, end = now - timedelta(hours=_number(match["count"])), now
        since = re.search(rf"\b(?:{_either('periods.since')}) $", folded[: match.start()])
        any_year = form == "dated" and not since and not match.groupdict().get("year")
        return Period(start, now if since else end, any_year), (since.start() if since else match.start(), match.end())
    return None


def _days(form: str, parts: dict[str, str | None], today: date) -> Days:
    count, unit = _number(parts.get("count") or "1"), _units().get(parts.get("unit") or "", "day")
    match form:
        case "today" | "yesterday" | "day_before_yesterday" | "last_hours":
            return _calendar("day", today, {"yesterday": 1, "day_before_yesterday": 2}.get(form, 0))
        case "this" | "last" | "ago":
            return _calendar(unit, today, 0 if form == "this" else count)
        case "trailing":
            return today - _DAY * count * _DAYS_IN[unit], today + _DAY
        case "weekday" | "last_weekday":
            back = (today.weekday() - weekdays()[parts["weekday"] or ""]) % 7
            return _calendar("day", today, back or 7 * (form == "last_weekday"))
    return _dated(parts, today)


def _dated(parts: dict[str, str | None], today: date) -> Days:
    """With no year, the latest such date that has begun."""
    month = months().get(parts.get("month") or "") or int(parts.get("month_number") or 0)
    day = int(parts.get("day") or 0)
    year = int(parts.get("year") or today.year - ((month, day) > (today.month, today.day)))
    return _calendar("day" if day else "month" if month else "year", date(year, month or 1, day or 1), 0)


def _calendar(unit: str, day: date, back: int) -> Days:
    if unit == "day":
        return day - back * _DAY, day - (back - 1) * _DAY
    if unit == "week":
        monday = day - _DAY * (day.weekday() + 7 * back)
        return monday, monday + 7 * _DAY
    if unit == "weekend":
        saturday = day - _DAY * ((day.weekday() - 5) % 7 + 7 * (back if day.weekday() >= 5 else max(back - 1, 0)))
        return saturday, saturday + 2 * _DAY
    if unit == "year":
        return date(day.year - back, 1, 1), date(day.year - back + 1, 1, 1)
    month = day.year * 12 + day.month - 1 - back
    return date(month // 12, month % 12 + 1, 1), date((month + 1) // 12, (month + 1) % 12 + 1, 1)


def _namings(folded: str) -> Iterator[tuple[str, re.Match[str]]]:
    return ((form, match) for form, pattern in _patterns() if (match := pattern.search(folded)))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    slots = {
        "count": rf"\d{{1,3}}|{'|'.join(numbers())}",
        "unit": "|".join(sorted(_units(), key=len, reverse=True)),
        "weekday": "|".join(sorted(weekdays(), key=len, reverse=True)),
        "month": "|".join(sorted(months(), key=len, reverse=True)),
        "month_number": r"\d\d",
        "day": r"\d\d?",
        "year": r"20\d\d",
    }
    groups = {name: f"(?P<{name}>{pattern})" for name, pattern in slots.items()}
    groups["day"] += "(?:st|nd|rd|th|o)?"
    return [
        (form, re.compile(rf"\b{fold(phrase).format(**groups)}\b"))
        for locale in LOCALES
        for form, phrases in say.get(locale, "periods.forms").items()
        for phrase in phrases
    ]


def _either(key: str) -> str:
    return "|".join(map(fold, say.everywhere(key)))


def _number(word: str) -> int:
    return int(word) if word.isdigit() else numbers()[word]


@cache
def numbers() -> dict[str, int]:
    """From 1 to 99, in words."""
    found: dict[str, int] = {}
    for table in (say.get(locale, "periods") for locale in LOCALES):
        small = {fold(word): value for value, names in enumerate(table["numbers"], 1) for word in names.split()}
        units = {word: value for word, value in small.items() if value < 10 and word not in ARTICLES}
        endings = {"": 0} | {joint + word: value for joint in table["joints"] for word, value in units.items()}
        found |= small | {ten + end: 10 * n + endings[end] for n, ten in enumerate(table["tens"], 2) for end in endings}
    return found


@cache
def _units() -> dict[str, str]:
    tables = [say.get(locale, "periods.units") for locale in LOCALES]
    return {fold(word): unit for table in tables for unit, names in table.items() for word in names}


@cache
def months() -> dict[str, int]:
    tables = [get_month_names(width, locale=locale[:2]) for locale in LOCALES for width in ("wide", "abbreviated")]
    return {"sept": 9} | {fold(name).rstrip("."): number for table in tables for number, name in table.items()}


@cache
def weekdays() -> dict[str, int]:
    names = {fold(name): day for locale in LOCALES for day, name in get_day_names("wide", locale=locale[:2]).items()}
    return {form: day for name, day in names.items() for form in (name, name.replace("-", " "), name.split("-")[0])}
