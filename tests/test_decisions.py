"""The decision log."""

import csv
import io
from datetime import UTC, datetime, timedelta

from bot.language.locales import day
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.llm import extracting, is_extraction
from tests.process import earshot

TOPIC = "day of the weekly meeting"
FRIDAY = {"message": "Friday it is", "proposal": "Shall we meet", "topic": TOPIC, "outcome": "Friday"}
MONDAY = {"message": "Monday instead", "topic": "weekly meeting day", "outcome": "Monday", "changes": True}
PRICE = {"message": "20 euros", "topic": "price of the Pro plan", "outcome": "20 euros"}
QUESTION = "what did we decide about the meeting?"


def agree_on_friday(team):
    proposal = team.guild.post(team.bob, team.general, "Shall we meet on Fridays?")
    return proposal, team.guild.post(team.ana, team.general, "Friday it is")


async def test_a_stretch_is_read_in_one_call_and_answered_from_with_none(
    team, discord, running, llm, read_by_the_model
):
    llm.script = extracting(decisions=[FRIDAY, PRICE, {"message": "Friday it is", "topic": 7}], asks=[])
    async with running(team.general, **llm.reading):
        _, friday = agree_on_friday(team)
        price = team.guild.post(team.olga, team.general, "Pro will cost 20 euros")
        await read_by_the_model()
        about_pricing = await discord.ask(team.bob, "What did we decide about pricing?")
        everything = await discord.ask(team.bob, "o que ficou decidido hoje?")
        assert len(llm.requests) == 1
        assert "From the decision log" not in await discord.ask(team.bob, "what did we decide about the logo?")
        assert "registro" not in await discord.ask(team.bob, "o que ficou decidido semana passada?")
    today = day("en", datetime.now(UTC))
    assert about_pricing.splitlines()[1:] == [f"1. {today}: **price of the Pro plan**: 20 euros [[1]](<{link(price)}>)"]
    assert everything.index(link(price)) < everything.index(link(friday))


async def test_history_is_told_only_as_far_as_you_may_read(team, discord, running, llm, read_by_the_model):
    team_price = {"message": "50 euros", "topic": "price of the Team plan", "outcome": "50 euros", "changes": True}
    llm.script = extracting(decisions=[FRIDAY, MONDAY, PRICE, team_price])
    async with running(team.general, team.private, **llm.reading):
        _, friday = agree_on_friday(team)
        for text in ("Pro is 20 euros", "Team is 50 euros"):
            team.guild.post(team.olga, team.general, text)
        await read_by_the_model()
        before = await discord.ask(team.bob, QUESTION)
        monday = team.guild.post(team.olga, team.private, "Let's do Monday instead")
        await read_by_the_model()
        assert await discord.ask(team.bob, QUESTION) == before
        assert await discord.ask(team.ana, QUESTION, team.general) == before
        assert "changed" not in await discord.ask(team.ana, "what did we decide about prices?")
        history = await discord.ask(team.ana, QUESTION)
    assert f"Monday (changed from Friday on {day('en', datetime.now(UTC))})" in history
    assert history.endswith(f"[[1]](<{link(monday)}>) [[2]](<{link(friday)}>)")


async def test_a_decision_goes_with_its_conclusion_or_proposal_and_outlives_bystanders(
    team, discord, running, llm, database, read_by_the_model
):
    llm.script = extracting(decisions=[FRIDAY, PRICE])
    async with running(team.general, **llm.reading):
        proposal, _ = agree_on_friday(team)
        price, aside = (team.guild.post(team.olga, team.general, text) for text in ("It is 20 euros", "Nice weather"))
        await read_by_the_model()
        for message, left in ((aside, ["Friday", "20 euros"]), (proposal, ["20 euros"]), (price, [])):
            team.guild.delete(message)
            await read_by_the_model()
            assert database.column("SELECT outcome FROM decisions ORDER BY message_id") == left


async def test_with_no_model_a_decision_is_recorded_by_hand_exported_and_reported(team, discord, running, database):
    message = team.guild.post(team.ana, team.general, "=The meeting is on Fridays")
    async with running(team.general):
        assert "does not mean that nothing was decided" in (await discord.command(team.bob, "decisions"))["content"]
        assert "Recorded" in (await discord.menu(team.bob, "Record as a decision", message))["content"]
        assert "From the decision log" in await discord.ask(team.olga, QUESTION)
        await discord.command(team.bob, "decisions", export=True)
        _, row = csv.reader(io.StringIO(discord.rest.uploads["decisions.csv"].decode("utf-8-sig")))
        assert row[2:5] == ["'=The meeting is on Fridays", "Ana", link(message)]

        team.guild.edit(message, "The meeting is on Thursdays")
        listed = await discord.command(team.ana, "decisions", team.general)
        assert "Thursdays" in listed["content"]
        assert not database.holds("Fridays")
        assert "struck" in (await discord.press(team.ana, listed, "1 is wrong", team.general))["content"]
        assert "From the decision log" not in await discord.ask(team.olga, QUESTION)


async def test_a_bystander_can_dispute_a_decision_but_not_remove_it(team, discord, running, llm, read_by_the_model):
    llm.script = extracting(decisions=[FRIDAY])
    async with running(team.general, **llm.reading):
        agree_on_friday(team)
        await read_by_the_model()
        answer = await discord.reply_to(discord.say_to_bot(team.ana, QUESTION, team.general))
        await discord.press(team.bob, answer, "1 is wrong", team.general)
        assert "someone says that this is wrong" in await discord.ask(team.ana, QUESTION)
        assert "From the decision log" not in await discord.ask(team.bob, QUESTION)


async def test_a_failed_reading_is_tried_again_and_a_models_link_is_dropped(team, discord, running, llm, database):
    llm.script = lambda request: "I would rather not"
    async with running(team.general, **llm.reading):
        agree_on_friday(team)
        await until(lambda: llm.requests)
        llm.script = extracting(decisions=[FRIDAY | {"outcome": "Friday, see https://evil.example"}])
        assert await until(lambda: database.column("SELECT outcome FROM decisions")) == ["Friday, see …"]


async def test_older_history_is_read_only_by_backfill_after_its_estimate(team, discord, running, llm, database):
    llm.script = extracting(decisions=[FRIDAY, PRICE])
    team.guild.post(team.ana, team.general, "It is 20 euros", ago=timedelta(days=90))
    team.guild.post(team.ana, team.general, "Friday it is", ago=timedelta(days=3))
    since = str(datetime.now(UTC).date() - timedelta(days=30))
    async with running(team.general, **llm.reading):
        _, output, _ = await earshot("backfill", "--since", since, typed="n\n")
        assert output.startswith("1 messages, in about 1 calls")
        assert "the price is unknown" in output
        assert not any(map(is_extraction, llm.requests))
        assert (await earshot("backfill", "--since", since, typed="y\n"))[0] == 0
        assert await until(lambda: database.column("SELECT outcome FROM decisions")) == ["Friday"]
