"""Follow-ups, forgetting, and asking again for another audience."""

import pytest

from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.llm import number_of, prompt_of, repeat_everything
from tests.loopback.rest import EPHEMERAL


@pytest.fixture
def talk(team):
    rooms = [team.guild.channel(f"room{number}") for number in range(4)]
    texts = [
        "The offsite is in Lisbon",
        "The offsite costs 300 euros a head",
        "The conference is in Oslo",
        "The conference costs 900 euros a head",
    ]
    return rooms, [team.guild.post(team.ana, room, text) for room, text in zip(rooms, texts, strict=True)]


def first_cited(text):
    return text.partition("](<")[2].partition(">")[0]


async def test_a_follow_up_continues_each_persons_own_question(team, discord, running, talk):
    rooms, (_, offsite, _, conference) = talk
    async with running(*rooms):
        await discord.ask(team.bob, "where is the offsite?", team.general)
        answer = await discord.reply_to(discord.say_to_bot(team.ana, "where is the conference?", team.general))
        assert first_cited(await discord.ask(team.bob, "how much does it cost?", team.general)) == link(offsite)
        assert first_cited(await discord.ask(team.ana, "e quanto custa?", team.general)) == link(conference)
        by_reply = team.guild.post(team.bob, team.general, "how much does it cost?", reply_to=answer)
        assert first_cited((await discord.reply_to(by_reply))["content"]) == link(conference)


async def test_a_follow_up_with_a_new_subject_leaves_the_old_one(team, discord, running, talk):
    async with running(*talk[0]):
        await discord.ask(team.bob, "how much does the offsite cost?")
        assert first_cited(await discord.ask(team.bob, "what about the conference?")) == link(talk[1][3])


async def test_a_reply_chain_is_read(team, discord, running, llm):
    first = team.guild.post(team.ana, team.general, "The build broke on the arm runner")
    second = team.guild.post(team.olga, team.general, "Again?", reply_to=first)
    llm.script = lambda request: f"It broke [{number_of('arm runner', request)}]."
    async with running(**llm.settings):
        assert link(first) in await discord.ask(team.bob, "what is this about?", team.general, reply_to=second)


async def test_memory_interprets_but_is_no_source_and_goes_with_access(team, discord, running, llm, database):
    secret = team.guild.post(team.olga, team.private, "The bonus is 900 euros")
    team.guild.post(team.olga, team.general, "Payday is on the 25th")
    llm.script = lambda request: repeat_everything(request).splitlines()[0]
    async with running(team.general, team.private, **llm.settings):
        await discord.ask(team.ana, "how much is the bonus?")
        await discord.ask(team.ana, "when is it paid?")
        assert "They asked: how much is the bonus?\nYou said: The bonus is 900" in prompt_of(llm.requests[-1])
        await discord.ask(team.ana, "when is it paid?", team.general)
        assert "bonus" not in prompt_of(llm.requests[-1])
        team.guild.join(team.ana)
        await discord.ask(team.ana, "and when is payday?")
        assert "bonus" not in prompt_of(llm.requests[-1])
        team.guild.delete(secret)
        await until(lambda: not database.holds("900 euros"))


async def test_new_forget_and_deleting_the_question(team, discord, running, llm, database, talk):
    llm.script = lambda request: "It is so [1]."
    async with running(*talk[0], **llm.settings):
        await discord.ask(team.bob, "is the offsite near an aquarium?")
        await discord.command(team.bob, "new")
        await discord.ask(team.bob, "how much does it cost?")
        assert "aquarium" not in prompt_of(llm.requests[-1])

        regretted = discord.say_to_bot(team.bob, "is the offsite near a casino?", team.general)
        await discord.reply_to(regretted)
        await discord.ask(team.bob, "and how far is it?", team.general)
        await discord.ask(team.bob, "is the offsite near a vineyard?", team.general)
        assert "deleted nothing" in await discord.ask(team.bob, "don't forget this conversation")
        team.guild.delete(regretted)
        assert "the 2 questions" in await discord.ask(team.bob, "forget our conversation")
        assert [database.holds(word) for word in ("aquarium", "casino", "vineyard")] == [False, False, True]
        await discord.command(team.bob, "forget", everywhere=True)
        assert not database.holds("vineyard")


async def test_retention_ends_a_turn_and_zero_keeps_none(team, discord, running, llm, database, talk):
    llm.script = lambda request: "It is so [1]."
    async with running(*talk[0], **llm.settings, CONVERSATION_RETENTION_DAYS=0.01) as app:
        await discord.ask(team.bob, "is the offsite near an aquarium?")
        database.run("UPDATE turns SET asked_at = asked_at - interval '20 minutes'")
        await discord.ask(team.bob, "how much does it cost?")
        assert "aquarium" not in prompt_of(llm.requests[-1])
        for job in (job for job in app.declared.jobs if job.cog.name == "conversation"):
            await job.handler()
        assert not database.holds("aquarium")
    async with running(*talk[0], CONVERSATION_RETENTION_DAYS=0):
        await discord.ask(team.bob, "is the offsite near a casino?")
    assert not database.holds("casino")


async def test_a_long_conversation_compacts_into_a_summary_that_goes_with_its_turns(
    team, discord, running, llm, database, talk
):
    llm.script = lambda request: "It is so [1]." if request.get("tools") else "They are planning a trip."
    async with running(*talk[0], **llm.settings):
        for number in range(7):
            await discord.ask(team.bob, f"is the offsite in week w{number}?")
        await until(lambda: database.holds("planning"))
        await discord.ask(team.bob, "and the conference?")
        prompt = prompt_of(llm.requests[-1])
        assert "Earlier: They are planning a trip." in prompt
        assert ("w0" in prompt, "w6" in prompt) == (False, True)
        team.guild.delete(talk[1][0])
        await until(lambda: not database.holds("planning"))


async def test_full_view_is_private_and_share_answers_again_for_the_room(team, discord, running):
    secret = team.guild.post(team.olga, team.private, "The bonus is 900 euros")
    public = team.guild.post(team.olga, team.general, "The bonus is announced in June")
    async with running(team.general, team.private):
        answer = await discord.reply_to(discord.say_to_bot(team.ana, "what about the bonus?", team.general))
        assert (
            link(secret)
            not in (await discord.press(team.bob, answer, "My full view, privately", team.general))["content"]
        )
        full = await discord.press(team.ana, answer, "My full view, privately", team.general)
        assert link(secret) in full["content"]
        assert full["flags"] & EPHEMERAL

        shared = await discord.press(team.ana, full, "Share", team.general)
    assert not shared["flags"] & EPHEMERAL
    assert shared["content"].startswith("-# Ana asked: what about the bonus?")
    assert (link(public) in shared["content"], "900 euros" in shared["content"]) == (True, False)
