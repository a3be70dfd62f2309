"""What gets into the archive, and what leaves it."""

import asyncio
from datetime import timedelta

from tests.loopback.discord import until
from tests.loopback.guild import link, snowflake, user
from tests.loopback.rest import Refusal
from tests.rules import CATEGORY, FORUM, HISTORY, NEWS, VIEW, VOICE


async def test_nothing_is_archived_until_it_is_chosen(team, discord, running, database):
    team.guild.post(team.ana, team.general, "The old password was marmalade")
    async with running():
        team.guild.post(team.ana, team.general, "The new password is marmalade too")
        assert "`/index`" in await discord.ask(team.bob, "what is the password?", team.general)
    assert not database.holds("marmalade")
    assert not database.holds("general")


async def test_a_category_brings_every_kind_of_channel_and_its_public_threads(team, running, database):
    guild, category = team.guild, team.guild.channel("work", CATEGORY)
    text, voice, news, forum = (guild.channel(f"c{kind}", kind, parent=category) for kind in (0, VOICE, NEWS, FORUM))
    places = {
        "text": text,
        "voice": voice,
        "news": news,
        "post": guild.thread(forum, "a post"),
        "thread": guild.thread(text, "a thread"),
        "old thread": guild.thread(text, "an old thread", archived=True),
    }
    for words, place in {**places, "outside": team.general, "private": guild.thread(text, "p", invited=[])}.items():
        guild.post(team.olga, place, words)
    async with running(category):
        await until(lambda: len(database.texts()) == len(places))
        guild.post(team.olga, guild.channel("later", parent=category), "later")
        await until(lambda: "later" in database.texts())
    assert set(database.texts()) == {*places, "later"}


async def test_a_forum_with_more_archived_posts_than_a_page_is_read_whole(team, discord, running, database):
    forum, discord.threads_a_page = team.guild.channel("help", FORUM), 4
    for number in range(10):
        team.guild.post(team.bob, team.guild.thread(forum, f"post {number}", archived=True), f"question {number}")
    async with running(forum):
        await until(lambda: len(database.texts()) == 10)


async def test_it_stores_what_people_see(team, running, database):
    guild, hook = team.guild, user("CI", bot=True)
    guild.join(team.bob, nick="Bobby")
    embed = {"type": "rich", "title": "Build failed", "fields": [{"name": "Branch", "value": "main"}]}
    poll = {"question": {"text": "Lunch?"}, "answers": [{"poll_media": {"text": dish}} for dish in ("Soup", "Pie")]}
    guild.post(team.ana, team.general, f"<@{team.bob['id']}> and <@&{team.staff['id']}> <:wave:123>")
    guild.post(hook, team.general, "", embeds=[embed], webhook_id=hook["id"])
    guild.post(team.ana, team.general, "", poll=poll)
    guild.post(team.ana, team.general, "", attachments=[{"filename": "plan.pdf"}])
    guild.post(team.ana, team.general, "nul\0 and \ud83d half")
    guild.post(team.ana, team.general, "joined the server", type=7)
    async with running(team.general):
        assert database.texts() == [
            "@Bobby and @staff :wave:",
            "Build failed\nBranch: main",
            "[poll] Lunch? (Soup / Pie)",
            "[file] plan.pdf",
            "nul and ? half",
        ]


async def test_a_forward_is_searchable_and_is_not_the_forwarders_words(team, discord, running):
    snapshot = {"message": {"content": "The venue closes at midnight"}}
    forward = team.guild.post(team.ana, team.general, "", message_snapshots=[snapshot])
    team.guild.post(team.ana, team.general, "Good morning")
    async with running(team.general):
        answer = await discord.ask(team.bob, "when does the venue close?")
        assert link(forward) in answer
        assert "Forwarded by **Ana**" in answer
        assert link(forward) not in await discord.ask(team.bob, "what did Ana say about the venue?")


