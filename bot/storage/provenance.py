"""Derived data is readable only where all its sources are, and goes when any of them goes."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from psycopg.types.json import Jsonb

from bot.access.scope import Person, Scope
from bot.messages import Message
from bot.storage.archive import COLUMNS, Archive, message_from
from bot.storage.database import Database, patiently
from bot.storage.ids import BY_IDS, Ids

log = logging.getLogger(__name__)


class SourceGone(Exception):
    """A source was deleted or edited after it was read."""


class Provenance:
    def __init__(self, db: Database, archive: Archive) -> None:
        self._db, self._archive = db, archive

    async def hold(self, messages: Sequence[Message]) -> None:
        """Raises SourceGone unless the messages still read the same. In a transaction, they then stay so."""
        if not messages:
            return
        wanted = {(message.id, message.fingerprint) for message in messages}
        query = f"SELECT id, fingerprint FROM messages WHERE {BY_IDS} ORDER BY id FOR SHARE"
        if wanted - set(await self._db.rows(query, [Ids(message.id for message in messages)])):
            raise SourceGone

    async def derive(
        self, messages: Sequence[Message], records: Sequence[int] = (), owner: Person | None = None
    ) -> int:
        """A record for a derived row to reference. Write that row in the same transaction."""
        owners = {await self._archive.people.id_of(owner)} if owner else set()
        async with self._db.transaction():
            await self.hold(messages)
            inherited = await self._db.rows(
                "SELECT channel_ids, owner_id FROM derived WHERE id = ANY(%s::bigint[]) FOR SHARE", [list(records)]
            )
            if len(inherited) < len(set(records)):
                raise SourceGone
            channels = {message.channel_id for message in messages}.union(*(ids for ids, _ in inherited))
            owners.update(owner_id for _, owner_id in inherited if owner_id)
            if len(owners) > 1:
                raise ValueError("one record cannot be private to two people")
            record: int = await self._db.value(
                "INSERT INTO derived (channel_ids, owner_id) VALUES (%s, %s) RETURNING id",
                [sorted(channels), next(iter(owners), None)],
            )
            await self._db.run(
                "INSERT INTO sources SELECT %s, * FROM unnest(%s::bigint[], ARRAY[]::bigint[]) "
                "UNION ALL SELECT %s, NULL, unnest(%s::bigint[])",
                [record, Ids(message.id for message in messages), record, list(records)],
            )
            return record

    async def readable(self, scope: Scope, person: Person, records: Sequence[int]) -> set[int]:
        query = """
            SELECT id FROM derived WHERE id = ANY(%s::bigint[]) AND channel_ids <@ %s::bigint[] AND (
                owner_id IS NULL OR owner_id = (SELECT person_id FROM accounts WHERE id = %s)
            )
        """
        return set(await self._db.column(query, [list(records), scope.sql, person.id]))

    async def messages_behind(self, scope: Scope, records: Sequence[int]) -> list[Message]:
        query = f"""
            WITH RECURSIVE behind AS (
                SELECT message_id, source_id FROM sources WHERE derived_id = ANY(%s::bigint[])
                UNION
                SELECT next.* FROM behind, LATERAL (  -- OFFSET keeps it to the index, whatever Postgres guesses
                    SELECT message_id, source_id FROM sources WHERE derived_id = behind.source_id OFFSET 0
                ) next
            ) SELECT {COLUMNS} FROM messages
            WHERE id = ANY(ARRAY(SELECT message_id FROM behind)) AND channel_id + 0 = ANY(%s::bigint[])
        """
        return [message_from(row) for row in await self._db.rows(query, [list(records), scope.sql])]

    async def behind_personal(self, scope: Scope, records: Sequence[int]) -> list[Message]:
        """The messages behind those of the records that are one person's own, such as a note or a file."""
        query = "SELECT id FROM derived WHERE id = ANY(%s::bigint[]) AND owner_id IS NOT NULL AND channel_ids <> '{}'"
        personal = await self._db.column(query, [list(records)]) if records else []
        return await self.messages_behind(scope, personal) if personal else []

    async def when_gone(
        self, messages: Sequence[Message], kind: str, reference: dict[str, Any], instead_of: int | None = None
    ) -> int | None:
        """Queues a clean-up for when any of the messages goes, which may be now. `reference` holds no words.

        It is for a copy that has been made already, so it waits for a database that is away.
        """
        if not (messages or instead_of):
            return None
        return await patiently(partial(self._watch, messages, kind, reference, instead_of))

    async def _watch(
        self, messages: Sequence[Message], kind: str, reference: dict[str, Any], instead_of: int | None
    ) -> int | None:
        async with self._db.transaction():
            if instead_of:
                old = await self._db.value("DELETE FROM cleanups WHERE id = %s RETURNING derived_id", [instead_of])
                await self._db.run("DELETE FROM derived WHERE id = %s", [old])
            if not messages:
                return None
            try:
                record = await self.derive(messages)
            except SourceGone:
                record = None
            return await self.after(record, kind, reference)

    async def after(self, record: int | None, kind: str, reference: dict[str, Any], delay: float = 0) -> int:
        """Queues a clean-up for when the record goes, and no sooner than `delay` seconds from now."""
        query = """
            INSERT INTO cleanups (derived_id, kind, reference, not_before)
            VALUES (%s, %s, %s, now() + %s * interval '1s') RETURNING id
        """
        return int(await self._db.value(query, [record, kind, Jsonb(reference), delay]))

    async def clean_up(self, kind: str, work: Callable[[dict[str, Any]], Awaitable[None]]) -> None:
        """Does the due clean-ups of one kind. One that fails, or is cut short by a crash, comes due again."""
        await self.clean_up_together(kind, lambda references: work(references[0]), 1)

    async def clean_up_together(
        self, kind: str, work: Callable[[list[dict[str, Any]]], Awaitable[None]], at_once: int
    ) -> None:
        claim = """
            UPDATE cleanups
            SET attempts = attempts + 1, not_before = now() + 2 ^ least(attempts + 1, 12) * interval '1s'
            WHERE id = ANY(ARRAY(
                SELECT id FROM cleanups WHERE derived_id IS NULL AND kind = %s AND not_before <= now()
                ORDER BY id LIMIT %s FOR UPDATE SKIP LOCKED
            )) RETURNING id, reference
        """
        while due := dict(await self._db.rows(claim, [kind, at_once])):
            try:
                await work(list(due.values()))
            except Exception as error:
                log.warning("A clean-up (%s) failed and will be tried again: %s", kind, error)
            else:
                await self._db.run("DELETE FROM cleanups WHERE id = ANY(%s::bigint[])", [list(due)])
