"""The real Telegram library, against a loopback Bot API."""

import asyncio
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.access.scope import DM, OPERATOR, Person
from bot.frontends.telegram.html import html
from bot.language.markdown import escape
from bot.models.providers import corrections
from bot.turn import Reply
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.llm import prompt_of, repeat_everything
from tests.loopback.telegram import Telegram, parsed, person
from tests.process import earshot
from tests.samples import sample

TOM, EVE = person(700100200, "Tom"), person(700100300, "Eve", "pt-br")
FORWARDED = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}}
MARKUP = st.lists(
    st.sampled_from([*'*_~`|[]()<>&\\#-\n a"', "```", "> ", "||", "**", "https://x.example/a?b=1&c", "<b>", "&amp;"])
).map("".join)


@pytest.fixture
async def telegram():
    async with Telegram().open() as telegram:
        yield telegram


@given(MARKUP)
def test_any_markdown_becomes_html_that_telegram_takes(text):
    parsed(html(text))


@given(MARKUP.filter(lambda text: "://" not in text))
def test_peoples_text_stays_text(text):
    tree = parsed(html(escape(text)))
    assert not list(tree) and (tree.text or "") == " ".join(text.split())


async def test_it_runs_without_discord_for_those_whom_the_operator_lets_in(telegram, running, database):
    async with running(**telegram.settings, DISCORD_TOKEN="", TELEGRAM_SUSPENDED_MESSAGE="Pay up, please."):
        assert f"your id, {TOM['id']}" in await telegram.text(TOM, "call me Tommy")
        assert "convidados" in await telegram.text(EVE, "/nonsense") and not database.holds("Tommy")
        assert (await earshot("users", "add", str(TOM["id"])))[1] == f"{TOM['id']} free active\n"
        assert "Tommy" in await telegram.text(TOM, "call me Tommy")
        assert "Tommy" in await telegram.text(TOM, "/facts_show") and "/schedule list" in await telegram.text(
            TOM, "/schedule"
        )
        assert "private chats" in await telegram.text(TOM, "/facts_show", chat={"id": -5, "type": "group"})
        for order in ("call me Pong", "/facts_forget name"):
            await telegram.text(TOM, order, **FORWARDED)
        assert "Tommy" in await telegram.text(TOM, "/facts show"), "forwarded text commands nothing"
        assert {"remind", "schedule_list"} <= {entry["command"] for entry in telegram.menu["pt"]}

        assert "stretch" in await telegram.text(TOM, "/remind in 3 hours what:stretch <b>now</b> & again")
        telegram.limited = 1
        database.run("UPDATE schedules SET due_at = now()")
        await until(lambda: not database.column("SELECT 1 FROM schedules"))
        assert telegram.sent[-1]["text"].endswith("Reminder: stretch <b>now</b> & again")

        count, message = len(telegram.sent), telegram.say(TOM, "/help")
        telegram.push(message=message)
        await telegram.text(EVE, "oi")
        await asyncio.sleep(0.3)
        assert len(telegram.sent) == count + 2, "a repeated update gets one reply"

        forged = await telegram.press(TOM, await telegram.ask(TOM, "/privacy"), "Export", data="opt_in:")
        assert "no longer have" in forged["text"], "only a button that is on the message can be pressed"
        await earshot("users", "suspend", str(TOM["id"]))
        assert await telegram.text(TOM, "what do you know about me?") == "Pay up, please."
        privacy = await telegram.ask(TOM, "/privacy")
        await telegram.press(TOM, privacy, "Export")
        assert b"Tommy" in await until(lambda: telegram.files.get("earshot-export.json"))
        form = await telegram.press(TOM, privacy, "Delete everything")
        await telegram.text(TOM, "hmm")
        assert "deleted everything" in await telegram.text(TOM, "DELETE", reply_to_message=form)
        assert not database.holds("Tommy") and (await earshot("users", "list"))[1] == f"{TOM['id']} free suspended\n"
    assert "rejected TELEGRAM_TOKEN" in (await earshot("run", TELEGRAM_TOKEN="42:wrong"))[2]


