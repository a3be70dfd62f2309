"""Connected apps: what the operator allows, and whose credential each call carries."""

import pytest

from bot.access.scope import OPERATOR
from bot.language.secrets import must_be_withheld, recognise_keys
from bot.options import Option
from bot.policy import recipients
from cogs.mcp.apps import Apps, Connected
from tests.loopback.connected import Bank
from tests.loopback.discord import until
from tests.loopback.guild import link
from tests.loopback.issuer import Issuer
from tests.loopback.llm import calls, repeat_everything

KEY = f"cwk_test_{'k1' * 5}_{'Ab3-' * 9}Zq9wxyz"


@pytest.fixture
async def bank():
    async with Bank().open() as bank:
        yield bank


@pytest.fixture
def settings(team, llm):
    return {"MCP_ENABLED": "true", "MCP_SERVE": "false", "OPERATOR_IDS": team.olga["id"], **llm.settings}


@pytest.fixture
def operator(team, discord):
    async def run(subcommand, /, **options):
        return (await discord.command(team.olga, f"mcp {subcommand}", **options))["content"]

    return run


@pytest.fixture
def ask(discord, llm):
    """Has the model make one call and repeat what it learns. Gives the whole reply, and the tools on offer."""

    async def run(person, text, call, where=None):
        llm.script = lambda request: repeat_everything(request) if len(request["messages"]) > 2 else call
        post = await discord.command(person, "ask", where, question=text)
        return post, {
            tool["function"]["name"] for tool in llm.requests[-1]["tools"] if "__" in tool["function"]["name"]
        }

    return run


async def test_only_allowed_tools_run_and_a_change_waits_for_its_button(
    team, discord, running, database, settings, bank, operator, ask
):
    team.guild.post(team.ana, team.general, "Our savings are at the bank")
    rates, pay = calls("bank__rates", product="savings"), calls("bank__transfer", to="Ana", amount=5)
    async with Issuer().open() as issuer, running(team.general, **settings) as app:
        bank.accepts = issuer.asked_for
        oauth = {"issuer": issuer.url, "client_id": issuer.client_id, "audience": "bank", "scope": "read"}
        assert "whoever runs" in (await discord.command(team.bob, "mcp add", called="bank", url=bank.url))["content"]
        for wrong, why in (
            ({"called": "my bank"}, "A name is"),
            ({"url": "ftp://bank.test"}, "whole http(s) address"),
            ({"url": "http://bank.test/mcp"}, "only to an https://"),
            ({"issuer": "http://issuer.test"}, "OAuth needs"),
            ({"key_prefix": "bnk_"}, "MCP_KEY_PREFIXES"),
        ):
            assert why in await operator("add", **{"called": "bank", "url": bank.url, **oauth, **wrong})
        added = await discord.command(team.olga, "mcp add", called="bank", url=bank.url, **oauth)
        assert "could not read bank: it answered with status 401" in await operator("tools", app="bank")
        await discord.fill_in(team.olga, added, "Set secret for bank", issuer.client_secret)
        assert not database.holds("with:marks")
        tools = await operator("tools", app="bank")
        assert "**transfer** (not allowed): Sends money." in tools
        assert r"Closes it. Give no \\u0000." in tools, "a NUL cannot be stored, and its name in a pattern can"
        assert await discord.suggestions(team.olga, "mcp allow", None, app="b") == ["bank"]
        assert "no such tool" in await operator("allow", app="bank", tool="steal")
        await operator("allow", app="bank", tool="rates", read_only=True)
        assert "waits for the asker's button" in await operator("allow", app="bank", tool="transfer")
        assert any(line.startswith("bank: ") for line in recipients(app, "en"))

        issuer.tokens.clear()  # the one that the bot holds is no longer good
        for _ in range(2):
            post, offered = await ask(team.bob, "what is the savings rate?", rates, team.general)
            await until(lambda post=post: "From outside the server: **bank: rates, " in post["content"])
            assert "four percent" in post["content"] and offered == {"bank__rates", "bank__transfer"}
        [(_, arguments, token)] = bank.calls
        assert arguments == {"product": "savings"}
        assert issuer.tokens[token] == {"grant_type": "client_credentials", "audience": "bank", "scope": "read"}

        await ask(team.bob, "close the savings account", calls("bank__close_account"))
        post, _ = await ask(team.bob, "transfer 5 to Ana from savings", pay)
        assert '"amount": 5' in post["content"] and len(bank.calls) == 1
        stale = {**post}
        assert "on its way" in (await discord.press(team.bob, post, "Approve"))["content"]
        assert bank.calls[1][:2] == ("transfer", {"to": "Ana", "amount": 5})
        for button in ("Approve", "Cancel"):  # on a device that still shows them
            assert "has been used" in (await discord.press(team.bob, {**stale}, button))["content"]

        post, _ = await ask(team.bob, "transfer it all from savings", calls("bank__transfer", to="Ana", amount=5000))
        assert "insufficient funds" in (await discord.press(team.bob, post, "Approve"))["content"]
        post, _ = await ask(team.bob, "transfer 5 to Ana from savings", pay)
        bank.status = 502
        assert "may have been made" in (await discord.press(team.bob, post, "Approve"))["content"]
        waiting, _ = await ask(team.bob, "transfer 5 to Ana from savings", pay)
        await operator("deny", app="bank", tool="transfer")
        assert "has expired" in (await discord.press(team.bob, waiting, "Approve"))["content"]

        bank.status = 429
        assert "limiting requests" in await operator("tools", app="bank")
        bank.credentials.clear()
        post, _ = await ask(team.bob, "what is the savings rate?", rates)
        await until(lambda: "could not read bank: it is limiting requests" in post["content"])
        assert bank.credentials == [] and len(bank.calls) == 3
        await operator("remove", app="bank")
        assert "No app is connected" in await operator("list") and not database.column("SELECT 1 FROM mcp_secrets")


