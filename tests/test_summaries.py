"""Channel summaries, member profiles and moderators' notes."""

import json
import re
from datetime import timedelta

from bot.access.server import MANAGE_MESSAGES
from bot.app import open_app
from tests.community import choose
from tests.companion import companion, has_used_a_tool, last_asked, sent  # noqa: F401
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.llm import calls, is_extraction, prompt_of
from tests.loopback.rest import EPHEMERAL
from tests.running import cog_of

# ruff: noqa: F811


def summing(chat=lambda request: "CHAT: Hello!"):
    """Notes each message that it is shown, marked so that a summary can be told from its source."""

    def script(request):
        if not is_extraction(request):
            return chat(request)
        mark = "Likes" if "short profile" in sent(request) else "Gist"
        lines = re.findall(r"^\[(\d+)\] [^\n]*?: (.*)", prompt_of(request), re.MULTILINE)
        return json.dumps({"points": [{"message": int(number), "text": f"{mark}: {text}"} for number, text in lines]})

    return script


async def test_summaries_refresh_by_count_and_age_and_follow_their_sources(team, discord, llm, companion, database):
    guild, general, slow, llm.script = team.guild, team.general, team.guild.channel("slow"), summing()
    for number in range(5):
        guild.post(team.ana, slow, f"old news {number}", ago=timedelta(days=2))
    guild.post(team.ana, team.private, "zanzibar is the code word")

    async def run(name, person=team.olga, **options):
        return (await discord.command(person, f"summary {name}", general, **options))["content"]

    async def refreshed(**options):
        await run("view")  # is answered after the events before it
        await cog_of(app, "companion").refresh_summaries()
        return await run("view", team.bob, **options)

    async with companion(general, slow, team.private) as app, open_app(app.settings) as other:
        assert "New messages: 2\n- Hours: 24" in await run("settings", messages=2)
        assert "New messages: 100\n- Hours: 36" in await run("settings", hours=36, server=True)
        assert "from 0 to 300" in await run("settings", messages=-1)
        for name in ("update", "clear", "settings"):
            assert "That needs Manage" in await run(name, team.bob)

        quince = guild.post(team.ana, general, "quince jam is ready")
        assert "no summary yet" in await refreshed()
        assert "Gist: old news 4" in await run("view", channel=slow)
        pear = guild.post(team.bob, general, "pear tart next")
        assert re.search(rf"Gist: pear tart next \(.*\) \[\[2\]\]\(<{link(pear)}>\)", await refreshed())
        guild.post(team.ana, general, "plum cake too")
        guild.post(team.ana, general, "and fig rolls")
        calls_so_far = len(llm.requests)
        assert (await refreshed()).count("Gist") == 4
        assert [("quince" in sent(request)) for request in llm.requests[calls_so_far:]] == [False]

        guild.delete(quince)
        assert (await run("view")).count("Gist") == 2, "the other period stays"
        assert not database.holds("quince")
        await cog_of(other, "companion").refresh_summaries()  # it does not hear this server, so does nothing
        assert "Gist: pear tart next" in await refreshed()

        assert "Gist: zanzibar" in await run("update", server=True)
        assert "zanzibar" not in await run("view", team.bob, server=True)
        assert await run("view", team.bob, channel=team.private) == await run("view", team.bob, channel={"id": "12"})
        llm.requests.clear()
        await discord.ask(team.ana, f"any thoughts about <#{slow['id']}> or <#{team.private['id']}>?", general)
        assert "Gist: pear tart" in sent(last_asked(llm))
        assert "Gist: old news" in sent(last_asked(llm))
        assert "zanzibar" not in sent(last_asked(llm))

        assert "summaries of 1 channel" in await run("clear")
        assert "no summary yet" in await refreshed()
        assert "Gist: old news" in await run("view", channel=slow)
        llm.script = lambda request: "Sorry!"
        assert "no usable summary" in await run("update")
        llm.script = summing()
        assert "Gist: and fig rolls" in await run("update")
        assert "`/index` adds" in await run("update", channel=guild.channel("unarchived"))

        for number in range(4):
            guild.post(team.ana, general, f"round {number}")
            shown = await run("update")
        await cog_of(app, "companion").refresh_summaries()
        assert re.findall(r"Gist: (\w+ \w+)", shown) == ["round 1", "round 2", "round 3"]
        assert await run("view") == shown

        await choose(app, team.guild, companion=False)
        llm.requests.clear()
        guild.post(team.ana, general, "one")
        guild.post(team.ana, general, "two")
        assert "switched off" in await refreshed()
        assert not llm.requests


