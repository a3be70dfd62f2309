"""Alerts: confirmed first, one DM for each crossing, and none for a failed read."""

import re
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.access.scope import Person
from bot.finance.contracts import Stake, Standing
from bot.turn import Refusal
from cogs.alerts import wishes
from cogs.alerts.book import Book
from cogs.alerts.watch import Watch
from tests.loopback.discord import until
from tests.running import cog_of

pytest_plugins = ["tests.finance"]

ANA = "0x" + "a1" * 20
ON = {"ALERTS_ENABLED": True, "MARKETS_ENABLED": True, "WALLETS_ENABLED": True, "ALERTS_EVERY_SECONDS": 3600}


@pytest.fixture
def watching(running, team):
    """Runs a bot that sweeps only when the test chooses, and sends the DMs by itself."""

    @asynccontextmanager
    async def run():
        async with running(team.general, **ON) as app:
            await cog_of(app, "alerts").sweep.run()  # or the first one falls due a second into the test
            yield app

    return run


@pytest.fixture
def confirm(discord):
    """Returns the proposal, and the reply to its button."""

    async def ask_and_press(person, text, channel=None, label="Confirm"):
        proposal = await discord.reply_to(discord.say_to_bot(person, text, channel))
        return proposal["content"], (await discord.press(person, proposal, label, channel))["content"]

    return ask_and_press


@pytest.fixture
def sweeping(discord, team):
    """Sweeps once, and returns the DMs that Ana gets from it."""

    async def sweep(app):
        before = len(discord.sent_to(team.ana))
        await cog_of(app, "alerts").sweep.run()

        async def is_sent():
            return not await app.db.value("SELECT count(*) FROM alert_notices WHERE NOT refused")

        await until(is_sent)
        return "\n".join(post["content"] for post in discord.sent_to(team.ana)[before:])

    return sweep


async def test_a_price_alert_fires_once_for_each_crossing_across_restarts(
    team, discord, watching, services, confirm, sweeping
):
    async with watching() as app:
        await discord.ask(team.ana, "my currency is BRL")
        waiting = await discord.reply_to(discord.say_to_bot(team.ana, "tell me if ETH falls under 2k", team.general))
        assert (
            "for the person who asked" in (await discord.press(team.bob, waiting, "Confirm", team.general))["content"]
        )
        assert "looks like a slip" in await discord.ask(team.ana, "alert me when BTC hits 100 grand")
        assert "Cancelled" in (await confirm(team.ana, "alert me if eth drops below 2050", label="Cancel"))[1]
        proposal, confirmed = await confirm(team.ana, "let me know when bitcoin passes 100k")
        assert "BTC at or above $100,000.00" in proposal and "now $95,000.50" in proposal and "watching" in confirmed
        assert confirmed == (await confirm(team.ana, "ping me when BTC is over $100,000"))[1], "the same alert"
        held, _ = await discord.whole(await discord.command(team.ana, "privacy"))
        assert "- BTC at or above $100,000.00" in held

        services.prices = {"bitcoin": 100_001, "ethereum": 1000}
        message = await sweeping(app)
        assert "🔔" in message and "now $100,001.00 (≈ R$500,005.00)" in message and "**CoinGecko**" in message
        assert "ETH" not in message, "that one was never confirmed"
        for services.prices["bitcoin"] in (99_900, 100_200, 99_100, 101_000):
            assert not await sweeping(app)

        await app.db.run("UPDATE alerts SET created_at = now() - interval '16 minutes'")
        assert "expired" in (await discord.press(team.ana, waiting, "Confirm", team.general))["content"]

    async with watching() as app:
        assert not await sweeping(app)
        services.prices["bitcoin"] = 98_000
        assert not await sweeping(app)

        services.broken["coingecko"], services.prices["bitcoin"] = 500, 120_000
        assert not await sweeping(app)
        await app.db.run("UPDATE alerts SET unread_since = unread_since - interval '31 minutes'")
        assert "I could not read this since" in await sweeping(app)
        assert not await sweeping(app)
        services.broken, services.prices["bitcoin"] = {}, 97_000
        assert "I can read this again" in await sweeping(app)

        services.prices["bitcoin"] = 100_500
        discord.rest.closed_dms.add(team.ana["id"])
        assert not await sweeping(app)
        assert "your DMs are closed" in (await discord.command(team.ana, "alert list", team.general))["content"]
        discord.rest.closed_dms.clear()

    async with watching() as app:
        await app.db.run("UPDATE alert_notices SET not_before = now()")
        await until(lambda: sum("🔔" in post["content"] for post in discord.sent_to(team.ana)) == 2)
        assert "private" in await discord.ask(team.ana, "list my alerts", team.general)
        listed = (await discord.command(team.ana, "alert list"))["content"]
        [number] = map(int, re.findall(r"- \*\*(\d+)\*\*", listed))
        assert "no alert" in (await discord.command(team.bob, "alert delete", number=number))["content"]
        assert "I deleted" in (await discord.command(team.ana, "alert delete", number=number))["content"]
        assert "no alerts" in await discord.ask(team.ana, "what alerts do I have?")
        offer = await discord.reply_to(discord.say_to_bot(team.ana, "alert me when BTC goes above 200k"))
        await discord.press(team.ana, offer, "Confirm")
        assert await app.db.value("SELECT count(*) FROM alerts") == 1
        await app.archive.erasures.begin(int(team.ana["id"]), opt_out=True)
        assert "opted out" in await discord.ask(team.ana, "alert me when BTC goes above 200k")
        assert await app.db.value("SELECT count(*) FROM alerts") == 0


