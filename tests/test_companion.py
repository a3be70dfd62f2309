"""Chatting with the companion: its context, its tools, GIFs and /retry."""

import base64
import re

from bot.access.scope import OPERATOR
from bot.access.server import MANAGE_MESSAGES
from bot.net.http import Http
from bot.options import PROMPT
from tests.community import choose
from tests.companion import companion, giphy, give_sight, has_used_a_tool, last_asked, sent  # noqa: F401
from tests.loopback.discord import until
from tests.loopback.guild import link, user
from tests.loopback.llm import calls, files_of, number_of, prompt_of
from tests.loopback.web import Outside
from tests.samples import sample

# ruff: noqa: F811


def using(tool, then="CHAT: There you go!", **arguments):
    return lambda request: then if has_used_a_tool(request) else calls(tool, **arguments)


def pictures(discord):
    return [post["embeds"][0]["image"]["url"] for post in discord.posts if post.get("embeds")]


async def test_it_chats_only_where_it_is_on_and_claims_stay_grounded(team, discord, llm, companion):
    guild, general = team.guild, team.general
    launch = guild.post(team.ana, general, "The launch is on 14 March")

    async def prompt_for(words):
        await discord.ask(team.olga, words, general)
        await discord.command(team.olga, "forget", general)
        return re.sub(r"[0-9a-f]{16}|\d\d:\d\d", "", sent(last_asked(llm)))

    async with companion(general) as app:
        await choose(app, team.guild, companion=False)
        llm.script = lambda request: "CHAT: Hello!"
        assert "I am this server's memory" in await discord.ask(team.bob, "hi", general)
        assert "Hello!" not in await discord.ask(team.bob, "know any good riddles?", general)
        ordinary = await prompt_for("when is the launch?")
        assert "CHAT" not in ordinary
        assert "latest talk" not in ordinary
        assert "list_channels" not in repr(llm.requests)

        await discord.command(team.olga, "admin set", general, setting="companion", value="true")
        await app.options.set(PROMPT, "Talk like a pirate.", OPERATOR, int(guild.id))
        guild.emit("GUILD_EMOJIS_UPDATE", {"emojis": [{"id": "77", "name": "parrot"}]})
        llm.script = lambda request: "CHAT: Ahoy :parrot: and `:parrot:` :unknown:"
        assert await discord.ask(team.bob, "hi", general) == "Ahoy <:parrot:77> and `:parrot:` :unknown:"
        system, fenced = (turn["content"] for turn in last_asked(llm)["messages"])
        assert "Talk like a pirate." in system
        for peoples_text in (":parrot:", "Olga's server"):
            assert peoples_text in fenced
            assert peoples_text not in system
        assert "I am this server's memory" in await discord.ask(team.bob, "hi, what can you do?", general)
        for words in ("good morning everyone!", "happy birthday!", "bom dia, pessoal!"):
            assert "Ahoy" in await discord.ask(team.bob, words, general)

        llm.script = lambda r: f"CHAT: It is on 14 March [{number_of('14 March', r)}]. We decided to party. Arr!"
        answer = discord.say_to_bot(team.bob, "when is the launch?", general)
        await until(lambda: any("Arr!" in post["content"] for post in discord.replies_to(answer)))
        assert discord.replies_to(answer)[0]["content"].startswith(f"It is on 14 March [[1]](<{link(launch)}>). Arr!\n")
        llm.script = lambda request: "CHAT: That it would be cheap."
        assert "cheap" not in await discord.ask(team.olga, "what did Ana say about pricing?", general)

        ahoy = next(post for post in discord.posts if post["content"].startswith("Ahoy"))
        await choose(app, team.guild, recent_messages=1)
        llm.script = lambda request: "CHAT: It is how pirates say hello."
        reply = await discord.reply_to(guild.post(team.ana, general, "which pirates talk like that?", reply_to=ahoy))
        assert reply["content"].startswith("It is how pirates say hello.\n-# ")
        assert "- You, the asker points here: Ahoy" in sent(last_asked(llm))
        await choose(app, team.guild, recent_messages=20)

        guild.delete(launch)
        llm.script = lambda request: "CHAT: No idea."
        after = await prompt_for("know any good riddles?")
        assert "- You: Ahoy" in after
        assert "- Bob, to you: when is the launch?" in after
        assert "14 March" not in after, "its own answer does not bring a deleted message back"

        llm.script = lambda request: 400
        assert "I am this server's memory" in await discord.ask(team.bob, "hello", general)
        assert "web_search_options" not in repr(llm.requests)


