"""Prices, conversions, and the second currency."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.finance.reading import read_figure
from bot.finance.writing import health_factor, money, quantity
from bot.language.locales import LOCALES
from cogs.markets import dollars, units

pytest_plugins = ["tests.finance"]


async def test_prices_say_where_they_are_from_and_a_failure_is_never_a_figure(team, discord, running, services):
    team.guild.post(team.ana, team.general, "I think the bitcoin price will double")
    async with running(
        team.general, MARKETS_ENABLED=True, MARKETS_COINGECKO_KEY="gecko-key", MARKETS_TIMEOUT_SECONDS=2
    ):
        assert "will double" in await discord.ask(team.bob, "what did Ana say about the bitcoin price?", team.general)
        assert not services.calls

        both = await discord.ask(team.bob, "what are BTC and ether worth right now?", team.general)
        assert "**BTC**: $95,000.50\n**ETH**: $2,100.00\n-# From outside the server: **CoinGecko** · " in both
        assert "US$\xa095.000,50" in await discord.ask(team.bob, "qual o preço do bitcoin agora?")
        assert "no history" in await discord.ask(team.bob, "what was the price of bitcoin last month?")
        assert "6,075.25 points, +1.25% on the day" in await discord.ask(team.bob, "where's the S&P 500?")
        assert "€1,000.00 = **R$6,250.00**" in await discord.ask(team.bob, "how many reais is 1k euros?")
        assert "R$\xa01.250,50 = **US$\xa0250,10**" in await discord.ask(team.bob, "quanto é R$ 1.250,50 em dólares?")
        assert "0.5 ETH = **£672.00**" in await discord.ask(team.bob, "what is 0.5 ETH in pounds?")
        assert "no rate for ARS" in await discord.ask(team.bob, "convert 100 USD to ARS")
        assert "I know BTC, ETH" in await discord.ask(team.bob, "convert 100 pesos to dollars")
        assert "I know BTC, ETH" in (await discord.command(team.bob, "price", of="dogecoin"))["content"]
        assert "I know BTC, ETH" in await discord.ask(team.bob, "price of solana")
        assert "I know BTC" not in await discord.ask(team.bob, "where is the walrus?")
        assert "gecko-key" in services.requests[0] and "worth" not in str(services.requests)

        failures = {500: "status 500", 429: "limiting requests", "{}": "not as expected", "hang": "took too long"}
        for failure, reason in failures.items():
            services.broken["coingecko"] = failure
            reply = await discord.ask(team.bob, "btc price")
            assert "I could not read CoinGecko" in reply and reason in reply and "$" not in reply
        services.broken, services.days_old = {"coingecko": '{"bitcoin": {"usd": 0, "last_updated_at": 1}}'}, 9
        everything = (await discord.command(team.bob, "price"))["content"]
        assert "could not read FRED: its figures are out of date" in everything and "$" not in everything
        assert "could not read ECB: its figures are out of date" in await discord.ask(team.bob, "usd to brl")


async def test_chainlink_stands_in_for_coingecko_unless_it_is_stale(team, discord, running, services, defi):
    async with running(team.general, MARKETS_ENABLED=True):
        services.price_age = 3600
        reply = await discord.ask(team.bob, "btc price")
        assert "$90,000.00" in reply and "**Chainlink**" in reply

        defi.report(defi.btc_feed, 91_000, age=2 * 3600)
        reply = await discord.ask(team.bob, "btc price")
        assert "could not read CoinGecko" in reply and "could not read Chainlink: its figures are out of date" in reply
        defi.report(defi.btc_feed, -1)
        assert "$" not in await discord.ask(team.bob, "btc price")


async def test_dollars_also_show_in_a_saved_currency_while_there_is_a_rate(team, discord, running, services):
    team.guild.post(team.ana, team.general, "The new laptop costs $1,200 at the shop")
    async with running(team.general, MARKETS_ENABLED=True, MARKETS_CACHE_SECONDS=300):
        await discord.ask(team.bob, "my currency is BRL")
        for services.broken["ecb"] in (503, "Down for maintenance"):  # neither is kept in the cache
            assert "R$" not in await discord.ask(team.bob, "btc price")
        services.broken.clear()

        price = await discord.ask(team.bob, "btc price")
        assert "$95,000.50 (≈ R$475,002.50)" in price and "**ECB**" in price and "USD/BRL 5" in price
        quote = await discord.ask(team.bob, "what does the new laptop cost?", team.general)
        assert "laptop costs $1,200 at the shop" in quote and "-# $1,200 ≈ R$6,000.00" in quote
        assert "≈" not in await discord.ask(team.bob, "convert 10 dollars to reais")
        assert "R$" not in await discord.ask(team.ana, "btc price")
        assert (services.calls["coingecko"], services.calls["ecb"]) == (1, 3)

        await discord.ask(team.bob, "my currency is ARS")
        assert "≈" not in await discord.ask(team.bob, "btc price")


async def test_nothing_outside_is_asked_until_the_operator_says(team, discord, running, services):
    async with running(team.general):
        for words in ("btc price", "what's in 0x" + "ab" * 20, "alert me when BTC goes above 100k"):
            assert "found nothing" in await discord.ask(team.bob, words)
    assert not services.calls


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("how many euros is a bitcoin?", units.Asked(["BTC", "EUR"], 1)),
        ("quantos dólares são 2 milhões de reais?", units.Asked(["BRL", "USD"], 2_000_000)),
        ("what's the real price of bitcoin?", units.Asked(["BTC"], None)),
        ("is bitcoin above $100k?", units.Asked(["BTC"], None)),
        ("price of ethereum classic", units.Asked([], None)),
        ("1e9 usd in eur", None),
        ("half a bitcoin in usd", units.Asked(["BTC", "USD"], Decimal("0.5"))),
        ("1.000 ETH in usd", units.Asked(["ETH", "USD"], 1)),
        ("mil reais em dólar", units.Asked(["BRL", "USD"], 1000)),
        ("a million dollars in euros", units.Asked(["USD", "EUR"], 10**6)),
        ("convert 100 from usd to brl", units.Asked(["USD", "BRL"], 100)),
        ("price of dogecoin in euros", units.Asked([], None)),
        ("quantos euros equivalem a 100 reais?", units.Asked(["BRL", "EUR"], 100)),
        ("1/2 btc in usd", None),
        ("two and a half btc in usd", None),
        ("2 mil e 500 reais em dólar", None),
        ("thirty five dollars in euros", None),
    ],
)
def test_a_question_names_what_to_convert_first(text, asked):
    assert units.read(text, "en") == asked


def test_three_decimals_of_a_coin_are_not_thousands():
    assert units.read("1,250 BTC em reais", "pt-BR").amount == Decimal("1.25")


def test_a_health_factor_is_never_rounded_up_to_safety():
    shown = [health_factor("en", Decimal(value)) for value in ("0.99996", "1.29996", "Infinity")]
    assert shown == ["0.9999", "1.299", "∞"]


def doubled(text, locale="en"):
    return dollars.annotate(text, locale, lambda value: f"{value * 2:.2f}", all_quoted=False)


@pytest.mark.parametrize(
    ("figure", "value"),
    [
        ("$5", "10.00"),
        ("-$5.25", "-10.50"),
        ("$1.5k", "3000.00"),
        ("$2 million", "4000000.00"),
        ("US$\xa01.234,56", "2469.12"),
        ("USD 30", "60.00"),
        ("$30 USD", "60.00"),
        ("40 dollars", "80.00"),
        ("2 mil dólares", "4000.00"),
    ],
)
def test_a_dollar_figure_is_followed_by_its_conversion(figure, value):
    assert doubled(f"{figure} t-shirts")[0] == f"{figure} (≈ {value}) t-shirts"
    assert doubled(f"It is {figure}, more or less.") == (f"It is {figure} (≈ {value}), more or less.", [])


@pytest.mark.parametrize(
    "text",
    [
        "R$ 50",
        "CA$50",
        "$50 CAD",
        "5 USDC",
        "`echo $1`",
        "```\n$5\n```",
        "<https://a.example/?p=$5>",
        "||$5||",
        "$1.2.3",
        "$5-10k",
    ],
)
def test_other_money_code_links_and_spoilers_are_left_alone(text):
    assert doubled(text) == (text, [])


@pytest.mark.parametrize("text", ["> it costs $5", "she said “$5 each”", "[$5 plan](<https://a.example>)"])
def test_peoples_words_are_not_changed(text):
    assert doubled(text) == (text, ["$5 ≈ 10.00"])


@given(st.decimals("0.01", "999999999999", places=2), st.sampled_from(LOCALES))
def test_money_reads_back_as_it_was_written(value, locale):
    assert doubled(money(locale, value), locale)[0] == f"{money(locale, value)} (≈ {value * 2:.2f})"


@given(st.integers(0, 2**256), st.integers(0, 255), st.sampled_from(LOCALES))
def test_any_amount_that_a_token_can_claim_is_written_briefly(raw, decimals, locale):
    value = Decimal(raw).scaleb(-decimals)
    assert max(len(quantity(locale, value)), len(money(locale, value))) < 30


@given(st.lists(st.sampled_from([*"0159.,$ k", "000", "BTC", "em", "R$", "mil", "€", "٣"]), max_size=14).map("".join))
def test_any_figure_is_read_or_refused(text):
    asked = units.read(text, "en")
    assert asked is None or asked.amount is None or (asked.amount >= 0 and asked.units)
    assert doubled(text)[0].startswith(text[:1])


@pytest.mark.parametrize(
    ("typed", "locale", "value"),
    [
        ("100k", "en", 100_000),
        ("100.000", "en", 100_000),
        ("3.459", "en", "3.459"),
        ("3.459", "pt-BR", 3459),
        ("0,005", "pt-BR", "0.005"),
        ("1,5 mil", "pt-BR", 1500),
        ("1,250 milhão", "pt-BR", 1_250_000),
        ("1 000 000", "en", 10**6),
    ],
)
def test_figures_are_read_in_either_languages_way(typed, locale, value):
    assert read_figure(typed, locale) == Decimal(value)
