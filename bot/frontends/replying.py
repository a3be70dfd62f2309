"""What the front ends share: a call to make, drafts to show, and replies to finish before stopping."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bot.access.scope import Place
from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.declarations import Action, Command, Guarded
from bot.language.locales import say
from bot.language.secrets import must_be_withheld
from bot.responding import Handler, apology
from bot.storage.database import AWAY
from bot.turn import Passage, Reply, Request

_SECONDS_BETWEEN_EDITS = 1.0
_SECONDS_FOR_MEMBERS = 5
_SECONDS_TO_FINISH, _SECONDS_TO_APOLOGISE = 15, 3


@dataclass(frozen=True)
class Call:
    handler: Handler
    via: Guarded | None = None
    private: bool = True
    text: str = ""
    replaces: bool = False  # the message that holds the button

    @classmethod
    def command(cls, command: Command, arguments: dict[str, Any]) -> "Call":
        text = " ".join(value for value in arguments.values() if isinstance(value, str))
        return cls(partial(command.handler, **arguments), command, command.is_private(arguments), text)

    @classmethod
    def action(cls, action: Action, argument: str, typed: str, *, was_private: bool) -> "Call":
        """`was_private` is of the message that holds the button."""
        replaces, filled = action.shown == "instead", {"typed": typed} if action.form else {}
        private = was_private if replaces else action.shown == "privately"
        return cls(partial(action.handler, argument=argument, **filled), action, private, replaces=replaces)

    @classmethod
    def saying(cls, key: str) -> "Call":
        async def fixed(request: Request) -> Reply:
            return Reply(say(request.locale, key))

        return cls(fixed)


class Drafts:
    """Shows an answer as it grows, at a pace that the platforms allow, and each draft only while it may be shown."""

    def __init__(
        self,
        app: App,
        request: Request,
        caught_up: Callable[[], Awaitable[None]],
        show: Callable[[Reply], Awaitable[None]],
    ) -> None:
        self._app, self._request, self._caught_up, self._show = app, request, caught_up, show
        self._draft: Reply | None = None
        self._drafting: asyncio.Task[None] | None = None
        self._finishing = asyncio.Event()

    def draft(self, reply: Reply) -> None:
        self._draft = replace(reply, picture="", files=())  # or each edit would send them again
        if self._drafting is None or self._drafting.done():
            self._drafting = asyncio.create_task(self._show_drafts())

    async def finish(self, reply: Reply) -> None:
        self._finishing.set()
        reply = await self._with_context(reply)
        if self._drafting:
            await self._drafting
        await self._show(reply)

    async def _with_context(self, reply: Reply) -> Reply:
        """A person's note or file cites no message, yet a post that shows it is withdrawn with those behind it."""
        behind = await self._app.provenance.behind_personal(self._request.scope, reply.records)
        return replace(reply, context=tuple(dict.fromkeys((*reply.context, *behind))))

    async def _show_drafts(self) -> None:
        while self._draft and not self._finishing.is_set():
            draft, self._draft = self._draft, None
            with suppress(Hidden, Gone, Unavailable, *AWAY):  # the finished reply gets a try of its own
                await self._caught_up()
                draft = await self._with_context(draft)
                if await self._app.may_show(self._request, draft):
                    await self._show(draft)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._finishing.wait(), _SECONDS_BETWEEN_EDITS)


class Deliveries:
    """A job that has sent something, and could not record that while the database was away, will send it again."""

    def __init__(self) -> None:
        self._made = deque[str](maxlen=1000)

    async def once(self, key: str, deliver: Callable[[], Awaitable[None]]) -> None:
        """One with no key is always made."""
        if not key or key not in self._made:
            await deliver()
            self._made.append(key)


class Replies:
    def __init__(self, app: App, caught_up: Callable[[], Awaitable[None]]) -> None:
        self._app, self.caught_up = app, caught_up
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closed = asyncio.Event()

    @asynccontextmanager
    async def under_way(self, locale: str, apologise: Callable[[str], Awaitable[object]]) -> AsyncIterator[None]:
        """Around all that is done for a request. If the database is away, `apologise` is given the reply."""
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        try:
            yield
        except AWAY as error:
            await apologise(apology(locale, error))
        finally:
            self._tasks.discard(task)

    async def settled(self, place: Place) -> None:
        """Waits a little for whatever a scope there depends on, as after a start."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_FOR_MEMBERS):
                while not self._app.directory.settled(place):
                    await asyncio.sleep(0.05)

    async def is_first(self, request_id: int) -> bool:
        """An event may come twice, and gets one reply."""
        return bool(await self._app.db.run("INSERT INTO answered VALUES (%s) ON CONFLICT DO NOTHING", [request_id]))

    async def to(self, request: Request, call: Call) -> Reply:
        async def handle(request: Request) -> Reply:
            reply = await call.handler(request)
            await self.caught_up()  # with deletions that came meanwhile
            return reply

        responding = asyncio.create_task(self._app.respond(request, handle, call.via))
        closing = asyncio.create_task(self._closed.wait())
        try:
            await asyncio.wait([responding, closing], return_when=asyncio.FIRST_COMPLETED)
            return responding.result() if responding.done() else Reply(say(request.locale, "restarting"))
        finally:
            responding.cancel()
            closing.cancel()

    async def close(self) -> None:
        """Gives those under way time to finish. Whoever is still waiting then is told to ask again."""
        for seconds in (_SECONDS_TO_FINISH, _SECONDS_TO_APOLOGISE):
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=seconds)
            self._closed.set()
        for task in self._tasks:  # each is waiting out an outage
            task.cancel()


def passed_on(texts: Iterable[str], locale: str) -> tuple[Passage, ...]:
    """What someone forwards or replies to in a DM. It is evidence, and never a command. One with a key is left out."""
    label, kept = say(locale, "unknown_author"), [text for text in texts if text and not must_be_withheld(text)]
    return tuple(Passage(label, text, personal=True, pointed_at=True, quotable=True) for text in kept)
