"""Turns findings into an answer: written by the chat model if there is one, and quoted if not."""

from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.answering.quotes import quote
from bot.answering.writer import Prompt
from bot.contracts import Findings, Gone, Hidden, Unavailable
from bot.language.locales import say
from bot.language.markdown import message_links
from bot.language.question import Question
from bot.language.terms import term_ids
from bot.messages import LAST_ID, Message
from bot.models.meter import current_tab
from bot.models.providers import ModelFailed, OverBudget
from bot.turn import Passage, Refusal, Reply, Request

if TYPE_CHECKING:
    from bot.app import App

_MOST_LINKS = 5
_QUOTES = 3
# The request in hand and what has been fetched for it, as the cogs and the prompt ask for the same messages.
_fetched: ContextVar[tuple[Request, dict[int, list[Message]]] | None] = ContextVar("fetched", default=None)


class Answerer:
    def __init__(self, app: "App") -> None:
        self._app = app

    async def answer(self, request: Request, question: Question, findings: Findings) -> Reply | None:
        """None if there is no answer to be found."""
        linked, passages = await self.linked(request), await self._passages(request, question)
        heading, chat = "quotes", self._app.chat(request.place)
        asking = await self._prompt(request, question, findings, linked, passages) if chat else None
        if chat and asking and _is_worth_asking(asking):
            try:
                reply, declined = await self._app.writer.write(chat, request, asking)
            except ModelFailed as failure:
                heading = "over_budget" if isinstance(failure, OverBudget) else "model_failed"
            else:
                if reply or declined:
                    return reply
                heading = "model_ungrounded"
        return await self._without_the_model(request, question, findings, heading, linked, passages)

    async def prompt(self, request: Request, question: Question, findings: Findings) -> Prompt:
        """What the chat model would be sent, without anything that is for one person's DMs alone."""
        passages = [passage for passage in await self._passages(request, question) if not passage.personal]
        return await self._prompt(request, question, findings, await self.linked(request), passages)

    async def quote(
        self,
        request: Request,
        question: Question,
        findings: Findings,
        heading: str,
        size: int = 350,
        passages: Sequence[Passage] = (),
    ) -> Reply:
        found = {message.id: message for message in findings.messages}
        prompts = {reply: found[asked] for reply, asked in findings.prompts.items() if asked in found}
        title = say(request.locale, heading)
        return await quote(self._app.reader, request, question, title, findings.quotable, prompts, size, passages)

    async def search(self, request: Request, question: Question, findings: Findings, size: int) -> Reply | None:
        """Quotes the messages that were found, and the parts of their files. None if there is neither."""
        passages = [one for one in await self._in_files(request, question) if one.quotable][:_QUOTES]
        if not (findings.quotable or passages):
            return None
        return await self.quote(request, question, findings, "quotes", size, passages)

    async def with_files(self, request: Request, question: Question, messages: Sequence[Message]) -> list[Message]:
        """For a list of results: puts first each message whose files were found, with those parts added to its text."""
        holders: dict[int, Message] = {}
        for passage in await self._in_files(request, question):
            assert passage.message
            holder = holders.get(passage.message.id, passage.message)
            holders[holder.id] = replace(holder, text=f"{holder.text}\n{passage.label}: {passage.text}")
        return [*holders.values(), *(message for message in messages if message.id not in holders)]

    async def read(self, request: Request, links: Sequence[tuple[int, int]]) -> list[Message]:
        """Of (channel, message) pairs, those that the scope allows, from the archive or else from Discord."""
        last, found = _fetched.get(), []
        fetched = last[1] if last and last[0] is request else {}
        _fetched.set((request, fetched))
        for channel_id, message_id in dict.fromkeys(links):
            if channel_id not in request.scope or message_id > LAST_ID:
                continue
            held = await self._app.archive.messages(request.scope, [message_id])
            if not held and message_id not in fetched:
                fetched[message_id] = await self._fetch(channel_id, message_id)
            found += held or fetched[message_id]
        return found

    async def linked(self, request: Request) -> list[Message]:
        """The messages whose links they pasted. Raises Refusal if none of those may be shown."""
        pasted = message_links(request.text)[:_MOST_LINKS]
        linked = await self.read(request, pasted)
        if pasted and not linked:
            raise Refusal(say(request.locale, "no_such_message"))
        return linked

    async def chain(self, request: Request) -> list[Message]:
        """The message that they replied to, and those that it in turn replies to."""
        chain = found = await self.read(request, request.quoted)
        while len(chain) < _MOST_LINKS and found and found[0].reply_to:
            found = await self.read(request, [(found[0].channel_id, found[0].reply_to)])
            chain = [*chain, *found]
        return chain

    async def _without_the_model(
        self,
        request: Request,
        question: Question,
        findings: Findings,
        heading: str,
        linked: list[Message],
        passages: list[Passage],
    ) -> Reply | None:
        """Quotes, under a heading that says why. What they pointed at comes before what was searched for."""
        sure = [passage for passage in passages if passage.quotable and passage.text][:_QUOTES]
        attached = [passage for passage in sure if passage.pointed_at]
        if linked or attached:
            best, sure = linked, attached
        else:
            best = list(findings.quotable[:_QUOTES] if term_ids(question.topic) else findings.quotable)
        replied_to = [] if sure or linked else await self.read(request, request.quoted)
        if replied_to and {message.id for message in best} <= {replied_to[0].id}:
            heading, best = heading if self._app.chat(request.place) else "only_quotes", replied_to
        if best or sure:
            return await self.quote(request, question, replace(findings, quotable=tuple(best)), heading, passages=sure)
        if heading == "model_failed":
            return Reply(say(request.locale, "model_failed_alone"), unanswered=True)
        return Reply(say(request.locale, "over_budget_alone")) if heading == "over_budget" else None

    async def _prompt(
        self, request: Request, question: Question, findings: Findings, linked: list[Message], passages: list[Passage]
    ) -> Prompt:
        writer, pointed_at = self._app.writer, [*linked, *await self.chain(request)]
        manner, tools = await writer.manner(request), await self._app.tools.offered(request)
        return await writer.prompt(request, question, findings, pointed_at, passages, manner, tools)

    async def _fetch(self, channel_id: int, message_id: int) -> list[Message]:
        app, message = self._app, None
        if app.platform and (channel := app.directory.channel(channel_id)):
            with suppress(Hidden, Gone, Unavailable):
                message = await app.platform.message(channel_id, message_id)
        if message and not (message.text or message.by_program):  # a question is no evidence, but its files are
            message = replace(message, text="\n".join(f"[file] {file.name}" for file in message.attachments))
        return await app.archive.borrow([message], channel) if message and channel and message.text else []

    async def _in_files(self, request: Request, question: Question) -> list[Passage]:
        return [one for one in await self._passages(request, question, searching=True) if one.message and one.text]

    async def _passages(self, request: Request, question: Question, *, searching: bool = False) -> list[Passage]:
        passages = list(request.forwarded)
        for context in self._app.declared.contexts:
            if context.cog.is_on(request.place) and (context.searchable or not searching):
                passages += await context.handler(request, question)
        current_tab().personal |= any(passage.personal for passage in passages)
        return sorted(passages, key=lambda passage: not passage.pointed_at)


def _is_worth_asking(asking: Prompt) -> bool:
    can_reach_further = any(tool.outside or tool.dm_only for tool in asking.tools.values())
    return bool(asking.evidence.items or asking.manner.chats or can_reach_further)