async def test_backfill_runs_newest_first_and_survives_a_429_and_a_stop(team, discord, running, database):
    texts = [f"n{number}" for number in range(450)]
    for number, text in enumerate(texts):
        team.guild.post(team.ana, team.general, text, ago=timedelta(minutes=500 - number))
    pages = []

    async def interfere(call):
        if call.path.endswith("/messages"):
            pages.append(call)
            if len(pages) == 2:
                raise Refusal(429, Via="1.1 google")
            if len(pages) == 4:
                await asyncio.Event().wait()

    discord.rest.interfere = interfere
    async with running(team.general, backfilled=False):
        await until(lambda: len(pages) == 4)
        assert pages[2].at - pages[1].at >= 0.2
        assert database.texts() == texts[-200:]
        assert "still reading" in (await discord.command(team.bob, "channels", team.general))["content"]
    async with running(team.general):
        assert pages[3].query in [page.query for page in pages[4:6]], "it resumes where it stopped"
        assert database.texts() == texts
        assert "450 messages, complete" in (await discord.command(team.bob, "channels", team.general))["content"]


async def test_edits_and_deletions_apply_at_once_and_leave_no_words(team, discord, running, database):
    guild = team.guild
    posts = [
        guild.post(team.ana, team.general, f"The code word is {word}")
        for word in ("quince", "medlar", "loquat", "damson")
    ]
    async with running(team.general):
        guild.edit(posts[0], "The code word is persimmon")
        guild.delete(posts[1])
        guild.delete(*posts[2:])
        answer = await discord.ask(team.bob, "what is the code word?")
    assert "persimmon" in answer
    assert database.texts() == ["The code word is persimmon"]
    assert not any(database.holds(word) or word in answer for word in ("quince", "medlar", "loquat", "damson"))


async def test_a_partial_update_is_fetched_whole(team, running, database):
    message = team.guild.post(team.ana, team.general, "before")
    async with running(team.general):
        message |= {"content": "after", "edited_timestamp": message["timestamp"]}
        team.guild.emit("MESSAGE_UPDATE", {"id": message["id"], "channel_id": message["channel_id"]})
        await until(lambda: database.texts() == ["after"])


async def test_a_deleted_channel_takes_its_threads_and_a_late_event_brings_nothing_back(
    team, discord, running, database
):
    doomed = team.guild.channel("doomed")
    thread, other = team.guild.thread(doomed, "kumquat plans"), team.guild.thread(team.general, "side")
    posts = [team.guild.post(team.ana, place, "kumquat season") for place in (doomed, thread, other)]
    async with running(doomed, thread, other, team.general):
        team.guild.delete_channel(doomed)
        team.guild.delete_channel(other)
        for post in posts:
            team.guild.emit("MESSAGE_CREATE", post)
        await discord.ask(team.bob, "help")
        assert not database.holds("kumquat")


async def test_what_happened_during_downtime_is_reconciled(team, discord, running, database):
    guild, gone = team.guild, team.guild.channel("gone")
    thread = guild.thread(team.general, "old", archived=True)
    old = [guild.post(team.ana, team.general, f"rhubarb {n}", ago=timedelta(days=9 - n)) for n in range(2)]
    for number in range(120):
        guild.post(team.bob, team.general, f"n{number}")
    for place in (gone, thread):
        guild.post(team.ana, place, "rhubarb elsewhere")
    secret = guild.post(team.olga, team.private, "The bonus is 900 euros")
    async with running(team.general, team.private, gone, thread):
        assert link(secret) in await discord.ask(team.ana, "how much is the bonus?")
    guild.delete(old[0])
    guild.edit(old[1], "celery instead")
    guild.post(team.ana, team.general, "posted meanwhile")
    guild.delete_channel(gone)
    guild.delete_channel(thread)
    guild.join(team.ana)
    async with running(team.general, team.private, backfilled=False):
        assert link(secret) not in await discord.ask(team.ana, "how much is the bonus?")
        await until(lambda: not database.holds("rhubarb"))
        await until(lambda: {"celery instead", "posted meanwhile"} <= set(database.texts()))


