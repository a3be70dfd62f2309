"""Backups restore whole onto an empty machine, less what has been deleted since."""

import os
import shutil
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from bot.access.scope import OPERATOR, Person
from bot.app import open_app
from bot.errors import Problem
from bot.options import Option
from bot.restoring import restore
from bot.settings import Settings, read
from bot.storage.embedded import EmbeddedPostgres
from bot.storage.migrations import steps
from tests.archived import Archived
from tests.chat import archive, said
from tests.loopback.discord import until
from tests.process import earshot
from tests.test_privacy import OPT_OUT, erase


def contents(database):
    tables = database.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'ledger'")
    return {table: database.column(f"SELECT row::text FROM {table} row ORDER BY 1") for table in tables}


async def test_a_restore_onto_an_empty_machine_gives_the_same_database(team, discord, running, database, tmp_path):
    team.guild.post(team.ana, team.general, "The launch is on 14 March, at the aquarium")
    async with running(team.general):
        await discord.ask(team.ana, "my email is ana@heron.example")
        await discord.ask(team.ana, "when is the launch?")
    status, output, _ = await earshot("backup")
    assert status == 0 and "secret.key on another machine" in output
    copied = shutil.copytree(tmp_path / "state" / "backups", tmp_path / "copied")
    [file] = copied.glob("*.backup")
    assert b"aquarium" not in file.read_bytes() and b"PGDMP" not in file.read_bytes()

    elsewhere = {"DATABASE_URL": "", "DATA_DIR": tmp_path / "elsewhere"}
    assert "no key" in (await earshot("restore", file, **elsewhere))[2]
    elsewhere["SECRET_KEY"] = (tmp_path / "state" / "secret.key").read_text()
    assert (await earshot("restore", file, **elsewhere))[0] == 0
    server = EmbeddedPostgres(tmp_path / "elsewhere")
    try:
        assert contents(Archived(server.join())) == contents(database)
        assert "aquarium" in (await earshot("ask", "where is the launch?", **elsewhere))[1]
        assert (await earshot("backup", **elsewhere))[0] == 0, "the embedded database can be backed up too"
    finally:
        server.leave()


async def test_a_restore_deletes_again_what_went_after_the_backup(team, discord, running, database, tmp_path, setting):
    guild = team.guild
    doomed, unwanted, aging = (guild.channel(name) for name in ("doomed", "unwanted", "aging"))
    deleted, edited, _ = (guild.post(team.olga, team.general, text) for text in ("a walrus", "a narwhal", "this stays"))
    guild.post(team.bob, team.general, "a pelican")
    guild.post(team.olga, doomed, "an axolotl")
    guild.post(team.olga, unwanted, "a capybara")
    guild.post(team.olga, aging, "a mammoth", ago=timedelta(days=90))
    words = "walrus", "narwhal", "pelican", "axolotl", "capybara", "mammoth", "Nita", "ficus", "xylophone"
    async with running(team.general, doomed, unwanted, aging) as app:
        await discord.ask(team.ana, "call me Nita")
        await discord.command(team.ana, "remind", when="in 3 hours", what="water the ficus")
        await discord.ask(team.ana, "where is the xylophone?")
        file = await app.backups.make()
        assert all(map(database.holds, words))
        guild.delete(deleted)
        guild.edit(edited, "something else")
        guild.delete_channel(doomed)
        await erase(discord, team.bob, OPT_OUT)
        await discord.press(team.olga, await discord.command(team.olga, "unindex", unwanted), "Delete", unwanted)
        await discord.press(team.olga, await setting("retention_days", "30"), "Delete older messages", team.general)
        await discord.command(team.ana, "facts forget", which="preferred name")
        await discord.command(team.ana, "schedule delete", number=1)
        await discord.command(team.ana, "forget")
        await setting("blocked", "on", channel=aging)
        await setting("prompt", "Mind the heron")
        await app.options.set(Option("apps", dict, {}), {"url": "https://heron.example"}, OPERATOR, 0)
        await until(lambda: not any(map(database.holds, words)) and not database.column("SELECT 1 FROM ledger"))
        with pytest.raises(Problem, match="Stop it"):
            await restore(read(Settings), file, replace=True, without_ledger=False)
    ledger = "".join(path.read_text() for path in (file.parent / "ledger").glob("*.jsonl"))
    assert ledger and not any(word in ledger for word in (*words, "heron"))

    assert "--replace" in (await earshot("restore"))[2]
    status, output, _ = await earshot("restore", "--replace")
    assert status == 0 and f"prompt, in server {guild.id}" in output and "apps, with" in output
    assert "blocked" not in output, "which the ledger repeats"
    assert [word for word in words if database.holds(word)] == [] and database.texts() == ["this stays"]
    async with running(team.general, unwanted, aging, backfilled=False):
        await until(lambda: "something else" in database.texts())
        assert "switched me off" in (await discord.command(team.ana, "help", aging))["content"], "settings too"
        assert "opted out" in await discord.ask(team.bob, "call me Bobby")
    assert [word for word in words if database.holds(word)] == []


