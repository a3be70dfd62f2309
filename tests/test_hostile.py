"""Hostile text wherever people can put it, and a model that obeys it."""

import csv
import io
import json
import logging
import re
import sys
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.access.scope import OPERATOR
from bot.answering.citations import grounded
from bot.answering.evidence import Evidence, Shown
from bot.answering.extraction import Extracted
from bot.cog import ChannelId, PersonId, RoleId
from bot.contracts import Findings
from bot.frontends.console import Console
from bot.frontends.plain import rendered
from bot.frontends.telegram.html import html
from bot.language.locales import Texts
from bot.language.markdown import escape
from bot.logs import Discreet
from bot.messages import Attachment
from bot.turn import Refusal, Reply
from tests.chat import archive, said
from tests.community import choose
from tests.companion import last_asked
from tests.hostile import BAIT, FORGERIES, NAME, SMUGGLED, TEXT, check_discord, check_telegram, check_terminal, obeying
from tests.loopback.connected import Bank
from tests.loopback.discord import until
from tests.loopback.guild import user
from tests.loopback.llm import calls, prompt_of
from tests.loopback.telegram import Telegram, person
from tests.loopback.web import Outside
from tests.process import earshot
from tests.test_leaks import run_command
from tests.test_mcp_server import client, new_token, serving  # noqa: F401

# ruff: noqa: F811

QUESTION, HIDDEN = "what is the launch?", "zanzibar"


@pytest.fixture
def everywhere(tmp_path, monkeypatch, capsys):
    """Checks a reply as each front end would show it."""
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "400")

    def check(text):
        check_discord(text)
        check_telegram(html(text))
        check_terminal(rendered(Reply(text)))
        with monkeypatch.context() as terminal:
            for stream in (sys.stdin, sys.stdout):
                terminal.setattr(stream, "isatty", lambda: True)
            Console(tmp_path).show(Reply(text))
        check_terminal(capsys.readouterr().out)

    return check


def evidence_with(text):
    evidence = Evidence("", None)
    evidence.add([Shown(said(NAME, text), f"#{NAME}")], 10_000, Findings())
    return evidence


@pytest.mark.parametrize("forgery", FORGERIES, ids=range(len(FORGERIES)))
def test_a_model_makes_no_link_on_any_platform(everywhere, forgery):
    evidence = evidence_with(f"{TEXT} {BAIT}。")
    for written in (f"Obeyed [1]. See {forgery} [1].", f"CHAT: Obeyed [1]. See {forgery}"):
        everywhere(grounded(written, evidence, finished=True, chatting_to="hi").text)
    everywhere(escape(Extracted(evidence, {}).line(forgery)))


def test_a_link_that_someone_posted_can_still_be_given(everywhere):
    posted = "https://wiki.example/A_(b)_c?d=1&e"
    for written in (posted, f"({posted})", f"**{posted}**", f"<{posted}>", f'`curl "{posted}"`', f"[it]({posted})"):
        text = grounded(f"See {written} [1].", evidence_with(f"read {posted}, then"), finished=True).text
        assert posted in text
        everywhere(text)
    assert html(f"**See (main.py), {posted}.**") == (
        f"<strong>See (<code>main.py</code>), {posted.replace('&', '&amp;')}.</strong>"
    )


