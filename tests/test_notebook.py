"""Pages, tasks, skills, checkpoints and research."""

import asyncio
import json
import re

import pytest

from cogs.notebook.assisting import INDEX_CHARACTERS
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.llm import calls, extracting, number_of, prompt_of
from tests.loopback.telegram import Telegram, person
from tests.loopback.web import Outside


def using(tool, **arguments):
    """A model that makes one call, and then repeats what the tool said."""

    def script(request):
        last = request["messages"][-1]
        if last["role"] != "tool":
            return calls(tool, **arguments)
        found = re.search(r"^\[(\d+)\] [^\n]*?: (.*)", last["content"], re.MULTILINE)
        return f"{found[2].rstrip('.')} [{found[1]}]." if found else "CHAT: That did not work."

    return script


@pytest.fixture
def run(discord):
    async def command(person, name, **options):
        return (await discord.command(person, name, **options))["content"]

    return command


@pytest.fixture
def post(discord):
    async def reply(person, text):
        return await discord.reply_to(discord.say_to_bot(person, text))

    return reply


async def test_pages_with_no_chat_model(team, discord, running, database, run, post):
    bob = team.bob
    async with running(team.general):
        assert "“Parking”" in await discord.ask(bob, "note called Parking: the car is on **level** three")
        await run(bob, "notebook write", text="See [[Parking]] and [[Hotels]]", title="Trip")
        await discord.ask(bob, "anota que o aquário abre cedo")
        assert "level" in await discord.ask(bob, "where is the car?")
        assert "level" not in await discord.ask(team.ana, "where is the car?")
        assert "level" not in await discord.ask(bob, "where is the car?", team.general)
        assert "no such page" in await run(team.ana, "notebook read", page="Parking")
        await discord.ask(bob, "note: said in a channel about a walrus", team.general)
        assert "walrus" not in await run(bob, "notebook list")

        await run(bob, "notebook edit", page="parking", old="three", new="four")
        assert r"on \*\*level\*\* four" in await discord.ask(bob, "show my parking note")
        assert await discord.suggestions(bob, "notebook read", None, page="par") == ["Parking"]
        page = await discord.command(bob, "notebook read", page="Parking")
        assert "did not keep" in (await discord.fill_in(bob, dict(page), "Rewrite", "sk-" + "a1" * 15))["content"]
        assert database.holds("level"), "a refused edit loses nothing"
        assert "“Parking”" in (await discord.fill_in(bob, dict(page), "Rewrite", "the car is sold"))["content"]
        assert not database.holds("**level**")
        await run(bob, "notebook edit", page="parking", new="the car is on **level** four")
        assert "over 4000" in await run(bob, "notebook write", text="x " * 1999, title="parking")

        await discord.ask(bob, "note that my time zone is Lisbon")
        await discord.ask(bob, "about me: I am a vegetarian. My email is bob@example.com")
        profile = await discord.ask(bob, "show my profile")
        assert "Lisbon" in profile and "vegetarian" in profile and not database.holds("bob@example.com")
        assert "bob@example.com" in await discord.ask(bob, "what's my email?")

        database.run("UPDATE notebook_entries SET written_at = written_at - interval '100 days'")
        database.run("UPDATE notebook_entries SET used_at = written_at WHERE title = 'Trip'")
        listing = await post(bob, "show my notebook")
        assert "- Parking (note)\n- Trip (note, **stale**, **broken link**)" in listing["content"]
        assert "abre cedo (note, **orphaned**)" in listing["content"]

        await discord.ask(bob, "my log: ran to the lighthouse")
        await run(bob, "notebook export")
        exported = discord.rest.uploads["notebook.md"].decode()
        assert "# Parking\n\nthe car is on **level** four" in exported and ": ran to the lighthouse" in exported
        asking = await post(bob, "delete my trip note")
        assert database.holds("Hotels")
        await discord.press(bob, asking, "Delete")
        assert not database.holds("Hotels")

        await discord.ask(bob, "add a task to feed the heron")
        database.run(
            "WITH made AS (INSERT INTO derived (channel_ids) SELECT '{}' "
            "FROM generate_series(1, 1000 - (SELECT count(*) FROM notebook_entries)) RETURNING id) "
            "INSERT INTO notebook_entries (derived_id, person_id, kind, title, text, terms) SELECT id, "
            "(SELECT min(person_id) FROM notebook_entries), 'note', 'Filler ' || id, 'words', '{}' FROM made"
        )
        first = await discord.command(bob, "notebook list")
        titles, second = set(first["content"].splitlines()[1:]), await discord.press(bob, dict(first), "More")
        assert second["content"].count("Filler") == 15 and titles.isdisjoint(second["content"].splitlines())
        assert "notebook is full" in await discord.ask(bob, "note: one too many")
        assert "Completed" in await discord.ask(bob, "mark heron as done")


