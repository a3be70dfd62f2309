"""Joining in unasked."""

import asyncio
import json
from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from bot.access.scope import OPERATOR
from bot.options import BLOCKED
from cogs.companion.floor import HOUR, Floor
from tests.chat import said
from tests.community import choose
from tests.companion import companion, giphy, sent  # noqa: F401
from tests.loopback.discord import until
from tests.loopback.guild import link, user
from tests.loopback.llm import prompt_of
from tests.running import cog_of

# ruff: noqa: F811

REMARK = "has anyone tried the new editor?"


def floor_after(*talk):
    """Of (seconds, author, text)."""
    floor = Floor(pause=6)
    for at, author, text in talk:
        floor.hear(said(author, text), at, names_bot="Earshot" in text)
    return floor


def test_fragments_are_one_burst_which_waits_for_typing_and_is_judged_once():
    floor = floor_after((0, "Ana", "hi"), (100, "Bob", "so I"), (103, "Bob", "was thinking"))
    assert floor.take(107) is None
    floor.typing(floor.burst.author_id, 108)
    assert floor.take(117) is None
    burst = floor.take(118)
    assert (burst.words, burst.first_id < burst.last_id) == (4, True)
    assert floor.take(119) is None


def test_it_stays_out_of_quiet_channels_busy_ones_and_other_peoples_talk():
    crowd = [(90 + n, name, REMARK) for n, name in enumerate(("Ana", "Cid", "Dee"))]
    duet = [(90 + n, ("Ana", "Bob")[n % 2], REMARK) for n in range(7)]
    assert floor_after((0, "Ana", "hi"), (100, "Bob", REMARK)).take(106)
    assert not floor_after((0, "Ana", "hi"), (100, "Bob", REMARK)).take(200), "the moment has passed"
    assert not floor_after((0, "Ana", "hi"), (1000, "Bob", REMARK)).take(1006)
    for busy in (crowd, duet):
        assert not floor_after(*busy, (100, "Bob", REMARK)).take(106)
        assert floor_after(*busy, (100, "Bob", "Earshot, thoughts?")).take(106)
    assert floor_after((80, "Bob", ""), *crowd, (100, "Bob", "and why?")).take(106), "he was talking to the bot"
    for text in ("lol", "https://a.example/b c", f"@Ana {REMARK}", f"!play {REMARK}"):
        assert not floor_after((0, "Ana", "hi"), (100, "Bob", text)).take(106)


def test_after_speaking_it_keeps_its_cooldown_even_when_named():
    floor = floor_after((0, "Bob", "hello Earshot"))
    floor.spoke(floor.take(6), 6, cooldown=300)
    for at, is_heard in ((100, False), (310, True)):
        floor.hear(said("Bob", "hello Earshot"), at, names_bot=True)
        assert bool(floor.take(at + 6)) == is_heard


@given(st.lists(st.tuples(st.integers(0, 40), st.sampled_from("ABC"), st.booleans()), min_size=30, max_size=80))
def test_whatever_is_said_in_a_busy_hour_at_most_one_message_in_ten_gets_a_look(talk):
    floor, now, looks = Floor(pause=0), 0, 0
    for gap, author, names_bot in talk:
        floor.hear(said(author, REMARK), now := now + gap, names_bot=names_bot)
        looks += bool(floor.take(now))
    assert now < HOUR
    assert looks <= len(talk) / 10


def is_a_pick(request):
    return "considerate member" in sent(request)


def picking(reply="CHAT: I like it!", **pick):
    return lambda request: json.dumps(pick) if is_a_pick(request) else reply


def opening(team, text=REMARK, by=None):
    """A new channel in which someone has spoken, and then someone else."""
    channel = team.guild.channel("lounge")
    team.guild.post(team.ana, channel, "morning")
    return team.guild.post(by or team.bob, channel, text)


