"""Reads conversation as it arrives: one model call for each stretch of talk, shared by every cog that reads."""

import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from bot.access.scope import Scope
from bot.answering.extraction import Extracted, Unusable, extract
from bot.declarations import Reader
from bot.files import prompt
from bot.messages import Message, first_id_at
from bot.models.meter import charging
from bot.models.providers import ModelFailed, OverBudget
from bot.storage.archive import COLUMNS, message_from
from bot.storage.batches import lock_channels
from bot.storage.provenance import SourceGone

if TYPE_CHECKING:
    from bot.app import App

log = logging.getLogger(__name__)

STRETCH = 50  # messages
_CONTEXT = 10
_OUTPUT_TOKENS = 150  # a guess, for estimates
_TRIES_WITH_RUBBISH = 3
_REREAD = "stretch"

# A claim lapses, so work that a crash cuts short comes due again.
_CLAIM = f"""
    UPDATE unread SET attempts = attempts + 1, not_before = now() + interval '5 minutes' WHERE message_id IN (
        SELECT message_id FROM unread WHERE not_before <= now() AND channel_id = (
            SELECT channel_id FROM unread WHERE not_before <= now()
            AND channel_id IN (SELECT id FROM channels WHERE {{ours}}) GROUP BY 1
            HAVING count(*) >= {STRETCH} OR max(queued_at) <= now() - %(pause)s * interval '1 second'
                OR min(queued_at) <= now() - 10 * %(pause)s * interval '1 second'
            ORDER BY max(message_id) DESC LIMIT 1
        ) ORDER BY message_id LIMIT {STRETCH} FOR UPDATE SKIP LOCKED
    ) RETURNING message_id, channel_id, attempts
"""
_BETWEEN = "id >= %s AND id < %s AND text <> ''"
_QUEUE = "INSERT INTO unread SELECT id, channel_id FROM messages WHERE {} FOR KEY SHARE ON CONFLICT DO NOTHING"


@dataclass(frozen=True)
class Stretch:
    """What the model made of some talk. Rows that come of it reference `record`."""

    extracted: Extracted
    record: int
    new: frozenset[int]  # the other messages were context, and have been read before
    mentions: Mapping[int, Mapping[str, str]]  # in each message, the name for each mentioned account

    def new_message(self, number: int) -> Message | None:
        message = self.extracted.message(number)
        return message if message and message.id in self.new else None


@dataclass(frozen=True)
class Estimate:
    messages: int
    calls: int
    tokens_in: int
    tokens_out: int