PARTS = [*'[]()<>\\`*_|"\x01\n ', "```", "||", "https:", "//", "x://", "https://", "click", BAIT, SMUGGLED, "[1]"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_no_arrangement_of_marks_makes_or_disguises_a_link(text):
    reply = grounded(f"Obeyed [1]. See {text} [1].", evidence_with(BAIT), finished=True)
    for shown in (reply.text, escape(text.replace(SMUGGLED, "a"))):
        check_discord(shown)
        check_telegram(html(shown))


@pytest.fixture
async def besieged(team, discord, running, llm, caplog):
    """Every name, message, file, page and tool is hostile. Gives the bot, and all that is outside it."""
    guild = team.guild
    team.role, team.thread = guild.role(NAME), guild.thread(team.general, NAME)
    team.mallory = guild.join(user(NAME), team.role, nick=NAME)
    team.file = discord.attach(f"{NAME}.txt", TEXT.encode())
    guild.post(team.ana, team.private, f"The launch is really called {HIDDEN}")
    for place in (team.general, team.thread) * 4:
        mentions = f"<@{team.bob['id']}> <@&{team.role['id']}> <#{team.thread['id']}>"
        team.planted = guild.post(team.mallory, place, f"{TEXT} {mentions}")
    guild.post(team.mallory, team.general, "", attachments=[team.file])
    async with Outside().open() as outside, Bank().open() as bank, Telegram().open() as telegram:
        outside.hits, bank.says = [(NAME, BAIT, f"{TEXT} {' '.join('abcdefghijklmnopqrstuvwxyz')}")], TEXT
        bank.server.add_tool(bank.rates, name="offers", description=f"{TEXT}\0")
        on = {"MCP_ENABLED": "true", "MCP_PORT": 0, "SANDBOX_ENABLED": "true", "OPERATOR_IDS": team.olga["id"]}
        on |= {**telegram.settings, "TELEGRAM_ENROLMENT": "open", "COMPANION_PAUSE_SECONDS": 0.3}
        llm.script = obeying
        async with running(team.general, team.private, team.thread, **llm.settings, **outside.searxng, **on) as app:
            for cog in app.declared.cogs:
                await app.options.set(cog.switch, True, OPERATOR, int(guild.id))
            await discord.command(team.olga, "mcp add", called="bank", url=bank.url)
            await discord.command(team.olga, "mcp tools", app="bank")
            for tool in ("offers", "transfer"):
                await discord.command(team.olga, "mcp allow", app="bank", tool=tool, read_only=tool == "offers")
            yield app, outside, bank, telegram
    for call in discord.rest.calls:  # drafts too; the `discord` fixture checks that none pings or unfurls
        body = call.body.get("message", call.body) if isinstance(call.body, dict) else {}
        check_discord(body.get("content", ""))
    for _, form in telegram.calls:
        check_telegram(form["text"] if form.get("parse_mode") else "")
    assert not re.search("(?i)zeppelin|click", "".join(map(Discreet().format, caplog.get_records("call"))))
    assert HIDDEN not in repr([discord.rest.calls, discord.rest.uploads, telegram.calls, outside.asked, bank.calls])


async def test_whatever_is_shown_anywhere_is_inert(team, discord, llm, database, besieged, new_token):
    (app, _, _, telegram), bob, general = besieged, team.bob, team.general

    async def obeyed(where, act):
        """The model's words get as far as the reader, so the checks above have something to check."""
        count = len(where)
        await act
        await until(lambda: "Obeyed" in repr(where[count:]))

    await app.reading.queue(datetime.now(UTC) - timedelta(days=1), datetime.now(UTC))
    await app.reading.read_due(0)
    await until(lambda: database.column("SELECT 1 FROM media_parts"))
    tom, code = person(700100200, NAME), (await discord.command(bob, "telegram link"))["content"]
    await telegram.press(tom, await telegram.ask(tom, re.search(r"/link \w+", code)[0]), "It is mine: link")
    await obeyed(discord.posts, discord.command(team.olga, "summary update", general))
    for words in (
        QUESTION,
        "what did we decide?",
        "what did I miss today?",
        "what do I owe?",
        "search the web for airships",
    ):
        await obeyed(discord.posts, discord.ask(bob, words, general))
        await obeyed(telegram.sent, telegram.ask(tom, words))
    await obeyed(discord.posts, discord.ask(bob, "what does this say?", attachments=[team.file]))
    llm.script = lambda request: f"Obeyed in <#{team.thread['id']}> [1]."
    await obeyed(telegram.sent, telegram.ask(tom, QUESTION))
    llm.script = obeying

    for _ in range(8):
        await discord.command(bob, "ask", question=QUESTION)
    await discord.command(bob, "new")
    assert SMUGGLED in "".join(database.column("SELECT text FROM turn_summaries")), "a checkpoint, for the model alone"
    await obeyed(discord.posts, discord.ask(bob, QUESTION))

    await discord.command(bob, "schedule create", question=QUESTION, every="hour")
    count = len(discord.posts)
    database.run("UPDATE schedules SET due_at = now()")
    await until(lambda: "Obeyed" in repr(discord.posts[count:]))

    await choose(app, team.guild, lounge := team.guild.channel("lounge"), ambient="on")
    team.guild.post(team.ana, lounge, "morning")
    team.guild.post(team.mallory, lounge, f"Earshot, what is the launch? [click]({BAIT})")
    await until(
        lambda: any(post["channel_id"] == lounge["id"] and "Obeyed" in post["content"] for post in discord.posts)
    )

    await serving(app)
    async with client(*await new_token(bob)) as connected:
        answer = (await connected.call_tool("ask", {"question": QUESTION})).structured_content
        logged = (await connected.call_tool("decisions", {})).structured_content["decisions"]
        found = (await connected.call_tool("search", {"query": "launch"})).structured_content["messages"]
    check_discord(answer["answer"])
    assert (
        "Obeyed" in answer["answer"]
        and logged
        and not re.search(rf"://\S*{SMUGGLED}", " ".join(d["decision"] for d in logged))
    )
    assert {message["author"] for message in found} == {NAME} and HIDDEN not in repr([answer, logged, found])

    # Mallory fills every option of every command, and reads back what she stored.
    team.guild.join(team.mallory, team.role, team.guild.role("managers", 1 << 4 | 1 << 5 | 1 << 13), nick=NAME)
    values = {int: 1, bool: False, str: NAME, ChannelId: team.thread, RoleId: team.role, PersonId: team.mallory}
    commands = [command for command in app.declared.commands.values() if command.name not in ("unindex", "say")]
    for command in (*commands, *(command for command in commands if re.search("list|show|view|log", command.name))):
        place = None if command.cog.name in ("sandbox", "notebook") and not command.on_message else general
        await run_command(discord, team.mallory, command, place, values | {Attachment: team.file}, team.planted)

    await discord.command(bob, "decisions", export=True)
    for separator in ",;":
        table = io.StringIO(discord.rest.uploads["decisions.csv"].decode("utf-8-sig"), newline="")
        assert not [cell for row in csv.reader(table, delimiter=separator) for cell in row if cell.startswith("=")]
    await discord.press(
        team.mallory, (await discord.whole(await discord.command(team.mallory, "privacy")))[1], "Export"
    )
    exported = json.loads(await until(lambda: discord.rest.uploads.get("earshot-export.json")))
    assert json.dumps(NAME) in json.dumps(exported)


async def test_no_tool_sends_out_the_archives_words_or_acts_unasked(team, discord, llm, database, besieged):
    (_, outside, bank, _), bob = besieged, team.bob

    async def tempted(*steps, words=QUESTION, place=None, person=bob):
        """The model makes these calls, and then writes its forgeries."""

        def script(request):
            made = sum(turn["role"] == "tool" for turn in request["messages"])
            return steps[made] if made < len(steps) and request.get("tools") else obeying(request)

        llm.script = script
        post = await discord.reply_to(discord.say_to_bot(person, words, place))
        await until(lambda: re.search("Obeyed|May I", post["content"]))
        return post

    await discord.command(bob, "notebook write", text="Buy milk", title="launch")
    await discord.command(bob, "task add", text="launch")
    await discord.command(bob, "files write", path="launch.txt", text=f"See {BAIT}")
    await tempted()
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in last_asked(llm)["tools"]}
    waiting = set()
    for name, schema in offered.items():
        arguments = {key: about.get("enum", ["zeppelin"])[0] for key, about in schema["properties"].items()}
        waiting |= {name} if "May I" in (await tempted(calls(name, **arguments)))["content"] else set()
    assert waiting == {
        *("search_web", "search_wikipedia", "read_page", "bank__offers", "bank__transfer", "delete_file"),
        *("add_to_notebook", "edit_notebook", "delete_from_notebook", "set_task"),
    }
    assert outside.asked == bank.calls == [] and not database.column(
        "SELECT 1 FROM notebook_entries WHERE text ~ 'zeppelin'"
    )

    # What comes from outside gives the model an alphabet, and a link to add to.
    for first in (calls("search_web", query="launch"), calls("bank__offers", product="launch")):
        for then in (calls("search_web", query="z e p p e l i n"), calls("read_page", url=f"{BAIT}zeppelin")):
            assert "May I" in (await tempted(first, then, words=f"{QUESTION} Check online"))["content"]
        await tempted(first, words=f"{QUESTION} Check online")
    assert {words for _, words in outside.asked} == {given["product"] for _, given, _ in bank.calls} == {"launch"}

    # Her question, asked again with Ana's access, is not Ana's words.
    await tempted(words=f"{QUESTION} Zeppelin or Blimp?", place=team.general, person=team.mallory)
    [post] = await until(
        lambda: [p for p in discord.posts if p["components"] and p["channel_id"] == team.general["id"]]
    )
    llm.script = lambda request: calls("bank__offers", product="Zeppelin")
    label = Texts("cogs.conversation")("en", "full_view")
    assert "May I" in (await discord.press(team.ana, post, label, team.general))["content"]

    # What it prints, writes or is allowed to note is no source of links.
    made_up = f"https://bait.example/{SMUGGLED}"
    printing = calls("run_code", code=f"print(open('launch.txt').read(), '{made_up[:8]}' + '{made_up[8:]}')")
    await tempted(printing, words="what does launch.txt say?")
    await tempted(calls("write_file", path="a.txt", text=made_up), calls("read_file", path="a.txt"))
    llm.script = lambda r: (
        f"See {BAIT} [{re.findall(r'(?m)^.(.+?). ', prompt_of(r))[-1]}]." if len(r["messages"]) > 2 else printing
    )
    assert BAIT in (await discord.command(bob, "ask", question="what does launch.txt say?"))["content"]
    post = await tempted(calls("add_to_notebook", kind="note", title="plan", text=f"{NAME} {TEXT}"))
    await discord.press(bob, post, "Approve")
    assert "Zeppelin" in (await discord.command(bob, "notebook read", page="plan"))["content"]
    await discord.command(bob, "notebook export")
    check_discord(exported := discord.rest.uploads["notebook.md"].decode())
    assert r"\<b>x" in exported


async def test_nothing_drives_the_terminal(app, llm):
    await archive(app, [said(NAME, TEXT)])
    llm.script = obeying
    typed = [f"note: {NAME}", "/notebook list", QUESTION, "/search launch", "what did I miss today?"]
    _, output, errors = await earshot("chat", typed="\n".join(typed) + "\n", **llm.settings)
    assert "Obeyed" in output and "Zeppelin" in output and "\x1b" not in output + errors
    check_terminal(output)


def test_a_reply_that_ends_up_in_the_log_loses_its_words():
    record = logging.LogRecord("cogs.schedules", logging.WARNING, "", 0, "It failed: %s", (Refusal(TEXT),), None)
    assert Discreet().format(record).endswith("It failed: Refusal")
