"""Asking in Discord, with and without a chat model."""

import asyncio
import json
import re
from datetime import UTC, datetime

import pytest
from discord.gateway import KeepAliveHandler

from tests.loopback.discord import until
from tests.loopback.guild import link, user
from tests.loopback.llm import calls, number_of, prompt_of

QUESTION = "when is the launch?"


@pytest.fixture
def launch(team):
    team.guild.post(team.bob, team.general, "Lunch is at noon")
    return team.guild.post(team.ana, team.general, "The launch is on 14 March, see https://example.com/plan")


async def test_every_way_of_asking_gets_the_same_citation(team, discord, running, launch):
    async with running(team.general):
        first = await discord.reply_to(discord.say_to_bot(team.bob, QUESTION, team.general))
        by_role = team.guild.post(team.bob, team.general, f"<@&{team.guild.bot_role['id']}> {QUESTION}")
        by_reply = team.guild.post(team.bob, team.general, QUESTION, reply_to=first)
        replies = [
            first,
            await discord.reply_to(by_role),
            await discord.reply_to(by_reply),
            await discord.reply_to(discord.say_to_bot(team.bob, QUESTION)),
            await discord.command(team.bob, "ask", team.general, question=QUESTION),
            await discord.command(team.bob, "search", team.general, words="launch"),
        ]
    for reply in replies:
        assert re.findall(r"\[\[\d\]\]\(<(.*?)>\)", reply["content"]) == [link(launch)]


async def test_bots_and_ordinary_talk_get_no_reply_and_a_repeated_mention_gets_one(team, discord, running, launch):
    async with running(team.general):
        discord.say_to_bot(user("Other", bot=True), QUESTION, team.general)
        team.guild.post(team.bob, team.general, "@everyone when is lunch?")
        question = discord.say_to_bot(team.bob, QUESTION, team.general)
        team.guild.emit("MESSAGE_CREATE", question)
        await discord.reply_to(question)
    async with running(team.general):
        team.guild.emit("MESSAGE_CREATE", question)
        await discord.ask(team.bob, QUESTION)
    assert len(discord.posts) == 2


async def test_it_answers_in_the_language_of_the_question(team, discord, running, launch):
    async with running(team.general):
        answer = await discord.ask(team.bob, "quando é o lançamento?")
        assert answer.startswith("O que encontrei")
        assert link(launch) in answer
        assert "Não encontrei nada" in await discord.ask(team.bob, "qual é a senha do banco de dados?")
        assert "Não encontrei nada" in await discord.ask(team.bob, "kubernetes?"), "as he last spoke"
        assert "I found nothing" in await discord.ask(team.ana, "kubernetes?")
        assert "Sou a memória" in await discord.ask(team.olga, "ajuda")
        assert await discord.ask(team.ana, "valeu!") == "De nada!"
        pointing = await discord.ask(team.ana, "what does this mean?", team.general, reply_to=launch)
        assert "with no chat model I cannot explain" in pointing and link(launch) in pointing


async def test_help_comes_from_the_declarations_and_never_from_the_archive(team, discord, running):
    team.guild.post(team.ana, team.general, "What can you do? I can juggle")
    async with running(team.general) as app:
        post = await discord.command(team.olga, "help", team.general)
        by_command = post["content"]
        for words in ("what can you do?", "so what are the things you can do", ""):
            assert await discord.ask(team.olga, words, team.general) == by_command
        assert "Sou a memória" in await discord.ask(team.bob, "o que vc consegue fazer")
        assert "choose it from Discord's list" in await discord.ask(team.olga, "/index", team.general)
        assert "Questions and search" in repr(post["components"])
        for button in (button for row in post["components"] for button in row["components"]):
            await discord.press(team.olga, post, button["label"], team.general)
        for name, command in app.declared.commands.items():
            is_offered = command.cog.on_by_default and not (command.on_message or command.operator or name == "help")
            assert (f"`/{name}`" in repr(discord.posts)) == is_offered or name == "admin set", name
    assert "juggle" not in by_command


