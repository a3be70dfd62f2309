"""What a server's admins can set and see, and what they cannot."""

import asyncio
import io
import json

from PIL import Image

from bot.access.server import MANAGE_SERVER, SEND_IN_THREADS
from tests.loopback.discord import until
from tests.loopback.guild import link, user
from tests.loopback.llm import calls, prompt_of, repeat_everything
from tests.process import earshot
from tests.rules import HISTORY, SEND, VIEW


async def run(discord, person, name, where=None, **options):
    return (await discord.command(person, name, where, **options))["content"]


def manager(team):
    """Bob manages the server, and still cannot see the staff's channel."""
    team.guild.join(team.bob, team.guild.role("managers", MANAGE_SERVER))
    return team.bob


async def test_every_guarded_command_and_button_checks_who_runs_it(team, discord, running, setting, database):
    async with running(team.general, OPERATOR_IDS=team.ana["id"]) as app:
        guarded = [c for c in app.declared.commands.values() if c.operator or (c.permission and not c.per_channel)]
        assert len(guarded) > 15
        for command in guarded:
            where, refusal = (None, "whoever runs") if command.operator else (team.general, "needs Manage")
            assert (
                refusal in await run(discord, team.olga if command.operator else team.ana, command.name, where)
                or command.on_message
            )
        assert "only in a server" in await run(discord, team.olga, "admin settings")
        bob = manager(team)
        warning = await discord.command(bob, "admin set", team.general, setting="retention_days", value="1")
        team.guild.join(bob)
        assert "needs Manage" in (await discord.press(bob, warning, "Delete older messages", team.general))["content"]
    assert not database.column("SELECT 1 FROM options")


async def test_settings_are_validated_live_logged_and_kept_to_their_server(team, discord, running, llm, setting):
    guild, bob = team.guild, manager(team)
    other = discord.guild(zed := user("Zed"))
    lobby, lounge = other.channel("lobby"), guild.channel("lounge")
    guild.post(team.ana, team.general, "The launch is on 14 March")
    async with running(team.general, **llm.settings, ALLOWED_MODELS="openai/second"):
        for name, value, cause in [
            ("colour", "red", "no such setting"),
            ("model", "openai/dear", "`openai/second`"),
            ("retention_days", "-3", "from 0 to 36500"),
            ("server_budget", "5000", "from 0 to 100"),
            ("server_budget", "1,000", "thousands separator"),
            ("blocked", "maybe", "`on` or `off`"),
            ("allowed_roles", "wizards", "not exactly one role"),
        ]:
            assert cause in (await setting(name, value))["content"]
        assert "that you can see" in (await setting("blocked", "on", channel=lobby))["content"]
        assert "that you can see" in await run(
            discord, bob, "admin set", lounge, setting="blocked", value="on", channel=team.private
        )
        assert await discord.suggestions(bob, "admin set", lounge, setting="budg") == ["server_budget", "person_budget"]
        assert await discord.suggestions(team.ana, "admin set", lounge, setting="") == []

        await setting("model", "openai/second", channel=lounge)
        await setting("prompt", "Talk like a {pirate}")
        await setting("prompt", "Mind the zanzibar deal", channel=team.private)
        await discord.ask(team.ana, "when is the launch?", lounge)
        await discord.ask(team.ana, "when is the launch?", team.general)
        assert [request["model"] for request in llm.requests] == ["second", "scripted"]
        assert all("Talk like a {pirate}" in prompt_of(request) for request in llm.requests)
        await discord.ask(team.ana, "when is the launch?")
        assert "pirate" not in prompt_of(llm.requests[-1]), "a DM is the operator's"

        seen = await run(discord, bob, "admin settings", lounge) + await run(discord, bob, "admin log", lounge)
        assert f"<@{team.olga['id']}>: `model` <#{lounge['id']}> → openai/second" in seen and "zanzibar" not in seen
        assert "pirate" not in await run(discord, zed, "admin settings", lobby) + await run(
            discord, zed, "admin log", lobby
        )
        assert "the default" in await run(discord, bob, "admin reset", lounge, setting="prompt")