async def test_a_profile_exists_only_by_choice_and_notes_reach_no_prompt(team, discord, llm, companion, database):
    guild, general = team.guild, team.general
    guild.grant(team.staff, MANAGE_MESSAGES)
    guild.post(team.ana, general, "I keep bees")
    guild.post(team.bob, general, "I play oboe")
    elsewhere = (rival := discord.guild(team.ana)).channel("elsewhere")
    guild.post(team.ana, team.private, "I visit zanzibar")

    async def run(person, name, **options):
        reply = await discord.command(person, name, general, **options)
        assert reply["flags"] & EPHEMERAL
        return reply["content"]

    async def looked_up(name):
        llm.script = summing(lambda r: "CHAT: Nice!" if has_used_a_tool(r) else calls("member_profile", name=name))
        await discord.ask(team.olga, "could you look them up for us?", general)
        return last_asked(llm)["messages"][-1]["content"]

    async with companion(general, team.private) as app:
        added = await run(team.ana, "note add", member=team.bob, text="Warned about *marzipan*")
        number = int(re.search(r"note (\d+)", added)[1])
        assert r"Warned about \*marzipan\*" in await run(team.olga, "note list", member=team.bob)
        assert "needs Manage Messages" in await run(team.bob, "note list", member=team.bob)
        assert "1000 characters" in await run(team.ana, "note add", member=team.bob, text="x" * 1001)
        await choose(app, rival, companion=True)
        assert "no note" in (await discord.command(team.ana, "note remove", elsewhere, number=number))["content"]
        assert "no notes" in (await discord.command(team.ana, "note list", elsewhere, member=team.bob))["content"]

        assert "`/profile start`" in await run(team.ana, "profile update")
        assert "Likes" not in await looked_up("Ana")
        await run(team.ana, "profile start")
        assert "Likes: I visit zanzibar" in await run(team.ana, "profile update")
        in_public = await looked_up("Ana")
        assert "Likes: I keep bees" in in_public
        assert "zanzibar" not in in_public

        await choose(app, team.guild, summary_messages=1)
        guild.post(team.ana, general, "I brew mead")
        await run(team.ana, "profile view")
        await cog_of(app, "companion").refresh_summaries()
        assert "Likes: I brew mead" in await run(team.ana, "profile view")
        assert "Likes" not in await run(team.ana, "summary view")
        assert "Likes" not in await looked_up("Bob")
        assert not [r for r in llm.requests if "short profile" in sent(r) and "oboe" in sent(r)]
        assert "marzipan" not in repr(llm.requests)

        for person, is_ana in ((team.ana, True), (team.bob, False)):
            discord.rest.uploads.clear()
            await discord.command(person, "privacy")
            menu = await until(lambda: discord.posts[-1]["components"] and discord.posts[-1])
            await discord.press(person, menu, "Export")
            exported = b"".join(discord.rest.uploads.values())
            assert (b"Likes: I keep bees" in exported) == is_ana
            assert b"about_you" in exported
            assert b"marzipan" not in exported

        assert "I deleted your profile" in await run(team.ana, "profile delete")
        await cog_of(app, "companion").refresh_summaries()
        assert not database.holds("Likes:")

        assert "I removed" in await run(team.olga, "note remove", number=number)
        await run(team.ana, "note add", member=team.bob, text="More marzipan")
        await app.archive.erasures.begin(int(team.ana["id"]), opt_out=False)
        assert ", a moderator: More marzipan" in await run(team.olga, "note list", member=team.bob)
        await app.archive.erasures.begin(int(team.bob["id"]), opt_out=True)
        assert not database.holds("marzipan")
        assert "That member has opted out" in await run(team.ana, "note add", member=team.bob, text="Again")
        assert "No member has that name" in await looked_up("Bob")