async def test_positions_and_health_factors_are_watched_on_the_chain(
    team, discord, running, watching, services, defi, confirm, sweeping
):
    defi.fund(ANA)
    old, new = defi.mint_v3(ANA, 1800, 2200), defi.mint_v4(ANA, 1500, 2500)
    defi.borrow(ANA, 10, 8000)
    async with watching() as app:
        await discord.ask(team.ana, f"my wallet is {ANA}")
        proposal, confirmed = await confirm(team.ana, "tell me if my v3 position goes out of range", team.general)
        assert "now 2,000, 9.8% from the edge of 1,800.87 to 2,195.18" in proposal and "v4" not in proposal
        assert "v3 #" not in proposal + confirmed and "0x" not in proposal + confirmed
        proposal, _ = await confirm(team.ana, "warn me when my positions get within 15% of the edge")
        assert f"v4 #{new}" in proposal and "I left out WETH/USDC" in proposal
        proposal, _ = await confirm(team.ana, "me avisa se meu fator de saúde ficar abaixo de 1,3", label="Confirmar")
        assert "abaixo de 1,3: agora 2." in proposal
        assert "no such open" in await discord.ask(team.ana, "alert me if my WBTC pool goes out of range")
        assert ANA[2:] not in str(await app.db.rows("SELECT * FROM alerts"))
        assert not await sweeping(app)

        defi.trade_to(2190)
        assert f"v4 #{new}, Ethereum) within 15% of its edge" in await sweeping(app)
        defi.trade_to(2200)
        defi.report(defi.eth_feed, 1290)
        services.broken["ethereum"] = 503
        assert not await sweeping(app)
        services.broken.clear()
        both = await sweeping(app)
        assert f"v3 #{old}, Ethereum) out of range: now 2,200, outside" in both and "1,29" in both.replace(".", ",")
        for price, oracle in ((2190, 1310), (2200, 1290)):
            defi.trade_to(price)
            defi.report(defi.eth_feed, oracle)
            assert not await sweeping(app)

        defi.empty_v3(ANA, old)
        defi.collect_v3(ANA, old)
        defi.v3.send("burn", old, by=ANA)
        assert "so I deleted its alert" in await sweeping(app)
        assert "I also deleted 2 alerts" in await discord.ask(team.ana, "forget my wallet")
        assert not await app.db.value("SELECT count(*) FROM alerts")

        await discord.ask(team.ana, f"my wallet is {ANA}")
        await confirm(team.ana, "alert me if my health factor drops below 1.1")
        await discord.reply_to(discord.say_to_bot(team.bob, f"health factor of {ANA}"))
        await app.db.run("UPDATE given_wallets SET given_at = now() - interval '61 minutes'")

    services.calls.clear()
    async with running(team.general, **dict.fromkeys(ON, False) | {"ALERTS_EVERY_SECONDS": 1}) as app:

        async def left_after_the_jobs():
            for job in app.declared.jobs:
                if job.cog.name in ("alerts", "wallets"):
                    await job.handler()
            return await app.db.rows("SELECT (SELECT count(*) FROM alerts), (SELECT count(*) FROM given_wallets)")

        assert await left_after_the_jobs() == [(1, 0)]
        await discord.ask(team.ana, "forget my wallet")
        assert await left_after_the_jobs() == [(0, 0)] and not services.calls