async def test_a_persons_key_goes_only_on_their_own_calls_in_dms(
    team, discord, running, database, settings, bank, operator, ask, llm
):
    team.guild.post(team.ana, team.general, "The balance of the savings is private")
    balance, rates = calls("bank__my_balance"), calls("bank__rates", product="savings")
    async with running(team.general, **settings) as app:
        added = await discord.command(team.olga, "mcp add", called="bank", url=bank.url, preset="cyberwealth")
        await discord.fill_in(team.olga, added, "Set secret for bank", "the-service-token")
        await discord.ask(team.olga, KEY)
        bank.accepts = lambda authorization: KEY not in authorization
        assert "status 401" in await operator("tools", app="bank")
        await until(lambda: any("refused your key" in post["content"] for post in discord.sent_to(team.olga)))
        bank.accepts, bank.credentials = lambda authorization: True, []
        for tool in ("rates", "my_balance"):
            await operator("allow", app="bank", tool=tool, read_only=True)
        assert set(bank.credentials) == {f"Bearer {KEY}", "Bearer the-service-token"}, "it may list more for a person"
        offer = await discord.reply_to(discord.say_to_bot(team.olga, "forget everything about me"))
        assert "no key of yours" in (await discord.press(team.olga, offer, "Forget my app keys"))["content"]
        await discord.press(team.olga, offer, "Forget all my facts")

        async def connect(typed):
            offer = await discord.command(team.bob, "connect")
            return (await discord.fill_in(team.bob, offer, "Enter key for bank", typed))["content"]

        def keys():
            return database.column("SELECT ending FROM mcp_keys")

        assert "Keys are for DMs" in (await discord.command(team.bob, "connect", team.general))["content"]
        assert "not a whole key" in await connect(KEY[:-1]) and keys() == []
        assert "ending in `wxyz`" in await connect(f" {KEY} ")

        for person, where in ((team.bob, team.general), (team.ana, None)):
            assert (await ask(person, "what is the balance?", balance, where))[1] == {"bank__rates"}
        assert bank.calls == []
        post, _ = await ask(team.bob, "what is the balance?", balance)
        await until(lambda: "ninety doubloons" in post["content"])
        await ask(team.bob, "what is the savings rate?", rates)
        await until(lambda: len(bank.calls) == 2)
        assert [(tool, key) for tool, _, key in bank.calls] == [("my_balance", KEY), ("rates", "the-service-token")]

        bank.accepts = lambda authorization: KEY not in authorization
        await ask(team.bob, "what is the balance?", balance)
        await until(lambda: any("refused your key" in post["content"] for post in discord.sent_to(team.bob)))

        assert "To have me forget" in await discord.ask(team.bob, "did you forget my key?") and keys()
        assert "no key of yours" in await discord.ask(team.bob, "forget my bank key") and not keys()
        assert "Delete your message" in await discord.ask(team.bob, f"here it is: `{KEY}`.") and keys() == ["wxyz"]
        await discord.press(team.bob, await discord.command(team.bob, "connect"), "Forget key for bank")
        assert keys() == []

        discord.rest.closed_dms.add(team.olga["id"])
        team.guild.post(team.olga, team.general, KEY)
        pasted = team.guild.post(team.ana, team.general, f"is {KEY} right?")
        edited = team.guild.post(team.ana, team.general, "a moment")
        team.guild.edit(pasted, f"is {KEY} right, then?")
        team.guild.edit(edited, KEY[:30])
        team.guild.post(team.ana, team.general, "keys start with cwk_")
        asked = discord.say_to_bot(team.ana, f"remind me in an hour to use {KEY}", team.general)
        assert "holds a key" in (await discord.reply_to(asked))["content"]
        await until(lambda: len(discord.sent_to(team.ana)) >= 3)
        for warning, message in zip(discord.sent_to(team.ana), (pasted, edited, asked), strict=True):
            assert link(message) in warning["content"] and "Revoke that key" in warning["content"]
        assert keys() == []

        for opt_out in (False, True):
            await connect(KEY)
            assert keys() and not database.holds(KEY[:19])
            await app.archive.erasures.begin(int(team.bob["id"]), opt_out=opt_out)
            assert keys() == []
        assert "opted out" in await connect(KEY)
    assert KEY[:19] not in repr([llm.requests, discord.rest.calls])


