"""What a handler is given and what it gives back, whatever the front end."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from bot.access.scope import Person, Place, Scope
from bot.messages import Message


@dataclass(frozen=True)
class Button:
    label: str
    action: str  # the name of a cog's `@action`
    argument: str = ""
    dangerous: bool = False


@dataclass(frozen=True)
class Reply:
    text: str  # Discord's Markdown
    citations: tuple[Message, ...] = ()
    sources: tuple[Message, ...] = ()  # everything that went into it, cited or not
    context: tuple[Message, ...] = ()  # quoted beside the citations
    buttons: tuple[Button, ...] = ()


@dataclass(frozen=True)
class Request:
    person: Person
    place: Place
    scope: Scope
    rescope: Callable[[], Awaitable[Scope]]  # access can change while an answer is being written
    locale: str
    now: datetime
    text: str = ""  # the person's own words
    mentions: Mapping[int, str] = field(default_factory=dict)  # names for the <@id>s in them
    quoted: tuple[tuple[int, int], ...] = ()  # (channel, message) that they replied to
    draft: Callable[[Reply], None] = field(default=lambda reply: None)  # shows an answer so far
