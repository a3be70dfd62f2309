"""Reminders and scheduled questions."""

import asyncio
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogs.schedules import wording
from cogs.schedules.rule import Rule
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.rest import Refusal
from tests.rules import MANAGE_SERVER, SEND

NEW_YORK = ZoneInfo("America/New_York")
NOW = datetime(2026, 3, 4, 17, 12, tzinfo=NEW_YORK)  # a Wednesday; the clocks go forward on Sunday


@pytest.mark.parametrize(
    ("text", "rest", "times"),
    [
        ("remind me in 30 minutes to stretch", "stretch", ["03-04 17:42"]),
        ("in 1h30m remind me about the oven, please", "the oven", ["03-04 18:42"]),
        ("remind me to call Bob tomorrow at 9", "call Bob", ["03-05 09:00"]),
        ("remind me at 5pm about the 3pm meeting", "the 3pm meeting", ["03-05 17:00"]),
        ("remind me in 10 min about the call at 6pm", "the call at 6pm", ["03-04 17:22"]),
        ("remind me tonight at 8 to eat", "eat", ["03-04 20:00"]),
        ("remind me on Friday to pay", "pay", ["03-06 09:00"]),
        ("remind me on 3 May at 14:30 of the demo", "the demo", ["05-03 14:30"]),
        ("remind me in 2 days at noon to check", "check", ["03-06 12:00"]),
        ("remind me every day at 21:00 to sleep", "sleep", ["03-04 21:00", "03-05 21:00"]),
        ("remind me every weekday at 8am to log in", "log in", ["03-05 08:00", "03-06 08:00", "03-09 08:00"]),
        ("remind me every week to water it", "water it", ["03-11 09:00", "03-18 09:00"]),
        ("remind me every 2 hours to drink", "drink", ["03-04 19:12", "03-04 21:12"]),
        ("remind me on the 31st of every month to pay", "pay", ["03-31 09:00", "04-30 09:00"]),
        ("me lembra toda segunda às 9 da reunião", "reunião", ["03-09 09:00", "03-16 09:00"]),
        ("me lembra amanhã às 3 da tarde de ligar pro João", "ligar pro João", ["03-05 15:00"]),
        ("daqui a meia hora me avisa do bolo", "bolo", ["03-04 17:42"]),
        ("me lembre hoje às 18h30 de sair", "sair", ["03-04 18:30"]),
        ("me lembra todo dia 5 de pagar o aluguel", "pagar o aluguel", ["03-05 09:00", "04-05 09:00"]),
        ("me lembra todo dia às 8 de correr", "correr", ["03-05 08:00", "03-06 08:00"]),
        ("remind me today at 9am to wake", "wake", []),
        ("remind me at 6 to leave", "leave", ["03-04 18:00"]),
        ("remind me today at 6:30 to leave", "leave", ["03-04 18:30"]),
        ("remind me at 5 to leave", "leave", ["03-05 05:00"]),
        ("remind me at 06:30 to leave", "leave", ["03-05 06:30"]),
        ("me lembra às 6 de sair", "sair", ["03-04 18:00"]),
        ("me lembra às 6h de sair", "sair", ["03-05 06:00"]),
        ("remind me to send the monthly report on Friday", "send the monthly report", ["03-06 09:00"]),
        ("remind me at 6pm to prepare the Friday demo", "prepare the Friday demo", ["03-04 18:00"]),
        ("remind me tomorrow to call Bob at 5pm", "call Bob", ["03-05 17:00"]),
        ("remind me to buy 1/2 kg of rice at 6pm", "buy 1/2 kg of rice", ["03-04 18:00"]),
        ("remind me in an hour and a half to go", "go", ["03-04 18:42"]),
        ("remind me in 6 months to renew", "renew", ["09-04 09:00"]),
        ("remind me tonight at 1 to sleep", "sleep", ["03-05 01:00"]),
        ("remind me at midnight tonight to sleep", "sleep", ["03-05 00:00"]),
        ("remind me every Thursday to Monday at 7 to run", "run", ["03-05 07:00", "03-06 07:00", "03-07 07:00"]),
        ("me lembra às 18h de pedir a segunda via", "pedir a segunda via", ["03-04 18:00"]),
        ("me lembra daqui a 1h30 do forno", "forno", ["03-04 18:42"]),
        ("me lembra amanhã às duas da tarde de sair", "sair", ["03-05 14:00"]),
        ("me lembra amanhã às 8 e meia de sair", "sair", ["03-05 08:30"]),
        ("remind me in twenty minutes to go", "go", ["03-04 17:32"]),
        ("remind me in an hour and forty-five minutes to go", "go", ["03-04 18:57"]),
        ("remind me at eleven thirty pm to sleep", "sleep", ["03-04 23:30"]),
        ("remind me tomorrow at nine oh five to call", "call", ["03-05 09:05"]),
        ("remind me tomorrow at 9 two bills are due", "two bills are due", ["03-05 09:00"]),
        ("me lembra em vinte e cinco minutos do bolo", "bolo", ["03-04 17:37"]),
        ("me lembra amanhã às nove e quinze de sair", "sair", ["03-05 09:15"]),
        ("me lembra às vinte e duas horas de dormir", "dormir", ["03-04 22:00"]),
        ("me lembra às vinte e duas de dormir", "dormir", ["03-04 22:00"]),
        ("me lembra às vinte e trinta de jantar", "jantar", ["03-04 20:30"]),
    ],
)
def test_a_time_is_read_out_of_a_sentence(text, rest, times):
    worded, due, found = wording.read(text, "en"), NOW, []
    while len(found) < max(len(times), 1) and (due := worded.rule.next(due, NOW, NEW_YORK)):
        found.append(f"{due.astimezone(NEW_YORK):%m-%d %H:%M}")
    assert (worded.rest, found, worded.rule.repeats) == (rest, times, len(times) > 1)