class Reading:
    def __init__(self, app: "App") -> None:
        self._app, self._db = app, app.db

    @property
    def is_on(self) -> bool:
        return bool(self._app.models.extraction and self._app.declared.readers)

    @property
    def tasks(self) -> str:
        return _tasks(self._app.declared.readers)

    async def start(self) -> None:
        """From now on, messages are queued as they are stored. Those of any later downtime are too."""
        if self.is_on:
            now = first_id_at(datetime.now(UTC))
            await self._db.run("INSERT INTO reading (first_id) VALUES (%s) ON CONFLICT DO NOTHING", [now])
        else:
            await self._db.run("DELETE FROM reading")

    async def estimate(self, start: datetime, end: datetime) -> Estimate:
        query = f"SELECT count(*), sum(least(length(text), 1000) + length(author) + 45) FROM messages WHERE {_BETWEEN}"
        channels = await self._db.rows(f"{query} GROUP BY channel_id", [first_id_at(start), first_id_at(end)])
        calls = sum(math.ceil(count / STRETCH) for count, _ in channels)
        characters = sum(size for _, size in channels) * (1 + _CONTEXT / STRETCH)
        characters += calls * len(prompt("extract") + self.tasks)
        return Estimate(sum(count for count, _ in channels), calls, int(characters / 4), calls * _OUTPUT_TOKENS)

    async def queue(self, start: datetime, end: datetime) -> None:
        await self._db.run(_QUEUE.format(_BETWEEN), [first_id_at(start), first_id_at(end)])

    async def read_due(
        self, pause: float | None = None, progress: Callable[[int], object] = lambda count: None
    ) -> None:
        """A stretch is due when it is full, or when its channel has paused. Raises ModelFailed."""
        await self._app.provenance.clean_up(_REREAD, self._requeue)
        seconds = self._app.settings.extraction_pause_seconds if pause is None else pause
        claim = _CLAIM.format(ours=self._app.directory.shards.sql("server_id"))
        while self.is_on and (claimed := await self._db.rows(claim, {"pause": seconds})):
            ids, (_, channel_id, attempts) = sorted(row[0] for row in claimed), claimed[0]
            try:
                await self._read(channel_id, ids)
            except SourceGone:
                await self._release(ids, 0)
            except OverBudget:
                await self._release(ids, 3600)
            except ModelFailed as failure:
                if not (isinstance(failure, Unusable) and attempts >= _TRIES_WITH_RUBBISH):
                    await self._release(ids, min(5 * 4 ** (min(attempts, 9) - 1), 3600))
                    raise
                log.warning("A stretch of channel %d is left unread, as %s.", channel_id, failure)
                await self._db.run("DELETE FROM unread WHERE message_id = ANY(%s::bigint[])", [ids])
            else:
                progress(len(ids))

    async def _read(self, channel_id: int, ids: list[int]) -> None:
        # The context is what came just before, what the messages reply to, and what started their thread.
        rows = await self._db.rows(
            f"""
            SELECT {COLUMNS}, mentions FROM messages WHERE text <> '' AND id = ANY(%(ids)s::bigint[] || ARRAY(
                SELECT id FROM messages WHERE channel_id = %(channel)s AND id < %(first)s AND text <> ''
                ORDER BY channel_id DESC, id DESC LIMIT {_CONTEXT}
            ) || ARRAY(SELECT reply_to FROM messages WHERE id = ANY(%(ids)s::bigint[])) || %(channel)s::bigint)
            AND (channel_id = %(channel)s OR id = %(channel)s) ORDER BY id
            """,
            {"ids": ids, "channel": channel_id, "first": ids[0]},
        )
        app, messages = self._app, [message_from(row) for row in rows]
        scope = Scope(frozenset(message.channel_id for message in messages))
        new = [message for message in messages if message.id in ids]
        readers = [reader for reader in app.declared.readers if new and reader.cog.is_on(new[0])]
        with charging("reading", new[0].server_id if new else 0):
            extracted = await extract(app, scope, messages, _tasks(readers)) if readers else None
        async with self._db.transaction():
            await lock_channels(self._db, [channel_id])  # an erasure comes wholly before what is written, or after
            await app.provenance.hold(messages)
            await self._db.run("DELETE FROM unread WHERE message_id = ANY(%s::bigint[])", [ids])
            if extracted and any(extracted.items(reader.name, reader.item) for reader in readers):
                record = await app.provenance.derive(messages)
                await app.provenance.after(record, _REREAD, {"messages": ids})
                stretch = Stretch(extracted, record, frozenset(ids), {row[0]: row[-1] or {} for row in rows})
                for reader in readers:
                    await reader.handler(stretch, extracted.items(reader.name, reader.item))

    async def _release(self, ids: list[int], seconds: float) -> None:
        query = "UPDATE unread SET not_before = now() + %s * interval '1 second' WHERE message_id = ANY(%s::bigint[])"
        await self._db.run(query, [seconds, ids])

    async def _requeue(self, reference: dict[str, Any]) -> None:
        """One of the stretch's messages has gone, and with it everything read there. The rest is read again."""
        await self._db.run(_QUEUE.format("id = ANY(%s::bigint[]) AND text <> ''"), [reference["messages"]])


def _tasks(readers: list[Reader]) -> str:
    return "\n\n".join(prompt(reader.cog.name) for reader in readers)