async def test_blocked_channels_allowed_roles_and_switched_off_cogs(team, discord, running, setting, llm, database):
    guild = team.guild
    lounge = guild.channel("lounge")
    thread = guild.thread(lounge, "chat")
    guild.post(team.ana, team.general, "The launch is on 14 March")
    async with running(team.general, **llm.reading):
        await setting("blocked", "on", channel=lounge)
        ignored = discord.say_to_bot(team.bob, "when is the launch?", thread)
        assert "switched me off" in await run(discord, team.bob, "search", lounge, words="launch")
        assert "hold" in await run(discord, team.bob, "privacy", lounge) and not discord.replies_to(ignored)
        assert f"<#{lounge['id']}>: on" in (await setting("blocked", "off"))["content"]
        assert "only where `companion` is switched on" in (await setting("ambient", "on"))["content"]

        await setting("decisions", "off")
        await setting("asks", "desligado")
        assert "switched off here" in await run(discord, team.bob, "decisions", team.general)
        guild.post(team.ana, team.general, "We decided on teal")
        await until(lambda: "We decided on teal" in database.texts() and database.has_read())
        assert not llm.requests, "nothing is read for cogs that are off"

        await setting("allowed_roles", f"<@&{team.staff['id']}>")
        assert "only some roles" in await discord.ask(team.bob, "when is the launch?", team.general)
        assert "14 March" not in await discord.ask(team.bob, "when is the launch?"), "nor by DM"
        assert "14 March" in await discord.ask(team.ana, "when is the launch?", team.general)


async def test_preview_says_what_could_be_learned_and_why(team, discord, running):
    guild, bob = team.guild, manager(team)
    muted = guild.channel("announcements")
    guild.overwrite(muted, team.ana, deny=HISTORY)
    async with running(team.general, team.private, muted):

        async def verdict(channel, caller=team.olga, **options):
            lines = (await run(discord, caller, "admin preview", team.general, **options)).splitlines()[1:]
            return next((line for line in lines if channel["id"] in line), None)

        assert (
            await verdict(team.private, member=team.ana)
            == f"❌ <#{team.private['id']}>: they can read it, but not everyone who sees this place can"
        )
        assert f"<@&{team.staff['id']}> allows View Channel" in await verdict(
            team.private, role=team.staff, privately=True
        )
        assert "@everyone denies View Channel" in await verdict(team.private, member=bob, privately=True)
        assert f"<@{team.ana['id']}> denies Read Message History" in await verdict(muted, member=team.ana)
        assert (await verdict(team.general, member=bob)).startswith("✅")
        assert await verdict(team.private, caller=bob, member=team.ana, privately=True) is None


async def test_context_is_the_prompt_within_the_callers_scope(team, discord, running, llm):
    guild, bob = team.guild, manager(team)
    guild.post(team.ana, team.general, "The launch is on 14 March")
    secret = guild.post(team.ana, team.private, "The launch is called zanzibar")
    async with running(team.general, team.private, **llm.settings):
        await discord.ask(team.ana, "call me Nita")
        await discord.reply_to(question := discord.say_to_bot(team.ana, "when is the launch?", team.general))
        await run(discord, bob, "admin context", team.general, message=link(question))
        shown, sent = json.loads(discord.rest.uploads["prompt.json"]), llm.requests[-1]

        def unfenced(request):
            return prompt_of(request).replace(prompt_of(request).split("<")[1][:16], "").partition("\n")[2]

        assert unfenced(shown) == unfenced(sent) and shown["tools"] == sent["tools"] and "14 March" in prompt_of(shown)
        assert "no message" in await run(discord, bob, "admin context", team.general, message=link(secret))
        await run(discord, team.olga, "admin context", team.private, message="what is the launch called?")
        assert b"zanzibar" in discord.rest.uploads["prompt.json"] and b"Nita" not in discord.rest.uploads["prompt.json"]


