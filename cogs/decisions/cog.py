"""What the decision log offers."""

import asyncio
from dataclasses import replace

from pydantic import BaseModel

from bot.access.scope import OPERATOR, Scope
from bot.access.server import MANAGE_MESSAGES
from bot.answering.citations import Citations
from bot.answering.reading import Stretch
from bot.app import App
from bot.cog import Cog, CogSettings, Held, action, command, intent, reader
from bot.contracts import Point
from bot.language.markdown import quoted_line
from bot.language.periods import Period
from bot.language.question import Question
from bot.language.terms import term_ids
from bot.messages import Message
from bot.turn import Button, File, Reply, Request
from cogs.decisions.log import Decision, DecisionLog, History, histories

_MOST_SHOWN = 10
_MOST_STEPS = 5


class Settled(BaseModel):
    message: int
    proposal: int | None = None
    topic: str
    outcome: str
    changes: bool = False


class Decisions(Cog):
    """Implements Log."""

    holds = (Held("marks", "SELECT message_id, mark FROM decision_marks WHERE person_id = %(person)s"),)

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._log = DecisionLog(app)

    @intent()
    async def what_was_decided(self, request: Request) -> Reply | None:
        found = await self._find(request)
        return await self._listing(request, found) if found else None  # an empty log does not prove a thing

    @command()
    async def decisions(self, request: Request, about: str = "", export: bool = False) -> Reply:
        found = await self._find(replace(request, text=about))
        if not found:
            return Reply(self.say(request.locale, "none_logged"))
        return await (self._export if export else self._listing)(request, found)

    @command(on_message=True)
    async def record(self, request: Request) -> Reply:
        held = await self.app.archive.messages(request.scope, [message_id for _, message_id in request.quoted])
        if not held:
            return Reply(self.say(request.locale, "not_archived"))
        was_struck = any(mark == "struck" for _, mark in await self._log.marks(held[0]))
        if was_struck and not self._has_a_say(request, held[0]):
            return Reply(self.say(request.locale, "was_struck"))
        await self._log.reinstate(held[0])
        await self._log.mark(held[0], request.person, "recorded")
        return Reply(self.say(request.locale, "recorded"))

    @action(shown="privately")
    async def report_decision(self, request: Request, argument: str) -> Reply:
        """Those with a say in it strike it out. Anyone else can only dispute it."""
        for message in await self.app.archive.messages(request.scope, [int(argument)]):
            person = request.person
            if self._has_a_say(request, message):
                outcome = "struck"
            elif (person.id, "recorded") in await self._log.marks(message):
                await self._log.unrecord(message, person)
                return Reply(self.say(request.locale, "unrecorded"))
            else:
                outcome = "disputed"
            await self._log.mark(message, person, outcome)
            return Reply(self.say(request.locale, outcome))
        return Reply(self.say(request.locale, "gone"))

    @reader
    async def read_decisions(self, stretch: Stretch, items: list[Settled]) -> None:
        await self._log.unread(stretch.new)
        for item in items:
            topic, outcome = stretch.extracted.line(item.topic), stretch.extracted.line(item.outcome)
            message, proposal = stretch.new_message(item.message), stretch.extracted.message(item.proposal)
            if message and topic and outcome and await self._log.still_proposed(message, proposal):
                await self._log.add(stretch.record, message, topic, outcome, changes=item.changes)

    async def points(self, request: Request, scope: Scope, period: Period) -> list[Point]:
        return [
            Point("decision", ": ".join(filter(None, (d.topic, d.outcome))), d.message, d.record, weight=5)
            for d in await self._log.read(request.scope, request.person, period)
            if d.message.channel_id in scope
        ]

    def _has_a_say(self, request: Request, message: Message) -> bool:
        person, server = request.person, self.app.directory.servers.get(message.server_id)
        moderates = server is not None and server.can(person.id, MANAGE_MESSAGES, message.channel_id)
        return moderates or person == OPERATOR or person.id == message.author_id

    async def _find(self, request: Request) -> list[History]:
        question = await self.app.reader.read(request, about_talk=True)
        if question.unknown_channel:
            return []
        readable = await self._log.read(request.scope, request.person)
        found = [decision for decision in readable if _fits(decision, question)]
        topic = question.without(self.say.everywhere("asking"))
        if term_ids(topic):
            found = await self._log.about(found, topic)
        elif request.earlier.subject:  # "what did we decide about that?" is for the search, which knows what "that" is
            return []
        if not found:  # working out every history takes a while
            return []
        return await asyncio.to_thread(sorted, histories(found, readable), key=lambda history: -history[0].message.id)

    async def _listing(self, request: Request, found: list[History]) -> Reply:
        locale, cite, lines, buttons = request.locale, Citations(), [], []
        for number, history in enumerate(found[:_MOST_SHOWN], 1):
            lines.append(f"{number}. {await self._line(request, history[:_MOST_STEPS], cite)}")
            label = self.say(locale, "wrong", number=number)
            buttons.append(Button(label, "report_decision", str(history[0].message.id), for_anyone=True))
        if len(found) > _MOST_SHOWN:
            lines.append(self.say(locale, "more", count=len(found) - _MOST_SHOWN))
        return cite.reply([self.say(locale, "heading"), *lines], buttons)

    async def _line(self, request: Request, history: History, cite: Citations) -> str:
        locale, latest = request.locale, history[0]
        texts = await self.app.reader.with_channel_names(request.scope, [latest.topic, *(s.outcome for s in history)])
        topic, outcome, *former = (quoted_line(text, "", 500) for text in texts)
        changes = [
            self.say(locale, "from", outcome=old, date=request.day(newer.message.sent_at))
            for newer, old in zip(history, former, strict=False)
        ]
        parts = [f"{request.day(latest.message.sent_at)}:", f"**{topic}**:" if topic else "", outcome]
        if changes:
            parts.append(self.say(locale, "changed", steps="; ".join(changes)))
        if latest.disputed:
            parts.append(self.say(locale, "is_disputed"))
        return " ".join([*filter(None, parts), *(cite(step.message, step.record) for step in history)])

    async def _export(self, request: Request, found: list[History]) -> Reply:
        steps = [(step, newer) for history in found for step, newer in zip(history, [None, *history], strict=False)]
        outcomes = await self.app.reader.with_channel_names(request.scope, [step.outcome for step, _ in steps])
        rows = []
        for (step, newer), outcome in zip(steps, outcomes, strict=True):
            date, by = step.message.sent_at.astimezone(request.now.tzinfo).date().isoformat(), step.message.author
            rows.append([date, step.topic, outcome, by, step.message.url, newer.message.url if newer else ""])
        file = File.csv("decisions.csv", [self.say.get(request.locale, "columns"), *rows])
        text = self.say(request.locale, "exported", count=len(rows))
        return Reply(text, records=tuple(step.record for step, _ in steps), files=(file,))


def _fits(decision: Decision, question: Question) -> bool:
    message = decision.message
    in_channel = question.channels is None or message.channel_id in question.channels
    by_author = not question.only_authors or message.author_id in question.authors
    return in_channel and by_author and (question.period is None or message.sent_at in question.period)
