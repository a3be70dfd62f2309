"""/index, /unindex and /channels."""

from bot.storage.batches import WHILE_THEY_WAIT
from tests.loopback.discord import until
from tests.loopback.guild import link, snowflake, user
from tests.loopback.rest import EPHEMERAL
from tests.rules import CATEGORY, FORUM, MANAGE_CHANNELS, SEND, VIEW


def notices(discord):
    return [post for post in discord.posts if "now archives" in post["content"]]


async def test_index_takes_effect_at_once_posts_a_notice_and_outlasts_a_restart(team, discord, running, database):
    team.guild.post(team.ana, team.general, "from before")
    async with running():
        reply = await discord.command(team.olga, "index", team.general)
        assert reply["flags"] & EPHEMERAL
        assert [notice["channel_id"] for notice in notices(discord)] == [team.general["id"]]
        live = team.guild.post(team.ana, team.general, "The demo is on Thursday")
        assert link(live) in await discord.ask(team.bob, "when is the demo?")
        await until(lambda: "from before" in database.texts())
    async with running():
        team.guild.post(team.ana, team.general, "and after")
        await until(lambda: database.texts() == ["from before", "The demo is on Thursday", "and after"])


async def test_a_refusal_is_the_same_for_a_hidden_a_foreign_and_a_missing_channel(team, discord, running):
    team.guild.join(team.bob, team.guild.role("managers", MANAGE_CHANNELS))
    foreign = discord.guild(team.bob).channel("foreign")
    async with running():
        for name in ("index", "unindex"):
            replies = [
                await discord.command(team.bob, name, team.general, channel=c)
                for c in (team.private, foreign, snowflake())
            ]
            replies.append(await discord.command(team.ana, name, team.general))
            assert len({reply["content"] for reply in replies}) == 1
            assert "Manage Channels" in replies[0]["content"]
    assert not notices(discord)


async def test_a_category_leaves_out_what_the_caller_may_not_manage(team, discord, running, database):
    guild, category = team.guild, team.guild.channel("work", CATEGORY)
    guild.join(team.bob, guild.role("managers", MANAGE_CHANNELS))
    open_, closed = guild.channel("open", parent=category), guild.channel("closed", parent=category, only=[team.staff])
    async with running():
        reply = await discord.command(team.bob, "index", team.general, channel=category)
        guild.post(team.ana, closed, "closed words")
        guild.post(team.ana, open_, "open words")
        await until(lambda: database.texts() == ["open words"])
        assert "closed" not in reply["content"]
        await discord.command(team.olga, "index", closed)
        await until(lambda: len(database.texts()) == 2)
        question = await discord.command(team.bob, "unindex", team.general, channel=category)
        await discord.press(team.bob, question, "Delete", team.general)
        assert database.texts() == ["closed words"]


async def test_private_threads_are_a_separate_choice(team, discord, running, database):
    for archived in (False, True):
        thread = team.guild.thread(team.general, "aside", invited=[team.ana], archived=archived)
        team.guild.post(team.ana, thread, "in private")
    async with running(team.general):
        assert database.texts() == []
        await discord.command(team.olga, "index", team.general, private_threads=True)
        await until(lambda: database.texts() == ["in private"] * 2)
        assert "private ones included" in notices(discord)[0]["content"]


async def test_a_forum_gets_its_notice_as_a_post_and_a_failed_notice_is_reported(team, discord, running):
    forum = team.guild.channel("help", FORUM)
    team.guild.overwrite(team.general, discord.bot, deny=SEND)
    team.guild.overwrite(team.private, discord.bot, deny=VIEW)
    async with running():
        await discord.command(team.olga, "index", team.general, channel=forum)
        assert team.guild.channels[notices(discord)[0]["channel_id"]]["parent_id"] == forum["id"]
        assert "could not post" in (await discord.command(team.olga, "index", team.general))["content"]
        assert "cannot read" in (await discord.command(team.olga, "index", team.private))["content"]


