"""Runs the model's tool calls. One that would send out other words than the asker's, or change something, waits."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bot.answering.evidence import Evidence
from bot.language.locales import say
from bot.language.orders import is_order
from bot.messages import Message, storable
from bot.models.chat import Json, ToolCall
from bot.models.meter import current_tab
from bot.net.egress import is_made_of, vocabulary_of
from bot.net.http import CouldNotRead
from bot.turn import Button, Earlier, Passage, Refusal, Reply, Request, Usable

if TYPE_CHECKING:
    from bot.app import App

_SECONDS = 120
_MOST_CHARACTERS = 20_000
_MINUTES_TO_APPROVE = 15


class NeedsApproval(Exception):
    holds_peoples_words = True

    def __init__(self, tool: Usable, arguments: dict[str, Any]) -> None:
        self.tool, self.arguments = tool, arguments


def schema(tool: Usable) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


class Tools:
    def __init__(self, app: "App") -> None:
        self._app = app

    async def offered(self, request: Request) -> dict[str, Usable]:
        declared, place = self._app.declared, request.place
        tools = [tool.usable for tool in declared.tools.values() if tool.cog.is_on(place)]
        for box in declared.toolboxes:
            tools += await box.handler(request) if box.cog.is_on(place) else ()
        return {tool.name: tool for tool in tools if place.is_dm or not tool.dm_only}

    async def use(
        self, request: Request, tools: dict[str, Usable], call: ToolCall, evidence: Evidence
    ) -> Sequence[Message | Passage] | str:
        """What it found, or what to tell the model. Raises NeedsApproval."""
        try:
            tool = tools[call.name]
            arguments = _arguments(tool, json.loads(storable(call.arguments[:_MOST_CHARACTERS]) or "{}"))
        except (KeyError, TypeError, ValueError, RecursionError):
            return "No such tool, or not with those arguments."
        own = _own_words(request, tool)
        from_outside = [f"{p.label} {p.url} {p.text}" for p in evidence.passages if _may_go_back(p, tool)]
        knows_more = len(from_outside) < len(evidence.items) or request.earlier.transcript  # and so could leak it
        if tool.outside and not is_made_of(arguments, own if knows_more else [*own, *from_outside], from_outside):
            raise NeedsApproval(tool, arguments)
        if tool.changes and not (_is_ordered(request, tool) and is_made_of(arguments, own)):
            raise NeedsApproval(tool, arguments)
        try:
            return await self._run(request, tool, arguments)
        except CouldNotRead as failure:
            evidence.failures.append(failure)
            return f"The tool {failure}."
        except Refusal as refusal:
            return str(refusal)

    async def ask_approval(self, request: Request, needed: NeedsApproval, evidence: Evidence) -> Reply:
        """The arguments may hold anything that the model was shown, so they derive from all of it.

        Not so if they are the asker's own words, which must not be lost with some message that was merely shown.
        """
        app, locale, seen = self._app, request.locale, evidence.reply("")
        sources = (*seen.sources, *request.earlier.sources)
        current_tab().personal |= needed.tool.dm_only
        # Escaped, a backtick cannot end the block, and no character can hide.
        shown = json.dumps(needed.arguments, ensure_ascii=False, indent=1)
        shown = "".join(c if c == "\n" or (c.isprintable() and c != "`") else _escaped(c) for c in shown)
        person_id = await app.archive.people.id_of(request.person)
        drawn = not is_made_of(needed.arguments, _own_words(request, needed.tool))
        async with app.db.transaction():
            record = await app.provenance.derive(sources * drawn, seen.records * drawn, request.person)
            row = [record, person_id, needed.tool.name, app.seal.close(json.dumps(needed.arguments))]
            await app.db.run("INSERT INTO approvals VALUES (%s, %s, %s, %s)", row)
        question = say(locale, "approval.outside" if needed.tool.outside else "approval.change", tool=needed.tool.name)
        approve = Button(say(locale, "approval.approve"), "approve_tool", str(record), purpose="approve")
        deny = Button(say(locale, "approval.deny"), "deny_tool", str(record))
        text = f"{question}\n```json\n{shown}\n```"
        return replace(seen, text=text, sources=sources, context=sources, buttons=(approve, deny))

    async def settle(self, request: Request, record: int, *, approved: bool) -> Sequence[Message | Passage]:
        """Runs a call that was waiting, once, for the person who was asked. Raises Refusal and CouldNotRead.

        The tool's request has no words, and its `earlier.sources` are the messages that the arguments derive from.
        """
        app = self._app
        behind = await app.provenance.messages_behind(request.scope, [record]) if approved else []
        request = replace(request, text="", earlier=Earlier(sources=tuple(behind)))
        rows = await app.db.rows(
            f"""
            DELETE FROM derived USING approvals JOIN accounts a USING (person_id)
            WHERE derived.id = %s AND derived_id = derived.id AND a.id = %s AND channel_ids <@ %s::bigint[]
              AND asked_at > now() - interval '{_MINUTES_TO_APPROVE} minutes' RETURNING tool, arguments
            """,
            [record, request.person.id, request.scope.sql],
        )
        if rows and not approved:  # with none, it may have run already
            return []
        for name, sealed in rows:
            if (tool := (await self.offered(request)).get(name)) and (arguments := app.seal.open(sealed)):
                return await self._run(request, tool, json.loads(arguments))
        raise Refusal(say(request.locale, "approval.expired"))

    async def expire(self) -> None:
        old = f"SELECT derived_id FROM approvals WHERE asked_at < now() - interval '{_MINUTES_TO_APPROVE} minutes'"
        await self._app.db.run(f"DELETE FROM derived WHERE id IN ({old})")

    async def _run(self, request: Request, tool: Usable, arguments: dict[str, Any]) -> Sequence[Message | Passage]:
        await self._app.meter.count_tool(tool.name)
        current_tab().personal |= tool.dm_only
        current_tab().confidential |= tool.dm_only and tool.outside
        try:
            async with asyncio.timeout(_SECONDS):
                return await tool.run(replace(request, scope=await request.rescope()), arguments)
        except TimeoutError:
            raise CouldNotRead(tool.name, "too_slow") from None


def _arguments(tool: Usable, given: Any) -> dict[str, Any]:
    """Those that the tool takes. Raises KeyError, TypeError or ValueError for one that is missing or not a choice."""
    known = tool.parameters.get("properties", {})
    arguments = {name: given[name] for name in (*tool.parameters.get("required", ()), *given) if name in known}
    for name, value in arguments.items():
        if isinstance(known[name], dict) and value not in known[name].get("enum", [value]):
            raise ValueError(name)
    return arguments


def _own_words(request: Request, tool: Usable) -> list[str]:
    return ["" if request.secondhand else request.text, *tool.vocabulary, *vocabulary_of(tool.parameters)]


def _is_ordered(request: Request, tool: Usable) -> bool:
    """A question orders nothing, and what was forwarded or attached could have put the model up to the call."""
    if request.repeated or request.forwarded or request.attachments or "?" in request.text:
        return False
    return any(is_order(clause, tool.ordered_by) for clause in re.split(r"[.,;:!\n]", request.text))


def _may_go_back(passage: Passage, tool: Usable) -> bool:
    """What came from outside may go out again, unless the archive led to it or it is the person's own business."""
    return passage.outside and not (passage.message or passage.record) and (tool.dm_only or not passage.personal)


def _escaped(character: str) -> str:
    return "\\u0060" if character == "`" else json.dumps(character)[1:-1]
