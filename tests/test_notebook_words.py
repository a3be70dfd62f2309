"""What the notebook makes of a person's words: its orders, and what they say of a task."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogs.notebook import orders
from cogs.notebook.hearing import hear
from cogs.notebook.pages import Entry

NOW = datetime(2026, 1, 1, tzinfo=UTC)
REPORT, MILK, RELATORIO = (
    Entry(number, "task", "", text, True, "active", None, NOW, NOW)
    for number, text in enumerate(["send the tax report", "buy oat milk", "enviar o relatório anual"])
)


@pytest.mark.parametrize(
    ("text", "name", "title", "rest"),
    [
        ("Note: the Café opens at 7: be early", "note", "", "the Café opens at 7: be early"),
        ("please save a note called Trip: pack\nboots", "note", "Trip", "pack\nboots"),
        ("can you add a task to call the bank", "task", "", "call the bank"),
        ("put oat milk on my to-do list", "task", "", "oat milk"),
        ("salva uma habilidade chamada Revisão: liste tudo", "skill", "Revisão", "liste tudo"),
        ("executa a habilidade Revisão", "run", "Revisão", ""),
        ("run my translate skill: bom dia", "run", "translate", "bom dia"),
        ("pesquise a fundo energia solar", "research", "", "energia solar"),
        ("where is the note: the one on pricing?", None, "", ""),
        ("don't add a task to call the bank", None, "", ""),
        ("research shows what about churn?", None, "", ""),
        ("do I have a cooking skill?", None, "", ""),
        ("could you add a task for me to call the bank, please?", "task", "", "call the bank"),
        ("add oat milk to my shopping note", "note", "shopping", "oat milk"),
        ("apaga a minha nota Viagem", "delete", "Viagem", ""),
        ("adiciona botas na minha nota Viagem", "note", "Viagem", "botas"),
        ("meu diário: corri 5 km", "log", "", "corri 5 km"),
        ("remember that my locker is 42", "maybe_note", "", "my locker is 42"),
    ],
)
def test_only_a_plain_order_is_one(text, name, title, rest):
    assert orders.read(text) == (name and orders.Order(name, title, rest))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I finished the tax report", {REPORT: "done"}),
        ("ok, the tax report is done. Thanks!", {REPORT: "done"}),
        ("já terminei o relatório anual", {RELATORIO: "done"}),
        ("I finished the tax report but I haven't bought the oat milk", {REPORT: "done", MILK: None}),
        ("I haven't finished the tax report", {REPORT: None}),
        ("ainda não terminei o relatório anual", {RELATORIO: None}),
        ("the tax report is done?", {REPORT: None}),
        ("I finished the tax report. Just kidding", {REPORT: "maybe"}),
        ("I finished some of the tax report", {REPORT: "maybe"}),
        ("Ana finished the tax report", {REPORT: "maybe"}),
        ('Ana wrote, "I finished the tax report"', {REPORT: "maybe"}),
        ("I bought oat milk", {MILK: "maybe"}),
        ("I no longer need the oat milk", {MILK: "dropped"}),
        ("I finished the book", {}),
    ],
)
def test_what_is_heard_of_a_task(text, expected):
    assert hear(text, [REPORT, MILK, RELATORIO]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "oops, not yet",
        "actually I haven't finished the report, there are two pages missing",
        "I haven't finished it after all, the printer broke down last night",
        "I haven't finished the report, can you help with the last two pages?",
        "não terminei aquilo, a impressora quebrou ontem de noite",
        "one, two, " * 30 + "and I haven't finished the tax report",
    ],
)
def test_a_retraction_puts_a_finished_task_in_doubt_and_other_talk_does_not(text):
    finished = replace(REPORT, heard="done")
    assert hear(text, [finished]).get(finished, "done") != "done"
    assert hear("when is the launch?", [finished]) == hear("I don't like long grey Monday meetings", [finished]) == {}


@given(
    st.sampled_from(["I finished the tax report", "the tax report is done", "terminei o relatório anual"]),
    st.sampled_from(["not", "haven't", "haven’t", "havent", "never", "almost", "não", "quase", "if", "hardly"]),
    st.integers(0, 5),
    st.sampled_from(["", ",", "."]),
)
def test_no_denial_anywhere_in_a_statement_completes_a_task(statement, denial, at, mark):
    said = statement.split()
    said.insert(at, denial + mark)
    assert "done" not in hear(" ".join(said), [REPORT, MILK, RELATORIO]).values()
