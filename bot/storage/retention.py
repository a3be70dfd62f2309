"""Deletes messages that are older than their channel keeps them."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from bot.access.directory import Directory
from bot.access.scope import Place
from bot.messages import first_id_at
from bot.options import RETENTION_DAYS, Options
from bot.storage.batches import delete_messages, lock_channels
from bot.storage.database import Database

_AUDIT_DAYS = _USAGE_DAYS = 400
_HAS_OLDER = "EXISTS (SELECT FROM messages WHERE messages.channel_id = {0}.channel_id AND id < {0}.first_id)"


class Retention:
    def __init__(self, db: Database, options: Options, directory: Directory) -> None:
        self._db, self._options, self._directory = db, options, directory

    def cutoffs(self, channel_ids: Iterable[int]) -> dict[int, int]:
        """For those of this process's channels that have a period, the lowest id that is still within it."""
        channels, now = filter(None, map(self._directory.channel, channel_ids)), datetime.now(UTC)
        periods = {c.id: self._options.get(RETENTION_DAYS, Place(c.server_id, c.id, private=False)) for c in channels}
        return {id_: first_id_at(now - timedelta(days=days)) for id_, days in periods.items() if days}

    async def apply(self) -> None:
        await self._raise_floors()
        ours = f"SELECT id FROM channels WHERE {self._directory.shards.sql('server_id')}"
        due = f"SELECT channel_id, first_id FROM floors WHERE channel_id IN ({ours}) AND {_HAS_OLDER.format('floors')}"
        for floor in await self._db.rows(due):
            await delete_messages(self._db, "channel_id = %s AND id < %s", floor)

    async def expire_records(self) -> None:
        await self._db.run(f"DELETE FROM audit WHERE at < now() - interval '{_AUDIT_DAYS} days'")
        await self._db.run(f"DELETE FROM usage WHERE at < now() - interval '{_USAGE_DAYS} days'")
        await self._db.run("DELETE FROM spending WHERE month < date_trunc('month', now())")

    async def _raise_floors(self) -> None:
        """A floor never comes down, so that what has expired stays gone if retention is lengthened."""
        if not (wanted := await self._wanted_floors()):
            return
        moved = await self._db.rows(
            f"""
            SELECT channel_id, due.first_id FROM unnest(%s::bigint[], %s::bigint[]) AS due (channel_id, first_id)
            LEFT JOIN floors USING (channel_id)
            WHERE floors.first_id IS NULL OR due.first_id > floors.first_id AND {_HAS_OLDER.format("due")}
            """,
            [list(wanted), list(wanted.values())],
        )
        if moved:
            async with self._db.transaction():
                await lock_channels(self._db, [channel_id for channel_id, _ in moved])
                await self._db.run(
                    "INSERT INTO floors SELECT * FROM unnest(%s::bigint[], %s::bigint[]) "
                    "ON CONFLICT (channel_id) DO UPDATE SET first_id = greatest(floors.first_id, excluded.first_id)",
                    list(map(list, zip(*moved, strict=True))),
                )

    async def _wanted_floors(self) -> dict[int, int]:
        """By channel. They move on once an hour."""
        await self._options.refresh()
        owns = self._directory.shards.owns
        chosen = {key: days for key, days in self._options.chosen(RETENTION_DAYS).items() if owns(key[0])}
        if not any(chosen.values()):
            return {}
        hour, wanted = datetime.now(UTC).replace(minute=0, second=0, microsecond=0), {}
        # The nearest choice holds: the channel's own, its parent's, its grandparent's, the server's.
        overridden = {server_id for server_id, channel_id in chosen if channel_id}
        for server_id, is_whole, *line in await self._db.rows(
            "SELECT c.server_id, c.kind NOT LIKE '%%thread' OR parent.id IS NOT NULL, c.id, c.parent_id, "
            "parent.parent_id FROM channels c "
            "LEFT JOIN channels parent ON parent.id = c.parent_id WHERE c.server_id = ANY(%s::bigint[])",
            [list({server_id for server_id, _ in chosen})],
        ):
            if parent := self._directory.channel(line[1] or 0):
                line[2] = parent.parent_id
            elif not is_whole and server_id in overridden:
                continue  # a thread that was chosen alone, in a category that may keep it for longer
            if days := next((chosen[server_id, id_] for id_ in (*line, 0) if (server_id, id_) in chosen), 0):
                wanted[line[0]] = first_id_at(hour - timedelta(days=days))
        return wanted
