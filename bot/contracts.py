"""What the core, the cogs and the front ends may ask of one another."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, runtime_checkable
from zoneinfo import ZoneInfo

from bot.access.scope import Person, Scope
from bot.language.periods import Period
from bot.language.question import Question
from bot.messages import Attachment, Message
from bot.turn import Reply, Request


@dataclass(frozen=True)
class Findings:
    messages: tuple[Message, ...] = ()  # best first, with the neighbours that an answer would show
    quotable: tuple[Message, ...] = ()  # the few that seem to answer the question; none means "nothing found"
    prompts: Mapping[int, int] = field(default_factory=dict)  # the message that each reply answers
    trusted: frozenset[int] = frozenset()  # messages by people with a trusted role


@runtime_checkable
class Memory(Protocol):
    """The archive's search. Questions that no intent claims come here."""

    async def find(self, scope: Scope, question: Question, *, fast: bool = False) -> Findings: ...

    async def answer(self, request: Request) -> Reply: ...

    async def finish_clearing(self) -> None:
        """Returns when nothing is left of the channels that were unindexed."""

    async def embed_backlog(self, progress: Callable[[int], object]) -> None:
        """Returns when every message is embedded. `progress` is told how many more are done."""


@runtime_checkable
class Profile(Protocol):
    """What a person has told the bot of themselves."""

    async def save_zone(self, person: Person, zone: ZoneInfo) -> None: ...

    async def saved(self, person: Person, kind: str) -> list[str]:
        """The values of one kind of fact, such as "currency" or "ethereum". A private one is shown in DMs only."""


@runtime_checkable
class Portrait(Protocol):
    """The facts that make up a person's profile."""

    async def portrait(self, request: Request) -> list[str]:
        """A plain line for each that is not private, and so may enter a prompt."""

    async def learn(self, request: Request) -> Reply | None:
        """Saves the facts that the person's words state. None if they state none."""


@runtime_checkable
class Agenda(Protocol):
    """A cog that keeps tasks of a person's own. Each method gives None where others would see, or if there are none."""

    async def to_do(self, request: Request) -> Reply | None: ...

    async def review(self, request: Request) -> Reply | None:
        """At the end of a conversation: checks the open tasks against what the person said."""


def reply_with(reply: Reply, tasks: Reply) -> Reply:
    """A reply, followed by one from an `Agenda`."""
    records, buttons = (*reply.records, *tasks.records), (*reply.buttons, *tasks.buttons)
    return replace(reply, text=f"{reply.text}\n\n{tasks.text}", records=records, buttons=buttons)


@runtime_checkable
class Skills(Protocol):
    """A cog that keeps a person's how-tos, and follows them in their DMs."""

    async def names_a_skill(self, request: Request) -> bool:
        """Whether the words are an order to follow one that the person has."""

    async def follow_skill(self, request: Request) -> Reply | None:
        """None if the words are no such order."""


@runtime_checkable
class Recollection(Protocol):
    """What people have asked."""

    async def asked_in_public(self, scope: Scope, request_ids: Collection[int]) -> dict[int, str]:
        """Those of the questions that are still remembered, and were asked where the scope can read."""

    async def asked_here(self, request: Request) -> list[str]:
        """The person's own latest questions in this place, oldest first."""


@runtime_checkable
class Endorser(Protocol):
    """A cog that knows of messages which deserve to rank higher."""

    async def endorsed(self, scope: Scope) -> Collection[int]: ...


Section = Literal["decision", "question", "request", "highlight"]


@dataclass(frozen=True)
class Point:
    """A line of a digest."""

    section: Section
    text: str  # plain
    message: Message
    record: int | None = None
    weight: float = 0


@runtime_checkable
class Log(Protocol):
    """A cog that keeps something worth a place in a digest."""

    async def points(self, request: Request, scope: Scope, period: Period) -> list[Point]: ...


class Hidden(Exception):
    """The bot may not read the channel, which says nothing of whether it exists."""


class Gone(Exception):
    """The platform says that there is no such channel."""


class Unavailable(Exception):
    """The platform could not be asked. Try again later."""


class Refused(Unavailable):
    """The platform understood the request, and turned it down."""

    def __init__(self, why: str, code: int) -> None:
        super().__init__(why)
        self.code = code


class Platform(Protocol):
    """Calls to Discord. Each may raise Hidden, Gone or Unavailable."""

    async def history(self, channel_id: int, before: int | None) -> list[Message]:
        """Up to PAGE messages, newest first. Only an empty page marks the start."""

    async def message(self, channel_id: int, message_id: int) -> Message | None: ...

    async def look_up(self, channel_id: int) -> None:
        """Brings a channel, and a private thread's members, into the directory."""

    async def list_archived_threads(self, channel_id: int, *, private: bool) -> None:
        """Brings them into the directory."""

    async def post(self, channel_id: int, text: str) -> None: ...

    async def deliver(self, request: Request, reply: Reply, key: str) -> None:
        """Sends a reply that nobody is waiting for. One sent again within minutes under its `key` appears once.

        In a channel it replies to the message `request.id`, if there is one.
        """

    async def tell(self, person_id: int, text: str) -> None: ...


@runtime_checkable
class Community(Protocol):
    """What a platform may offer besides. Each may raise Hidden, Gone or Unavailable."""

    async def react(self, channel_id: int, message_id: int, emoji: str) -> None:
        """A character, or `name:id` for one of the server's own."""

    async def set_role(self, server_id: int, account_id: int, role_id: int, *, held: bool) -> None: ...

    async def add_tag(self, thread_id: int, tag_id: int) -> None:
        """Tags a forum post."""

    async def remove_tag(self, thread_id: int, tag_id: int) -> None: ...

    async def avatar(self, account_id: int) -> Attachment | None: ...


PAGE = 100
