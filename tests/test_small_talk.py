"""Small talk goes uncited, and a claim about the server does not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.answering.citations import grounded
from bot.answering.evidence import Evidence, Shown
from bot.contracts import Findings
from bot.language.locales import say
from bot.language.markdown import links
from bot.turn import Passage
from tests.chat import said

NOTE = "\n" + say("en", "small_talk.uncited")
TALK = [
    said("Ana Souza", "The launch is on Friday"),
    said("kaz", "The bonus is 900 euros"),
    said("Happy Hacker", "good morning everyone, thanks for the help"),
    said("Olga", "I got a 404 from the staging proxy, ran out of coffee too"),
    said("João", "O orçamento caiu pela metade"),
]


def shown(text, asked="hi", named=(), noted=False, **how):
    evidence = Evidence("", None, asker="Bob")
    evidence.add([Shown(message, "#general") for message in TALK], 10_000, Findings())
    evidence.add_passages([Passage("Tides", "High tide reaches Lisbon harbour soon", outside=True)], 1000)
    reply = grounded(text, evidence, **{"finished": True, "chatting_to": asked, "named": named, **how})
    return reply and (reply.text if noted else reply.text.removesuffix(NOTE))


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ("hi", "Good morning, everyone! Happy to help, Bob."),
        ("hi", "Well done, Ana!"),
        ("oi", "Bom dia! Tudo bem por aqui, e com você?"),
        ("that was funny", "😂"),
        ("nice", "Thanks :PARTY_TIME:"),
        ("a joke?", "Why did the coffee file a police report? It got mugged."),
        ("what is 30 squared?", "30 squared is 900."),
        ("which status means not found?", "That is HTTP 404."),
        ("what day is it?", "Today is Monday."),
        ("hello world in C?", "Like so:\n```c\n#include <stdio.h>\nint main() { return EXIT_SUCCESS; }\n```"),
        ("how do I set a key?", "Set `API_KEY`, and mark the function with `@cache`."),
    ],
)
def test_small_talk_and_general_help_need_no_citation(asked, text):
    assert shown(f"CHAT: {text}", asked) == text
    assert shown(text, asked) is None, "the model must say that it is chatting"
    assert shown(f"CHAT: {text}", chatting_to=None) is None, "and a cog must allow it"


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ("when is the launch?", "Friday."),
        ("hi", "Remember the launch, Friday!"),
        ("when is the launch?", "The launch is on Monday."),
        ("when is the party?", "It starts at 8pm."),
        ("how big is the bonus?", "You can look forward to about 900, before any tax."),
        ("hi", "Ana is on holiday."),
        ("hi", "Ask kaz, who runs the payroll."),
        ("is Wilma around?", "Wilma left the company."),
        ("hi", "Ask <@123> about it."),
        ("hi", "There is more in #secret-plans."),
        ("which database?", "We use Postgres."),
        ("hi", "We decided to drop it."),
        ("hi", "Our next release will be free."),
        ("may I post memes?", "Memes are allowed here."),
        ("hi", "High tide reaches Lisbon harbour soon."),
        ("oi", "O orçamento caiu pela metade."),
        ("quando é a festa?", "A festa será no sábado."),
        ("hi", "See https://made.up/page for more."),
        ("hi", "NOTHING_FOUND"),
        ("hi", '{"name": "search_messages", "arguments": {}}'),
    ],
)
def test_a_claim_about_the_server_does_not_pass_as_small_talk(asked, text):
    assert shown(f"CHAT: Sure!\n{text}", asked, named=["Wilma"]) == "Sure!"


@pytest.mark.parametrize(
    ("asked", "text", "is_marked"),
    [
        ("when is the party?", "Saturday, in the park!", True),
        ("and where?", "Upstairs.", True),
        ("tell me who approves refunds", "Finance signs those off.", True),
        ("quem aprova reembolso", "O financeiro.", True),
        ("hi", "The launch is on Friday [1]. Tickets cost ten pounds each.", True),
        ("hi", "Exciting times! The launch is on Friday [1].", False),
        ("how are you?", "Never better!", False),
        ("that was funny", "I try my very best to amuse.", False),
    ],
)
def test_an_invented_claim_that_no_wording_gives_away_is_marked_as_the_models(asked, text, is_marked):
    answer = shown(f"CHAT: {text}", asked, noted=True)
    assert text[-6:] in answer.replace(f"[[1]](<{TALK[0].url}>)", "[1]") and answer.endswith(NOTE) == is_marked


def test_a_cited_claim_and_small_talk_share_an_answer():
    text = shown("CHAT: Exciting times! The launch is on Friday [1]. Ana is nervous.")
    assert text == f"Exciting times! The launch is on Friday [[1]](<{TALK[0].url}>)."


def test_a_dropped_claim_is_not_carried_in_by_the_small_talk_after_it():
    assert shown("CHAT: We decided on these:\n```\nbonus 900 euros\n```\nHave fun!") == "Have fun!"


def test_a_providers_link_goes_and_its_sentence_stays():
    assert shown("CHAT: Pluto has five moons ([nasa.gov](https://nasa.gov/pluto)).") == "Pluto has five moons."


@given(st.lists(st.sampled_from(["Hi!", "`", "```", "\n", " ", ":", "900 euros", "[x](https://evil.example)", "("])))
def test_whatever_follows_the_marker_no_unknown_link_or_uncited_figure_is_shown(parts):
    for finished in (True, False):
        text = shown("CHAT: " + " ".join(parts), finished=finished) or ""
        assert not links(text)
        assert "900 euros" not in text
