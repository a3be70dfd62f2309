"""The archive's writes, which may come in any order, and its plain reads."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from operator import attrgetter
from typing import Any

from bot.access.scope import Scope
from bot.language.secrets import must_be_withheld
from bot.language.terms import term_ids
from bot.messages import Channel, Kind, Message, digest
from bot.storage.batches import are_few, delete_messages, lock_channels
from bot.storage.database import Database
from bot.storage.erasures import Erasures
from bot.storage.ids import BY_IDS, Ids
from bot.storage.people import People

COLUMNS = (
    "id, channel_id, server_id, author_id, author, sent_at, text, fingerprint, edited_at, reply_to, pinned, forwarded"
)
_TYPES = "int8 int8 int8 int8 text timestamptz text int8 timestamptz int8 bool bool int8[] jsonb"

_WANTED = """
    NOT EXISTS (SELECT FROM deleted_messages gone WHERE gone.id = new.id)
    AND NOT EXISTS (SELECT FROM deleted_channels gone WHERE gone.id = new.channel_id)
    AND NOT EXISTS (SELECT FROM erasures WHERE account_id = new.author_id AND (opted_out OR new.id < before))
    AND NOT EXISTS (SELECT FROM floors WHERE floors.channel_id = new.channel_id AND new.id < first_id)
"""
_MERGE = f"""
    INSERT INTO messages AS old ({COLUMNS}, terms, mentions)
    SELECT DISTINCT ON (id) {COLUMNS}, terms, mentions FROM incoming new WHERE {_WANTED}
      AND (%(grow)s OR EXISTS (SELECT FROM messages known WHERE known.id = new.id))
    ORDER BY id, edited_at DESC NULLS LAST
    ON CONFLICT (id) DO UPDATE
    SET (edited_at, fingerprint, pinned, forwarded, author, text, terms, mentions) = (
        excluded.edited_at, excluded.fingerprint, excluded.pinned, excluded.forwarded,
        CASE WHEN %(grow)s THEN excluded.author ELSE old.author END,
        CASE WHEN %(grow)s OR old.text <> '' THEN excluded.text ELSE '' END,
        CASE WHEN %(grow)s OR old.text <> '' THEN excluded.terms ELSE '{{}}' END,
        CASE WHEN %(grow)s OR old.text <> '' THEN excluded.mentions END
    )
    WHERE old.channel_id = excluded.channel_id AND (
        coalesce(excluded.edited_at, '-infinity') > coalesce(old.edited_at, '-infinity')
        OR excluded.edited_at IS NOT DISTINCT FROM old.edited_at AND %(current)s
        -- A reply to the bot was stored without text, and does not become evidence when the bot's post goes.
        AND NOT (old.reply_to IS NOT NULL AND old.fingerprint = {digest("")}) AND (
            (old.fingerprint, old.pinned) <> (excluded.fingerprint, excluded.pinned)
            OR %(grow)s AND old.text = '' AND excluded.text <> ''
        )
    )
"""
_UNWANTED = f"""
    SELECT id FROM unnest(%s::bigint[], %s::bigint[], %s::bigint[]) AS new (id, channel_id, author_id)
    WHERE NOT ({_WANTED})
