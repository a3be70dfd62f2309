"""Asking the archive, and searching it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial

from bot.access.scope import Place, Scope
from bot.cog import action, command, tool
from bot.contracts import Endorser, Findings
from bot.language.locales import listing, say
from bot.language.markdown import escape
from bot.language.question import Question
from bot.messages import Message
from bot.turn import Passage, Reply, Request
from cogs.corpus.coverage import coverage
from cogs.corpus.part import TRUSTED_ROLES, Part
from cogs.corpus.search import Search

_MOST_NAMED = 8
_REPLY_BY, _RANK_BY = 1.0, 0.58  # seconds after the request. The rest is for files, and for posting


class Asking(Part):
    _search: Search

    @command(private=False)
    async def ask(self, request: Request, question: str, private: bool = False) -> Reply:
        return await self.app.answer(replace(request, text=question))

    @command()
    async def search(self, request: Request, words: str) -> Reply:
        request = replace(request, text=words)
        question = await self.app.reader.read(request)
        if question.namesakes:
            return self._which(request, question)
        findings = await self.find(request.scope, question, spare_seconds=partial(_spare_seconds, request))
        reply = await self.app.answerer.search(request, question, findings, size=160)
        return reply or await self._nothing_found(request, question)

    @action()
    async def approve_tool(self, request: Request, argument: str) -> Reply:
        found = await self.app.tools.settle(request, int(argument), approved=True)
        findings = Findings(quotable=tuple(item for item in found if isinstance(item, Message)))
        passages = [item for item in found if isinstance(item, Passage)][:_MOST_NAMED]
        return await self.app.answerer.quote(request, Question("", ""), findings, "approval.done", passages=passages)

    @action()
    async def deny_tool(self, request: Request, argument: str) -> Reply:
        await self.app.tools.settle(request, int(argument), approved=False)
        return Reply(say(request.locale, "approval.denied"))

    @tool()
    async def search_messages(self, request: Request, query: str) -> Sequence[Message]:
        """Search the server's messages again, with other words."""
        question = await self.app.reader.read(replace(request, text=query[:500]))
        return (await self.find(request.scope, question)).messages

    async def answer(self, request: Request) -> Reply:
        question = await self.app.reader.read_in_context(request)
        if question.namesakes:
            return self._which(request, question)
        findings = await self.find(request.scope, question, spare_seconds=partial(_spare_seconds, request))
        reply = await self.app.answerer.answer(request, question, findings)
        return reply or replace(await self._nothing_found(request, question), unanswered=True)

    async def find(
        self, scope: Scope, question: Question, *, fast: bool = False, spare_seconds: Callable[[], float] | None = None
    ) -> Findings:
        endorsed = set[int]().union(*[await cog.endorsed(scope) for cog in self.app.declared.implementing(Endorser)])

        @cache
        def trusted_in(server_id: int, channel_id: int) -> frozenset[int]:
            return frozenset(self.app.options.get(TRUSTED_ROLES, Place(server_id, channel_id, private=False)))

        def is_trusted(message: Message) -> bool:
            roles = trusted_in(message.server_id, message.channel_id)
            server = self.app.directory.servers.get(message.server_id) if roles and not message.forwarded else None
            held = server.members.roles_of(message.author_id) if server else ()
            return message.id in endorsed or not roles.isdisjoint(held)

        return await self._search.find(scope, question, is_trusted, fast=fast, spare_seconds=spare_seconds)

    def _which(self, request: Request, question: Question) -> Reply:
        people = sorted(
            f"{escape(person.name)} (`<@{person.id}>`)"
            if sum(other.name == person.name for other in question.namesakes) > 1
            else escape(person.name)
            for person in question.namesakes
        )
        name = escape(question.names[0])
        return Reply(self.say(request.locale, "which", name=name, people=self._some(request, people)))

    async def _nothing_found(self, request: Request, question: Question) -> Reply:
        """Made from the scope alone, so it reads the same whether or not a hidden channel has the answer."""
        searched = await coverage(self.app, question.within(request.scope), await self._choices.rules())
        searched = [channel for channel in searched if channel.since]
        if not searched:
            return self._nothing_archived(request)
        channels = [
            self.say(request.locale, "since", channel=c.name, date=request.day(c.since or request.now))
            for c in searched
        ]
        lines = [self.say(request.locale, "nothing_found", channels=self._some(request, channels))]
        if any(not channel.complete for channel in searched):
            lines.append(self.say(request.locale, "still_reading"))
        return Reply(" ".join(lines))

    def _some(self, request: Request, items: list[str]) -> str:
        if len(items) > _MOST_NAMED:
            items = [*items[:_MOST_NAMED], self.say(request.locale, "more", count=len(items) - _MOST_NAMED)]
        return listing(request.locale, items)


def _spare_seconds(request: Request) -> float:
    """For reranking messages. A file that came with the question needs the time more."""
    waited = (datetime.now(UTC) - request.now).total_seconds()
    if waited > _REPLY_BY:  # as after a voice message, or on a slow machine: haste would no longer make it prompt
        return math.inf
    return 0 if request.attachments else _RANK_BY - waited