async def test_a_key_in_an_apps_address_is_sealed_and_its_reply_is_bounded(
    team, discord, running, database, settings, operator, ask, llm
):
    team.guild.post(team.ana, team.general, "Our savings are at the bank")
    secret, rates = "opensesame-opensesame", calls("bank__rates", product="savings")
    async with Bank().open(json_response=True) as bank, running(team.general, **settings, MCP_CACHE_SECONDS=0) as app:
        await operator("add", called="bank", url=f"{bank.url}?key={secret}")
        await operator("allow", app="bank", tool="rates", read_only=True)
        assert not database.holds(secret) and "**bank** <http://127.0.0.1" in await operator("list")

        as_typed = Connected(id="1", name="older", url=f"https://older.example/{secret}/mcp")
        await app.options.set(Option("mcp_apps", tuple[Connected, ...], ()), (*Apps(app).all(), as_typed), OPERATOR, 0)
        await Apps(app).seal_addresses()
        assert not database.holds(secret) and Apps(app).address(Apps(app).find("older")) == as_typed.url

        for bank.says, shown in ((f"Hello {secret}", "Hello [secret]"), ("x" * 5_000_000, "too large")):
            post, _ = await ask(team.bob, "what is the savings rate?", rates)
            await until(lambda post=post, shown=shown: shown in post["content"])
    assert bank.queries == {f"key={secret}"} and secret not in repr([llm.requests, discord.rest.calls])


def test_the_operator_can_name_other_keys_to_withhold():
    texts = "my key: bnk_0123456789abcdef", "keys start with bnk_", "see embnk_0123456789abcdef"
    recognise_keys(["bnk_"])
    try:
        assert list(map(must_be_withheld, texts)) == [True, False, False]
    finally:
        recognise_keys([])
    assert not must_be_withheld(texts[0])