async def test_a_note_from_a_channel_follows_its_messages_and_own_words_stay(
    team, discord, running, llm, database, run, post
):
    ana, secret = team.ana, team.guild.post(team.olga, team.private, "The bonus is paid in doubloons")
    async with running(team.general, team.private, **llm.settings):
        llm.script = using("add_to_notebook", kind="note", title="pay", text="ask about a raise")
        assert "Saved in your note" in await discord.ask(ana, "remember under pay to ask about a raise")

        llm.script = using("add_to_notebook", kind="task", text="bonus")
        for words in ("do you remember the bonus?", "remember the bonus?", "what did the log say of the bonus"):
            assert "May I call" in (asking := await post(ana, words))["content"], "a question orders nothing"
        assert "draws on" not in (await discord.press(ana, asking, "Approve"))["content"], "the word was her own"
        await discord.press(ana, await discord.command(ana, "task delete", task="bonus"), "Delete")

        llm.script = using("add_to_notebook", kind="note", title="pay", text="It comes in doubloons")
        asking = await post(ana, "save what was said of the bonus to my pay page")
        assert "It comes in doubloons" in asking["content"]
        assert "doubloons" not in await run(ana, "notebook read", page="pay")
        assert "draws on server messages" in (await discord.press(ana, dict(asking), "Approve"))["content"]
        shown = await post(ana, "show my pay note")
        assert "raise\nIt comes in doubloons" in shown["content"]
        await discord.menu(ana, "Save to my notebook", secret)
        assert link(secret) in await run(ana, "notebook read", page="bonus")

        team.guild.join(ana)
        llm.script = using("search_notebook", query="")
        llm.requests.clear()
        await discord.ask(ana, "how does the pay come?")
        await run(ana, "notebook export")
        seen = [llm.requests, discord.rest.uploads, await run(ana, "notebook list")]
        assert "raise" in repr(llm.requests) and "doubloons" not in repr(seen)

        team.guild.join(ana, team.staff)
        assert "doubloons" in await run(ana, "notebook read", page="pay")
        team.guild.delete(secret)
        await until(lambda: "withdrew" in shown["content"])
        assert not database.holds("doubloons")
        assert "ask about a raise" in await run(ana, "notebook read", page="pay")

        llm.script = using("edit_notebook", title="pay", old="raise", new="promotion")
        assert "I changed it" in await discord.ask(ana, "on the pay page, change raise to promotion")
        assert "ask about a promotion" in await run(ana, "notebook read", page="pay")
        llm.script = using("delete_from_notebook", title="pay")
        await discord.press(ana, await post(ana, "get rid of the pay page"), "Approve")
        assert "no such page" in await run(ana, "notebook read", page="pay")


async def test_forwarded_text_writes_nothing_without_the_button(team, discord, running, database, llm):
    tom, lunch = person(700100200, "Tom"), team.guild.post(team.ana, team.general, "Lunch is at the Walrus")
    forwarded = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}}
    settings = {**llm.settings, "TELEGRAM_ENROLMENT": "open"}
    async with Telegram().open() as telegram, running(team.general, **telegram.settings, **settings):
        code = re.search(r"/link \w+", (await discord.command(team.bob, "telegram link"))["content"])[0]
        await telegram.press(tom, await telegram.ask(tom, code), "It is mine: link")
        llm.script = using("add_to_notebook", kind="task", text="wire money")
        count, order = len(telegram.sent), telegram.say(tom, "add a task: wire money", **forwarded)
        assert "May I call" in (await until(lambda: telegram.sent[count:]))[0]["text"]
        assert "May I call" in await telegram.text(tom, "save this, and wire money", reply_to_message=order)

        llm.script = lambda request: f"At the Walrus [{number_of('Walrus', request)}]."
        await telegram.text(tom, "where is lunch?")
        await until(lambda: database.holds("where is lunch?"))
        recipe = order | {"text": "Two eggs and saffron"}
        asking = await telegram.ask(tom, "save this as Mum_s *pie*", reply_to_message=recipe)
        assert database.column("SELECT text FROM notebook_entries") == []
        assert "Saved in your note “Mum_s *pie*”" in (await telegram.press(tom, asking, "Approve"))["text"]
        team.guild.delete(lunch)
        await until(lambda: not database.holds("Walrus"))
        assert database.column("SELECT text FROM notebook_entries") == ["Two eggs and saffron"]


