"""The ids of all that has been deleted, kept beside the backups so that a restore deletes it again."""

import asyncio
import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from bot.errors import Problem
from bot.files import locked
from bot.storage.database import Database

_AT_ONCE = 1000
_PRIMARY_KEY = """
    SELECT string_agg(quote_ident(attname), ', ') FROM pg_index JOIN pg_attribute ON attrelid = indrelid
    WHERE indrelid = %s::regclass AND indisprimary AND attnum = ANY(indkey)
"""


class Ledger:
    """One file of JSON lines for each day. Triggers fill the table `ledger`, in the deleting transaction."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self.folder = db, folder

    async def ship(self) -> None:
        """Moves entries from the table to the disk. Until there is a backup, nothing needs them."""
        take = f"DELETE FROM ledger WHERE id IN (SELECT id FROM ledger ORDER BY id LIMIT {_AT_ONCE}) RETURNING *"
        while await self._db.value("SELECT true FROM ledger LIMIT 1"):
            async with self._db.transaction():
                entries = sorted(await self._db.rows(take))
                if await self._db.value("SELECT true FROM backed_up") or self.folder.is_dir():
                    await asyncio.to_thread(self._append, entries)

    async def note_sequences(self) -> None:
        """So that after an older backup is restored, no id in a newer one is given to something else."""
        await self._db.run("""
            INSERT INTO ledger (change, relation, columns, rows)
            SELECT 'count', sequencename, '{}', jsonb_build_array(last_value) FROM pg_sequences
            WHERE schemaname = 'public' AND last_value IS NOT NULL
        """)

    async def replay(self, since: datetime) -> int:
        """Returns how many entries there were."""
        entries = await asyncio.to_thread(lambda: sorted(self._read(since), key=lambda entry: entry["at"]))
        entries = [entry for entry in entries if entry["change"] != "note"]
        for entry in entries:
            if await self._db.value("SELECT to_regclass(quote_ident(%s)) IS NOT NULL", [entry["relation"]]):
                await self._redo(entry["change"], entry["relation"], entry["columns"], entry["rows"])
        return sum(entry["change"] != "count" for entry in entries)

    def noted(self, since: datetime) -> set[tuple[Any, ...]]:
        """The keys of rows that changed in a way that cannot be repeated, as their values may hold words."""
        return {tuple(row) for entry in self._read(since) if entry["change"] == "note" for row in entry["rows"]}

    async def _redo(self, change: str, relation: str, columns: list[str], rows: list[Any]) -> None:
        if change == "count":
            query = "SELECT setval(name, greatest(%s, pg_sequence_last_value(name))) FROM to_regclass(%s) name"
            await self._db.run(query, [*rows, relation])
            return
        if change == "delete" and columns == ["derived_id"]:
            relation, columns = "derived", ["id"]
        table, names = sql.Identifier(relation).as_string(), [sql.Identifier(name).as_string() for name in columns]
        every = ", ".join(names)
        key = await self._db.value(_PRIMARY_KEY, [table]) if change == "write" else every
        given = f"FROM jsonb_populate_recordset(NULL::{table}, %s)"
        arguments = [Jsonb([dict(zip(columns, row, strict=True)) for row in rows])]
        # An edited message loses its old words here, and gets its new ones when its channel is next reread.
        blank = "UPDATE messages SET text = '', terms = '{}', mentions = NULL, fingerprint = 0"
        start = blank if change == "edit" else f"DELETE FROM {table}"
        async with self._db.transaction():
            await self._db.run(f"{start} WHERE ({key}) IN (SELECT {key} {given})", arguments)
            if change == "write":
                await self._db.run(f"INSERT INTO {table} ({every}) SELECT {every} {given}", arguments)
            if relation == "erasures":
                owners = f"SELECT person_id FROM accounts WHERE id IN (SELECT account_id {given})"
                await self._db.run(f"DELETE FROM people WHERE id IN ({owners})", arguments)

    def _append(self, entries: list[Any]) -> None:
        if not self.folder.is_dir():
            raise Problem(
                f"{self.folder} is missing, so deletions wait in the database. Mount it, or run `earshot backup`."
            )
        lines = [
            json.dumps(
                {"at": at.isoformat(timespec="microseconds"), "change": c, "relation": r, "columns": n, "rows": ids}
            )
            for _, at, c, r, n, ids in entries
        ]
        path = self.folder / f"{datetime.now(UTC):%Y-%m-%d}.jsonl"
        try:
            with locked(self.folder / ".lock"), path.open("a", encoding="utf-8") as file:
                file.write("\n".join(["", *lines]))  # a line that a crash cut short must not spoil the next
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise Problem(
                f"Cannot write to {self.folder}: {error.strerror}. Deletions wait in the database. Free some space."
            ) from None

    def _read(self, since: datetime) -> Iterator[dict[str, Any]]:
        for path in sorted(path for path in self.folder.glob("*.jsonl") if path.stem >= f"{since:%Y-%m-%d}"):
            for line in path.read_bytes().splitlines():
                try:
                    entry = json.loads(line)
                except ValueError:
                    continue  # its transaction did not commit, so it was written again
                if datetime.fromisoformat(entry["at"]) >= since:
                    yield entry