async def test_marked_answers_and_unanswered_questions_are_reported_within_scope(team, discord, running):
    guild, bob = team.guild, manager(team)
    launch = guild.post(team.ana, team.general, "The launch is on 14 March")
    secret = guild.post(team.ana, team.private, "The budget is 900 zlotys")
    async with running(team.general, team.private):
        for question, where, who, label in [
            ("when is the launch?", team.general, bob, "Outdated"),
            ("what is the budget?", team.private, team.ana, "Wrong"),
            ("when is my secret launch?", None, team.ana, "Wrong"),
        ]:
            answer = await discord.reply_to(discord.say_to_bot(team.ana, question, where))
            for _ in range(2):
                assert "Thank you" in (await discord.press(who, answer, label, where))["content"]
        await discord.ask(team.ana, "who feeds the axolotl?", team.general)
        await discord.ask(team.ana, "who grooms the capybara?", team.private)
        await discord.ask(team.ana, "who walks the wombat?")
        report = await run(discord, bob, "admin report", team.general)
        assert "“when is the launch?”" in report and "Outdated × 1" in report and "axolotl" in report
        assert f"a private answer, Wrong × 1 [[1]](<{link(launch)}>)" in report
        assert not any(word in report for word in ("budget", "capybara", "wombat", "secret", secret["id"]))
        everything = await run(discord, team.olga, "admin report", team.general)
        assert "capybara" in everything and link(secret) in everything and "wombat" not in everything


async def test_say_posts_only_where_the_admin_could(team, discord, running):
    bob, news = manager(team), team.guild.channel("news")
    team.guild.overwrite(news, bob, allow=SEND_IN_THREADS, deny=SEND)
    comments, aside = team.guild.thread(news, "comments"), team.guild.thread(team.general, "aside")
    async with running(team.general):
        assert "Posted" in await run(discord, bob, "say", team.general, text="Hello @everyone")
        assert "you have Send" in await run(discord, bob, "say", team.general, text="no", channel=news)
        assert "you have Send" in await run(discord, bob, "say", team.general, text="no", channel=aside)
        assert "Posted" in await run(discord, bob, "say", team.general, text="Noted", channel=comments)
        assert "that you can see" in await run(discord, bob, "say", team.general, text="no", channel=team.private)
        assert "`say`" in await run(discord, bob, "admin log", team.general)
    assert [post["content"] for post in discord.posts if "token" not in post] == ["Hello @everyone", "Noted"]


async def test_doctor_names_each_fault_with_its_fix(team, discord, running, llm, database):
    guild = team.guild
    guild.post(team.ana, team.general, "Hello")
    guild.overwrite(team.private, guild.bot, allow=VIEW, deny=HISTORY)
    llm.script = lambda request: 401
    async with running(team.general, team.private, backfilled=False, **llm.settings):
        await until(lambda: database.has_backfilled([team.general]))
        report = await run(discord, team.olga, "admin doctor", team.general)
        assert "❌ In #staff-room the bot lacks Read Message History" in report and "Messages archived: 1." in report
        assert "❌ The model openai/scripted failed" in report and "no backup yet" in report and "401" not in report
        assert "staff" not in await run(discord, manager(team), "admin doctor", team.general)
        discord.rest.application_flags = 1 << 15
        status, output, _ = await earshot("doctor", INDEXED_CHANNEL_IDS=f"{team.private['id']},77")
        assert status == 1 and "FAIL The Message Content intent is off" in output and "(401)" in output
        assert "#staff-room (Olga's server) the bot lacks" in output and "cannot see the chosen channel 77" in output

    discord.rest.application_flags, llm.script = 1 << 14 | 1 << 18, lambda request: "OK"
    guild.grant(guild.bot_role, 1 << 15 | 1 << 38)
    await earshot("backup")
    status, output, _ = await earshot("doctor", INDEXED_CHANNEL_IDS=team.general["id"])
    assert (status, "FAIL" in output, "secret.key" in output) == (0, False, True), output
    assert "rejected DISCORD_TOKEN" in (await earshot("doctor", DISCORD_TOKEN="stale"))[1]


