"""Weighs the candidates' signals."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from bot.language.question import Question
from bot.messages import Message
from bot.models.encoder import Floats
from bot.models.reranker import Reranker
from cogs.corpus.search.among import Among
from cogs.corpus.search.pool import Pool
from cogs.corpus.search.signals import Column, Signals, Talk, first_signals, newly_asked, second_signals, verbatim
from cogs.corpus.search.words import Term

WEIGHTS: dict[str, dict[str, float]] = tomllib.loads((files("cogs.corpus.search") / "weights.toml").read_text("utf-8"))
_MOST_RERANKED = 64

# Scores are log odds. The labelled chat has no pins, roles or follow-ups and few codes,
# so these are set by judgement.
_PINNED = _TRUSTED = 1.0
_VERBATIM, _NEWLY_ASKED = 3.0, 5.0


def weigh(signals: Signals, weights: dict[str, float]) -> Column:
    return np.asarray(np.sum([weights.get(name, 0) * column for name, column in signals.items()], axis=0))


@dataclass
class Ranking:
    pool: Pool
    talk: Talk
    signals: Signals
    allowed: NDArray[np.bool_]  # the others are there as context
    trusted: NDArray[np.bool_]
    standing: Column  # the part of the scores that is not fitted
    scores: Column
    likeness: Column  # to the question
    verdicts: Column | None = None

    @classmethod
    def of(
        cls,
        pool: Pool,
        among: Among,
        question: Question,
        terms: list[Term],
        vector: Floats | None,
        is_trusted: Callable[[Message], bool],
    ) -> "Ranking":
        talk, (first, last) = Talk(pool), among.ids
        signals = first_signals(pool, talk, question, terms, vector)
        allowed = [
            first <= message.id <= last
            and (not among.authors or (message.author_id in among.authors and not message.forwarded))
            for message in pool.messages
        ]
        trusted = np.array([is_trusted(message) for message in pool.messages])
        pinned = np.array([message.pinned for message in pool.messages])
        standing = _PINNED * pinned + _TRUSTED * trusted + _VERBATIM * verbatim(pool, question)
        standing += _NEWLY_ASKED * newly_asked(pool, question)
        likeness = np.zeros(len(allowed)) if vector is None else pool.vectors @ vector
        scores = weigh(signals, WEIGHTS["first"]) + standing
        return cls(pool, talk, signals, np.array(allowed), trusted, standing, scores, likeness)

    def order(self) -> list[int]:
        """The newer wins a tie."""
        newest_first = np.flatnonzero(self.allowed)[::-1]
        return list(newest_first[np.argsort(-self.scores[newest_first], kind="stable")].tolist())

    def passages(self, positions: list[int]) -> list[str]:
        """As the reranker reads them."""
        return [f"{message.author}: {message.text}" for message in (self.pool.messages[at] for at in positions)]

    async def rerank(self, reranker: Reranker, question: Question, spare_seconds: float) -> None:
        best = self.order()[:_MOST_RERANKED]
        if logits := await reranker.scores(question.text, self.passages(best), spare_seconds):
            self.apply(best[: len(logits)], logits)

    def apply(self, read: list[int], logits: list[float]) -> None:
        self.scores = weigh(second_signals(self.pool, self.talk, self.scores, read, logits), WEIGHTS["second"])
        self.verdicts = np.full(len(self.scores), -np.inf)
        self.verdicts[read] = logits
