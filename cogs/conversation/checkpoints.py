"""Sums up a long conversation. In a DM the summary is a checkpoint, which outlasts a pause and `/new`."""

import asyncio
import logging
import secrets
from datetime import timedelta

from bot.app import App
from bot.files import prompt
from bot.models.providers import ModelFailed
from bot.storage.provenance import SourceGone
from bot.turn import Request
from cogs.conversation.turns import COMPACTED_AT_ONCE, MOST_SOURCES, RECENT, Turn, Turns

log = logging.getLogger(__name__)

STILL_TALKING = timedelta(minutes=30)
_MOST_SUMMED = 40
_MOST_IN_A_CHECKPOINT = 120  # of which only the last _MOST_SUMMED come with their answers
_CHARACTERS_ASKED = 12_000  # shared among the questions, as a goal is often set out at length
_SECONDS_TO_WAIT = 15


class Checkpoints:
    def __init__(self, app: App, turns: Turns) -> None:
        self._app, self._db, self._turns = app, app.db, turns

    async def at_the_budget(self, request: Request) -> None:
        """Sums up all but the recent turns, once more have gone unsummed than a prompt has room for.

        Raises ModelFailed and SourceGone.
        """
        if not self._app.models.extraction:
            return
        old = (await self._turns.latest(request, _MOST_SUMMED))[:-RECENT]
        summary = await self._turns.summary(request, old)
        if len([turn for turn in old if not summary or turn.record > summary.last_turn]) < COMPACTED_AT_ONCE:
            return
        # One notice a conversation is enough.
        is_news = request.place.is_dm and not (summary and summary.announced and summary.last_turn >= old[0].record)
        earlier = [turn for turn in await self._long_ones(request) if turn.record < old[0].record]
        await self._sum_up(request, [*earlier, *old], announced=not is_news)

    async def at_a_break(self, request: Request) -> None:
        """At `/new` and on resuming: brings the checkpoint up to the end of the last long conversation.

        That also makes it again if it went with a deleted message. The person is waiting, so it gives up soon.
        """
        if not self._app.models.extraction or not (turns := await self._long_ones(request)):
            return
        if (summary := await self._turns.summary(request, turns)) and summary.last_turn >= turns[-1].record:
            return
        try:
            async with asyncio.timeout(_SECONDS_TO_WAIT):
                await self._sum_up(request, turns, announced=False)
        except (ModelFailed, SourceGone, TimeoutError) as error:
            log.warning("A checkpoint failed, and will be tried again at the next break: %s", error)

    async def is_news(self, request: Request) -> bool:
        """True once for each checkpoint that its person is to be told of."""
        query = """
            UPDATE turn_summaries SET announced = true FROM turns t JOIN accounts a USING (person_id)
            WHERE t.derived_id = last_turn AND a.id = %s AND channel_id = %s AND NOT announced
        """
        return request.place.is_dm and bool(await self._db.run(query, [request.person.id, request.place.channel_id]))

    async def _long_ones(self, request: Request) -> list[Turn]:
        """The turns of a DM's long conversations, closed or not. A question or two on their own need no checkpoint."""
        if not request.place.is_dm:
            return []
        sittings: list[list[Turn]] = []
        for turn in await self._turns.latest(request, _MOST_IN_A_CHECKPOINT, closed=True):
            last = sittings[-1][-1] if sittings else None
            if last is None or last.ends or turn.asked_at - last.asked_at > STILL_TALKING:
                sittings.append([])
            sittings[-1].append(turn)
        return [turn for sitting in sittings if len(sitting) >= COMPACTED_AT_ONCE for turn in sitting]

    async def _sum_up(self, request: Request, turns: list[Turn], *, announced: bool) -> None:
        """Always from the turns themselves, so that one deletion costs only the turns that it touches."""
        model, fence, answered = self._app.models.extraction, secrets.token_hex(8), turns[-_MOST_SUMMED:]
        assert model
        records = [record for turn in turns for record in turn.records]
        behind = await self._app.provenance.messages_behind(request.scope, records) if request.place.is_dm else []
        if len(behind) > MOST_SOURCES:
            answered = []  # it could never be recalled with that many messages behind it
        room = max(300, _CHARACTERS_ASKED // len(turns))
        said = "\n".join(
            f"Person: {turn.question[:room]}" + f"\nAssistant: {turn.answer}" * (turn in answered) for turn in turns
        )
        name, longest = ("checkpoint", 1200) if request.place.is_dm else ("compact", 600)
        written = await model.ask(prompt(name).format(fence=fence), f"<{fence}>\n{said}\n</{fence}>")
        text = " ".join(written.split())[:longest]
        async with self._db.transaction():
            record = await self._app.provenance.derive([], records)
            old = "SELECT derived_id FROM turn_summaries WHERE last_turn = ANY(%s::bigint[])"
            await self._db.run(f"DELETE FROM derived WHERE id IN ({old})", [records])
            row = [record, turns[-1].record, text, announced, bool(answered)]
            await self._db.run("INSERT INTO turn_summaries VALUES (%s, %s, %s, %s, %s)", row)
