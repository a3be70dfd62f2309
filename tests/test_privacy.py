"""Seeing, exporting and erasing what is held about a person, and retention."""

import json
from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from cogs.privacy import dossier
from tests.chat import GENERAL, archive, said
from tests.loopback.discord import until
from tests.loopback.guild import link, user
from tests.loopback.llm import extracting, prompt_of
from tests.process import earshot
from tests.rules import CATEGORY

DELETE, OPT_OUT = "Delete everything", "Delete everything and opt out"


async def privacy(discord, person, where=None):
    return await discord.whole(await discord.command(person, "privacy", where))


async def erase(discord, person, how=DELETE, typed="DELETE"):
    return (await discord.fill_in(person, (await privacy(discord, person))[1], how, typed))["content"]


async def test_a_server_shows_counts_and_a_dm_shows_values(team, discord, running, llm):
    team.guild.post(team.ana, team.general, "The launch is on 14 March")
    async with running(team.general, **llm.settings):
        await discord.ask(team.ana, "my email is ana@heron.example")
        text, post = await privacy(discord, team.ana, team.general)
        assert post["flags"] & 64 and "heron" not in text and "14 March" not in text
        assert "archived channels: 1 (" in text and "about yourself: 1 (" in text
        assert "127.0.0.1: your question" in text and "Encrypted backups, for 14 days" in text
        await discord.press(team.ana, post, "Details by DM", team.general)
        assert "ana@heron.example" in discord.sent_to(team.ana)[0]["content"]
        assert "ana@heron.example" in (await privacy(discord, team.ana))[0]
        assert "nothing about you" in (await privacy(discord, team.bob))[0]
        assert "`/privacy` shows" in await discord.ask(team.bob, "please stop archiving my messages", team.general)

        await discord.press(team.ana, post, "Export", team.general)
        export = json.loads(discord.rest.uploads["earshot-export.json"])
        assert discord.sent_to(team.ana)[-1]["attachments"], "it holds private facts, so it goes by DM"
        assert export["facts.facts"]["rows"] == [{"kind": "email", "value": "ana@heron.example"}]
        assert [row["text"] for row in export["corpus.messages"]["rows"]] == ["The launch is on 14 March"]
        discord.rest.closed_dms.add(team.ana["id"])
        assert "could not send you a DM" in (await discord.press(team.ana, post, "Export", team.general))["content"]


async def test_an_export_leaves_out_what_the_person_can_no_longer_read(team, discord, running, llm):
    team.guild.post(team.olga, team.private, "The budget is 900 zlotys")
    async with running(team.private, **llm.settings):
        assert "zlotys" in await discord.ask(team.ana, "what is the budget?")
        team.guild.join(team.ana)
        text, post = await privacy(discord, team.ana)
        await discord.press(team.ana, post, "Export")
    everything = text + discord.rest.uploads["earshot-export.json"].decode()
    assert "what is the budget?" in everything and "zlotys" not in everything


