"""Applies the numbered steps in sql/, each once. A switched-off cog keeps its schema."""

import re
from typing import Any

import psycopg
from psycopg import sql

from bot.errors import Problem, first_line
from bot.files import ROOT

_STEP = re.compile(r"^-- step (\d+)\b.*$", re.MULTILINE)
_LOCK = 0x6561_7273_686F_74  # "earshot"


def steps() -> dict[tuple[str, int], str]:
    found = {}
    for path in sorted((ROOT / "sql").glob("*.sql"), key=lambda path: (path.stem != "core", path.stem)):
        _, *parts = _STEP.split(path.read_text(encoding="utf-8"))
        found.update({(path.stem, int(number)): step for number, step in zip(parts[::2], parts[1::2], strict=True)})
    return found


async def migrate(connection: psycopg.AsyncConnection[Any], schema: str | None) -> None:
    try:
        async with connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
            await _require_pgvector(connection)
            if schema:
                switch = "CREATE SCHEMA IF NOT EXISTS {0}; SET LOCAL search_path = {0}, public"
                await connection.execute(sql.SQL(switch).format(sql.Identifier(schema)))
            await _apply(connection)
    except psycopg.OperationalError:
        raise  # nothing is wrong with the set-up, and nothing was changed
    except psycopg.Error as error:
        raise Problem(
            f"Cannot set up the database: {first_line(error)}. "
            "Earshot needs a database of its own, with pgvector, in which it may create tables."
        ) from None


async def _require_pgvector(connection: psycopg.AsyncConnection[Any]) -> None:
    await connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    found = await connection.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    [(version,)] = await found.fetchall()
    if tuple(map(int, version.split(".")[:2])) < (0, 8):
        raise Problem(f"The database has pgvector {version}. Install 0.8 or later, then ALTER EXTENSION vector UPDATE.")


async def _apply(connection: psycopg.AsyncConnection[Any]) -> None:
    await connection.execute("CREATE TABLE IF NOT EXISTS migrations (file text, step int, PRIMARY KEY (file, step))")
    applied = set(await (await connection.execute("SELECT file, step FROM migrations")).fetchall())
    known = steps()
    if applied - known.keys():
        raise Problem("The database was written by a newer Earshot. Upgrade this one; nothing was changed.")
    for name, step in known.items():
        if name not in applied:
            await connection.execute(step.encode())
            await connection.execute("INSERT INTO migrations VALUES (%s, %s)", name)