PARTS = "remind me,in,every,at,0,9,99,9999,1.5,days,months,31,feb,às,toda,13/13,other,pm,tomorrow"


@given(st.lists(st.sampled_from(PARTS.split(",")), max_size=8))
def test_whatever_is_read_comes_due_in_the_future_or_never(parts):
    if rule := wording.read(" ".join(parts), "en").rule:
        assert (rule.next(NOW, NOW, NEW_YORK) or datetime.max.replace(tzinfo=UTC)) > NOW


@given(st.times().map(lambda t: time(t.hour, t.minute)), st.sampled_from([(3, 6), (10, 30)]))
def test_a_daily_time_comes_once_a_day_across_a_change_of_the_clocks(clock, start):
    rule, due, days = Rule(repeats=True, clock=clock), datetime(2026, *start, tzinfo=NEW_YORK), []
    for _ in range(5):
        local = (due := rule.next(due, NOW, NEW_YORK)).astimezone(NEW_YORK)
        days.append(local.toordinal())
        assert local.time() == clock or (local.day, clock.hour, local.hour) == (8, 2, 3)
    assert days == list(range(days[0], days[0] + 5))


@pytest.mark.parametrize(
    "when", ["every day except Sunday", "at 3pm EST", "next week on Tuesday", "daily at 9 and 17", "at 25"]
)
def test_a_time_that_is_only_partly_understood_is_not_guessed(when):
    assert wording.read(f"remind me {when} to run", "en").rule is None


@pytest.mark.parametrize(
    ("when", "locale", "seconds"),
    [("10m", "en", 600), ("8h", "en", 28800), ("1h30", "pt-BR", 5400), ("8h", "pt-BR", None)],
)
def test_a_length_alone_counts_from_now(when, locale, seconds):
    assert wording.read_alone(when, locale).rule.seconds == seconds


@pytest.mark.parametrize(
    ("text", "is_for_another"),
    [
        ("please remind Bob to pay tomorrow at 9", True),
        ("tomorrow at 9 remind <@1> about the demo", True),
        ("lembra a Ana de pagar amanhã", True),
        ("remind me to remind Bob tomorrow", False),
        ("remind tomorrow to pay", False),
        ("lembrar de pagar amanhã", False),
    ],
)
def test_a_reminder_for_someone_else_is_told_from_ones_own(text, is_for_another):
    assert wording.read(text, "en").is_for_another == is_for_another


async def test_what_a_reminder_is_about_does_not_change_its_route_and_is_sealed_if_private(
    team, discord, running, database
):
    async with running():
        assert "I will send you a DM" in await discord.ask(
            team.bob, "remind me in 2 hours that my phone is 555 010 0177"
        )
        assert "found nothing" in await discord.ask(team.bob, "remind me what we decided on Monday")
        assert "only you" in await discord.ask(team.bob, "remind Ana to send the report in 2 hours")
        assert "555 010 0177" in (await discord.command(team.bob, "schedule list"))["content"]
        held, _ = await discord.whole(await discord.command(team.bob, "privacy"))
        assert "555 010 0177" in held and "seconds" not in held
    assert not database.holds("010 0177")


def come_due(database):
    database.run("UPDATE schedules SET due_at = now() - random() * interval '1 day', not_before = now()")


async def test_a_reminder_comes_once_even_if_the_bot_was_down(team, discord, running, database):
    async with running():
        assert "I will send you a DM on" in await discord.ask(team.bob, "remind me in 1 second to stretch @everyone")
        [first] = await until(lambda: discord.sent_to(team.bob))
        assert first["content"] == "⏰ Reminder: stretch @everyone"
        await discord.command(team.bob, "remind", when="every 2 hours", what="drink")
    come_due(database)
    for _ in range(2):
        async with running():
            await until(lambda: len(discord.sent_to(team.bob)) == 2)
            await asyncio.sleep(1.2)
    assert len(discord.sent_to(team.bob)) == 2
    [due] = database.column("SELECT due_at FROM schedules")
    assert timedelta(hours=1) < due - datetime.now(UTC) <= timedelta(hours=2)