async def test_a_linked_person_asks_under_their_live_scope(team, discord, telegram, running, database):
    budget = team.guild.post(team.olga, team.private, "The budget is 900 zlotys")

    async def code():
        return re.search(r"/link \w+", (await discord.command(team.ana, "telegram link"))["content"])[0]

    async with running(team.private, **telegram.settings, TELEGRAM_ENROLMENT="open") as app:
        assert "zlotys" not in await telegram.text(TOM, "what is the budget?")
        await telegram.text(TOM, "call me Tommy")
        await telegram.text(TOM, "my time zone is Asia/Tokyo")
        await telegram.text(TOM, "/task add water the ficus")
        await discord.ask(team.ana, "my time zone is Europe/Lisbon")
        stale = await code()
        database.run("UPDATE telegram_codes SET expires_at = now()")
        assert "expired" in await telegram.text(TOM, stale)
        fresh = await code()
        assert not database.holds(fresh.split()[1]) and "your assistant" in await telegram.text(
            TOM, f"/start {fresh[6:]}"
        )
        question = await telegram.ask(TOM, fresh.lower())
        assert f"Ana ({team.ana['id']})" in question["text"] and not database.column("SELECT 1 FROM telegram_links")
        assert "1 item from before" in (await telegram.press(TOM, question, "It is mine: link"))["text"]
        assert "Telegram account of **Tom**" in discord.sent_to(team.ana)[0]["content"]
        assert "expired" in await telegram.text(EVE | {"language_code": "en"}, fresh), "it works once"
        assert "Tommy" in await discord.ask(team.ana, "what do you know about me?"), "one memory"
        assert "ficus" in await discord.ask(team.ana, "what do I need to do?")

        answer = await telegram.ask(TOM, "what is the budget?")
        assert "zlotys" in answer["text"] and f'<a href="{link(budget)}">[1]</a>' in answer["html"]
        assert "Saved in your note" in await telegram.text(TOM, f"/save_to_notebook {link(budget)}")
        await telegram.text(TOM, "remind me in 3 hours to stretch")
        database.run("UPDATE schedules SET due_at = now()")
        await until(lambda: not database.column("SELECT 1 FROM schedules"))
        assert "stretch" in telegram.sent[-1]["text"] and len(discord.sent_to(team.ana)) == 1
        later = await app.unprompted(Person(int(team.ana["id"]), "Ana"), DM, "en")
        held = await app.archive.messages(later.scope, [int(budget["id"])])
        note = await app.provenance.derive(held, owner=later.person)
        await app.platform.deliver(later, Reply("Your note says 900 zlotys", records=(note,)), "")
        unprompted = telegram.sent[-1]
        team.guild.join(team.ana)
        await discord.command(team.olga, "help")  # is answered after the events before it
        assert "zlotys" not in await telegram.text(TOM, "what is the budget?")
        team.guild.delete(budget)
        await until(lambda: "withdrew" in answer["text"] and "withdrew" in unprompted["text"])

        _, buttons = await discord.whole(await discord.command(team.ana, "privacy"))
        await discord.fill_in(team.ana, buttons, "Delete everything", "DELETE")
        assert not database.column("SELECT 1 FROM accounts WHERE id IN (%s, %s)", -TOM["id"], int(team.ana["id"]))
        assert not any(map(database.holds, ("Tommy", "Tokyo", "ficus"))) and "No account" in await telegram.text(
            TOM, "/telegram_unlink"
        )


async def test_answers_are_streamed_and_a_tier_is_a_budget(telegram, running, llm):
    released, note = asyncio.Event(), "Dinner is at <8> & Kim pays"
    llm.script = lambda request: ["Dinner is at <8> [1]. ", "Kim pays [1]. ", released.wait, "Enjoy it [1]."]
    settings = {**telegram.settings, **llm.settings, "TELEGRAM_ENROLMENT": "open", "TELEGRAM_FREE_DOLLARS": 0}
    async with running(**settings, DISCORD_TOKEN=""):
        passed_on = telegram.say(TOM, note, **FORWARDED)
        await until(lambda: telegram.sent)
        assert "budget" in telegram.sent[0]["text"] and note in telegram.sent[0]["text"] and not llm.requests
        await earshot("users", "add", str(TOM["id"]), "--tier", "paid")
        answer = await telegram.ask(TOM, "when is dinner?", reply_to_message=passed_on)
        assert answer["text"].startswith("Dinner is at <8> [1].") and "Enjoy" not in answer["text"]
        released.set()
        await until(lambda: "Enjoy it" in answer["text"])
        assert note in prompt_of(llm.requests[0]).partition("Question:")[0]
        llm.script = repeat_everything
        assert "key" in await telegram.text(TOM, "api_key: " + "a1b2" * 8, **FORWARDED) and len(llm.requests) == 1

        llm.script = lambda request: [lambda: asyncio.sleep(1), "At eight [1]."]
        telegram.say(TOM, "when is dinner?", reply_to_message=passed_on)
        await until(lambda: len(llm.requests) == 2)
        asyncio.get_running_loop().call_later(0.5, telegram.say, TOM, "/help")
    assert telegram.sent[-1]["text"].startswith("At eight"), "a stop finishes the reply, and takes in no more"
    async with running(**settings, DISCORD_TOKEN=""):
        await until(lambda: "your assistant" in telegram.sent[-1]["text"])