async def test_a_channel_that_is_no_longer_chosen_still_forgets(team, running, database):
    kept, deleted = (team.guild.post(team.ana, team.general, text) for text in ("kept", "deleted"))
    async with running(team.general):
        pass
    team.guild.delete(deleted)
    team.guild.post(team.ana, team.general, "never archived")
    async with running():
        await until(lambda: database.texts() == ["kept"])
        team.guild.edit(kept, "corrected")
        await until(lambda: database.texts() == ["corrected"])


async def test_losing_access_hides_a_channel_tells_an_admin_and_deletes_nothing(team, discord, running, database):
    post = team.guild.post(team.ana, team.general, "The offsite is in Lisbon")
    async with running(team.general):
        for lost in (VIEW, HISTORY):
            team.guild.overwrite(team.general, discord.bot, deny=lost)
            assert link(post) not in await discord.ask(team.bob, "where is the offsite?")
            inbox = discord.dm_with(team.olga["id"])["id"]
            told = await until(lambda: [p for p in discord.posts if p["channel_id"] == inbox])  # noqa: B023
            assert "nothing was deleted" in told[0]["content"]
            missed = team.guild.post(team.ana, team.general, f"missed {lost}")
            team.guild.overwrite(team.general, discord.bot)
            assert link(post) in await discord.ask(team.bob, "where is the offsite?")
            await until(lambda: missed["content"] in database.texts())  # noqa: B023


async def test_an_empty_page_is_not_taken_for_deletion(team, discord, running, database):
    team.guild.post(team.ana, team.general, "still here")
    async with running(team.general):
        pass

    async def deny_without_an_event(call):
        if call.path.endswith("/messages"):
            team.general["permission_overwrites"] = [{"id": discord.bot["id"], "allow": 0, "deny": HISTORY}]

    discord.rest.interfere = deny_without_an_event
    async with running(team.general):
        await until(lambda: any("/messages/" in call.path for call in discord.rest.calls))
        await discord.ask(team.bob, "help")
    assert database.texts() == ["still here"]


async def test_a_mistaken_channel_id_is_reported(team, running, caplog):
    mistake = {"id": snowflake()}
    async with running(mistake, backfilled=False):
        await until(lambda: f"INDEXED_CHANNEL_IDS has {mistake['id']}" in caplog.text)


async def test_a_dropped_gateway_resumes_and_misses_nothing(team, discord, running, database):
    async with running(team.general):
        discord.gateway.deaf = True
        team.guild.post(team.ana, team.general, "said while away")
        await discord.gateway.drop()
        await until(lambda: database.texts() == ["said while away"])
        assert (discord.gateway.identifies, discord.gateway.resumes) == (1, 1)


async def test_an_odd_message_holds_up_no_other(team, running, database):
    embeds = [{"type": "rich", "url": "https://ci.example/7", "description": f"Approved by <@{team.ana['id']}>"}]
    team.guild.post(team.bob, team.general, "<t:-99999999999> <t:86400:R>")
    team.guild.post(user("CI", bot=True), team.general, "https://ci.example/7", embeds=embeds)
    async with running(team.general):
        assert database.texts() == [
            "<t:-99999999999> 1970-01-02 00:00 UTC",
            "https://ci.example/7\nApproved by @Ana\nhttps://ci.example/7",
        ]


async def test_a_short_page_is_not_taken_for_the_channels_start(team, discord, running, database):
    posts = [team.guild.post(team.ana, team.general, f"n{number}") for number in range(30)]
    async with running(team.general):
        pass
    team.guild.delete(posts[19], posts[0])

    async def shorten(call):
        if "limit" in call.query:
            call.query["limit"] = "10"

    discord.rest.interfere = shorten
    async with running(team.general):
        await until(lambda: "n0" not in database.texts())
    assert len(database.texts()) == 28