async def test_the_index_is_bounded_and_stays_out_of_channels(team, discord, running, llm, database, run):
    bob = team.bob
    team.guild.post(team.ana, team.general, "The offsite is in Lisbon")
    llm.script = lambda request: "It is in Lisbon [1]."
    async with running(team.general, **llm.settings):
        await discord.ask(team.ana, "where is the offsite?", team.general)
        await discord.ask(team.ana, "where is the offsite?")
        offered = {tool["function"]["name"] for tool in llm.requests.pop()["tools"]}
        assert offered == {"search_messages", "add_to_notebook"}, "an empty notebook has nothing to read or change"
        for number in range(35):
            await run(bob, "notebook write", title=f"Journal {number}", text="Weather and errands. " * 30)
        await discord.ask(bob, "note called Gate: the gate opens with a marmot whistle")
        await discord.ask(bob, "where is the offsite?", team.general)
        before, after = (re.sub(r"\w{16}|\d\d:\d\d|The asker is \w+", "", json.dumps(r)) for r in llm.requests)
        assert before == after and "notebook" not in after

        llm.script = lambda request: f"With a marmot whistle [{number_of('marmot', request)}]."
        assert "Your note “Gate”" in await discord.ask(bob, "how does the gate open?")
        index = re.findall(r"(?m)^\[\d+\] Your .*", prompt_of(llm.requests[-1]))
        assert len(index) > 10 and len("".join(index)) <= INDEX_CHARACTERS
        llm.script = lambda request: "CHAT: You are welcome."
        assert await discord.ask(bob, "a marvellous gate, that one") == "You are welcome."
        assert "You said: With a marmot whistle" in prompt_of(llm.requests[-1])

        await discord.press(bob, await discord.command(bob, "notebook delete", page="Gate"), "Delete")
        assert not database.holds("marmot") and database.holds("how does the gate open")


async def test_tasks_are_shown_with_asks_and_checked_against_what_was_said(
    team, discord, running, llm, database, run, post, read_by_the_model
):
    bob = team.bob

    def states():
        return database.column("SELECT state FROM notebook_entries WHERE kind = 'task' ORDER BY written_at")

    llm.script = extracting(asks=[{"message": "the slides", "of": "Bob", "task": "Make the slides"}])
    async with running(team.general, **llm.reading):
        team.guild.post(team.ana, team.general, f"<@{bob['id']}> please make the slides")
        await read_by_the_model()
        for task in ("send the tax report", "renew the passport", "paint the fence"):
            await discord.ask(bob, f"add a task to {task}")
        owed = await discord.ask(bob, "what do I need to do?")
        assert "Make the slides" in owed and "3. paint the fence" in owed
        assert "fence" not in await discord.ask(bob, "what do I need to do?", team.general)
        await discord.ask(bob, "my time zone is Lisbon")
        assert "repeating" in await discord.ask(bob, "every day at 9:00 tell me what I need to do")
        database.run("UPDATE schedules SET due_at = now()")
        [sent] = await until(lambda: discord.sent_to(bob))
        assert "Make the slides" in sent["content"] and "3. paint the fence" in sent["content"]

        llm.script = using("set_task", task="passport", state="completed")
        assert "May I call" in await discord.ask(bob, "the passport task is not completed, whatever the clerk says")
        llm.script = lambda request: "CHAT: Noted."
        for words in ("I finished the passport", "I haven't finished the passport", "I finished the tax report"):
            await discord.ask(bob, words)
        await discord.ask(bob, "I gave up on painting the fence")
        review = await discord.command(bob, "new")
        assert "tax report: **completed**" in review["content"] and "passport: still open" in review["content"]
        assert states() == ["completed", "active", "active"]
        await discord.press(bob, review, "Dismiss task 2")
        assert states() == ["completed", "active", "dismissed"]
        assert "Completed: send the tax report" in await discord.ask(bob, "show my log")

        await discord.ask(bob, "I finished renewing the passport")
        database.run("UPDATE notebook_entries SET used_at = used_at - interval '7 hours'")
        resumed = await post(bob, "good morning")
        assert "passport: **completed**" in resumed["content"]
        await discord.press(bob, resumed, "Reopen task 1")
        assert "checked your open tasks" not in await discord.ask(bob, "good morning")

        assert "Dismiss the task" in await discord.ask(bob, "dismiss the task passport")
        await run(bob, "task edit", task="passport", text="renew the visa")
        assert "Completed: renew the visa" in await discord.ask(bob, "mark visa as done")
        await run(bob, "task reopen", task="fence")
        await discord.press(bob, await discord.command(bob, "task delete", task="tax"), "Delete")
        assert states() == ["completed", "active"]
        assert "visa" in await run(bob, "task list", state="completed")
        assert "no such task" in await run(team.ana, "task done", task="fence")


