"""Deleting many messages without holding up other writes."""

from collections.abc import Iterable, Sequence
from typing import Any

from bot.storage.database import Database
from bot.storage.ids import BY_IDS

_SLOTS = 61
_BATCH = 100  # new messages, and so the questions after them, can wait for one
WHILE_THEY_WAIT = 1000  # messages


async def lock_channels(db: Database, channel_ids: Iterable[int] | None) -> None:
    """Without this, a deletion and a late copy of the same message could each miss the other. None locks them all."""
    slots = range(_SLOTS) if channel_ids is None else {(id_ >> 22 ^ id_) % _SLOTS for id_ in channel_ids}
    await db.run("SELECT pg_advisory_xact_lock(1, slot) FROM unnest(%s::int[]) AS slot", [sorted(slots)])


async def are_few(db: Database, condition: str, arguments: Sequence[Any]) -> bool:
    """Whether those messages can be deleted while someone waits. More are left to a job."""
    beyond = f"SELECT true FROM messages WHERE {condition} OFFSET {WHILE_THEY_WAIT} LIMIT 1"
    return not await db.value(beyond, arguments)


async def delete_messages(db: Database, condition: str, arguments: Sequence[Any]) -> None:
    """Each batch is a transaction of its own."""
    while rows := await db.rows(f"SELECT id, channel_id FROM messages WHERE {condition} LIMIT {_BATCH}", arguments):
        async with db.transaction():
            await lock_channels(db, {channel_id for _, channel_id in rows})
            await db.run(f"DELETE FROM messages WHERE {BY_IDS}", [[id_ for id_, _ in rows]])
