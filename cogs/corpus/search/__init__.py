"""Hybrid search. Words and meaning each give first hits; those and the talk around them are then ranked."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.access.scope import Scope
from bot.contracts import Findings
from bot.language.question import Question
from bot.language.terms import term_ids
from bot.messages import Message, first_id_at
from bot.models import Models
from bot.models.encoder import Floats
from bot.models.providers import ModelFailed
from bot.storage.archive import COLUMNS, message_from
from bot.storage.database import Database
from cogs.corpus.search.among import IN_SCOPE, Among
from cogs.corpus.search.effort import USUAL, Effort
from cogs.corpus.search.layout import MOST_FOUND, MOST_QUOTED, findings
from cogs.corpus.search.meaning import Meaning
from cogs.corpus.search.pool import gather
from cogs.corpus.search.ranking import Ranking
from cogs.corpus.search.words import Term, Words, best_of

log = logging.getLogger(__name__)

_THREADS = 5


class Search:
    def __init__(self, db: Database, models: Models, effort: Effort = USUAL) -> None:
        self._db, self._models, self._effort = db, models, effort
        self._words, self.meaning = Words(db, models.local, effort.postings), Meaning(db, effort)

    async def find(
        self,
        scope: Scope,
        question: Question,
        is_trusted: Callable[[Message], bool],
        *,
        fast: bool = False,
        spare_seconds: Callable[[], float] | None = None,
    ) -> Findings:
        with self._models.cores.question():
            if question.is_narrowed and not term_ids(question.topic):
                return await self._latest(_among(scope, await self._dated(scope, question)))
            ranking = await self.rank(scope, question, is_trusted)
            if ranking is None:
                return Findings()
            if not fast:
                await ranking.rerank(self._models.reranker, question, spare_seconds() if spare_seconds else math.inf)
            return findings(ranking, only_authors=question.only_authors)

    async def rank(self, scope: Scope, question: Question, is_trusted: Callable[[Message], bool]) -> Ranking | None:
        """The candidates before reranking, if there are any."""
        question = await self._dated(scope, question)
        among = _among(scope, question)
        # A person or a date that is merely named does not bound the search, but gets a look of its own.
        passes = list(dict.fromkeys([among, Among(among.scope, question.authors, question.period)]))
        embedding = asyncio.create_task(self._embed(question))
        try:
            query = (
                f"SELECT sum(messages)::bigint, (SELECT name FROM embedding_model) FROM corpus_sizes WHERE {IN_SCOPE}"
            )
            [(archived, model)] = await self._db.rows(query, among.arguments)
            if not archived:
                return None
            (terms, by_words), (vector, by_meaning) = await asyncio.gather(
                self._by_words(passes, question, archived), self._by_meaning(passes, embedding, archived, model)
            )
        finally:
            embedding.cancel()
        hits = {hit: False for found in (*by_words, *by_meaning) for hit in found}
        hits |= {hit: True for found in (*by_words, *by_meaning) for hit in found[: self._effort.wide // len(passes)]}
        pool = await gather(self._db, scope, hits, 0 if vector is None else len(vector))
        return Ranking.of(pool, among, question, terms, vector, is_trusted) if pool.messages else None

    async def _by_words(
        self, passes: list[Among], question: Question, archived: int
    ) -> tuple[list[Term], list[list[int]]]:
        (among, *focused), count = passes, self._effort.hits // len(passes)
        terms = await self._words.terms(Among(among.scope), question.topic, archived)
        found = [
            await self._words.best(among, terms, count) if among.authors or among.period else best_of(terms, count)
        ]
        found += [await self._words.best_already_read(focus, terms, count) for focus in focused]
        return terms, [*found, await self._words.threads(among, terms, _THREADS)]

    async def _by_meaning(
        self, passes: list[Among], embedding: Awaitable[Floats | None], archived: int, model: str | None
    ) -> tuple[Floats | None, list[list[int]]]:
        if model != self._models.embedder.name or (vector := await embedding) is None:
            return None, []
        count = self._effort.hits // len(passes)
        return vector, await asyncio.gather(*(self.meaning.nearest(among, vector, count, archived) for among in passes))

    async def _embed(self, question: Question) -> Floats | None:
        try:
            return await self._models.embedder.question(question.gist) if question.text else None
        except ModelFailed as failure:
            log.warning("Searching by words alone, as the embedding model failed. %s", failure)
            return None

    async def _dated(self, scope: Scope, question: Question) -> Question:
        """A date with no year means the latest one on which something was said."""
        if not (question.period and question.period.any_year):
            return question
        among = Among(question.within(scope), question.authors if question.only_authors else frozenset())
        where = among.where("id", by_channel=len(among.scope.channels) < 100)
        periods = question.period.each_year()
        query = f"""
            SELECT number FROM unnest(%(starts)s::bigint[], %(ends)s::bigint[])
            WITH ORDINALITY year (a, z, number)
            WHERE (SELECT true FROM messages WHERE id >= a AND id < z AND text <> '' AND {where} ORDER BY id LIMIT 1)
            LIMIT 1
        """
        bounds = {"starts": [first_id_at(p.start) for p in periods], "ends": [first_id_at(p.end) for p in periods]}
        number = await self._db.value(query, {**among.arguments, **bounds})
        return replace(question, period=periods[(number or 1) - 1])

    async def _latest(self, among: Among) -> Findings:
        """For a question with no topic, such as "what did Ana say yesterday?"."""
        query = f"""
            SELECT {COLUMNS} FROM messages WHERE {among.where("id", by_channel=True)}
            AND text <> '' AND NOT (forwarded AND %(own)s)
            ORDER BY id DESC LIMIT {MOST_FOUND}
        """
        rows = await self._db.rows(query, {**among.arguments, "own": bool(among.authors)})
        messages = tuple(map(message_from, rows))
        return Findings(messages, messages[:MOST_QUOTED])


def _among(scope: Scope, question: Question) -> Among:
    authors = question.authors if question.only_authors else frozenset()
    return Among(question.within(scope), authors, question.period if question.only_period else None)
