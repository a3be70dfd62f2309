"""Suggestions, from the idea to the DM about its fate."""

from tests.loopback.discord import until
from tests.loopback.guild import user


async def test_a_suggestion_is_recorded_once_and_within_its_limits(team, discord, running, database):
    async def suggest(idea):
        return (await discord.command(team.ana, "suggest", team.general, idea=idea))["content"]

    async with running(team.general):
        assert "suggestion 1" in await suggest("Add a dark mode by 2027-03-01, for 10000000 people")
        assert "already, as number 1" in await suggest("add a DARK mode by 2027-03-01 for 10000000 people!")
        assert "at most 1000" in await suggest("very " * 201)
        for personal in ("Write to bob@heron.example", "Ring +1 555 010 0199", "Pay 0x" + "ab12" * 10):
            assert "did not record" in await suggest(personal)
        assert ["Recorded" in await suggest(f"Idea {number}") for number in range(5)] == [True] * 4 + [False]
    assert database.column("SELECT count(*) FROM suggestions") == [5]


async def test_triage_is_the_servers_and_each_change_sends_one_dm(team, discord, running):
    lobby = discord.guild(zed := user("Zed")).channel("lobby")
    async with running(team.general, OPERATOR_IDS=team.bob["id"]):
        recorded = await discord.command(team.ana, "suggest", team.general, idea="Add a xylophone mode")
        await discord.press(team.ana, recorded, "DM me when it changes", team.general)
        await discord.command(team.bob, "suggest", team.general, idea="Add a kazoo")
        await discord.command(team.ana, "suggest", idea="Add a tuba")
        for person, where, sees in [
            (team.olga, team.general, {"xylophone", "kazoo"}),
            (team.ana, team.general, {"xylophone"}),
            (team.ana, None, {"xylophone", "tuba"}),
            (team.bob, None, {"kazoo", "tuba"}),
            (zed, lobby, set()),
        ]:
            listed = (await discord.command(person, "suggestions", where))["content"]
            assert {word for word in ("xylophone", "kazoo", "tuba") if word in listed} == sees
        assert not (await discord.command(team.ana, "suggestions", team.general, number=1))["components"]

        opened = await discord.command(team.olga, "suggestions", team.general, number=1)
        stale = dict(opened)
        for post, status in ((opened, "planned"), (stale, "planned"), (opened, "done")):
            await discord.press(team.olga, post, status, team.general)
        other = await discord.command(team.olga, "suggestions", team.general, number=2)
        assert "declined" in (await discord.press(team.olga, other, "declined", team.general))["content"]
        await until(lambda: any("**done**" in post["content"] for post in discord.sent_to(team.ana)))
    assert [post["content"].split("**")[1] for post in discord.sent_to(team.ana)] == ["planned", "done"]
    assert not discord.sent_to(team.bob)


async def test_a_feature_request_in_words_can_be_recorded_or_answered(team, discord, running, database):
    team.guild.post(team.ana, team.general, "The bot cannot export spreadsheets yet")
    async with running(team.general):
        words = "it would be really nice if the bot could export spreadsheets"
        first = await discord.reply_to(discord.say_to_bot(team.bob, words, team.general))
        second = await discord.reply_to(request := discord.say_to_bot(team.bob, words, team.general))
        team.guild.pin(request)  # which changes no words, so its offer stands
        assert "person who asked" in (await discord.press(team.ana, first, "Record", team.general))["content"]
        assert "cannot export" in (await discord.press(team.bob, first, "No, answer it", team.general))["content"]
        assert not database.column("SELECT text FROM suggestions")
        await discord.press(team.bob, second, "Record", team.general)
        assert database.column("SELECT text FROM suggestions") == [words]
        offer = await discord.reply_to(discord.say_to_bot(team.bob, "sugestão: o bot podia traduzir áudios"))
        assert "pedido de recurso" in offer["content"]