async def test_a_sweep_of_a_thousand_alerts_batches_its_reads(watching, services, defi, sweeping):
    defi.fund(ANA)
    position = Stake("Ethereum", ANA, "v3", defi.mint_v3(ANA, 1800, 2200), ("WETH", "USDC"))
    async with watching() as app:
        book = Book(app)
        for number in range(1, 41):
            debts = [Stake("Ethereum", f"0x{number:020x}{index:020x}", "aave") for index in range(10)]
            watches = [Watch("health", debt, Decimal("1.3")) for debt in debts]
            watches += [Watch("range", position, Decimal(index) / 1000) for index in range(10)]
            watches += [Watch("above", "BTC", Decimal(200_000 + index)) for index in range(5)]
            person = Person(number, "")
            await book.confirm(person, await book.draft(person, "en", dict.fromkeys(watches, True), []))
        services.calls.clear()
        await sweeping(app)
        assert await app.db.rows("SELECT count(*), bool_or(crossed), max(unread_since) FROM alerts") == [
            (1000, False, None)
        ]
        assert services.calls["coingecko"] == 1 and services.calls["ethereum"] <= 8


@pytest.mark.parametrize(
    ("text", "wished"),
    [
        ("BTC over 120k or under $90,000", [("above", 120_000, "BTC"), ("below", 90_000, "BTC")]),
        ("alert me at 100k btc", [("past", 100_000, "BTC")]),
        ("when 1 ETH is worth 5.5k", [("past", 5500, "ETH")]),
        ("btc > 100k and eth < 2000", [("above", 100_000, "BTC"), ("below", 2000, "ETH")]),
        ("me avisa se o bitcoin cair para menos de 80 mil", [("below", 80_000, "BTC")]),
        ("quando o eth passar de US$ 4.500,50", [("above", "4500.5", "ETH")]),
        ("fator de saúde abaixo de 1,250", [("health", "1.25", None)]),
        (f"if the Aave v3 health of {ANA} is under 1.3", [("health", "1.3", None)]),
        ("my 0.3% pool is out of range", [("range", 0, None)]),
        ("posição #12 a 2,5% da borda", [("range", "0.025", None)]),
        ("alert me when the build is green", []),
        ("alert me when the health check fails", []),
        ("when btc超过100k", [("past", 100_000, "BTC")]),
        ("when BTC or ETH is below 2000", [("below", 2000, "BTC"), ("below", 2000, "ETH")]),
        ("acima de 5 mil no btc ou no eth", [("above", 5000, "BTC"), ("above", 5000, "ETH")]),
        ("I hold ETH, so tell me if BTC passes 100k", [("past", 100_000, "BTC")]),
        ("ETH over 4.500", [("above", 4500, "ETH")]),
        ("btc below 100k,90k", [("below", 100_000, "BTC"), ("past", 90_000, "BTC")]),
        ("if BTC leaves the 90k-100k range", [("past", 90_000, "BTC"), ("past", 100_000, "BTC")]),
        ("se o btc passar para baixo de 90 mil", [("below", 90_000, "BTC")]),
        ("my ETH/USDC 0.05% goes out of range", [("range", 0, None)]),
        ("minha posição a 1% do limite", [("range", "0.01", None)]),
    ],
)
def test_words_become_what_is_watched(text, wished):
    read = [(wish.kind, wish.limit, wish.coin) for wish in wishes.read(text, "en")]
    assert read == [(kind, Decimal(limit), coin) for kind, limit, coin in wished]


@pytest.mark.parametrize(
    "text",
    [
        "when BTC moves",
        "when the AAVE price is below 90",
        "quando a solana passar de 200",
        "if BTC drops 10%",
        "if BTC drops by $5000",
        "se o btc cair 5 mil",
        "BTC over C$150k",
        "when my position is back in range",
        "BTC acima de R$500 mil",
        "the ETH price at 5pm",
        "BTC below 0",
        "ETH/BTC above 0.05",
        "health factor below 0.5",
        "health factor above 2",
        "near the edge of its range",
        "within 90% of the edge",
    ],
)
def test_an_unclear_wish_is_not_guessed_at(text):
    with pytest.raises(Refusal):
        wishes.read(text, "en")


def test_every_position_that_is_listed_is_meant():
    assert wishes.read("when positions 12, 13 and #14 go out of range", "en")[0].numbers == (12, 13, 14)


def test_a_price_exactly_on_the_edge_is_near_it():
    now = Standing(Decimal(50), "", datetime.now(UTC), Decimal(50), Decimal(100))
    assert [Watch("range", "ETH", Decimal(limit)).is_crossed(now) for limit in ("0.05", "0")] == [True, False]


@given(st.lists(st.decimals("99.01", "105", places=2), min_size=1), st.sampled_from(["above", "range"]))
def test_a_figure_that_hovers_at_its_limit_crosses_once_at_most(values, kind):
    watch, crossed, crossings = Watch(kind, "BTC", Decimal(100 if kind == "above" else 0)), False, 0
    now = Standing(Decimal(0), "", datetime.now(UTC), Decimal(50), Decimal(100))
    for value in values:
        was, crossed = crossed, watch.is_crossed(replace(now, value=value, in_range=value < 100), was=crossed)
        crossings += crossed and not was
    assert crossings == (max(values) >= 100)
