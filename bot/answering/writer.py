"""Has the chat model write an answer from evidence, with tools if that falls short."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from bot.answering.citations import grounded
from bot.answering.evidence import Evidence, show
from bot.answering.scene import Scene
from bot.answering.tools import NeedsApproval, schema
from bot.contracts import Findings
from bot.files import prompt
from bot.language.question import Question
from bot.messages import Message
from bot.models.chat import Chat, Json, ToolCall
from bot.options import PROMPT
from bot.turn import Manner, Passage, Reply, Request, Usable, could_not_read

if TYPE_CHECKING:
    from bot.app import App

PROMPT_CHARACTERS = 7600  # with the JSON around it, an ordinary prompt stays under 8,000
_TOOL_CHARACTERS = 2500
_PASSAGE_CHARACTERS = 24_000  # on top, for files and pages
_CALLS_A_ROUND = 3


@dataclass(frozen=True)
class Prompt:
    turns: list[Json]
    tools: dict[str, Usable]
    evidence: Evidence
    manner: Manner
    asides: tuple[Message, ...] = ()  # that the model is shown, and may not cite
    named: tuple[str, ...] = ()  # the people whom the question is about


class Writer:
    def __init__(self, app: "App") -> None:
        self._app = app
        self._instructions = cache(prompt)

    async def manner(self, request: Request) -> Manner:
        """Every cog's voice, together."""
        voices = [voice for voice in self._app.declared.voices if voice.cog.is_on(request.place)]
        manners = [Manner(), *filter(None, [await voice.handler(request) for voice in voices])]
        instructions = "\n\n".join(manner.instructions for manner in manners if manner.instructions)
        options = {name: value for manner in manners for name, value in manner.options.items()}
        return Manner(instructions, any(m.chats for m in manners), max(m.rounds for m in manners), options)

    async def prompt(
        self,
        request: Request,
        question: Question,
        findings: Findings,
        pointed_at: Sequence[Message],
        passages: Sequence[Passage],
        manner: Manner,
        tools: dict[str, Usable],
    ) -> Prompt:
        evidence = Evidence(question.topic, request.now.tzinfo, request.locale, request.person.name)
        if _asks_what_was_said(request, question):
            manner = replace(manner, chats=False)
        now = f"{request.now:%A %Y-%m-%d %H:%M} ({request.now.tzinfo})"
        instructions = self._instructions("answer").format(now=now, fence=evidence.fence)
        asker = self._about_the_asker(request)
        asked = question.asked or question.text
        # Only the first tool counts, so that switching on more costs the archive's evidence nothing.
        first_tool = json.dumps([schema(tool) for tool in tools.values()][:1])
        room = max(2000, PROMPT_CHARACTERS - len(instructions + first_tool + asked + asker))
        found = await show(self._app.reader, request.scope, [*pointed_at, *findings.messages])
        pointed, scenes = [message.id for message in pointed_at], [p for p in passages if isinstance(p, Scene)]
        passages = [passage for passage in passages if not isinstance(passage, Scene)]
        marked = [*pointed, *(message_id for _, message_id in request.quoted)]
        lines = [await scene.lines(self._app.reader, request.scope, evidence, findings, marked) for scene in scenes]
        if scenes:
            lines.append(self._instructions("elsewhere"))
        lines.append(evidence.add(found, room, findings, pointed))
        lines.append(evidence.add_passages(passages, _PASSAGE_CHARACTERS))
        extras = self._extras(request, manner, has_passages=bool(passages))
        text = evidence.fenced("\n".join([asker, *filter(None, lines)])) + f"\n\nQuestion: {asked}"
        turns: list[Json] = [
            {"role": "system", "content": "\n\n".join([instructions, *extras])},
            {"role": "user", "content": _with_pictures(text, evidence)},
        ]
        asides = tuple(message for scene in scenes for message in scene.asides)
        mentioned = [name for id_, name in request.mentions.items() if id_ != self._app.directory.bot_id]
        return Prompt(turns, tools, evidence, manner, asides, (*question.names, *mentioned))

    def _about_the_asker(self, request: Request) -> str:
        about = f"The asker is {' '.join(request.person.name.split())}." if request.person.name else ""
        if request.calling:
            about += f" They like to be called {request.calling}."
        if request.earlier.transcript:
            about += "\n" + self._instructions("earlier").format(transcript=request.earlier.transcript)
        return about

    def _extras(self, request: Request, manner: Manner, *, has_passages: bool) -> Iterator[str]:
        """The instructions that only some questions need."""
        if has_passages:
            yield self._instructions("passages")
        if manner.chats:
            yield self._instructions("chat")
        if behaviour := self._app.options.get(PROMPT, request.place):
            yield self._instructions("behaviour").format(behaviour=behaviour)
        if manner.instructions:
            yield manner.instructions

    async def write(self, chat: Chat, request: Request, asking: Prompt) -> tuple[Reply | None, bool]:
        """The answer, and whether the model said that there is none. Raises ModelFailed."""
        evidence = asking.evidence
        try:
            text = await self._converse(chat, request, asking)
        except NeedsApproval as needed:
            informed = replace(request, earlier=replace(request.earlier, sources=_uncitable(request, asking)))
            return await self._app.tools.ask_approval(informed, needed, evidence), False
        reply = _checked(request, asking, text, finished=True)
        if reply is None and evidence.failures:  # "nothing found" would be untrue
            raise evidence.failures[0]
        notes = dict.fromkeys(f"-# {could_not_read(request.locale, failure)}" for failure in evidence.failures)
        return reply and replace(reply, text="\n".join([reply.text, *notes])), "NOTHING_FOUND" in text

    async def _converse(self, chat: Chat, request: Request, asking: Prompt) -> str:
        """The model's last words, after its rounds of tool calls. Raises ModelFailed and NeedsApproval."""
        manner, turns, schemas = asking.manner, list(asking.turns), list(map(schema, asking.tools.values()))
        drafted, made = "", set[tuple[str, str]]()

        def so_far(text: str) -> None:
            nonlocal drafted
            if (draft := _checked(request, asking, text, finished=False)) and draft.text != drafted:
                drafted = draft.text
                request.draft(draft)

        for rounds in range(manner.rounds + 1):
            completion = await chat.complete(turns, schemas, so_far, **manner.options)
            if not completion.calls or rounds == manner.rounds:
                break
            calls = completion.calls[:_CALLS_A_ROUND]
            turns.append({"role": "assistant", "content": None, "tool_calls": list(map(_as_json, calls))})
            for call in calls:
                is_new = (call.name, call.arguments) not in made
                made.add((call.name, call.arguments))
                result = await self._use(request, asking, call) if is_new else "You have made that call already."
                turns.append({"role": "tool", "tool_call_id": call.id, "content": asking.evidence.fenced(result)})
        return completion.text

    async def _use(self, request: Request, asking: Prompt, call: ToolCall) -> str:
        evidence = asking.evidence
        found = await self._app.tools.use(request, asking.tools, call, evidence)
        if isinstance(found, str):
            return found
        messages = await show(self._app.reader, await request.rescope(), [m for m in found if isinstance(m, Message)])
        lines = (
            evidence.add(messages, _TOOL_CHARACTERS, Findings()),
            evidence.add_passages([p for p in found if isinstance(p, Passage)], _PASSAGE_CHARACTERS // 3),
        )
        return "\n".join(filter(None, lines)) or "Nothing more."


def _checked(request: Request, asking: Prompt, text: str, *, finished: bool) -> Reply | None:
    evidence, chats = asking.evidence, asking.manner.chats
    reply = grounded(text, evidence, finished=finished, chatting_to=request.text if chats else None, named=asking.named)
    if not reply and finished and chats and evidence.reply("").picture:
        reply = evidence.reply("")  # a picture needs no words
    return reply and replace(reply, sources=(*reply.sources, *_uncitable(request, asking)), written=True)


def _uncitable(request: Request, asking: Prompt) -> tuple[Message, ...]:
    """The messages that the model has seen, or seen something of, besides the evidence."""
    return *request.earlier.sources, *asking.asides


def _asks_what_was_said(request: Request, question: Question) -> bool:
    """No answer to that is small talk. A follow-up such as "thanks" is not judged by the question before it."""
    by_others = question.only_authors and question.authors != {request.person.id}
    return not question.asked and (by_others or question.only_period)


def _with_pictures(text: str, evidence: Evidence) -> str | list[Json]:
    parts: list[Json] = []
    for number, item in enumerate(evidence.items, 1):
        if isinstance(item, Passage) and item.content:
            url = f"data:{item.content_type};base64,{base64.b64encode(item.content).decode()}"
            picture = {"type": "image_url", "image_url": {"url": url}}
            document = {"type": "file", "file": {"filename": f"{number}.pdf", "file_data": url}}
            parts += [{"type": "text", "text": f"[{number}]:"}, picture if url.startswith("data:image/") else document]
    return [*parts, {"type": "text", "text": text}] if parts else text


def _as_json(call: ToolCall) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments or "{}"}}
