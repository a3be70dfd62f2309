"""Personal facts, and messages that are never archived."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.language.secrets import must_be_withheld
from cogs.facts.statements import statements
from tests.loopback.llm import prompt_of

# Examples from EIP-55, BIP 173 and BIP 350, and the first block's address.
ETHEREUM = ["0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"]
BITCOIN = [
    "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa",
    "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4",
    "bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0",
]


def found(text, locale="en"):
    return [(str(one.kind), one.value) for one in statements(text, locale)]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (
            "Remember that my name is Ana Maria Souza, call me Aninha, and my emial is ana.s@example.com.",
            {"full_name": "Ana Maria Souza", "preferred_name": "Aninha", "email": "ana.s@example.com"},
        ),
        (
            "my adress is 12 Elm St, Apt 4, Springfield and my phone number is +1 (555) 010-0100",
            {"address": "12 Elm St, Apt 4, Springfield", "phone": "+1 (555) 010-0100"},
        ),
        (
            "meu nome eh João da Silva e meu fuso é Brasília, minha moeda é o real",
            {"full_name": "João da Silva", "time_zone": "America/Sao_Paulo", "currency": "BRL"},
        ),
        ("name: Bo\ntz: UTC-3\nphone: 12", {"full_name": "Bo", "time_zone": "Etc/GMT+3", "phone": None}),
        ("I was born on July 4th, 1985", {"birth_date": "1985-07-04"}),
        ("my birthday is 03/04", {"birth_date": "--03-04"}),
        ("my birthday is 03/04/90 and my language is Portuguese", {"birth_date": "1990-04-03", "language": "pt-BR"}),
        ("my birthday is 31/02/1990", {"birth_date": None}),
        ("set my timezone to New York", {"time_zone": "America/New_York"}),
        ("I'm in the Pacific time zone", {"time_zone": "America/Los_Angeles"}),
        ("I prefer prices in euros", {"currency": "EUR"}),
        ("call me at 555 010 0100", {"phone": "555 010 0100"}),
        (f"my address is {ETHEREUM[0].lower()}", {"ethereum": ETHEREUM[0]}),
        ("Ana's email is ana@example.com", {}),
        ("the server name is atlas", {}),
        ("my son was born on 3 May 2020", {}),
        ("don't call me Bob, and my time zone is not Lisbon", {}),
        ("my name is Will Kim and I work in sales", {"full_name": "Will Kim"}),
        ("my birthday is March 4 and I have 2 kids", {"birth_date": "--03-04"}),
        ("meu idioma é português, não inglês", {"language": "pt-BR"}),
        (f"ana@example.com is my email and Bob's wallet is {ETHEREUM[0]}", {"email": "ana@example.com"}),
    ],
)
def test_facts_are_found_as_people_write_them(text, facts):
    assert dict(found(text)) == facts


@given(st.sampled_from(ETHEREUM + BITCOIN), st.data())
def test_a_wallet_is_kept_and_one_with_a_slip_is_refused(wallet, data):
    assert [value for _, value in found(f"my wallet is {wallet}")] == [wallet]
    at = data.draw(st.integers(4, len(wallet) - 1))
    slipped = wallet[:at] + ("7" if wallet[at] != "7" else "8") + wallet[at + 1 :]
    assert [value for _, value in found(f"my wallet is {slipped}")] == [None]


@given(
    st.lists(
        st.sampled_from(["my", "meu", "birthday", "tz", "is", "wallet", "0x1", "9/9/9", "name:", "İ", "²"])
        | st.text(max_size=4)
    )
)
def test_no_text_breaks_the_parser(parts):
    assert all(value is None or value for _, value in found(" ".join(parts)))


@pytest.mark.parametrize(
    ("text", "withheld"),
    [
        ("my email is ana@example.com", True),
        ("Feel free to call me on +44 7700 900123", True),
        ("meu zap é (11) 95555-0100", True),
        ("moro na Rua das Flores, 12", True),
        ("my address is 12 Elm Street", True),
        ("use sk-proj-" + "a1B2" * 8, True),
        ("API_KEY=" + "f00d" * 8, True),
        ("my emial:\nana@example.com", True),
        ("postgres://app:Tr0ub4dor@db/main", True),
        ("my email to help@example.com bounced", False),
        ("my phone shows error 80070005", False),
        ("ghp_" + "x9" * 18, True),
        ("support's email is help@example.com", False),
        ("the office number is 555 010 0100", False),
        ("my phone keeps rebooting since 2024-01-02", False),
        ("call me when build 42 is done", False),
        ("set API_KEY=YOUR_OWN_KEY_GOES_RIGHT_HERE", False),
        ("fixed in 3f786850e387550fdab836ed7e6dc881de23001b", False),
        (f"the token is {ETHEREUM[0]}", False),
        ("my address is 10.0.0.12", False),
    ],
)
def test_keys_and_ones_own_contact_details_are_recognised(text, withheld):
    assert must_be_withheld(text) == withheld


async def test_private_facts_are_sealed_shown_only_in_a_dm_and_never_prompted(team, discord, running, llm, database):
    team.guild.post(team.bob, team.general, "The phone in the lobby keeps rebooting")
    async with running(team.general, **llm.settings):
        reply = await discord.ask(team.ana, "my phone is 555 010 0199, my birthday is 03/04 and my email is nope")
        assert reply == (
            "Saved:\n- Phone: 555 010 0199\n- Birth date: 4 March\nNot saved:\n- E-mail: write it like ana@example.com."
        )
        assert "555 010 0199" in await discord.ask(team.ana, "what's my phone?")
        assert "4 March" in await discord.ask(team.ana, "What do you know about me?")
        assert await discord.ask(team.ana, "what's my phone?", team.general) == await discord.ask(
            team.bob, "what's my phone?", team.general
        )
        assert "010 0199" not in (await discord.command(team.ana, "facts show", team.general))["content"]
        assert "not told me" in await discord.ask(team.bob, "what's my phone?")
        assert "lobby" in await discord.ask(team.ana, "my phone keeps rebooting")
        assert "did not search" in await discord.ask(team.ana, "why does the build reject sk-" + "z9" * 16)
        for words in ("did you forget my phone?", "forget my birthday but keep my phone"):
            await discord.ask(team.ana, words)
        assert "010 0199" not in "".join(map(prompt_of, llm.requests))
        assert not database.holds("010 0199")
        assert "Forgotten: Phone" in await discord.ask(team.ana, "forget my phone")
        assert database.column("SELECT kind FROM facts") == ["birth_date"]


async def test_a_saved_language_wins_and_decides_how_a_date_is_read(team, discord, running):
    async with running():
        assert (await discord.ask(team.ana, "answer me in Portuguese")).startswith("Guardei")
        assert "3 de abril" in await discord.ask(team.ana, "my birthday is 03/04")
        assert "Não encontrei" in await discord.ask(team.ana, "when is the launch?")


async def test_wallets_are_limited_to_five_and_forgotten_one_at_a_time(team, discord, running):
    wallets = [f"0x{'1' * 36}45e{number}" for number in range(6)]
    async with running():
        assert "you have 5 already" in await discord.ask(team.ana, "my wallets are " + ", ".join(wallets))
        assert "Forgotten" in await discord.ask(team.ana, "forget my wallet …45e0")
        question = await discord.reply_to(discord.say_to_bot(team.ana, "forget my wallet"))
        assert question["content"] == "Which wallet should I forget?"
        await discord.press(team.ana, question, "…" + question["components"][0]["components"][0]["label"][1:])
        left = (await discord.ask(team.ana, "what are my wallets?")).lower()
    assert [wallet in left for wallet in wallets] == [False, False, True, True, True, False]


async def test_only_ones_own_message_to_the_bot_teaches_it_and_secrets_are_never_archived(
    team, discord, running, database
):
    team.guild.post(team.ana, team.general, "my email is old@example.com")
    async with running(team.general):
        team.guild.post(team.ana, team.general, "my time zone is Lisbon")
        message = team.guild.post(team.ana, team.general, "the tamarind key is in the vault")
        team.guild.edit(message, "the key is sk-" + "z9" * 16)
        in_public = await discord.ask(team.bob, "my email is bob@example.com", team.general)
    assert "bob@" not in in_public
    assert database.column("SELECT kind FROM facts") == ["email"]
    assert database.texts() == ["my time zone is Lisbon"]
    assert not any(map(database.holds, ("tamarind", "z9z9z9", "@example")))


async def test_a_lost_key_is_explained(team, discord, running):
    async with running():
        await discord.ask(team.ana, "my phone is 555 010 0199")
    async with running(SECRET_KEY="A" * 43 + "="):
        assert "key has changed" in await discord.ask(team.ana, "what's my phone?")