async def test_it_follows_an_unarchived_channel_and_keeps_none_of_it(team, discord, llm, companion, database):
    guild, general, png = team.guild, team.general, b"\x89PNG a quokka"
    guild.post(team.olga, general, "I have opted out of the pomegranate")
    guild.post(team.olga, team.private, "The staff like zanzibar")
    seen = guild.post(
        team.ana,
        general,
        "Look at this quokka",
        attachments=[
            discord.attach("q.png", png, content_type="image/png"),
            discord.attach("broken.png", b"not one", content_type="image/png"),
        ],
    )
    async with companion(team.private, COMPANION_PROVIDER_SEARCH="true") as app:
        await app.archive.erasures.begin(int(team.olga["id"]), opt_out=True)
        llm.script = lambda request: f"Ana posted a quokka [{number_of('quokka', request)}]."
        assert link(seen) in await discord.ask(team.bob, "which animal was posted?", general)
        assert "[file] q.png" in sent(last_asked(llm))
        assert not re.search("pomegranate|zanzibar|base64", sent(last_asked(llm)))
        assert "web_search_options" not in last_asked(llm)

        await give_sight(app)
        await choose(app, team.guild, provider_search=True)
        llm.script = lambda request: "CHAT: Cute!"
        assert "provider's web search" in await discord.ask(team.ana, "is that animal cute?", general)
        assert re.findall(r"base64,([^\"]+)", sent(last_asked(llm))) == [base64.b64encode(png).decode()]
        assert last_asked(llm)["web_search_options"] == {}

        guild.delete(seen)
        await until(lambda: "I withdrew" in discord.posts[0]["content"])
    assert not database.holds("quokka")


async def test_its_tools_read_under_the_scope(team, discord, llm, companion):
    guild, general = team.guild, team.general
    other = guild.channel("dev-talk")
    secret = guild.post(team.ana, team.private, "The code word is zanzibar")
    public = guild.post(guild.join(user("Wilma Flint"), team.staff), other, "The build is green")

    async def result(tool, where=general, **arguments):
        llm.script = using(tool, **arguments)
        await discord.ask(team.ana, "could you look that up for us?", where)
        return last_asked(llm)["messages"][-1]["content"].split("\n", 1)[1].rsplit("\n", 1)[0]

    async with companion(general, other, team.private) as app:
        await choose(app, team.guild, recent_messages=0)
        assert (await result("list_channels")).endswith(": #dev-talk (text), #general (text)")
        assert (await result("list_channels", name="#DEV")).endswith(": #dev-talk (text)")
        assert await result("list_channels", name="staff") == await result("list_channels", name="nowhere")
        for tool in ("recent_messages", "channel_summary"):
            hidden = {await result(tool, channel=name) for name in ("staff-room", f"<#{team.private['id']}>", "nope")}
            assert hidden == {"No channel has that name. Use list_channels."}
        assert await result("read_message", link=link(secret)) == "Nothing more."
        assert "Wilma Flint. Roles: staff." in await result("member_profile", name="wilma")
        assert await result("member_profile", name="Nobody") == "No member has that name."
        assert "zanzibar" not in repr(llm.requests)

        unarchived = guild.channel("random")
        remark = guild.post(team.bob, unarchived, "Anyone for chess?")
        assert "Anyone for chess?" in await result("recent_messages", channel="#random")
        assert "Anyone for chess?" in await result("read_message", link=link(remark))
        assert "#staff-room" in await result("list_channels", team.private)

        llm.script = lambda r: calls("read_message", link=link(remark)) if len(r["messages"]) < 5 else "CHAT: Done."
        await discord.ask(team.ana, f"have a look, like at {link(public)}", general)
        assert "You have made that call already." in last_asked(llm)["messages"][-1]["content"]


async def test_it_works_with_the_reply_chains_files_and_the_web(team, discord, llm, companion):
    guild, general = team.guild, team.general
    guild.post(team.ana, general, "Project zanzibar ships soon")
    files = [
        discord.attach("s.png", sample("screenshot.png"), content_type="image/png"),
        discord.attach("n.txt", b"The wifi is called quokka."),
    ]
    async with Outside().open() as outside, companion(general, **outside.searxng) as app:
        await give_sight(app)
        llm.script = lambda request: f"CHAT: Sure! It is quokka [{number_of('called quokka', request)}]."
        remark = guild.post(team.olga, general, "whoa", reply_to=guild.post(team.ana, general, attachments=files))
        answer = await discord.reply_to(discord.say_to_bot(team.bob, "which wifi is it?", general, reply_to=remark))
        await until(lambda: "**n.txt, line 1**" in answer["content"])
        assert len(files_of(last_asked(llm))) == 1
        llm.script = lambda request: "CHAT: Grey."
        await discord.reply_to(guild.post(team.bob, general, "and what colour is the picture?", reply_to=answer))
        assert len(files_of(last_asked(llm))) == 1, "a picture is paid for once"

        llm.script = lambda request: f"It is quokka [{number_of('called quokka', request)}]."
        await discord.command(team.bob, "read", general, file=files[1], question="which wifi is it?")
        assert "Ask the question again" in (await discord.command(team.bob, "retry", general))["content"]

        outside.hits = [("Lima", "https://atlas.test/lima", "Lima is the capital of Peru.")]
        search = calls("search_web", query="capital of Peru")
        llm.script = lambda r: f"CHAT: Lima [{number_of('Lima is', r)}]" if has_used_a_tool(r) else search
        assert "From outside the server" in await discord.ask(team.olga, "what is the capital of Peru?", general)
        llm.script = using("search_web", query="zanzibar")
        assert "May I call `search_web`?" in await discord.ask(team.ana, "is anything about that online?", general)
        assert outside.asked == [("searxng", "capital of Peru")], "the talk that it was shown does not leave"


