"""Finding the right message."""

import asyncio
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from bot.access.scope import Person, Scope
from bot.app import open_app
from bot.messages import Channel, Kind
from bot.models.providers import ModelFailed
from bot.settings import Settings, read
from cogs.corpus.backlog import Backlog
from cogs.corpus.search.among import Among
from cogs.corpus.search.effort import Effort
from cogs.corpus.search.meaning import Meaning, signatures
from tests.chat import GENERAL, answer, archive, find, said
from tests.loopback.guild import link

INFRA = Channel(11, 1, "infra")
DAY = timedelta(days=1)
CHATTER = [
    "Good morning, everyone",
    "Has anyone seen my charger? It was in the kitchen.",
    "I pushed the new icons, have a look when you can",
    "The printer on the second floor is out of paper again",
    "Vou sair mais cedo hoje, tenho dentista",
    "That film was far too long, though the music was good",
    "Tests are green on my branch",
    "Alguém sabe um bom restaurante perto do escritório?",
]


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """How many messages the reranker has time for depends on the machine's load, and so would the results."""
    monkeypatch.setattr("bot.models.reranker._SECONDS", 600)
    monkeypatch.setattr("cogs.corpus.asking._RANK_BY", 600)


def amid_chatter(*messages):
    return [*(said(f"Person{n % 3}", text, ago=(40 - n) * DAY) for n, text in enumerate(CHATTER * 3)), *messages]


async def test_words_are_found_however_they_are_typed(app):
    wanted = {
        "reuniao de orcamento": "As reuniões de orçamento mudaram de sala",
        "kuberentes": "We are moving off Kubernetes next spring",
        "grafana": "the garfana board is at the usual place",
        "what is ERR_SAVE_4012?": "```\nfatal: ERR_SAVE_4012 while writing slot\n```",
        "press-kit-v3.zip": "Uploaded Marketing/press-kit-v3.zip just now",
        "https://example.com/docs/rollout": "see https://example.com/docs/rollout?step=2",
        "发布会": "我们的发布会定在下周三",
        "パスワード": "新しいパスワードは金庫にあります",
        "ประชุม": "พรุ่งนี้มีประชุมตอนเช้า",
        "quanto custa o plano anual?": "The yearly plan costs 90 dollars",
        "who is quitting their job?": "I handed in my resignation, Friday is my last day at work",
    }
    decoys = ["ERR_SAVE_4013 is a different fault", "press-kit-v2.zip is out of date"]
    await archive(app, amid_chatter(*(said("Ana", t, ago=n * DAY) for n, t in enumerate([*decoys, *wanted.values()]))))
    for fast in (True, False):
        found = {question: (await find(app, question, fast)).quotable[:1] for question in wanted}
        assert {question: best and best[0].text for question, best in found.items()} == wanted


async def test_a_message_is_found_by_its_words_before_it_is_embedded(app):
    await archive(app, amid_chatter(wanted := said("Ana", "The certificate expires in May")), embed=False)
    assert (await find(app, "when does the certificate expire?")).quotable[0] == wanted


async def test_who_where_and_when_bound_the_search(app):
    noon = datetime.now(UTC).replace(hour=12, minute=0)
    last_week = noon - DAY * (noon.weekday() + 5)
    ana = said("Ana", "Pricing stays at 20", at=noon - DAY)
    ana_long_ago = said("Ana", "Pricing is 15", at=datetime(2021, 9, 2, 12, tzinfo=UTC))
    joao = said("João Lima", "o deploy quebrou de novo", at=last_week, channel=INFRA)
    maria = said("Maria", "Ana said that pricing and the deploy are fine", at=noon - DAY)
    await archive(app, amid_chatter(ana, ana_long_ago, joao, maria), [GENERAL, INFRA])
    expected = {
        "what did Ana say about pricing yesterday?": {ana},
        "what did ana say yesterday": {ana},
        "what did Ana say about pricing?": {ana, ana_long_ago},
        "what did Ana say on sept 2 about pricing?": {ana_long_ago},
        "oq o joao falou do deploy semana passada": {joao},
        "@Maria pricing": {maria},
        f"what did <@{maria.author_id}> say?": {maria},
        "deploy in #infra": {joao},
        "what did Ana say about pricing last year?": {ana} if ana.sent_at.year < noon.year else set(),
    }
    for question, messages in expected.items():
        assert set((await find(app, question)).messages) == messages, question
    assert (await find(app, "o que eu falei sobre pricing", person=Person(maria.author_id, "Maria"))).messages == (
        maria,
    )
    assert {ana, maria} <= set((await find(app, "what did Zelda say about pricing?")).messages)


async def test_two_visible_namesakes_get_a_question_and_a_hidden_one_is_not_mentioned(app):
    lima, reis = said("João Lima", "o deploy é hoje"), said("João Reis", "o deploy é amanhã", channel=INFRA)
    await archive(app, [lima, reis], [GENERAL, INFRA])
    assert (await answer(app, "o que o João falou do deploy?")).text.startswith(
        "Qual João? Conheço João Lima e João Reis"
    )
    assert (await answer(app, "o que o João Reis falou do deploy?")).citations == (reis,)
    assert (await find(app, "o que o João falou do deploy?", scope=Scope(frozenset([GENERAL.id])))).quotable == (lima,)


async def test_nicknames_and_former_names_are_understood(team, discord, running):
    post = team.guild.post(team.ana, team.general, "The budget is fine")
    other = team.guild.post(team.bob, team.general, "The budget is not fine")
    async with running(team.general):
        for nickname in ("Captain", "Skipper"):
            team.guild.join(team.ana, nick=nickname)
        for name in ("Ana", "Captain", "Skipper"):
            reply = await discord.ask(team.bob, f"what did {name} say about the budget?")
            assert link(post) in reply
            assert link(other) not in reply