async def test_it_replies_reacts_or_sends_a_gif_and_nobodys_words_leave(team, discord, llm, companion, giphy):
    guild, general = team.guild, team.general
    guild.post(team.ana, team.private, "The new editor is called zanzibar")
    async with companion(team.private, **giphy.settings, COMPANION_PAUSE_SECONDS=0.7) as app:
        await choose(app, team.guild, ambient="on")
        guild.emit("GUILD_EMOJIS_UPDATE", {"emojis": [{"id": "77", "name": "parrot"}]})
        guild.post(team.bob, general, "morning")
        guild.post(team.ana, general, "has anyone here tried")
        guild.emit("TYPING_START", {"channel_id": general["id"], "user_id": team.ana["id"]})
        await asyncio.sleep(1.5)
        assert not llm.requests
        llm.script = picking("CHAT: I like it :parrot:\nWe decided to buy it.", action="reply")
        last = guild.post(team.ana, general, "the new editor?")
        [post] = await until(lambda: discord.posts)
        assert post["content"].startswith("I like it <:parrot:77>\n-# ") and "buy" not in post["content"]
        assert post["message_reference"]["message_id"] == last["id"]
        pick, writing = llm.requests
        assert is_a_pick(pick)
        assert prompt_of(writing).endswith("Question: has anyone here tried the new editor?")
        assert not writing.get("tools")
        assert "zanzibar" not in repr(llm.requests)
        guild.post(team.ana, general, "Earshot is in its cooldown now")

        slow = asyncio.Event()
        llm.script = lambda request: [slow.wait, "{}"]
        opening(team, "a slow look here holds up no other channel")
        await until(lambda: len(llm.requests) == 3)
        for name, emoji in ((":parrot:", "parrot:77"), ("❤", "❤️")):
            llm.script, remark = picking(action="react", emoji=name), opening(team)
            await until(lambda remark=remark, emoji=emoji: (remark["id"], emoji) in discord.rest.reactions)
        slow.set()

        llm.script = picking(action="gif", gif="popcorn")
        opening(team)
        await until(lambda: discord.posts[-1].get("embeds"))
        assert discord.posts[-2]["content"] == "-# Powered by GIPHY"
        giphy.ratings, llm.script = [], picking(action="gif", gif="shrug")
        opening(team)
        await until(lambda: discord.posts[-1]["content"].startswith("I like it!"))
        assert [search["q"] for search in giphy.searches] == ["popcorn", "shrug"]
        assert sum(map(is_a_pick, llm.requests)) == 6, "and none in its cooldown"
        assert not await app.db.value("SELECT count(*) FROM usage WHERE person_id IS NOT NULL OR server_id = 0")


async def test_shadow_mode_shows_moderators_what_it_would_have_done(team, discord, llm, companion, giphy, database):
    guild, general, shy = team.guild, team.general, team.guild.join(user("Shy"))

    async def look_at(script, **remark):
        count, llm.script = len(database.column("SELECT 1 FROM companion_shadows")), script
        message = opening(team, **remark)
        await until(lambda: len(database.column("SELECT 1 FROM companion_shadows")) > count)
        return message

    async def review(person=team.olga):
        return (await discord.command(person, "shadow", general))["content"]

    async with companion(**giphy.settings, COMPANION_PAUSE_SECONDS=0.1) as app:
        opening(team, "ambient mode is still off here")
        assert "considered nothing" in await review()
        await discord.command(team.olga, "admin set", general, setting="ambient", value="shadow")
        await app.archive.erasures.begin(int(shy["id"]), opt_out=True)
        await app.options.set(BLOCKED, True, OPERATOR, int(guild.id), int(team.private["id"]))
        opening(team, "I opted out, Earshot", by=shy)
        opening(team, "I am another bot, Earshot", by=guild.join(user("Robot", bot=True)))
        guild.post(team.ana, team.private, "it is blocked here, Earshot")
        guild.post(team.ana, general, "this came late, Earshot", ago=timedelta(minutes=5))

        remark = await look_at(picking("CHAT: Sounds marvellous!", action="reply"))
        assert len(llm.requests) == 2
        await look_at(picking(action="gif", gif="popcorn"))
        for unusable in (
            picking(action="gif", gif="the new editor"),
            picking(action="react", emoji="🖕"),
            lambda r: "?",
        ):
            await look_at(unusable)

        async def interrupt():
            guild.post(team.ana, list(guild.channels.values())[-1], "yes")
            await until(lambda: list(cog_of(app, "companion")._floors.values())[-1].burst)

        await look_at(lambda request: '{"action": "reply"}' if is_a_pick(request) else [interrupt, "CHAT: Too late."])
        assert (discord.rest.reactions, giphy.searches, [p for p in discord.posts if "token" not in p]) == ([], [], [])
        assert "needs Manage Messages" in await review(team.bob)
        shown = await review()
        [(tokens, dollars)] = await app.db.rows("SELECT sum(tokens_in + tokens_out), sum(dollars) FROM usage")
        assert f"considered 6 messages, for {tokens} tokens and about ${dollars:.4f}. Silences: 4." in shown
        assert f"<{link(remark)}>: I would have replied" in shown
        assert "> Sounds marvellous!" in shown
        assert "a GIF for “popcorn”" in shown
        guild.delete(remark)
        assert "marvellous" not in await review()
    assert not database.holds("marvellous")
