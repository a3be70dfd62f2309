"""Reads a time to come out of a sentence: "in 30 minutes", "toda segunda às 9". What is unclear gives no time."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Any

from bot.language.locales import DEFAULT
from bot.language.terms import fold_in_place
from cogs.schedules.forms import DAY, Piece, pieces, vocabulary
from cogs.schedules.rule import Rule

_HOURS = {"morning": 9, "noon": 12, "afternoon": 15, "evening": 20, "midnight": 0}
_OF_THE_CLOCK = {"hour", "minute", "half", "part", "of_24"}
_GONE = "\0"


@dataclass(frozen=True)
class Worded:
    rule: Rule | None
    rest: str  # what is left once the time and the "remind me" are taken out
    is_beside: bool  # the time stands next to the "remind me", which leaves no doubt that it is a reminder's
    is_for_another: bool  # as in "remind Bob to pay"

    @property
    def is_question(self) -> bool:
        """As in "remind me what we decided on Monday"."""
        openings = vocabulary("questions") if self.rule else f"(?:{vocabulary('questions')}|{vocabulary('things')})"
        return not self.is_beside and bool(re.match(rf"{openings}\b", fold_in_place(self.rest)))


def says_remind_me(text: str) -> bool:
    return bool(re.search(rf"\b{vocabulary('reminding')}\b", fold_in_place(text)))


def read(text: str, locale: str) -> Worded:
    """The time is the one beside "remind me", or else the one at either end. "The 3pm meeting" stays in the text."""
    folded = fold_in_place(text)
    asking = re.search(rf"\b(?:{vocabulary('reminding')}|{vocabulary('asking')})\b", folded)
    runs = _runs(folded, locale)
    beside = [run for run in runs if asking and _is_blank(folded[_between(run, asking)], "joints")]
    ending = [run for run in runs if _is_blank(folded[run[-1].end :], "closings")]
    chosen = beside or ending or [run for run in runs if _is_blank(folded[: run[0].start], "fillers")] or runs[:1]
    used = [piece for run in chosen for piece in run]
    if ending and ending[0] not in chosen and _gives_the_hour(ending[0], used):
        used += ending[0]
    is_cut_short = any(re.match(rf",? {vocabulary('unsupported')}\b", folded[run[-1].end :]) for run in chosen)
    rest = _without(text, used, asking)
    is_for_another = not asking and bool(re.match(vocabulary("reminding_another"), fold_in_place(rest)))
    return Worded(None if is_cut_short else _rule(used), rest, bool(beside), is_for_another)


def read_alone(text: str, locale: str) -> Worded:
    """Of words that are meant only as a time, where "10m" is a length. In Portuguese, "9h" is still on the clock."""
    is_clock = locale != DEFAULT and re.fullmatch(r"(?i)(?:0\d|[6-9]|1\d|2[0-3])h(?:\d\d)?", text.strip())
    length = read(f"in {text.strip()}", locale)
    return length if length.rule and not (length.rest or is_clock) else read(text, locale)


def _between(run: list[Piece], asking: re.Match[str]) -> slice:
    return slice(min(run[-1].end, asking.end()), max(run[0].start, asking.start()))


def _gives_the_hour(run: list[Piece], used: list[Piece]) -> bool:
    """As "at 5" does, at the far end of "tomorrow, to call Bob at 5"."""
    has_one = any(piece.said.keys() & {*_OF_THE_CLOCK, "seconds"} for piece in used)
    return not has_one and all(piece.said.keys() <= _OF_THE_CLOCK for piece in run)


def _without(text: str, used: list[Piece], asking: re.Match[str] | None) -> str:
    left = list(text)
    for piece in used:
        left[piece.start : piece.end] = _GONE * (piece.end - piece.start)
    if asking:
        # What comes before it is a greeting, unless nothing comes after: "Buy milk, remind me at six".
        start = 0 if _tidied("".join(left[asking.end() :])) else asking.start()
        left[start : asking.end()] = _GONE * (asking.end() - start)
    return _tidied("".join(left))


def _runs(folded: str, locale: str) -> list[list[Piece]]:
    """Pieces that follow one another, less those that describe a thing: "the weekly report"."""
    runs: list[list[Piece]] = []
    for piece in pieces(folded, locale):
        if runs and _is_blank(folded[runs[-1][-1].end : piece.start], "joints"):
            runs[-1].append(piece)
        elif not re.search(rf"\b{vocabulary('articles')} $", folded[: piece.start]):
            runs.append([piece])
    return runs


def _is_blank(text: str, but_for: str) -> bool:
    return not re.search(r"\w", re.sub(rf"\b{vocabulary(but_for)}\b", "", text))


def _rule(used: list[Piece]) -> Rule | None:
    found: dict[str, Any] = {}
    for said in (piece.said for piece in used):
        if {said.get("part"), found.get("part")} == {"midnight", "evening"}:
            found["part"], said = "midnight", {name: value for name, value in said.items() if name != "part"}
        if any(found.get(name, value) != value for name, value in said.items()):
            return None
        found |= said
    clock = _clock(found) if found.keys() & _OF_THE_CLOCK else time(9)
    seconds, has_day = found.get("seconds"), bool(found.keys() & {"weekdays", "day", "days_ahead"})
    rest = {name: value for name, value in found.items() if name not in _OF_THE_CLOCK}
    if not found or clock is None or 0 in (seconds, found.get("months")) or (seconds and "months" in found):
        return None
    if seconds and (seconds % DAY or len(found) == 1):
        return Rule(**rest) if found.keys() <= {"seconds", "repeats"} else None
    if seconds and has_day and not found.get("repeats"):
        return None  # "next week on Tuesday"
    if seconds:
        rest["every_days" if found.get("repeats") else "days_ahead"] = rest.pop("seconds") // DAY
    if "days_ahead" in found and found.get("part") in ("evening", "midnight") and clock.hour < 5:
        rest["days_ahead"] += 1  # "tonight at 1"
    is_bare = "hour" in found and found.keys() <= {"hour", "minute", "days_ahead"} and not found.get("days_ahead")
    return Rule(**rest, clock=clock, either_half=is_bare and 0 < clock.hour < 12)


def _clock(found: dict[str, Any]) -> time | None:
    part, half, minute = found.get("part"), found.get("half"), found.get("minute", 0)
    hour = found.get("hour", _HOURS.get(part or "", 9))
    if "hour" in found and hour <= 12 and (half or part):
        is_late = half == "p" if half else part in ("noon", "afternoon") or (part == "evening" and 4 < hour < 12)
        hour = hour % 12 + 12 * is_late
    return time(hour, minute) if hour < 24 and minute < 60 else None


def _tidied(left: str) -> str:
    folded = fold_in_place(left)
    start = re.match(rf"(?:[\s\0,.:;!?-]|\b{vocabulary('fillers')}\b)*", folded)
    end = re.search(rf"(?:[\s\0,.;!?]|\b{vocabulary('closings')}\b){{0,200}}$", folded)
    return " ".join(left[start.end() if start else 0 : end.start() if end else None].replace(_GONE, " ").split())