async def test_gifs_are_rated_varied_checked_and_found_by_the_askers_words(team, discord, llm, companion, giphy):
    general = team.general
    team.guild.post(team.ana, general, "Project zanzibar ships soon")

    async def ask_for(query, words="send a gif of a dancing otter", **how):
        llm.script = using("find_gif", query=query, **how)
        reply = await discord.ask(team.bob, words, general)
        return reply, len(pictures(discord))

    async with companion(general, **giphy.settings) as app:
        for count in (1, 2, 3):
            assert (await ask_for("dancing otter"))[0] == "There you go!\n-# Powered by GIPHY"
            await until(lambda count=count: len(pictures(discord)) == count)
        assert sorted(pictures(discord)) == [f"{giphy.url}/{n}.gif" for n in (0, 2, 3)]
        assert giphy.searches == [
            {"api_key": "giphy-key", "q": "dancing otter", "rating": "g", "lang": "en", "limit": "8"}
        ]
        assert (await ask_for("facepalm", then="CHAT:"))[0] == "-# Powered by GIPHY"
        await until(lambda: len(pictures(discord)) == 4)

        assert "May I call `find_gif`?" in (await ask_for("zanzibar"))[0]
        assert "zanzibar" not in repr(giphy.searches)
        giphy.ratings = ["r"]
        assert await ask_for("shrug") == ("There you go!", 4)
        giphy.status = 503
        assert "could not read GIPHY" in (await ask_for("hug"))[0]

        giphy.status, giphy.ratings = 200, ["g", "g", "g"]
        await choose(app, team.guild, gif_check=True)
        assert await ask_for("sad") == ("There you go!", 4), "no model can see, so none is sent"
        await give_sight(app)
        await app.http.aclose()
        app.http, own = Http(allows=lambda address: address.is_loopback), app.http
        good, chat = base64.b64encode(b"still 1").decode(), using("find_gif", query="oops")
        llm.script = lambda r: ("YES" if good in sent(r) else "NO") if "frame of a GIF" in sent(r) else chat(r)
        await discord.ask(team.bob, "send a gif of a dancing otter", general)
        await until(lambda: pictures(discord)[4:] == [f"{giphy.url}/1.gif"])
        await app.http.aclose()
        app.http = own

        await choose(app, team.guild, gifs="off")
        await ask_for("tired")
        assert "find_gif" not in repr(last_asked(llm)["tools"])


async def test_retry_replaces_the_last_reply_for_its_asker_or_a_moderator(team, discord, llm, companion):
    guild, general = team.guild, team.general
    guild.post(team.ana, team.private, "The best riddles are about zanzibar")
    guild.grant(team.staff, MANAGE_MESSAGES)
    outsider = guild.join(user("Cid"))

    async def retry(person, script):
        llm.script = lambda request: script
        told = (await discord.command(person, "retry", general))["content"]
        return told, [post["content"].partition("\n-# ")[0] for post in discord.posts if "token" not in post]

    async with companion(general, team.private):
        assert "no reply here" in (await retry(team.bob, ""))[0]
        llm.script = lambda request: "CHAT: First try."
        question = discord.say_to_bot(team.bob, "know any good riddles?", general)
        await discord.reply_to(question)
        told, posts = await retry(outsider, "CHAT: Not for you.")
        assert "Only whoever asked" in told
        assert posts == ["First try."]
        assert (await retry(team.bob, "CHAT: Second try."))[1] == ["Second try."]
        assert (await retry(team.ana, "CHAT: Third try."))[1] == ["Third try."]
        assert prompt_of(last_asked(llm)).endswith("Question: know any good riddles?")
        assert "zanzibar" not in repr(llm.requests), "the moderator's own access plays no part"
        told, posts = await retry(team.bob, 400)
        assert "the last reply stays" in told
        assert posts == ["Third try."]
        guild.delete(question)
        assert "no reply here" in (await retry(team.bob, "CHAT: Too late."))[0]

        llm.script = lambda request: "CHAT: By command."
        first = await discord.command(team.bob, "ask", general, question="know any good puns?")
        await discord.command(team.bob, "ask", general, question="is my secret safe?", private=True)
        assert (await retry(team.bob, "CHAT: Again."))[1] == ["Third try.", "Again."]
        assert prompt_of(last_asked(llm)).endswith("Question: know any good puns?")
        assert "secret" not in sent(last_asked(llm))
        assert first not in discord.posts