async def test_a_bad_backup_changes_nothing_and_old_ones_are_pruned(app, database, tmp_path, environment):
    await archive(app, [said("Ana", "this stays")], embed=False)
    await app.backups.when_due()
    await app.backups.when_due()
    [file] = app.backups.made().values()
    whole, settings = file.read_bytes(), read(Settings)
    for content, cause in [
        (whole[:-20], "damaged"),
        (whole.replace(b'"at": "2', b'"at": "3', 1), "damaged"),
        (whole.replace(b'"format": 1', b'"format": 2', 1), "newer Earshot"),
        (b"hello", "not an Earshot backup"),
    ]:
        (bad := file.with_name("bad")).write_bytes(content)
        with pytest.raises(Problem, match=cause):
            await restore(settings, bad, replace=True, without_ledger=False)
    with pytest.raises(Problem, match="--without-ledger"):
        await restore(settings, tmp_path / shutil.copy(file, tmp_path), replace=True, without_ledger=False)
    assert database.texts() == ["this stays"]

    for days in (20, 13):
        shutil.copy(file, file.with_name(f"earshot-{datetime.now(UTC) - timedelta(days=days):%Y%m%d-%H%M%S.%f}.backup"))
    await app.backups.when_due()
    assert [(datetime.now(UTC) - at).days for at in app.backups.made()] == [13, 0]

    database.run("CREATE TABLE restoring ()")
    assert "restore was cut short" in (await earshot("ask", "anything?"))[2]


async def test_a_database_from_before_options_opens_whole(database):
    earlier = {
        "core": 2,
        **dict.fromkeys(("asks", "catchup", "conversation", "corpus", "decisions", "facts", "schedules"), 1),
    }
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        connection.execute(
            "CREATE EXTENSION vector; CREATE TABLE migrations (file text, step int, PRIMARY KEY (file, step))"
        )
        for (file, number), step in steps().items():
            if number <= earlier.get(file, 0):
                connection.execute(step)
                connection.execute("INSERT INTO migrations VALUES (%s, %s)", [file, number])
        connection.execute("""
            INSERT INTO corpus_trusted_roles VALUES (1234567890123456789, 1);
            INSERT INTO people DEFAULT VALUES; INSERT INTO accounts VALUES ('discord', 5, 1);
            INSERT INTO facts (person_id, kind, value) VALUES (1, 'preferred_name', 'Nita');
            INSERT INTO messages VALUES (9, 10, 1, 5, now(), NULL, 0, NULL, false, false, 'Ana', 'Hello', '{}')
        """)
    async with open_app(read(Settings)) as app:
        [trusted] = app.memory.options
        assert app.options.of(trusted, 1) == (1234567890123456789,)
    assert database.texts() == ["Hello"] and database.holds("Nita")


async def test_going_back_and_forth_between_backups_deletes_only_what_was_deleted(app, database, tmp_path):
    async def remember(account_id, name):
        person_id = await app.archive.people.id_of(Person(account_id, ""))
        await app.db.run("INSERT INTO facts (person_id, kind, value) VALUES (%s, 'full_name', %s)", [person_id, name])

    older = await app.backups.make()
    await remember(11, "Ana")
    await remember(22, "Bob")
    newer = await app.backups.make()
    await restore(read(Settings), older, replace=True, without_ledger=False)
    await remember(22, "Bobby")

    away = app.backups.folder.rename(tmp_path / "unmounted")
    await app.archive.erasures.begin(22, opt_out=True)
    with pytest.raises(Problem, match="deletions wait"):
        await app.backups.ledger.ship()
    away.rename(app.backups.folder)
    await restore(read(Settings), newer, replace=True, without_ledger=False)
    assert database.column("SELECT value FROM facts") == ["Ana"]