@settings(max_examples=20)
@given(st.lists(st.integers(0, 12), min_size=1, max_size=4))
def test_a_large_export_is_split_into_whole_files_that_lose_no_row(counts):
    filler = "x" * (dossier.MOST_BYTES // 10)
    entries = [
        dossier.Entry(f"k{k}", "", "", n, [{"n": i, "text": filler} for i in range(n)]) for k, n in enumerate(counts)
    ]
    files = dossier.as_files(entries)
    found = [
        (key, row["n"]) for file in files for key, held in json.loads(file.content).items() for row in held["rows"]
    ]
    assert found == [(f"k{k}", i) for k, count in enumerate(counts) for i in range(count)]
    assert all(len(file.content) <= dossier.MOST_BYTES for file in files)


async def test_erasure_reaches_every_cog_and_nothing_comes_back(
    team, discord, running, llm, database, read_by_the_model
):
    guild = team.guild
    wilma = guild.join(user("Wilhelmina"))
    guild.post(team.bob, team.general, "The venue is the aquarium")
    llm.script = extracting(
        decisions=[{"message": "We decided", "topic": "mascot", "outcome": "a quokka"}],
        asks=[{"message": "We decided", "of": "Bob", "task": "draw the quokka"}],
        points=[{"message": "We decided", "text": "quokka chosen"}],
    )
    async with running(team.general, **llm.reading):
        mascot = guild.post(wilma, team.general, f"We decided on a quokka; <@{team.bob['id']}> please draw it")
        await read_by_the_model()
        await discord.ask(team.bob, "what did I miss today?")
        answer = await discord.reply_to(discord.say_to_bot(team.bob, "what is the mascot?", team.general))
        hers = await discord.reply_to(
            discord.say_to_bot(wilma, "where is the venue for the marmalade tasting?", team.general)
        )
        await until(lambda: hers["components"])
        await discord.press(team.bob, hers, "My full view, privately", team.general)  # which asks her question again
        await discord.ask(wilma, "call me Billie")
        await discord.command(wilma, "remind", when="in 3 hours", what="water the ficus")
        await discord.command(wilma, "suggest", team.general, idea="Add a xylophone mode")
        words = "Wilhelmina", "quokka", "marmalade", "Billie", "ficus", "xylophone"
        assert all(map(database.holds, words)) and link(mascot) in answer["content"]
        assert "deleted nothing" in await erase(discord, wilma, typed="yes") and database.holds("quokka")

    async with running(team.general, **llm.reading, FACTS_ENABLED="false", SCHEDULES_ENABLED="false"):
        assert "about yourself: 1" in (await privacy(discord, wilma))[0], "a switched-off cog still declares"
        assert "deleted everything" in await erase(discord, wilma, typed=" apagar ")
        assert not any(map(database.holds, words))
        await until(lambda: "withdrew" in answer["content"])
        guild.emit("MESSAGE_CREATE", mascot)

    async with running(team.general, **llm.reading) as app:  # which rereads the channel
        guild.post(wilma, team.general, "Back again, with biscuits")
        await until(lambda: "Back again, with biscuits" in database.texts())
        await app.archive.store([said("Wilhelmina", "an imported quokka", author_id=int(wilma["id"]))])
        assert not database.holds("quokka") and "The venue is the aquarium" in database.texts()


async def test_someone_who_opts_out_is_neither_archived_nor_remembered(team, discord, running, database, llm):
    team.guild.post(team.bob, team.general, "The launch is on 14 March")
    async with running(team.general, **llm.settings):
        await discord.command(team.ana, "remind", when="in 3 hours", what="water the ficus")
        assert "archive nothing" in await erase(discord, team.ana, OPT_OUT)
        unheard = team.guild.post(team.ana, team.general, "My pelican is called Gus")
        assert "14 March" in await discord.ask(team.ana, "when is the xylophone launch?"), "she can still ask"
        assert "opted out" in await discord.ask(team.ana, "remind me in 2 hours to stretch")
        await discord.ask(team.bob, f"what is {link(unheard)}?")
        assert "pelican" not in "".join(map(prompt_of, llm.requests))
        assert "1 member has" in (await discord.command(team.olga, "admin optouts", team.general))["content"]
        assert not any(map(database.holds, ("ficus", "pelican", "xylophone", "stretch")))
        assert not database.column("SELECT 1 FROM accounts WHERE id = %s", int(team.ana["id"]))

        await discord.press(team.ana, (await privacy(discord, team.ana))[1], "Opt back in")
        team.guild.emit("MESSAGE_CREATE", unheard)
        team.guild.post(team.ana, team.general, "Hello again")
        await until(lambda: "Hello again" in database.texts())
        assert not database.holds("pelican")


async def test_an_erasure_that_a_restart_cut_short_is_finished(app, team, running, database):
    messages = [said("Ana", f"walrus {number}") for number in range(1200)]
    await archive(app, [*messages, said("Bob", "stays")], [GENERAL], embed=False)
    await app.archive.erasures.begin(messages[0].author_id, opt_out=False)
    async with running():
        await until(lambda: database.column("SELECT finished FROM erasures") == [True])
    assert database.texts() == ["stays"] and not database.holds("walrus")


async def test_retention_deletes_old_messages_for_good(team, discord, running, database, setting):
    guild, old = team.guild, timedelta(days=40)
    thread = guild.thread(team.general, "plans")
    for place, text in ((team.general, "old walrus"), (thread, "old narwhal"), (team.private, "old minutes")):
        guild.post(team.ana, place, text, ago=old)
    guild.post(team.ana, team.general, "fresh news")
    async with running(team.general, thread, team.private):
        assert "now **0**" in (await setting("retention_days", "0", channel=team.private))["content"]
        warning = await setting("retention_days", "30")
        assert len(database.texts()) == 4 and "never archived again" in warning["content"]
        await discord.press(team.olga, warning, "Delete older messages", team.general)
        await discord.ask(team.bob, "who feeds the axolotl?", team.general)
        database.run("UPDATE turns SET request_id = 1")
        await until(lambda: database.texts() == ["old minutes", "fresh news"] and not database.holds("axolotl"))
        assert "kept for 30 days" in (await privacy(discord, team.bob, team.general))[0]
        reset = await discord.command(
            team.olga, "admin reset", team.general, setting="retention_days", channel=team.private
        )
        assert "30 days old?" in reset["content"], "falling back to the server's period would delete too"
        _, policy, _ = await earshot("policy", OPERATOR_CONTACT="ops@heron.example", CONVERSATION_RETENTION_DAYS=7)
        assert "in days: 30" in policy and "ops@heron.example" in policy and "my answers: 7 days" in policy
        assert "Nobody but Discord" in policy
        await setting("retention_days", "0")
    database.run("DELETE FROM corpus_progress")
    async with running(team.general, thread):
        assert not database.holds("walrus") and not database.holds("narwhal")


async def test_a_thread_chosen_alone_keeps_to_its_categorys_retention(team, discord, running, database, setting):
    category = team.guild.channel("records", CATEGORY)
    thread = team.guild.thread(team.guild.channel("minutes", parent=category), "2026")
    for place in (thread, team.general):
        team.guild.post(team.ana, place, f"old {place['name']}", ago=timedelta(days=40))
    async with running(thread, team.general):
        await setting("retention_days", "0", channel=category)
        await discord.press(team.olga, await setting("retention_days", "30"), "Delete older messages", team.general)
        await until(lambda: "old general" not in database.texts())
    assert database.texts() == ["old 2026"]
