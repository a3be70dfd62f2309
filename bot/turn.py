"""What a handler is given and what it gives back, whatever the front end."""

import csv
import io
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.access.scope import Person, Place, Scope
from bot.language.locales import day
from bot.messages import Message


@dataclass(frozen=True)
class Button:
    label: str
    action: str  # the name of a cog's `@action`
    argument: str = ""
    dangerous: bool = False
    for_anyone: bool = False  # otherwise only the asker can press it


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @classmethod
    def csv(cls, name: str, rows: Iterable[Sequence[str]]) -> "File":
        """A spreadsheet would run a cell that starts like a formula, so such a cell gets an apostrophe."""
        text = io.StringIO()
        csv.writer(text).writerows(
            ["'" * cell.lstrip().startswith(("=", "+", "-", "@")) + cell for cell in row] for row in rows
        )
        return cls(name, text.getvalue().encode("utf-8-sig"))


@dataclass(frozen=True)
class Reply:
    text: str  # Discord's Markdown
    citations: tuple[Message, ...] = ()
    sources: tuple[Message, ...] = ()  # every message that went into it, cited or not
    records: tuple[int, ...] = ()  # and every derived record
    context: tuple[Message, ...] = ()  # quoted beside the citations
    buttons: tuple[Button, ...] = ()
    files: tuple[File, ...] = ()
    answers: str = ""  # the question, if it is one that may be remembered and asked again


@dataclass(frozen=True)
class Earlier:
    """The conversation so far. It helps to interpret a question, and is never evidence."""

    subject: str = ""  # the earlier words that a follow-up continues
    transcript: str = ""
    sources: tuple[Message, ...] = ()
    continues: tuple[int, ...] = ()  # the record of the turn that `subject` came from


@dataclass(frozen=True)
class Request:
    person: Person
    place: Place
    scope: Scope
    rescope: Callable[[], Awaitable[Scope]]  # access can change while an answer is being written
    locale: str
    now: datetime  # in the person's time zone if that is known, and otherwise the server's
    text: str = ""  # the person's own words
    id: int = 0  # of the message or interaction that carried them
    mentions: Mapping[int, str] = field(default_factory=dict)  # names for the <@id>s in them
    quoted: tuple[tuple[int, int], ...] = ()  # (channel, message) that they replied to
    follows: int | None = None  # the id of the request whose answer they replied to
    calling: str = ""  # the name that they prefer, where it may be used
    own_zone: ZoneInfo | None = None
    earlier: Earlier = field(default_factory=Earlier)
    repeated: bool = False  # by a schedule or a button, so the person is not saying it now
    alone: bool = False  # it is part of no conversation
    since: datetime | None = None  # when a schedule last asked it
    draft: Callable[[Reply], None] = field(default=lambda reply: None)  # shows an answer so far

    def day(self, moment: datetime) -> str:
        """Its date, in the person's language and time zone."""
        return day(self.locale, moment.astimezone(self.now.tzinfo).date())
