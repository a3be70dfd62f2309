"""What the core, the cogs and the front ends may ask of one another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from bot.access.scope import Scope
from bot.language.question import Question
from bot.messages import Message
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

    async def embed_backlog(self, progress: Callable[[int], object]) -> None:
        """Returns when every message is embedded. `progress` is told how many more are done."""


class Hidden(Exception):
    """The bot may not read the channel, which says nothing of whether it exists."""


class Gone(Exception):
    """The platform says that there is no such channel."""


class Unavailable(Exception):
    """The platform could not be asked. Try again later."""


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

    async def tell(self, person_id: int, text: str) -> None: ...


PAGE = 100