"""


def _version(message: Message) -> datetime | None:
    """Discord gives microseconds and its exporter milliseconds, and the same edit must tie with itself."""
    edited = message.edited_at
    return edited and edited.replace(microsecond=edited.microsecond // 1000 * 1000)


def qualified(table: str) -> str:
    """COLUMNS, for a join."""
    return ", ".join(f"{table}.{column}" for column in COLUMNS.split(", "))


def message_from(row: Sequence[Any]) -> Message:
    """From a row that starts with COLUMNS."""
    return Message(*row[:12])


class Archive:
    def __init__(self, db: Database) -> None:
        self._db, self.people, self.erasures = db, People(db), Erasures(db)

    async def store(self, messages: Sequence[Message], *, current: bool = False, grow: bool = True) -> int:
        """Keeps the newest version of each message that has not been deleted. Returns how many changed.

        A `current` copy came from Discord just now, so it also wins a tie, such as a pin or a removed embed.
        Without `grow`, messages that are already held are corrected and no text is added.
        """
        if not messages:
            return 0
        own = set(await self._db.column("SELECT id FROM accounts WHERE is_earshot"))
        messages = [replace(m, text="") if m.author_id in own or must_be_withheld(m.text) else m for m in messages]
        if grow:
            # Inside a caller's transaction this comes before any person's row, as it does in an erasure.
            await lock_channels(self._db, {message.channel_id for message in messages})
            await self.people.note_names(await self.wanted(messages))
        return await self._merge(messages, current=current, grow=grow)

    async def wanted(self, messages: Sequence[Message]) -> list[Message]:
        """Without those that are deleted, erased, past their retention or by someone who has opted out."""
        ids = [Ids(map(attrgetter(name), messages)) for name in ("id", "channel_id", "author_id")]
        unwanted = set(await self._db.column(_UNWANTED, ids))
        return [message for message in messages if message.id not in unwanted]

    async def borrow(self, messages: Sequence[Message], channel: Channel) -> list[Message]:
        """Those of a channel's messages, fetched from outside the archive, that may be used as evidence.

        Each gets a row with no words, for derived data to hang on.
        """
        usable = await self.wanted([message for message in messages if not must_be_withheld(message.text)])
        if usable and not await self.channels(Scope(frozenset([channel.id]))):
            await self.put_channels([replace(channel, name="")], live=True)
        if usable:
            await self._merge([replace(m, author="", text="") for m in usable], current=False, grow=True)
        return usable

    async def forget(self, channel_id: int, message_ids: Collection[int]) -> None:
        ids = list(message_ids)
        async with self._db.transaction():
            await lock_channels(self._db, [channel_id])
            await self._db.run("INSERT INTO deleted_messages SELECT unnest(%s::bigint[]) ON CONFLICT DO NOTHING", [ids])
            await self._db.run(f"DELETE FROM messages WHERE {BY_IDS}", [ids])

    async def forget_channel(self, channel_id: int) -> None:
        """For a channel that Discord has deleted. Its threads go with it; a category's channels do not.

        A large one is left to `finish_deleting`. Meanwhile it is in nobody's scope, as Discord no longer has it.
        """
        threads = "SELECT id FROM channels WHERE parent_id = %s AND kind IN ('thread', 'private_thread')"
        async with self._db.transaction():
            ids = [channel_id, *await self._db.column(threads, [channel_id])]
            await lock_channels(self._db, ids)
            await self._db.run("INSERT INTO deleted_channels SELECT unnest(%s::bigint[]) ON CONFLICT DO NOTHING", [ids])
        if await are_few(self._db, "channel_id = ANY(%s::bigint[])", [ids]):
            await self.clear(ids)

    async def finish_deleting(self) -> None:
        """Does the long work that deleted channels and erasures have left."""
        await self.erasures.finish()
        if ids := await self._db.column("SELECT id FROM channels JOIN deleted_channels USING (id)"):
            await self.clear(ids)

    async def clear(self, channel_ids: Collection[int]) -> None:
        """Deletes the channels' archive, leaving no tombstones. In batches, so that other writes get their turn."""
        ids = list(channel_ids)
        await delete_messages(self._db, "channel_id = ANY(%s::bigint[])", [ids])
        async with self._db.transaction():
            await lock_channels(self._db, ids)
            await self._db.run("DELETE FROM messages WHERE channel_id = ANY(%s::bigint[])", [ids])
            await self._db.run("DELETE FROM channels WHERE id = ANY(%s::bigint[])", [ids])

    async def put_channels(self, channels: Iterable[Channel], *, live: bool) -> set[int]:
        """Returns the ids of those that are in the archive, which leaves out deleted ones."""
        rows = {
            channel.id: {
                "id": channel.id,
                "server_id": channel.server_id,
                "parent_id": channel.parent_id,
                "kind": channel.kind,
                "name": channel.name,
                "terms": term_ids(channel.name) if channel.kind.is_thread else [],
                "seen_live": live,
            }
            for channel in channels
        }
        await self._db.run(
            """
            INSERT INTO channels AS old SELECT * FROM json_populate_recordset(NULL::channels, %s) new
            WHERE NOT EXISTS (
                SELECT FROM deleted_channels gone
                WHERE gone.id = new.id OR gone.id = new.parent_id AND new.kind IN ('thread', 'private_thread')
            )
            ON CONFLICT (id) DO UPDATE SET (server_id, parent_id, kind, name, terms, seen_live) = (
                excluded.server_id, excluded.parent_id, excluded.kind, excluded.name, excluded.terms, excluded.seen_live
            ) WHERE (excluded.seen_live OR NOT old.seen_live) AND old IS DISTINCT FROM excluded
            """,
            [json.dumps(list(rows.values()))],
        )
        return set(await self._db.column("SELECT id FROM channels WHERE id = ANY(%s::bigint[])", [list(rows)]))

    async def everything(self) -> Scope:
        """The operator's scope."""
        return Scope(frozenset(await self._db.column("SELECT id FROM channels EXCEPT SELECT id FROM deleted_channels")))

    async def channels(self, scope: Scope) -> dict[int, Channel]:
        query = "SELECT id, server_id, name, kind, parent_id FROM channels WHERE id = ANY(%s::bigint[])"
        rows = await self._db.rows(query, [scope.sql])
        return {id_: Channel(id_, server, name, Kind(kind), parent) for id_, server, name, kind, parent in rows}

    async def messages(self, scope: Scope, message_ids: Iterable[int]) -> list[Message]:
        rows = await self._db.rows(
            f"SELECT {COLUMNS} FROM messages WHERE {BY_IDS} AND channel_id + 0 = ANY(%s::bigint[]) AND text <> ''",
            [list(message_ids), scope.sql],
        )
        return [message_from(row) for row in rows]

    async def _merge(self, messages: Sequence[Message], *, current: bool, grow: bool) -> int:
        async with self._db.transaction() as connection:
            await connection.execute("CREATE TEMP TABLE IF NOT EXISTS incoming (LIKE messages) ON COMMIT DELETE ROWS")
            async with connection.cursor().copy(
                f"COPY incoming ({COLUMNS}, terms, mentions) FROM STDIN BINARY"
            ) as copy:
                copy.set_types(_TYPES.split())
                for m in messages:
                    head = m.id, m.channel_id, m.server_id, m.author_id, m.author, m.sent_at, m.text, m.fingerprint
                    tail = term_ids(m.text), dict(m.mentions) if m.mentions and m.text else None
                    await copy.write_row((*head, _version(m), m.reply_to, m.pinned, m.forwarded, *tail))
            await lock_channels(self._db, {message.channel_id for message in messages})
            return await self._db.run(_MERGE, {"current": current, "grow": grow})