async def test_unindex_deletes_after_a_confirmation_and_can_be_undone(team, discord, running, database):
    thread = team.guild.thread(team.general, "parsnip talk")
    for place in (team.general, thread):
        team.guild.post(team.ana, place, "parsnip soup")
    async with running(team.general, thread):
        question = await discord.command(team.olga, "unindex", team.general)
        assert (
            "for the person who asked" in (await discord.press(team.bob, question, "Delete", team.general))["content"]
        )
        assert "Nothing was deleted" in (await discord.press(team.olga, question, "Keep", team.general))["content"]
        assert len(database.texts()) == 2

        question = await discord.command(team.olga, "unindex", team.general)
        assert "deleted 2 messages" in (await discord.press(team.olga, question, "Delete", team.general))["content"]
        team.guild.post(team.ana, team.general, "parsnip again")
        await discord.ask(team.bob, "help")
        assert not database.holds("parsnip")
        assert database.column("SELECT id FROM deleted_messages") == []

        await discord.command(team.olga, "index", team.general)
        await until(lambda: database.texts().count("parsnip soup") >= 1 and "parsnip again" in database.texts())


async def test_large_deletions_go_on_after_their_replies(team, discord, running, database):
    for _ in range(WHILE_THEY_WAIT + 1):
        team.guild.post(team.ana, team.general, "parsnip")
    team.guild.post(team.bob, team.private, "stays")
    async with running(team.general, team.private):
        question = await discord.command(team.olga, "unindex", team.general)
        assert "am deleting" in (await discord.press(team.olga, question, "Delete", team.general))["content"]
        await until(lambda: database.texts() == ["stays"])
        await discord.command(team.olga, "index", team.general)
        await until(lambda: database.texts().count("parsnip") > WHILE_THEY_WAIT)

        _, buttons = await discord.whole(await discord.command(team.ana, "privacy"))
        assert "still deleting" in (await discord.fill_in(team.ana, buttons, "Delete everything", "DELETE"))["content"]
        await until(lambda: database.texts() == ["stays"])


async def test_the_permission_is_checked_again_at_the_button(team, discord, running, database):
    team.guild.join(team.bob, team.guild.role("managers", MANAGE_CHANNELS))
    team.guild.post(team.ana, team.general, "keep me")
    async with running(team.general):
        question = await discord.command(team.bob, "unindex", team.general)
        team.guild.join(team.bob)
        assert "Manage Channels" in (await discord.press(team.bob, question, "Delete", team.general))["content"]
        assert database.texts() == ["keep me"]


async def test_channels_lists_only_what_you_can_read(team, discord, running):
    for place in (team.general, team.private):
        team.guild.post(team.ana, place, "hello")
    async with running(team.general, team.private):
        for_ana = (await discord.command(team.ana, "channels", team.general))["content"]
        for_bob = (await discord.command(team.bob, "channels", locale="pt-BR"))["content"]
        for_stranger = (await discord.command(user("Eve"), "channels"))["content"]
    assert "#general: 1 message, complete since" in for_ana
    assert "#staff-room" in for_ana
    assert "#general: 1 mensagem, completo desde" in for_bob
    assert "staff" not in for_bob
    assert "general" not in for_stranger


async def test_a_new_channel_in_a_chosen_category_is_checked_and_told(team, discord, running, database):
    guild, category = team.guild, team.guild.channel("work", CATEGORY)
    guild.join(team.bob, guild.role("managers", MANAGE_CHANNELS))
    excluded = guild.channel("excluded", parent=category)
    async with running():
        await discord.press(team.olga, await discord.command(team.olga, "unindex", excluded), "Delete", excluded)
        await discord.command(team.bob, "index", team.general, channel=category)
        closed, open_ = guild.channel("closed", parent=category, only=[team.staff]), guild.channel("o", parent=category)
        for place in (excluded, closed, open_):
            guild.post(team.ana, place, place["name"])
        await until(lambda: database.texts() == ["o"])
        await discord.command(team.olga, "index", team.general, channel=category)
        await until(lambda: database.texts() == ["closed", "o"])
    assert [notice["channel_id"] for notice in notices(discord)] == [open_["id"], closed["id"]]