async def test_a_send_that_a_crash_repeats_appears_once(team, discord, running, database):
    async with running():
        await discord.ask(team.bob, "remind me every hour to blink")
        for _ in range(2):
            database.run("UPDATE schedules SET due_at = '2020-01-01', not_before = now()")
            await until(lambda: database.column("SELECT 1 FROM schedules WHERE due_at > now()"))
    assert len(discord.sent_to(team.bob)) == 1


@pytest.mark.parametrize("answer", ["São Paulo", "meu fuso é America/Sao_Paulo"])
async def test_a_wall_clock_time_asks_for_the_zone_once(team, discord, running, database, answer):
    async with running():
        assert "Qual é o seu fuso" in await discord.ask(team.bob, "me lembra toda segunda às 9 da reunião")
        assert "Ainda preciso do seu fuso" in await discord.ask(team.bob, "Pindamonhangaba")
        assert "09:00 America/Sao_Paulo e depois em seg." in await discord.ask(team.bob, answer)
        assert "When should I" in await discord.ask(team.bob, "remind me to run")
        assert "“run”" in await discord.ask(team.bob, "tomorrow at 7"), "the time alone is enough"
        assert "Sao_Paulo" in await discord.ask(team.bob, "what's my time zone?")
    assert [due.astimezone(UTC).hour for due in database.column("SELECT due_at FROM schedules ORDER BY id")] == [12, 10]


async def test_a_question_is_asked_with_its_owners_access_then_and_sent_only_with_an_answer(
    team, discord, running, database
):
    async def run_it():
        come_due(database)
        await until(lambda: database.column("SELECT 1 FROM schedules WHERE due_at > now()"))
        return [post["content"] for post in discord.sent_to(team.ana)]

    async with running(team.private):
        await discord.command(team.ana, "schedule create", question="how much is the bonus?", every="hour")
        assert await run_it() == []
        secret = team.guild.post(team.olga, team.private, "The bonus is 900 euros")
        listed = await discord.command(team.ana, "schedule list")
        assert "how much is the bonus?" in listed["content"]
        [sent] = await run_it()
        assert link(secret) in sent
        team.guild.join(team.ana)
        assert "no reminder or schedule 1" in (await discord.command(team.bob, "schedule delete", number=1))["content"]
        assert await run_it() == [sent]
        await discord.command(team.ana, "schedule delete", number=1)
        assert database.column("SELECT id FROM schedules") == []


async def test_an_admin_posts_a_digest_under_the_rooms_scope(team, discord, running, database):
    team.guild.join(team.ana, team.staff, managers := team.guild.role("managers", MANAGE_SERVER))
    options = {"question": "what did I miss?", "every": "hour", "channel": team.general}
    async with running(team.general, team.private):
        assert (
            "Manage Server" in (await discord.command(team.bob, "schedule create", team.general, **options))["content"]
        )
        in_a_thread = options | {"channel": team.guild.thread(team.general, "aside")}  # where she may not write
        refused = await discord.command(team.ana, "schedule create", team.general, **in_a_thread)
        assert "read and write" in refused["content"]
        await discord.command(team.ana, "schedule create", team.general, **options)
        news = team.guild.post(team.olga, team.general, "We shipped")
        team.guild.post(team.olga, team.private, "About the layoffs")
        await until(lambda: len(database.texts()) == 2)
        come_due(database)
        [digest] = await until(lambda: [post for post in discord.posts if post["content"].startswith("-# Schedule")])
        assert (digest["channel_id"], link(news) in digest["content"]) == (team.general["id"], True)
        assert "layoffs" not in digest["content"]

        team.guild.join(team.ana)
        await discord.command(team.ana, "help")
        come_due(database)
        await until(lambda: database.column("SELECT paused FROM schedules") == ["channel"])

        team.guild.join(team.ana, managers)
        team.guild.overwrite(team.general, team.ana, deny=SEND)
        assert "is running" in (await discord.command(team.ana, "schedule resume", number=1))["content"]
        await until(lambda: database.column("SELECT paused FROM schedules") == ["channel"])


@pytest.mark.parametrize("why", ["I could not send you a DM", "it failed three times"])
async def test_closed_dms_or_three_failures_pause_it_with_one_note(team, discord, running, database, why):
    async def refuse(call):
        if call.path == "/users/@me/channels" and "failed" in why:
            raise Refusal(400, 40003)

    async with running():
        await discord.command(team.bob, "remind", team.general, when="in 5 minutes", what="hydrate")
        discord.rest.closed_dms, discord.rest.interfere = {team.bob["id"]}, refuse
        for failures in range(1, 4 if "failed" in why else 2):
            come_due(database)
            await until(
                lambda n=failures: database.column(
                    "SELECT 1 FROM schedules WHERE paused IS NOT NULL OR failures = %s", n
                )
            )
        first, second = [await discord.ask(team.bob, "when is lunch?", team.general) for _ in range(2)]
        assert f"I paused your schedule 1, as {why}" in first
        assert "hydrate" not in first
        assert "paused your" not in second

        discord.rest.closed_dms, discord.rest.interfere = set(), None
        await discord.command(team.bob, "schedule resume", team.general, number=1)
        await until(lambda: discord.sent_to(team.bob))
