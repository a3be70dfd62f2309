"""What each released format stored opens whole today, as a database and as a backup."""

import os
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from bot.access.scope import DM, OPERATOR, Person
from bot.app import open_app
from bot.restoring import restore
from bot.settings import Settings, read
from bot.storage.binaries import postgres_programs

DUMPS = sorted((Path(__file__).parent / "formats").glob("*.sql"))
KEY = "Zm9ybWF0LW9uZS1maXh0dXJlLW5vdC1hLXNlY3JldCE="
# A step that moves or rewrites a column says here how to read the old rows back, as {table: query}.
MOVED = {}


def rows_of(database, columns):
    with psycopg.connect(database.conninfo) as connection:
        return {
            table: Counter(connection.execute(f"SELECT ({names})::text FROM ({MOVED.get(table, f'TABLE {table}')}) t"))
            for table, names in columns.items()
        }


def columns_of(database):
    with psycopg.connect(database.conninfo) as connection:
        query = """
            SELECT table_name, string_agg(quote_ident(column_name), ', ') FROM information_schema.columns
            WHERE table_schema = 'public' AND table_name <> 'ledger' GROUP BY 1
        """
        return dict(connection.execute(query).fetchall())


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
async def test_a_released_format_opens_whole(dump, database, environment):
    environment(SECRET_KEY=KEY, SANDBOX_ENABLED="true")
    load = [postgres_programs() / "psql", "-Xq", "--set=ON_ERROR_STOP=1", f"--file={dump}", os.environ["DATABASE_URL"]]
    subprocess.run(load, check=True, stdout=subprocess.DEVNULL)  # noqa: ASYNC221 (nothing else is running)
    columns = columns_of(database)
    stored = rows_of(database, columns)
    assert sum(map(bool, stored.values())) > 60, "most tables have rows"

    def lost():
        return {table: gone for table, rows in rows_of(database, columns).items() if (gone := stored[table] - rows)}

    async with open_app(read(Settings)):
        assert not lost()
    await restore(read(Settings), dump.with_suffix(".backup"), replace=True, without_ledger=True)
    assert not lost()

    async with open_app(read(Settings)) as app:
        [ana] = database.column("SELECT account_id FROM names WHERE name = 'Ana'")

        async def run(person, name, **arguments):
            request = await app.unprompted(person, DM, "en")
            return (await app.declared.commands[name].handler(request, **arguments)).text

        for words, found in [("reunioes", "terça-feira"), ("noon", "lunch"), ("lighthouse", "Visitors sign in")]:
            assert found in await run(OPERATOR, "search", words=words), "the stored search terms still match"
        question = await app.reader.read(replace(await app.unprompted(OPERATOR, DM, "en"), text="how much money?"))
        found = await app.memory.find(await app.archive.everything(), question, fast=True)
        assert "zlotys" in found.messages[0].text, "and so do the stored vectors"
        assert "at the aquarium" in await run(OPERATOR, "decisions")
        assert "ana@heron.example" in await run(Person(ana, "Ana"), "facts show")
        assert "needs shade" in await run(Person(ana, "Ana"), "notebook read", page="Garden")
        assert "second draft" in await run(Person(ana, "Ana"), "files read", path="plan.txt")
        [secret] = database.column("SELECT sealed FROM mcp_secrets")
        assert "the-service-token" in app.seal.open(secret)