async def test_the_operator_corrects_a_model_and_sets_the_presence(team, discord, running, llm):
    team.guild.post(team.ana, team.general, "The launch is on 14 March")
    async with running(team.general, **llm.settings, OPERATOR_IDS=team.bob["id"]):
        assert "Sees images: no" in await run(discord, team.olga, "admin model", team.general)
        for ability, value in {"vision": "true", "tools": "no", "temperature": "0,3"}.items():
            await run(discord, team.bob, "operator model", model="openai/scripted", ability=ability, value=value)
        assert "0 to 2" in await run(
            discord, team.bob, "operator model", model="openai/scripted", ability="temperature", value="9"
        )
        assert "Sees images: yes" in await run(discord, team.olga, "admin model", team.general)
        await discord.ask(team.ana, "when is the launch?")
        assert llm.requests[-1]["temperature"] == 0.3 and "tools" not in llm.requests[-1]
        await run(discord, team.bob, "operator presence", text="Listening")
        await until(lambda: discord.gateway.presence == "Listening")
        assert "presence" not in await run(discord, team.olga, "admin log", team.general)
        assert "Keep a copy of" in await run(discord, team.bob, "operator backup")


async def test_usage_is_counted_by_person_feature_model_and_tool(team, discord, running, llm, database):
    team.guild.post(team.ana, team.general, "The launch is on 14 March")
    lobby = discord.guild(zed := user("Zed")).channel("lobby")
    llm.script = lambda r: repeat_everything(r) if len(r["messages"]) > 2 else calls("search_messages", query="launch")
    settings = {**llm.settings, "CHAT_MODEL": "openai/gpt-4o-mini", "OPERATOR_IDS": zed["id"]}
    async with running(team.general, **settings):
        await discord.ask(team.guild.join(user("$\\oops$")), "when is the launch?", team.general)
        await discord.ask(team.ana, "when is the launch?")
        for by, name in {
            "person": "oops",
            "feature": "corpus",
            "model": "gpt-4o-mini",
            "tool": "search_messages: 1",
        }.items():
            report = await run(discord, team.olga, "admin usage", team.general, by=by)
            assert name in report and "Ana" not in report and ("calls: 2" in report or by == "tool")
            assert Image.open(io.BytesIO(discord.rest.uploads.pop("usage.png"))).size == (800, 400)
        assert "no such use" in await run(discord, zed, "admin usage", lobby)
        assert "Olga's server" in await run(discord, zed, "operator usage")
    [(dollars, read, written)] = zip(
        *(database.column(f"SELECT sum({c}) FROM usage") for c in ("dollars", "tokens_in", "tokens_out")), strict=True
    )
    assert read > 1000 and abs(dollars - (read * 0.15 + written * 0.6) / 1e6) < 1e-9


async def test_concurrent_requests_cannot_overrun_a_budget(team, discord, running, llm, database, setting):
    team.guild.post(team.ana, team.general, "The launch is on 14 March")
    askers, held = [team.guild.join(user(f"Asker {number}")) for number in range(8)], asyncio.Event()
    llm.script = lambda request: [held.wait, repeat_everything(request)]
    async with running(team.general, **llm.settings, UNPRICED_DOLLARS_PER_MILLION=100):
        await setting("server_budget", "1,5")  # room for two calls at their dearest
        questions = [discord.say_to_bot(asker, "when is the launch?", team.general) for asker in askers]
        await until(lambda: sum(bool(discord.replies_to(question)) for question in questions) == 6)
        held.set()
        replies = [(await discord.reply_to(question))["content"] for question in questions]
        assert len(llm.requests) == 2 and all("14 March" in reply for reply in replies)
        assert sum("budget" in reply for reply in replies) == 6, "the rest get quotes, and are told why"
        [used] = database.column("SELECT used FROM spending WHERE account_id = 0")
        assert 0 < used < 0.2 and abs(used - database.column("SELECT sum(dollars) FROM usage")[0]) < 1e-9
        assert "budget" not in await discord.ask(team.bob, "when is the launch?", team.general)
        await setting("person_budget", "0")
        assert "budget" in await discord.ask(team.ana, "when is the launch?", team.general)
        assert "budget" not in await discord.ask(team.ana, "when is the launch?"), "her own budget holds in a DM"


async def test_a_person_who_asks_too_fast_is_told_to_wait(team, discord, running):
    async with running(team.general, REQUESTS_PER_MINUTE=3):
        replies = [await discord.ask(team.bob, "when is the launch?") for _ in range(4)]
        assert ["Wait a minute" in reply for reply in replies] == [False, False, False, True]
        assert "Wait" not in await discord.ask(team.ana, "when?") + await run(discord, team.bob, "privacy")
