"""Summarises each message once. A digest reuses every summary that its reader may see, and makes only the rest."""

import asyncio
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from psycopg.types.json import Jsonb
from pydantic import BaseModel

from bot.access.scope import Scope
from bot.answering.extraction import extract, in_batches, size
from bot.app import App
from bot.contracts import Point, Section
from bot.files import prompt
from bot.messages import Message
from bot.models.providers import ModelFailed
from bot.storage.provenance import SourceGone

log = logging.getLogger(__name__)

MOST_CALLS = 60  # for one digest
_CHARACTERS = 40_000  # in one call
_AT_ONCE = 6


class Noted(BaseModel):
    message: int
    kind: Section = "highlight"
    text: str
    weight: float = 3


@dataclass(frozen=True)
class Summed:
    points: list[Point]
    left: list[Message]  # that no summary covers, for a failure or for the cost


class Summaries:
    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db
        self._making = asyncio.Lock()  # so that two people who ask at once pay once

    async def of(self, scope: Scope, messages: list[Message]) -> Summed:
        """`scope` is all that the reader may see, which may be more than the messages' channels."""
        summed = await self._kept(scope, messages)
        if summed.left:
            async with self._making:
                batches = list(_batches((await self._kept(scope, messages)).left))
                batches.sort(key=lambda batch: -max(message.id for message in batch))
                due = batches[:MOST_CALLS]
                await asyncio.gather(*(self._work_through(due) for _ in range(_AT_ONCE)))
            summed = await self._kept(scope, messages)
        return summed

    async def expire(self) -> None:
        old = "SELECT derived_id FROM summaries WHERE made_at < now() - interval '35 days'"
        await self._db.run(f"DELETE FROM derived WHERE id IN ({old})")

    async def _kept(self, scope: Scope, messages: list[Message]) -> Summed:
        by_id = {message.id: message for message in messages}
        rows = await self._db.rows(
            """
            SELECT id, points, ARRAY(SELECT message_id FROM sources WHERE derived_id = id)
            FROM summaries JOIN derived ON id = derived_id
            WHERE channel_ids <@ %s::bigint[] AND last_id >= %s AND first_id <= %s ORDER BY id
            """,
            [scope.sql, min(by_id), max(by_id)],
        )
        covered = {id_ for *_, ids in rows for id_ in ids}
        points = [
            Point(noted["kind"], noted["text"], by_id[noted["message"]], record, noted["weight"])
            for record, notes, _ in rows
            for noted in notes
            if noted["message"] in by_id
        ]
        return Summed(points, [message for message in messages if message.id not in covered])

    async def _work_through(self, due: list[list[Message]]) -> None:
        while due:
            try:
                await self._make(due.pop(0))
            except SourceGone:
                continue
            except ModelFailed as failure:
                log.warning("A summary could not be made. %s", failure)
                return

    async def _make(self, batch: list[Message]) -> None:
        scope, ids = Scope(frozenset(message.channel_id for message in batch)), [message.id for message in batch]
        extracted = await extract(self._app, scope, batch, prompt("catchup"))
        notes = [
            {"message": message.id, "kind": noted.kind, "text": text, "weight": max(1, min(5, noted.weight))}
            for noted in extracted.items("points", Noted)
            if (message := extracted.message(noted.message)) and (text := extracted.line(noted.text))
        ]
        async with self._db.transaction():
            record = await self._app.provenance.derive(batch)
            await self._db.run(
                "INSERT INTO summaries VALUES (%s, %s, %s, %s)", [record, min(ids), max(ids), Jsonb(notes)]
            )


def _batches(messages: list[Message]) -> Iterator[list[Message]]:
    """A busy channel is cut into periods of its own. Quiet ones share a call, as a forum may have hundreds."""
    shared: list[Message] = []
    for _, group in groupby(sorted(messages, key=lambda m: (m.channel_id, m.id)), lambda m: m.channel_id):
        own = list(group)
        if sum(map(size, own)) > _CHARACTERS / 4:
            yield from in_batches(own, _CHARACTERS)
        else:
            shared += own
    yield from in_batches(shared, _CHARACTERS)
