"""Digests."""

import json
import re
from datetime import timedelta

from bot.app import open_app
from bot.settings import Settings, read
from tests.chat import answer, archive, said
from tests.loopback.guild import link
from tests.loopback.llm import extracting, prompt_of

POINTS = [
    {"message": "ship on Friday", "kind": "decision", "text": "Shipping is on Friday"},
    {"message": "has the keys", "kind": "question", "text": "Who has the keys?"},
    {"message": "review my patch", "kind": "request", "text": "Ana wants a review"},
    {"message": "a million users", "kind": "highlight", "text": "A million users"},
    {"message": "the layoffs", "kind": "highlight", "text": "Layoffs"},
]


async def test_a_digest_has_cited_sections_and_is_made_once(team, discord, running, llm, database):
    infra, llm.script = team.guild.channel("infra"), extracting(points=POINTS)
    posts = [team.guild.post(team.ana, infra, f"So, {point['message']}") for point in POINTS[:3]]
    team.guild.post(team.ana, team.general, "We have a million users")
    team.guild.post(team.ana, team.private, "About the layoffs")
    async with running(infra, team.general, team.private, **llm.settings):
        digest = await discord.ask(team.bob, "what did I miss in #infra this week?")
        assert re.findall(r"\*\*(.*)\*\*", digest) == ["Decisions", "Open questions", "Requests"]
        assert all(link(post) in digest for post in posts)
        assert "Shipping" in (await discord.command(team.ana, "catchup", channel=infra, period="today"))["content"]
        assert len(llm.requests) == 1

        assert "Layoffs" in await discord.ask(team.olga, "what did I miss?")
        everywhere = await discord.ask(team.bob, "o que eu perdi?")
        assert "**Destaques**\n- A million users (#general)" in everywhere
        assert "Layoffs" not in everywhere
        hidden, missing = [
            await discord.ask(team.bob, f"what did I miss in #{name}?") for name in ("staff-room", "nope")
        ]
        assert hidden == missing

        team.guild.delete(posts[0])
        after = await discord.ask(team.bob, "what did I miss in #infra this week?")
        assert "Who has the keys?" in after
        assert not database.holds("Shipping")


async def test_by_default_it_starts_where_you_last_spoke_or_else_yesterday(team, discord, running):
    old, _, new = (
        team.guild.post(person, team.general, text, ago=timedelta(hours=hours))
        for person, text, hours in ((team.ana, "old news", 100), (team.bob, "bye", 90), (team.ana, "new news", 80))
    )
    team.guild.post(team.bob, team.general, "morning, I am back")
    async with running(team.general):
        digest = await discord.ask(team.bob, "what did I miss?")
        assert (link(old) in digest, link(new) in digest) == (False, True)
        assert (await discord.ask(team.olga, "catch me up")).startswith("1 message from")
        assert "no archived messages" in await discord.ask(team.olga, "what did I miss in 2019?")
        for period, count in (("85h", 2), ("7 dias", 4)):
            assert (await discord.command(team.olga, "catchup", period=period))["content"].startswith(f"{count} mess")


async def test_with_no_model_it_lists_the_most_answered_and_the_log(team, discord, running):
    quiet = team.guild.post(team.ana, team.general, "Anyone for chess?")
    busy = team.guild.post(team.ana, team.general, "Which database should we use?")
    thread = team.guild.thread(team.general, "databases", starter=busy)
    *_, settled = (team.guild.post(team.olga, thread, text) for text in ("Redis", "Hmm", "Postgres, final"))
    async with running(team.general, thread):
        await discord.menu(team.olga, "Record as a decision", settled)
        digest = await discord.ask(team.bob, "what did I miss?")
    assert "**Decisions**\n- Postgres, final" in digest
    assert "Ana: Which database should we use? (#general, 3 answers)" in digest
    assert digest.index(link(busy)) < digest.index(link(quiet))


async def test_a_failing_model_gives_way_to_the_list_and_says_so(team, discord, running, llm):
    post, llm.script = team.guild.post(team.ana, team.general, "Big news"), lambda request: 401
    async with running(team.general, **llm.settings):
        digest = await discord.ask(team.bob, "what did I miss?")
    assert "could not summarise 1 of them" in digest
    assert link(post) in digest


async def test_a_week_of_ten_thousand_messages_is_covered_whole_and_then_reused(llm, database, environment):
    environment(**llm.settings)
    llm.script = lambda request: json.dumps({"points": [{"message": 1, "text": "Something happened"}]})
    week = [
        said("Ana", f"m{n}: an ordinary message of an ordinary length", ago=timedelta(seconds=50 * n))
        for n in range(10_000)
    ]
    async with open_app(read(Settings)) as app:
        await archive(app, week, embed=False)
        assert (await answer(app, "what did I miss in the last 7 days?")).text.startswith("10000 messages")
        assert len(set(re.findall(r" m\d+:", " ".join(map(prompt_of, llm.requests))))) == 10_000
        assert len(llm.requests) <= 30
        llm.requests.clear()
        await archive(app, [said("Ana", "one more", ago=timedelta())], embed=False)
        await answer(app, "what did I miss in the last 3 days?")
    [request] = llm.requests
    assert "one more" in prompt_of(request)
    assert "ordinary message" not in prompt_of(request)