async def test_a_bare_yes_is_joined_to_its_question(app):
    starter = said("Bob", "Can we bring dogs to the office?", ago=5 * DAY)
    thread = Channel(starter.id, 1, "quick one", Kind.THREAD, GENERAL.id)
    asked = said("Bob", "Is the warehouse open on Sundays?", ago=90 * DAY)
    titled = Channel(77, 1, "Reimbursing train tickets", Kind.THREAD, GENERAL.id)
    answers = {
        "are dogs allowed in the office?": (said("Ana", "yes", channel=thread), starter),
        "does the warehouse open on Sunday?": (said("Ana", "nope", reply_to=asked.id), asked),
        "how are train tickets reimbursed?": (said("Ana", "Send Olga the receipt", channel=titled), None),
    }
    await archive(app, amid_chatter(starter, asked, *(one for one, _ in answers.values())), [GENERAL, thread, titled])
    for question, (wanted, prompt) in answers.items():
        reply = await answer(app, question)
        assert reply.citations[0] == wanted
        assert prompt is None or f"In reply to Bob: {prompt.text}" in reply.text

    await archive(app, [said("Bob", "Which floor is the gym on?"), said("Ana", "The gym is on the third floor")])
    assert "Earlier, Bob asked: Which floor" in (await answer(app, "where is the gym?")).text, "it is only a guess"


async def test_the_newer_of_two_conflicting_statements_comes_first_with_its_date(app):
    old = said("Ana", "The weekly team meeting is on Friday at ten", at=datetime(2024, 3, 1, 12, tzinfo=UTC))
    new = said("Ana", "The meeting moves to Monday", at=datetime(2024, 5, 3, 12, tzinfo=UTC))
    await archive(app, amid_chatter(old, new))
    reply = await answer(app, "when is the weekly team meeting?")
    assert reply.citations[:2] == (new, old)
    assert "3 May 2024" in reply.text


async def test_pins_and_trusted_roles_rank_higher(team, discord, running):
    rooms = [team.guild.channel(f"room{number}") for number in range(3)]
    people = team.olga, team.ana, team.bob
    pinned, trusted, newest = (team.guild.post(*pair, "Use port 8443") for pair in zip(people, rooms, strict=True))

    async def first():
        return (await discord.ask(team.bob, "which port do we use?")).splitlines()[1]

    async with running(*rooms):
        assert link(newest) in await first()
        assert "Manage Server" in (await discord.command(team.ana, "trust", team.general, role=team.staff))["content"]
        await discord.command(team.olga, "trust", team.general, role=team.staff)
        assert link(trusted) in await first()
        await discord.command(team.olga, "trust", team.general, role=team.staff, trusted=False)
        team.guild.pin(pinned)
        assert link(pinned) in await first()


async def test_a_question_with_no_answer_finds_nothing_to_quote(app):
    await archive(app, amid_chatter())
    for question in ("how much did the publisher offer?", "qual é a senha do banco de dados?"):
        assert not (await answer(app, question)).citations


async def test_readable_vectors_are_found_behind_many_nearer_forbidden_ones(app):
    forbidden = [said("Ana", f"secret {number}", channel=INFRA) for number in range(5000)]
    readable = [said("Bob", f"open {number}") for number in range(20)]
    await archive(app, [], [GENERAL, INFRA])
    await app.archive.store([*forbidden, *readable])
    random, effort = np.random.default_rng(0), Effort()
    question = random.normal(size=32).astype(np.float32)
    rows = [
        (m.id, m.fingerprint, question + random.normal(0, 0.1 if m.author == "Ana" else 3, 32))
        for m in (*forbidden, *readable)
    ]
    await Backlog(app.db, app.models.embedder).save(rows)
    await app.db.run("ANALYZE")
    scope = Scope(frozenset([GENERAL.id]))
    for archived in (len(readable), 10 * effort.scanned):  # by the scan, then by the graph
        found = await Meaning(app.db, effort).nearest(Among(scope), question, 20, archived)
        assert set(found) == {message.id for message in readable}


def test_signatures_stay_as_they_are_stored():
    assert signatures(np.arange(-192, 192, dtype=np.float32)[None])[0][4:12].hex() == "35027b21a24c1c89"


async def test_under_load_reranking_is_shed_rather_than_queued(app):
    texts = CHATTER * 2
    first, second = await asyncio.gather(*(app.models.reranker.scores("who lost a charger?", texts) for _ in range(2)))
    assert texts[int(np.argmax(first))] == CHATTER[1]
    assert second == []


async def test_a_new_embedding_model_takes_over_while_search_goes_on(app, llm, environment):
    wanted, oversized = said("Ana", "The certificate expires in May"), said("Ana", "An OVERSIZED message")
    await archive(app, amid_chatter(wanted, oversized))
    environment(EMBEDDING_MODEL="openai/counting", LLM_BASE_URL=llm.url)
    sizes = "SELECT vector_dims(embedding), count(*) FROM vectors GROUP BY 1"
    async with open_app(read(Settings)) as changed:
        llm.embeddings_work = False
        with pytest.raises(ModelFailed):
            await changed.memory.embed_backlog(lambda count: None)
        assert await app.db.rows(sizes) == [(384, 26)], "a model that does not work replaces nothing"
        assert (await find(changed, "certificate")).quotable[0] == wanted

        llm.embeddings_work = True
        await changed.memory.embed_backlog(lambda count: None)
        assert await app.db.rows(sizes) == [(64, 25)], "the oversized message holds up no other"
        assert (await find(changed, "certificate")).quotable[0] == wanted
        assert llm.embedded[-1] == "certificate"

        llm.embeddings_work = False
        assert (await find(changed, "certificate")).quotable[0] == wanted
