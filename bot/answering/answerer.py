"""Turns findings into an answer: written by the chat model if there is one, and quoted if not."""

import inspect
import json
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.answering.citations import grounded
from bot.answering.evidence import Evidence, show
from bot.answering.quotes import quote
from bot.cog import Tool
from bot.contracts import Findings, Gone, Hidden, Unavailable
from bot.files import prompt
from bot.language.locales import say
from bot.language.markdown import MESSAGE_LINK
from bot.language.question import Question
from bot.language.secrets import must_be_withheld
from bot.language.terms import term_ids
from bot.messages import LAST_ID, Message
from bot.models.chat import Chat, Json, ToolCall
from bot.models.providers import ModelFailed
from bot.turn import Reply, Request

if TYPE_CHECKING:
    from bot.app import App

PROMPT_CHARACTERS = 7600  # with the JSON around it, an ordinary prompt stays under 8,000
_TOOL_CHARACTERS = 2500
_TOOL_ROUNDS = 2
_CALLS_A_ROUND = 3
_MOST_LINKS = 5
_QUOTES = 3


class Answerer:
    def __init__(self, app: "App") -> None:
        self._app = app
        self._instructions = prompt("answer")

    async def answer(self, request: Request, question: Question, findings: Findings) -> Reply | None:
        """None if the archive holds no answer."""
        pasted = [(int(channel), int(message)) for channel, message in MESSAGE_LINK.findall(request.text)][:_MOST_LINKS]
        linked = await self._read(request, pasted)
        if pasted and not linked:
            return Reply(say(request.locale, "no_such_message"))
        replied_to = await self._chain(request)
        pointed_at, heading = [*linked, *replied_to], "quotes"
        if self._app.models.chat and (pointed_at or findings.messages):
            try:
                reply, declined = await self._write(self._app.models.chat, request, question, findings, pointed_at)
            except ModelFailed:
                heading = "model_failed"
            else:
                if reply or declined:
                    return reply
                heading = "model_ungrounded"
        best = linked or findings.quotable[: _QUOTES if term_ids(question.topic) else None]
        if not best:
            return None
        return await self.quote(request, question, replace(findings, quotable=tuple(best)), heading)

    async def quote(
        self, request: Request, question: Question, findings: Findings, heading: str, size: int = 350
    ) -> Reply:
        found = {message.id: message for message in findings.messages}
        prompts = {reply: found[asked] for reply, asked in findings.prompts.items() if asked in found}
        title = say(request.locale, heading)
        return await quote(self._app.reader, request, question, title, findings.quotable, prompts, size)

    async def _write(
        self, chat: Chat, request: Request, question: Question, findings: Findings, pointed_at: list[Message]
    ) -> tuple[Reply | None, bool]:
        """The answer, and whether the model said that there is none."""
        evidence = Evidence(question.topic, request.now.tzinfo)
        tools = [_schema(tool) for tool in self._app.declared.tools.values()]
        now = f"{request.now:%A %Y-%m-%d %H:%M} ({request.now.tzinfo})"
        instructions = self._instructions.format(now=now, fence=evidence.fence)
        asker = f"The asker is {' '.join(request.person.name.split())}." if request.person.name else ""
        asker += f" They like to be called {request.calling}." if request.calling else ""
        if request.earlier.transcript:
            asker += "\n" + prompt("earlier").format(transcript=request.earlier.transcript)
        asked = question.asked or question.text
        room = max(2000, PROMPT_CHARACTERS - len(instructions + json.dumps(tools) + asked + asker))
        found = await show(self._app.reader, request.scope, [*pointed_at, *findings.messages])
        lines = evidence.add(found, room, findings, [message.id for message in pointed_at])
        turns: list[Json] = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": evidence.fenced(f"{asker}\n{lines}") + f"\n\nQuestion: {asked}"},
        ]
        drafted = ""

        def checked(text: str, *, finished: bool) -> Reply | None:
            reply = grounded(text, evidence, finished=finished)
            return reply and replace(reply, sources=(*reply.sources, *request.earlier.sources))

        def so_far(text: str) -> None:
            nonlocal drafted
            if (draft := checked(text, finished=False)) and draft.text != drafted:
                drafted = draft.text
                request.draft(draft)

        for _ in range(_TOOL_ROUNDS + 1):
            completion = await chat.complete(turns, tools, so_far)
            if not completion.calls or sum(turn["role"] == "assistant" for turn in turns) == _TOOL_ROUNDS:
                break
            calls = completion.calls[:_CALLS_A_ROUND]
            turns.append({"role": "assistant", "content": None, "tool_calls": list(map(_as_json, calls))})
            for call in calls:
                result = evidence.fenced(await self._use_tool(request, call, evidence))
                turns.append({"role": "tool", "tool_call_id": call.id, "content": result})
        return checked(completion.text, finished=True), "NOTHING_FOUND" in completion.text

    async def _use_tool(self, request: Request, call: ToolCall, evidence: Evidence) -> str:
        try:
            tool, given = self._app.declared.tools[call.name], json.loads(call.arguments)
            arguments = {argument.name: str(given[argument.name])[:500] for argument in tool.arguments}
        except (KeyError, TypeError, ValueError):
            return "No such tool, or not with those arguments."
        request = replace(request, scope=await request.rescope())
        found = await show(self._app.reader, request.scope, await tool.handler(request, **arguments))
        return evidence.add(found, _TOOL_CHARACTERS, Findings()) or "Nothing more."

    async def _chain(self, request: Request) -> list[Message]:
        """The message that they replied to, and those that it in turn replies to."""
        chain = found = await self._read(request, list(request.quoted))
        while len(chain) < _MOST_LINKS and found and found[0].reply_to:
            found = await self._read(request, [(found[0].channel_id, found[0].reply_to)])
            chain = [*chain, *found]
        return chain

    async def _read(self, request: Request, links: list[tuple[int, int]]) -> list[Message]:
        """The linked messages that the scope allows, from the archive or else from Discord."""
        app, found = self._app, []
        for channel_id, message_id in dict.fromkeys(links):
            if channel_id not in request.scope or message_id > LAST_ID:
                continue
            if held := await app.archive.messages(request.scope, [message_id]):
                found += held
            elif app.platform and (channel := app.directory.channel(channel_id)):
                with suppress(Hidden, Gone, Unavailable):
                    message = await app.platform.message(channel_id, message_id)
                    if message and message.text and not must_be_withheld(message.text):
                        await app.archive.note_id(message, channel)
                        found.append(message)
        return found


def _schema(tool: Tool) -> Json:
    names = [argument.name for argument in tool.arguments]
    parameters = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    function = {"name": tool.name, "description": inspect.getdoc(tool.handler), "parameters": parameters}
    return {"type": "function", "function": function}


def _as_json(call: ToolCall) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments or "{}"}}