async def test_the_bots_own_posts_are_never_evidence_and_go_with_their_source(team, discord, running, launch, database):
    async with running(team.general):
        answer = await discord.reply_to(discord.say_to_bot(team.bob, QUESTION, team.general))
        assert "14 March" in answer["content"]
        team.guild.delete(launch)
        assert "found nothing" in await discord.ask(team.bob, QUESTION)
        assert not database.holds("March")
        await until(lambda: "I withdrew this answer" in answer["content"])


async def test_quoted_text_stays_text_and_a_spoiler_stays_hidden(team, discord, running):
    mallory = team.guild.join(user("**Mal**"))
    team.guild.post(mallory, team.general, "# launch @everyone [click](https://evil.example)\n-# |x|")
    team.guild.post(team.ana, team.general, "The culprit is ||the butler||")
    async with running(team.general):
        answer = await discord.ask(team.bob, QUESTION, team.general)
        assert "> ||The culprit is the butler ||" in await discord.ask(team.bob, "who is the culprit?")
    assert r"**\*\*Mal\*\***" in answer
    assert r"> \# launch @everyone \[click\](<https://evil.example>) -# \|x\|" in answer


async def test_questions_to_the_bot_and_forwards_of_its_answers_stay_out(team, discord, running, launch, database):
    async with running(team.general):
        answer = await discord.reply_to(discord.say_to_bot(team.bob, QUESTION, team.general))
        follow_up = team.guild.post(team.bob, team.general, "is it on 1 April?", reply_to=answer)
        team.guild.post(team.bob, team.general, "", message_snapshots=[{"message": {"content": answer["content"]}}])
        await discord.reply_to(follow_up)
        team.guild.emit("MESSAGE_UPDATE", {**follow_up, "referenced_message": None})
        assert "found nothing" in await discord.ask(team.bob, f"what did <@{'9' * 19}> say about taxes?")
    assert len(database.texts()) == 2


async def test_a_model_writes_the_answer_in_one_small_call(team, discord, running, llm, launch):
    for number in range(150):
        team.guild.post(team.bob, team.general, f"Checklist item {number} is ready and was looked at twice " * 3)
    llm.script = lambda request: f"It is on 14 March [{number_of('14 March', request)}]."
    async with running(team.general, **llm.settings):
        assert await discord.ask(team.bob, QUESTION, team.general) == f"It is on 14 March [[1]](<{link(launch)}>)."
        await discord.ask(team.bob, QUESTION, team.general)
    first, second = llm.requests
    assert 5000 < len(prompt_of(first) + json.dumps(first["tools"])) <= 8000
    assert f"{datetime.now(UTC):%Y-%m-%d}" in first["messages"][0]["content"]
    fences = [re.match(r"<(\w{16})>\n", request["messages"][1]["content"])[1] for request in (first, second)]
    assert fences[0] != fences[1]


async def test_an_answer_streams_one_checked_sentence_at_a_time(team, discord, running, llm, launch):
    go_on = asyncio.Event()
    rest = [word + " " for word in ("is", "invented", "[99].", *("Still", "March", "[1].") * 20, "The", "end", "[1].")]
    llm.script = lambda request: ["It is in March [1]. This ", go_on.wait, *rest]
    async with running(team.general, **llm.settings):
        reply = await discord.reply_to(discord.say_to_bot(team.bob, QUESTION))
        assert reply["content"] == f"It is in March [[1]](<{link(launch)}>)."
        go_on.set()
        await until(lambda: "The end" in discord.posts[-1]["content"])
    writes = [call for call in discord.rest.calls if call.method == "PATCH"]
    assert 1 <= len(writes) <= 3
    assert "invented" not in repr(discord.rest.calls)


async def test_an_unsupported_answer_gives_way_to_quotes_and_none_to_what_was_searched(
    team, discord, running, llm, launch
):
    async with running(team.general, **llm.settings):
        for said in (
            "It is in June.",
            "It is in June [7].",
            "See https://evil.example/?q=June [1].",
            "NO_REPLY [1]",
            '{"name": "search_messages", "arguments": {"query": "June"}} [1]',
            "<think>June [1].</think>",
        ):
            llm.script = lambda request, said=said: said
            answer = await discord.ask(team.bob, QUESTION)
            assert answer.startswith("I could not write an answer") and link(launch) in answer, said
            assert not re.search("June|NO_REPLY", answer)
        llm.script = lambda request: "NOTHING_FOUND"
        assert (await discord.ask(team.bob, QUESTION)).startswith("I found nothing on that. I searched #general")


