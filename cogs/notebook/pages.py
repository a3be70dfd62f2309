"""Entries, the pages that they make up, and which of those need tidying."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from bot.language.locales import LOCALES, Texts
from bot.language.terms import STOP_WORDS, fold

say = Texts("cogs.notebook")

Kind = Literal["note", "skill", "profile", "log", "task"]
State = Literal["active", "completed", "dismissed"]
Heard = Literal["done", "maybe", "dropped"]

LONGEST_TITLE = 80
_TITLE_WORDS = 6
_WIKI_LINK = re.compile(r"\[\[([^\[\]\n]{1,80})\]\]")
_NEW_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Entry:
    record: int
    kind: Kind
    title: str
    text: str
    is_own: bool  # no channel's messages are behind it
    state: State
    heard: Heard | None
    written_at: datetime
    used_at: datetime


@dataclass(frozen=True)
class Page:
    kind: Kind
    title: str
    entries: tuple[Entry, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(entry.text for entry in self.entries)

    @property
    def records(self) -> tuple[int, ...]:
        return tuple(entry.record for entry in self.entries)

    @property
    def handle(self) -> str:
        """Names it in a button, which must hold none of its words."""
        return str(self.entries[0].record) if self.title else self.kind

    def name(self, locale: str) -> str:
        return self.title or say(locale, f"choices.{self.kind}")

    def is_called(self, name: str) -> bool:
        return key(name) in {key(self.name(locale)) for locale in LOCALES}


def key(title: str) -> str:
    return " ".join(fold(title).strip(" \"'“”‘’.…").split())


def title_for(text: str) -> str:
    """Its opening words, not broken off at a small one."""
    line = text.strip().partition("\n")[0].split()
    opening = line[:_TITLE_WORDS]
    while len(line) > len(opening) > _TITLE_WORDS // 2 and fold(opening[-1]) in STOP_WORDS:
        opening.pop()
    return " ".join(opening)[:LONGEST_TITLE].rstrip(" ,.:;") or "…"


def pages_of(entries: Iterable[Entry]) -> list[Page]:
    """The profile and the log, which always exist, and then the skills and notes by title."""
    grouped = defaultdict[tuple[Kind, str], list[Entry]](list, {("profile", ""): [], ("log", ""): []})
    for entry in entries:
        if entry.kind != "task":
            grouped[entry.kind, key(entry.title)].append(entry)
    pages = [Page(kind, held[0].title if held else "", tuple(held)) for (kind, _), held in grouped.items()]
    return sorted(pages, key=lambda page: (bool(page.title), page.kind == "note", key(page.title)))


def flags(entries: Sequence[Entry], now: datetime, stale_after: timedelta) -> dict[str, list[str]]:
    """By each page's handle: whether it is stale, is orphaned, or has a link that leads nowhere."""
    pages = [page for page in pages_of(entries) if page.entries]
    links = {entry.record: set(map(key, _WIKI_LINK.findall(entry.text))) - {key(entry.title)} for entry in entries}
    linked_to = set[str]().union(*links.values())
    names = {key(page.name(locale)) for page in pages_of(entries) for locale in LOCALES}
    found = {}
    for page in pages:
        leads_to = set[str]().union(*(links[record] for record in page.records))
        is_settled = page.kind == "note" and now - page.entries[0].written_at > _NEW_FOR
        holds = {
            "stale": bool(page.title) and now - max(entry.used_at for entry in page.entries) > stale_after,
            "orphaned": is_settled and key(page.title) not in linked_to and not leads_to & names,
            "broken": bool(leads_to - names),
        }
        found[page.handle] = [flag for flag in holds if holds[flag]]
    return found
