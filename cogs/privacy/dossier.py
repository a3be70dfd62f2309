"""Everything that is held about one person, read by the cogs' own declarations."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from psycopg.rows import dict_row
from pydantic_core import to_json

from bot.access.scope import DM, OPERATOR
from bot.app import App
from bot.cog import Held, InWords
from bot.policy import holdings
from bot.turn import File, Request

MOST_BYTES = 9_000_000  # Discord takes 10 MiB


@dataclass(frozen=True)
class Entry:
    key: str
    name: str
    kept: str
    count: int
    rows: list[dict[str, Any]]
    in_words: InWords | None = None


async def gather(app: App, request: Request, most_rows: int | None) -> list[Entry]:
    """With `most_rows` of 0, only counts. With None, every row."""
    person = request.person
    scope = request.scope if person == OPERATOR else await app.scope(person, DM)
    person_id = await app.db.value("SELECT person_id FROM accounts WHERE id = %s", [person.id])
    arguments, entries = {"person": person_id or 0, "account": person.id, "scope": scope.sql}, []
    for cog, held, name, kept in holdings(app, request.locale):
        count = await app.db.value(f"SELECT count(*) FROM ({held.query}) held", arguments)
        rows = await _rows(app, held, arguments, most_rows) if count and most_rows != 0 else []
        entries.append(Entry(f"{cog}.{held.kind}", name, kept, count, rows, held.in_words))
    return entries


async def _rows(app: App, held: Held, arguments: dict[str, Any], most: int | None) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    async with app.db.connection() as connection, connection.cursor(row_factory=dict_row) as cursor:
        await cursor.execute(f"SELECT * FROM ({held.query}) held LIMIT {most or 'ALL'}".encode(), arguments)
        while some := await cursor.fetchmany(1000):
            rows += [{c: _readable(app, c, value, held.sealed) for c, value in row.items()} for row in some]
            await asyncio.sleep(0)  # they have all arrived, so nothing else would let the event loop turn
    return rows


def as_files(entries: list[Entry]) -> list[File]:
    """JSON: one file or, if that would be too large, several of the same shape."""
    parts = _parts([entry for entry in entries if entry.rows])
    return [File(f"earshot-export{f'-{n}' * (len(parts) > 1)}.json", part) for n, part in enumerate(parts, 1)]


def _parts(entries: list[Entry]) -> list[bytes]:
    held = {entry.key: {"what": entry.name, "kept": entry.kept, "rows": entry.rows} for entry in entries}
    whole = to_json(held, indent=1, fallback=str)
    rows = [(entry, row) for entry in entries for row in entry.rows] if len(whole) > MOST_BYTES else []
    if len(rows) < 2:
        return [whole]
    halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    split = [[replace(e, rows=[row for owner, row in half if owner is e]) for e in entries] for half in halves]
    return [part for half in split for part in _parts([entry for entry in half if entry.rows])]


def _readable(app: App, column: str, value: Any, sealed: tuple[str, ...]) -> Any:
    if column in sealed and isinstance(value, str) and value.isascii():
        return app.seal.open(value) or value
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return str(value) if column.endswith("id") and value is not None else value  # JSON's numbers cannot hold an id