async def test_photos_voice_pdfs_and_spreadsheets_are_read(telegram, running, llm):
    def sent(name, **fields):
        return telegram.upload(name, sample(name), **fields)

    llm.transcript = [(0, "What can you do?")]
    settings = {**telegram.settings, **llm.settings, "MEDIA_TRANSCRIPTION_MODEL": "openai/whisper-1"}
    async with running(**settings, DISCORD_TOKEN="", TELEGRAM_ENROLMENT="open") as app:
        for name, where in (("handbook.pdf", "handbook.pdf, p. "), ("budget.xlsx", "budget.xlsx, ")):
            answer = await telegram.ask(TOM, caption="what does this say?", document=sent(name, file_name=name))
            await until(lambda answer=answer, where=where: where in answer["text"])
            assert "discord.com" not in answer["html"] and telegram.token not in answer["html"] + repr(llm.requests)
        await app.options.set(corrections("openai/scripted"), {"vision": True}, OPERATOR, 0)
        telegram.say(TOM, media_group_id="1", photo=[sent("titles.gif", width=9, height=9)])
        await telegram.ask(
            TOM, caption="what is this?", media_group_id="1", photo=[sent("screenshot.png", width=9, height=9)]
        )
        assert "data:image/jpeg" in repr(llm.requests[-1]) and "titles.gif" in repr(llm.requests[-1]), "one question"
        assert "handbook.pdf" in await telegram.text(TOM, caption="/read", document=sent("handbook.pdf"))
        voice = sent("question.ogg", duration=3, mime_type="audio/ogg")
        assert "🎙️ What can you do?" in await telegram.text(TOM, voice=voice)
        assert "🎙️" not in await telegram.text(TOM, voice=voice, **FORWARDED), "someone else's voice commands nothing"
        assert "20 MB" in await telegram.text(TOM, document=sent("handbook.pdf") | {"file_size": 21 << 20})


async def test_a_link_brings_no_token_along_and_leaves_none_behind(app, database):
    async def issue(person_id):
        query = (
            "INSERT INTO mcp_tokens (person_id, digest, ending, locale, expires_at) VALUES (%s, %s, '', 'en', now())"
        )
        await app.db.run(query, [person_id, os.urandom(8)])

    people = await app.archive.people.ids([-TOM["id"], 5])
    for person_id in people.values():
        await issue(person_id)
    await app.telegram_users.link(TOM["id"], people[5])
    assert database.column("SELECT person_id FROM mcp_tokens") == [people[5]]
    await app.db.run("DELETE FROM telegram_links")
    assert not database.column("SELECT 1 FROM mcp_tokens")


async def test_an_outage_loses_no_question_and_repeats_no_reply(telegram, running):
    async with running(**telegram.settings, DISCORD_TOKEN="", TELEGRAM_ENROLMENT="open"):
        await telegram.ask(TOM, "/help")
        telegram.calls.clear()
        telegram.is_down = True
        telegram.say(TOM, "call me Tommy")  # the poll that is waiting still delivers this
        await until(lambda: [method for method, _ in telegram.calls].count("sendMessage") > 1)
        telegram.say(EVE, "me chame de Evinha")
        telegram.is_down = False
        await until(lambda: len(telegram.sent) == 3)
        told = {message["chat"]["id"]: message["text"] for message in telegram.sent[1:]}
        assert "may be missing" in told[TOM["id"]] and "Evinha" in told[EVE["id"]]
        assert sum("Tommy" in form.get("text", "") for _, form in telegram.calls) == 1


async def test_after_a_draft_that_may_have_arrived_no_second_copy_is_sent(telegram, running, llm):
    async def fail_the_draft():
        await until(lambda: any("Dinner" in form.get("text", "") for _, form in telegram.calls))
        telegram.is_down = False

    def script(request):
        telegram.calls.clear()
        telegram.is_down = True
        return ["Dinner is at eight [1]. ", "Kim pays [1]. ", fail_the_draft, "Enjoy it [1]."]

    async with running(**telegram.settings, **llm.settings, DISCORD_TOKEN="", TELEGRAM_ENROLMENT="open"):
        passed_on = telegram.say(TOM, "Dinner is at eight and Kim pays", **FORWARDED)
        await until(lambda: telegram.sent)
        llm.script = script
        assert "may be missing" in await telegram.text(TOM, "when is dinner?", reply_to_message=passed_on)
        assert not any("Enjoy" in form.get("text", "") for _, form in telegram.calls)


async def test_a_stop_does_not_wait_for_an_outage_to_end(telegram, running, monkeypatch, caplog):
    caplog.set_level("CRITICAL", "telegram.ext.Updater")  # which reports that its last poll failed
    caplog.handler.setLevel("ERROR")
    monkeypatch.setattr("bot.frontends.replying._SECONDS_TO_FINISH", 0.1)
    monkeypatch.setattr("bot.frontends.replying._SECONDS_TO_APOLOGISE", 0.1)
    async with asyncio.timeout(60), running(**telegram.settings, DISCORD_TOKEN="", TELEGRAM_ENROLMENT="open"):
        await telegram.ask(TOM, "/help")
        telegram.is_down = True
        telegram.say(TOM, "/help")
        await until(lambda: any("may be missing" in form.get("text", "") for _, form in telegram.calls))
    assert len(telegram.sent) == 1
