"""What people asked of each other."""

import asyncio

import pytest

from tests.loopback.discord import until
from tests.loopback.guild import link, user
from tests.loopback.llm import extracting

OWED = "what do I need to do?"


@pytest.fixture
def reading(team, llm, running):
    llm.script = extracting(
        asks=[
            {"message": "the report", "of": "Bob", "task": "Send the report", "due": "2020-01-31"},
            {"message": "a room", "of": "@Bob", "task": "Book a room", "due": "soon"},
            {"message": "a room", "of": "Olga", "task": "Pay for the room"},
            {"message": "the payroll", "of": "Bob", "task": "Check the payroll"},
        ]
    )
    return running(team.general, team.private, **llm.reading)


def ask_bob(team, what, channel=None):
    return team.guild.post(team.ana, channel or team.general, f"<@{team.bob['id']}> please see to {what}")


async def test_each_side_sees_its_asks_and_a_namesake_does_not(team, discord, reading, read_by_the_model):
    other_bob = team.guild.join(user("Bob"))
    async with reading:
        team.guild.post(other_bob, team.general, "hello")
        report, room = ask_bob(team, "the report"), ask_bob(team, "a room")
        ask_bob(team, "the payroll", team.private)
        await read_by_the_model()
        owed = await discord.ask(team.bob, OWED)
        assert "Send the report (Ana asked on " in owed
        assert "**was due 31 Jan 2020**" in owed
        assert owed.index(link(report)) < owed.index(link(room))
        assert "payroll" not in owed
        assert link(room) in await discord.ask(team.bob, "what did people ask me today?")
        assert link(room) not in await discord.ask(team.bob, "o que me pediram ontem?")
        assert "Check the payroll (you asked Bob" in await discord.ask(team.ana, "what am I waiting on?")
        for nobody in (other_bob, team.ana):
            assert "no open asks" in await discord.ask(nobody, OWED)


async def test_a_tick_closes_an_ask_and_an_edit_does_not_reopen_it(team, discord, reading, read_by_the_model):
    async with reading:
        report = ask_bob(team, "the report")
        await read_by_the_model()
        team.guild.react(team.olga, report, "✅")
        team.guild.react(team.bob, report, "👍")
        assert link(report) in await discord.ask(team.bob, OWED)
        team.guild.react(team.bob, report, "✅")
        team.guild.edit(report, report["content"] + ", thanks")
        await read_by_the_model()
        assert link(report) not in await discord.ask(team.bob, OWED)
        team.guild.react(team.bob, report, "✅", added=False)
        assert link(report) in await discord.ask(team.bob, OWED)


async def test_resolve_closes_by_words_or_by_a_button(team, discord, reading, read_by_the_model):
    async with reading:
        ask_bob(team, "the report")
        ask_bob(team, "a room")
        await read_by_the_model()
        assert "no such open ask" in (await discord.command(team.olga, "resolve", which="report"))["content"]
        assert "Closed" in (await discord.command(team.ana, "resolve", which="report"))["content"]
        await discord.press(team.bob, await discord.command(team.bob, "resolve"), "1 is done")
        assert "no open asks" in (await discord.command(team.bob, "asks"))["content"]


async def test_notifications_are_opt_in_once_and_only_for_what_you_can_read(team, discord, reading, read_by_the_model):
    async with reading:
        ask_bob(team, "the report")
        await read_by_the_model()
        team.guild.post(team.olga, team.general, "hello")
        for person in (team.bob, team.olga):
            await discord.command(person, "notifications")
        ask_bob(team, "the payroll", team.private)
        room = ask_bob(team, "a room")
        [notice] = await until(lambda: discord.sent_to(team.bob))
        assert link(room) in notice["content"]
        await until(lambda: discord.sent_to(team.olga))
        team.guild.edit(room, room["content"] + " for ten")
        await read_by_the_model()
        await asyncio.sleep(1.2)
        assert discord.sent_to(team.bob) == [notice]
        assert "withdrew" in notice["content"]


@pytest.mark.parametrize("has_posted", [True, False])
async def test_an_erasure_waits_for_an_ask_that_is_being_written(team, reading, read_by_the_model, has_posted):
    async with reading as app:
        if has_posted:
            team.guild.post(team.bob, team.general, "hello")
        await app.db.run(
            "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN NEW; END';"
            "CREATE TRIGGER dawdle BEFORE INSERT ON asks FOR EACH ROW EXECUTE FUNCTION dawdle()"
        )

        async def is_writing():
            return await app.db.value(
                "SELECT true FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
            )

        ask_bob(team, "the report")
        await until(is_writing)
        await app.archive.erasures.begin(int(team.bob["id"]), opt_out=False)
        await read_by_the_model()
        assert not await app.db.rows("SELECT * FROM asks")


async def test_with_no_model_it_says_why_it_has_none(team, discord, running):
    async with running():
        assert "only when the operator has set a chat model" in await discord.ask(team.bob, OWED)
