"""Weighs the candidates' signals, and lays the best out as findings."""

import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from bot.contracts import Findings
from bot.language.question import Question
from bot.messages import Message
from bot.models.encoder import Floats
from bot.models.reranker import Reranker
from cogs.corpus.search.among import Among
from cogs.corpus.search.pool import Pool
from cogs.corpus.search.signals import Column, Signals, Talk, at, first_signals, second_signals, verbatim
from cogs.corpus.search.words import Term

WEIGHTS: dict[str, dict[str, float]] = tomllib.loads((files("cogs.corpus.search") / "weights.toml").read_text("utf-8"))
MOST_FOUND = 100
MOST_RERANKED = 64
MOST_QUOTED = 6

# Scores are log odds. The labelled chat has no pins or roles, and few codes or corrections, so these are by judgement.
_VERBATIM = 3.0
_PINNED = _TRUSTED = 1.0
_NEWER_MAY_TRAIL_BY = 3.0
_SAME_SUBJECT = 0.5  # the likeness of two messages

_LEADERS = 3  # come by score alone; the rest come by score for their size
_SIZE_PENALTY = 1.0
_QUOTED_MAY_TRAIL_BY = 3.5

# Below all three, there is nothing to quote. `bench/abstain.py` measures both kinds of error.
_ENOUGH_WORDS, _ENOUGH_VERDICT, _ENOUGH_LIKENESS = 0.6, -3.0, 0.55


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
    likeness: Column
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
        standing = _PINNED * np.array([message.pinned for message in pool.messages]) + _TRUSTED * trusted
        standing += _VERBATIM * verbatim(pool, question)
        likeness = np.zeros(len(allowed)) if vector is None else (pool.vectors @ vector).astype(np.float64)
        scores = weigh(signals, WEIGHTS["first"]) + standing
        return cls(pool, talk, signals, np.array(allowed), trusted, standing, scores, likeness)

    def order(self) -> list[int]:
        newest_first = np.flatnonzero(self.allowed)[::-1]
        return [int(position) for position in newest_first[np.argsort(-self.scores[newest_first], kind="stable")]]

    def passages(self, positions: list[int]) -> list[str]:
        """As the reranker reads them."""
        return [f"{message.author}: {message.text}" for message in (self.pool.messages[at] for at in positions)]

    async def rerank(self, reranker: Reranker, question: Question) -> None:
        best = self.order()[:MOST_RERANKED]
        if logits := await reranker.scores(question.text, self.passages(best)):
            self.apply(best[: len(logits)], logits)

    def apply(self, read: list[int], logits: list[float]) -> None:
        self.scores = weigh(second_signals(self.pool, self.talk, self.scores, read, logits), WEIGHTS["second"])
        self.verdicts = np.full(len(self.scores), -np.inf)
        self.verdicts[read] = logits

    def findings(self, *, only_authors: bool = False) -> Findings:
        pool, ranking = self.pool, replace(self, scores=self._with_replies())
        order = ranking.order()[: 2 * MOST_FOUND]
        best = ranking._newer_first(order[:MOST_QUOTED])
        sizes = np.log([len(message.author) + len(message.text) + 30 for message in pool.messages])
        worth = ranking.scores - _SIZE_PENALTY * sizes
        # A question is no answer: where one leads, so does whatever follows it.
        leaders = [position for hit in best[:_LEADERS] for position in (*self._answer_to(hit), hit)]
        shown: dict[int, Message] = {}
        prompts = {}
        for position in [*leaders, *sorted(order, key=lambda position: -worth[position])]:
            message, prompt = shown.setdefault(position, pool.messages[position]), int(pool.prompt[position])
            guessed = position in leaders and prompt < len(pool.messages) and pool.asks[prompt] and not only_authors
            if guessed or pool.is_linked(position):
                prompts[message.id] = shown.setdefault(prompt, pool.messages[prompt]).id
        return Findings(
            tuple(shown.values())[:MOST_FOUND],
            tuple(pool.messages[position] for position in ranking._quotable(best)),
            prompts,
            frozenset(shown[position].id for position in shown if self.trusted[position]),
        )

    def support(self) -> tuple[Column, Column]:
        """How much of the question each message holds, and how like it it is, counting what it answers."""
        words, likeness = self.signals["words_share"], self.likeness
        return np.maximum(words, at(words, self.pool.prompt)), np.maximum(likeness, at(likeness, self.pool.prompt))

    def _quotable(self, best: list[int]) -> list[int]:
        words, likeness = self.support()
        convincing = words >= _ENOUGH_WORDS
        convincing |= likeness >= _ENOUGH_LIKENESS
        if self.verdicts is not None:
            convincing |= self.verdicts >= _ENOUGH_VERDICT
        if not convincing[self.order()[:10]].any():
            return []
        close = [hit for hit in best if self.scores[hit] >= self.scores[best].max() - _QUOTED_MAY_TRAIL_BY]
        # A question is shown above its answer, and need not be quoted as well.
        return list(dict.fromkeys(position for hit in close for position in self._answer_to(hit) or [hit]))

    def _answer_to(self, position: int) -> list[int]:
        """The best reply to a message that only asks, if it has one."""
        replies = np.flatnonzero((self.pool.prompt == position) & self.allowed)
        if not (len(replies) and self.pool.only_asks(position)):
            return []
        return [int(replies[self.scores[replies].argmax()])]

    def _with_replies(self) -> Column:
        """A reply to a question is as good as the question, even if all it says is "yes"."""
        pool, scores, replies = self.pool, self.scores.copy(), Counter[int]()
        for position in map(int, np.flatnonzero(pool.prompt < len(scores))):
            prompt = int(pool.prompt[position])
            by_another = pool.messages[position].author_id != pool.messages[prompt].author_id
            if pool.asks[prompt] and by_another and pool.is_linked(position):
                scores[position] = max(scores[position], self.scores[prompt] + 0.5 - replies[prompt])
                replies[prompt] += 1
        return scores

    def _newer_first(self, best: list[int]) -> list[int]:
        """Where two statements on one subject both fit, the newer may have replaced the older."""
        pool, ordered = self.pool, list[int]()
        for older in best:
            ordered += [
                newer
                for newer in sorted(best, reverse=True)
                if newer > older
                and not (pool.asks[newer] or pool.asks[older])
                and (pool.messages[newer].pinned, self.trusted[newer])
                >= (pool.messages[older].pinned, self.trusted[older])
                and self.scores[newer] >= self.scores[older] - _NEWER_MAY_TRAIL_BY
                and pool.vectors[newer] @ pool.vectors[older] >= _SAME_SUBJECT
            ]
            ordered.append(older)
        return list(dict.fromkeys(ordered))