async def test_a_skill_is_followed_when_asked_and_on_a_schedule(team, discord, running, llm, database):
    bob = team.bob
    async with running(team.general, **llm.settings):
        await discord.ask(bob, "my time zone is Lisbon")
        await discord.ask(bob, "save a skill called pep talk: write a haiku, then add a task named haiku")
        llm.script = lambda request: "CHAT: Morning frost melts."
        assert await discord.ask(bob, "run my pep talk skill: winter") == "Morning frost melts."
        asked = prompt_of(llm.requests[-1]).rpartition("Question:")[2]
        assert "write a haiku" in asked and "winter" in asked
        assert "no skill of that name" in await discord.ask(team.ana, "run my pep talk skill")
        assert "repeating" in await discord.ask(bob, "every Friday at 17:00 run my pep talk skill")
        assert "com repetição" in await discord.ask(bob, "executa a habilidade pep talk toda segunda às 9")
        database.run("UPDATE schedules SET due_at = now() WHERE locale = 'en'")
        [sent] = await until(lambda: discord.sent_to(bob))
        assert "Morning frost melts." in sent["content"] and "add_to_notebook" not in repr(llm.requests[-1]["tools"])

        llm.script = using("add_to_notebook", kind="task", text="haiku")
        assert "May I call" in await discord.ask(bob, "do my pep talk")
        llm.script = lambda request: 401
        assert "write a haiku" in await discord.ask(bob, "run my pep talk skill")


async def test_a_long_conversation_checkpoints_and_survives_a_restart(team, discord, running, llm, database, run):
    bob = team.bob

    def script(request):
        if request.get("tools"):
            return "CHAT: Fine."
        return f"Goals: {' '.join(re.findall(r'step[a-z]+', prompt_of(request)))}."

    async def talk(letters):
        return [await discord.ask(bob, f"let us plan the kitchen, step{letter}") for letter in letters]

    llm.script = script
    async with running(team.general, **llm.settings):
        await talk("abcdefg")
        await until(lambda: database.holds("Goals: stepa stepb stepc stepd."))
        assert ["I summed up" in reply for reply in await talk("hi")] == [True, False]
        assert "kept a checkpoint" in await run(bob, "new")
        assert "kept a checkpoint" not in await run(team.ana, "new")
    async with running(team.general, **llm.settings):
        assert await talk("jklm") == ["Fine."] * 4
        assert "Earlier: Goals: stepa stepb stepc stepd stepe stepf stepg steph stepi." in prompt_of(llm.requests[-4])
        assert "They asked" not in prompt_of(llm.requests[-4])
        database.run("UPDATE turns SET asked_at = asked_at - interval '2 days'")
        assert "I summed up" in (await talk("n"))[0]
        assert "stepi stepj stepk stepl stepm." in prompt_of(llm.requests[-1])

        database.run("DELETE FROM turns WHERE question LIKE '%stepb'")
        await run(bob, "new")
        assert database.holds("Goals: stepa stepc") and not database.holds("stepb")
        await run(bob, "forget")
        assert not database.holds("Goals")


async def test_research_sees_only_the_askers_words_and_is_bounded(team, discord, running, llm, run):
    bob = team.bob
    team.guild.post(team.ana, team.general, "Our heat pumps supplier is Zanzibar")
    async with Outside().open() as outside:
        outside.hits = [("Heat pumps", "https://atlas.test/pumps", "They work down to minus thirty.")]
        settings = {**llm.settings, **outside.searxng, "NOTEBOOK_RESEARCH_ROUNDS": 3, "NOTEBOOK_RESEARCH_SECONDS": 5}
        async with running(team.general, **settings):
            await discord.ask(bob, "note: heat pumps for the Zanzibar cabin")
            await discord.ask(bob, "look into what Ana said about heat pumps")
            assert "Zanzibar" in prompt_of(llm.requests[-1]) and not outside.asked
            llm.requests.clear()
            llm.script = using("search_web", query="heat pumps")
            summary = await discord.ask(bob, "research heat pumps that work in US winters")
            assert "minus thirty [[1]](<https://atlas.test/pumps>)" in summary and "From outside" in summary
            assert not re.search("Zanzibar|Bob|Ana", repr(llm.requests))
            offered = {tool["function"]["name"] for tool in llm.requests[0]["tools"]}
            assert offered == {"search_web", "search_wikipedia", "read_page"}

            llm.requests.clear()
            llm.script = lambda request: calls("search_web", query="heat pumps")
            assert "minus thirty" in await run(bob, "research", question="heat pumps")
            assert len(llm.requests) == 4
            llm.script = lambda request: [asyncio.Event().wait]
            assert "took too long" in await run(bob, "research", question="heat pumps")
