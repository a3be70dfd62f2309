"""What a handler is given and what it gives back, whatever the front end."""

import csv
import io
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from bot.access.scope import Person, Place, Scope
from bot.language.cells import without_formulas
from bot.language.locales import day, moment, say
from bot.language.markdown import escape
from bot.messages import Attachment, Message
from bot.net.http import CouldNotRead


class Refusal(Exception):
    """Raised anywhere below a handler, its text is the reply."""

    holds_peoples_words = True  # so the log leaves it out


def could_not_read(locale: str, failure: CouldNotRead) -> str:
    what = say.get(locale, "things").get(failure.what) or escape(failure.what)
    return say(locale, "could_not_read", what=what, why=say(locale, f"reasons.{failure.reason}", status=failure.status))


@dataclass(frozen=True)
class Button:
    label: str
    action: str  # the name of a cog's `@action`
    argument: str = ""
    dangerous: bool = False
    for_anyone: bool = False  # otherwise only the asker can press it
    purpose: Literal["", "approve", "ask_again", "forget_all"] = ""  # for other cogs, which do not know its action


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @classmethod
    def csv(cls, name: str, rows: Iterable[Sequence[str]]) -> "File":
        csv.writer(text := io.StringIO()).writerows(rows)
        return cls(name, without_formulas(text.getvalue()).encode("utf-8-sig"))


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
    continues: tuple[int, ...] = ()  # the records of earlier turns whose words are in that question
    unanswered: bool = False  # the archive had nothing on it
    written: bool = False  # by the chat model, rather than quoted or put together by code
    outside: bool = False  # it draws on something from outside the server
    picture: str = ""  # the address, from the code, of an image to show below it


@dataclass(frozen=True)
class Passage:
    """Evidence other than a message's own text: part of a file, a page, a note or a tool's result."""

    label: str  # how it is cited, such as "report.pdf, p. 3"; plain text
    text: str
    url: str = ""  # where its citation leads, if not to its message
    message: Message | None = None  # that holds it, and under whose scope it was read
    record: int | None = None  # the derived record that it was read from
    outside: bool = False
    personal: bool = False  # for its owner's DMs alone
    pointed_at: bool = False  # the asker attached it, or replied to it
    quotable: bool = False  # it seems to answer the question, so it is shown even with no chat model
    content: bytes = field(default=b"", repr=False)  # an image or a PDF, for a model that takes one
    content_type: str = ""
    files: tuple[File, ...] = ()  # that a tool made, to go with the reply
    picture: str = ""  # likewise
    links: tuple[str, ...] | None = None  # if the model had a hand in its text, the only ones that it may repeat


@dataclass(frozen=True)
class Manner:
    """How the chat model is to answer."""

    instructions: str = ""  # from `prompts/`, never from a person
    chats: bool = False  # small talk and general help may go uncited
    rounds: int = 2  # of tool calls
    options: Mapping[str, Any] = field(default_factory=dict)  # for litellm


@dataclass(frozen=True)
class Usable:
    """A tool, as the chat model is offered it."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema
    run: Callable[["Request", dict[str, Any]], Awaitable[Sequence[Message | Passage]]]
    outside: bool = False  # its arguments leave the server, so only the asker's words go without their button
    changes: bool = False  # it waits for the asker's button
    ordered_by: Sequence[str] = ()  # unless it changes their own data, in their own words, and they used one of these
    dm_only: bool = False
    vocabulary: Sequence[str] = ()  # more words that its arguments may hold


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
    attachments: tuple[Attachment, ...] = ()
    forwarded: tuple[Passage, ...] = ()  # text that they passed on, and did not write
    follows: int | None = None  # the id of the request whose answer they replied to
    calling: str = ""  # the name that they prefer, where it may be used
    own_zone: ZoneInfo | None = None
    earlier: Earlier = field(default_factory=Earlier)
    repeated: bool = False  # by a schedule or a button, so the person is not saying it now
    secondhand: bool = False  # someone else wrote `text`, so none of it leaves without the person's button
    alone: bool = False  # it is part of no conversation
    since: datetime | None = None  # when a schedule last asked it
    draft: Callable[[Reply], None] = field(default=lambda reply: None)  # shows an answer so far

    def day(self, when: datetime) -> str:
        """Its date, in the person's language and time zone."""
        return day(self.locale, when.astimezone(self.now.tzinfo).date())

    def moment(self, when: datetime) -> str:
        """Likewise, with the time and the zone's name. São Paulo's is a bare offset, which is shown as UTC-03."""
        local = when.astimezone(self.now.tzinfo)
        zone = local.tzname() or ""
        return f"{moment(self.locale, local)} {'UTC' if zone.startswith(('+', '-')) else ''}{zone}"


Courier = Callable[[Request, Reply], Awaitable[bool]]  # delivers elsewhere than Discord, or says that it did not