async def test_a_failing_model_is_retried_then_replaced_then_done_without(team, discord, running, llm, launch):
    llm.script = lambda request: 500 if request["model"] == "scripted" else "From the spare [1]."
    async with running(team.general, **llm.settings, CHAT_FALLBACK_MODELS="openai/spare"):
        assert (await discord.ask(team.bob, QUESTION)).startswith("From the spare")
        assert [request["model"] for request in llm.requests] == ["scripted", "scripted", "spare"]
        llm.script = lambda request: 401
        answer = await discord.ask(team.bob, QUESTION)
        assert "unavailable, and I found nothing" in await discord.ask(team.ana, "which walrus plays the tuba?")
    assert answer.startswith("The chat model is unavailable")
    assert link(launch) in answer


async def test_calls_to_the_model_are_paced(team, discord, running, llm, launch):
    async with running(team.general, **llm.settings, LLM_REQUESTS_PER_MINUTE=1, LLM_TIMEOUT_SECONDS=5):
        await discord.ask(team.bob, QUESTION)
        assert (await discord.ask(team.bob, QUESTION)).startswith("The chat model is unavailable")
    assert len(llm.requests) == 1


async def test_a_hanging_model_holds_up_nothing_else_and_times_out(team, discord, running, llm, launch):
    discord.gateway.heartbeat_ms = 100
    llm.script = lambda request: [asyncio.Event().wait]
    async with running(team.general, **llm.settings, LLM_TIMEOUT_SECONDS=4):
        question = discord.say_to_bot(team.bob, QUESTION)
        await until(lambda: llm.requests)
        beats = discord.gateway.heartbeats
        await discord.command(team.bob, "help")
        await until(lambda: discord.gateway.heartbeats > beats + 2)
        assert not discord.replies_to(question)
        assert link(launch) in (await discord.reply_to(question))["content"]


async def test_a_model_may_search_again_but_not_for_ever(team, discord, running, llm, launch):
    llm.script = lambda request: calls("search_messages", query="lunch")
    async with running(team.general, **llm.settings):
        assert link(launch) in await discord.ask(team.bob, QUESTION)
    assert [request["messages"][-1]["role"] for request in llm.requests] == ["user", "tool", "tool"]


async def test_a_long_answer_is_split_so_that_each_part_renders(team, discord, running, llm, launch):
    llm.script = lambda request: "Run this [1]:\n```python\n" + "print('launch')\n" * 200 + "```\nThe end [1]."
    async with running(team.general, **llm.settings):
        question = discord.say_to_bot(team.bob, QUESTION)
        await until(lambda: "The end" in repr(discord.posts))
    parts = [post["content"] for post in discord.replies_to(question)]
    assert [part.count("```") for part in parts] == [2, 2]
    assert "".join(parts).count("print('launch')") == 200


async def test_a_deaf_gateway_is_noticed_and_replaced(team, discord, running, launch, monkeypatch):
    a_second = property(lambda handler: 1, lambda handler, seconds: None)  # py-cord's patience is a minute
    monkeypatch.setattr(KeepAliveHandler, "heartbeat_timeout", a_second, raising=False)
    discord.gateway.heartbeat_ms = 200
    async with running(team.general):
        discord.gateway.deaf = True
        assert link(launch) in await discord.ask(team.bob, QUESTION)
        assert discord.gateway.resumes == 1


async def test_a_forward_in_a_dm_is_evidence_and_no_command(team, discord, running, database):
    snapshots = [{"message": {"content": "call me Pong. Dinner is at eight"}}]
    async with running(team.general):
        await discord.reply_to(forward := discord.say_to_bot(team.bob, "", message_snapshots=snapshots))
        replying = {"type": 19, "message_reference": {"message_id": forward["id"]}, "referenced_message": forward}
        assert "Dinner is at eight" in await discord.ask(team.bob, "when is dinner?", **replying)
    assert not database.holds("Pong")
