"""What the asks offer."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel, ValidatorFunctionWrapHandler, field_validator

from bot.access.scope import DM, Scope
from bot.answering.citations import Citations
from bot.answering.reading import Stretch
from bot.app import App
from bot.cog import Cog, CogSettings, Held, action, command, intent, job, listener, reader
from bot.contracts import Agenda, Gone, Hidden, Platform, Point, Unavailable, reply_with
from bot.language.locales import day
from bot.language.markdown import MESSAGE_LINK, escape
from bot.language.periods import Period
from bot.language.terms import term_ids
from bot.messages import Reacted, digest, first_id_at
from bot.turn import Button, Reply, Request
from cogs.asks.assignees import assignee
from cogs.asks.ledger import Ask, Ledger

log = logging.getLogger(__name__)

_DONE = "✅"
_MOST_SHOWN = 15
_NEWS_FOR = timedelta(days=2)


class Asked(BaseModel):
    message: int
    of: str
    task: str
    due: date | None = None

    @field_validator("due", mode="wrap")
    @classmethod
    def _date_or_none(cls, value: Any, parse: ValidatorFunctionWrapHandler) -> Any:
        with suppress(ValueError):
            return parse(value)


class Asks(Cog):
    """Implements Log."""

    holds = (
        Held(
            "asks",
            "SELECT message_id, assignee, task, due FROM asks JOIN derived ON derived.id = derived_id "
            "WHERE %(person)s IN (asker_id, assignee_id) AND channel_ids <@ %(scope)s::bigint[]",
        ),
        Held("closings", "SELECT message_id FROM ask_closings WHERE person_id = %(person)s"),
        Held("notices", "SELECT message_id FROM ask_notices WHERE person_id = %(person)s"),
        Held("subscription", "SELECT locale FROM ask_subscribers WHERE person_id = %(person)s"),
    )

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._ledger = Ledger(app)

    @intent()
    async def what_do_i_owe(self, request: Request) -> Reply:
        return await self._answer(request, "owed", lambda ask: ask.assignee.id == request.person.id)

    @intent()
    async def what_am_i_waiting_on(self, request: Request) -> Reply:
        return await self._answer(request, "awaited", lambda ask: ask.message.author_id == request.person.id)

    @command()
    async def asks(self, request: Request) -> Reply:
        return self._listing(request, "all", await self._open(request))

    @command()
    async def resolve(self, request: Request, which: str = "") -> Reply:
        asks, linked = await self._open(request), {int(id_) for _, id_ in MESSAGE_LINK.findall(which)}
        if which:
            wanted = set(term_ids(which))
            asks = [a for a in asks if a.message.id in linked or wanted <= set(term_ids(f"{a.task} {a.message.text}"))]
            if len({ask.message.id for ask in asks}) == 1 and wanted:
                return await self.close_ask(request, str(asks[0].message.id))
        if not asks:
            return Reply(self.say(request.locale, "no_such_ask"))
        buttons = [  # the number only keeps two buttons for one message distinct
            Button(self.say(request.locale, "done", number=number), "close_ask", f"{ask.message.id}:{number}")
            for number, ask in enumerate(asks[:_MOST_SHOWN], 1)
        ]
        return replace(self._listing(request, "which", asks), buttons=tuple(buttons))

    @action()
    async def close_ask(self, request: Request, argument: str) -> Reply:
        asks = [ask for ask in await self._open(request) if str(ask.message.id) == argument.partition(":")[0]]
        if not asks:
            return Reply(self.say(request.locale, "no_such_ask"))
        await self._ledger.close(asks[0].message.id, request.person.id)
        return self._listing(request, "closed", [replace(ask, is_open=False) for ask in asks])

    @command()
    async def notifications(self, request: Request, on: bool = True) -> Reply:
        if not on:
            await self._ledger.unsubscribe(request.person)
            return Reply(self.say(request.locale, "not_notifying"))
        await self._ledger.subscribe(request.person, first_id_at(request.now), request.locale)
        return Reply(self.say(request.locale, "notifying") + self._caveat(request))

    @listener
    async def ticked(self, event: Reacted) -> None:
        if event.emoji == _DONE:
            await (self._ledger.close if event.added else self._ledger.reopen)(event.message_id, event.account_id)

    @reader
    async def read_asks(self, stretch: Stretch, items: list[Asked]) -> None:
        asks = []
        for item in items:
            message, task = stretch.new_message(item.message), stretch.extracted.line(item.task)
            if not (message and task) or message.forwarded:
                continue
            if who := await assignee(self.app, stretch, message, item.of):
                asks.append(Ask(message, stretch.record, who, task, item.due))
        await self._ledger.replace(stretch.new, asks)

    @job(seconds=1)
    async def notify(self) -> None:
        platform = self.app.platform
        if platform is None or not self.app.directory.settled(DM):
            return
        for message_id, person, locale in await self._ledger.untold():
            try:
                await self._tell(platform, await self.app.unprompted(person, DM, locale), message_id)
            except Unavailable as error:
                log.warning("A notification failed and will be tried again: %s", error)
                await asyncio.sleep(5)
            else:
                await self._ledger.told(message_id, person)

    async def points(self, request: Request, scope: Scope, period: Period) -> list[Point]:
        def point(ask: Ask) -> Point:
            weight = 5 if ask.assignee.id == request.person.id else 4
            return Point("request", f"{ask.assignee.name}: {ask.task}", ask.message, ask.record, weight)

        return [point(ask) for ask in await self._ledger.read(scope, None, period) if ask.is_open]

    async def _tell(self, platform: Platform, request: Request, message_id: int) -> None:
        """Only while it is news, and they can read it."""
        account_id = request.person.id
        asks = [a for a in await self._open(request) if (a.message.id, a.assignee.id) == (message_id, account_id)]
        reply = self._listing(request, "news", asks)
        if asks and request.now - asks[0].message.sent_at < _NEWS_FOR and await self.app.may_show(request, reply):
            with suppress(Hidden, Gone):  # their DMs are closed
                await platform.deliver(request, reply, f"{digest(f'{message_id} {account_id}'):x}")

    async def _open(self, request: Request) -> list[Ask]:
        return [ask for ask in await self._ledger.read(request.scope, request.person) if ask.is_open]

    async def _answer(self, request: Request, heading: str, is_theirs: Callable[[Ask], bool]) -> Reply:
        """A period is when they were asked if the question speaks of asking, and otherwise when things are due."""
        question = await self.app.reader.read(request, about_talk=True)
        asks = list(filter(is_theirs, await self._ledger.read(question.within(request.scope), request.person)))
        if others := question.authors - {request.person.id}:
            asks = [ask for ask in asks if others & {ask.message.author_id, ask.assignee.id}]
        period = question.period
        if period and set(term_ids(question.text)) & set(term_ids(" ".join(self.say.everywhere("asking")))):
            return self._listing(request, heading, [ask for ask in asks if ask.message.sent_at in period])
        in_time = [ask for ask in asks if not (period and ask.due and ask.due >= period.end.date())]
        reply = self._listing(request, heading, [ask for ask in in_time if ask.is_open])
        is_of_everything = heading == "owed" and not (others or question.channels or question.unknown_channel)
        return await self._with_tasks(request, reply) if is_of_everything else reply

    async def _with_tasks(self, request: Request, reply: Reply) -> Reply:
        for agenda in self.app.declared.implementing(Agenda):
            if agenda.is_on(request.place) and (tasks := await agenda.to_do(request)):
                reply = reply_with(reply, tasks) if reply.records else tasks
        return reply

    def _listing(self, request: Request, heading: str, asks: list[Ask]) -> Reply:
        locale, cite = request.locale, Citations()
        if not asks:
            partial = "" if request.place.private else " " + self.say(locale, "only_this_room")
            return Reply(self.say(locale, "none") + partial + self._caveat(request))
        lines = [self.say(locale, f"headings.{heading}")]
        for number, ask in enumerate(asks[:_MOST_SHOWN], 1):
            who = "by" if ask.assignee.id == request.person.id else "of"
            name = escape(ask.message.author if who == "by" else ask.assignee.name)
            notes = [self.say(locale, f"asked_{who}", name=name, date=request.day(ask.message.sent_at))]
            if not ask.is_open:
                notes.append(self.say(locale, "is_done"))
            elif ask.due:
                notes.append(
                    self.say(locale, "overdue" if ask.due < request.now.date() else "due", date=day(locale, ask.due))
                )
            lines.append(f"{number}. {escape(ask.task)} ({'; '.join(notes)}) {cite(ask.message, ask.record)}")
        if len(asks) > _MOST_SHOWN:
            lines.append(self.say(locale, "more", count=len(asks) - _MOST_SHOWN))
        return cite.reply(lines)

    def _caveat(self, request: Request) -> str:
        return "" if self.app.reading.is_on else " " + self.say(request.locale, "no_model")
