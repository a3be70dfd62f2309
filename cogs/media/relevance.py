"""Judges which parts of files bear on a question, wherever they are kept."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.language.markdown import excerpt
from bot.models.reranker import Reranker

_READ_BY_THE_RERANKER = 360  # characters
_NO_VERDICT = -3.5


@dataclass(frozen=True)
class Fit:
    share: float  # of the question's words, weighed by their rarity
    likeness: float = 0  # of meaning, if the part has been embedded
    verdict: float | None = None  # the reranker's log odds

    @property
    def score(self) -> float:
        """Roughly the log odds that it answers. The weights are set by judgement."""
        return 3 * self.share + 6 * self.likeness + (_NO_VERDICT if self.verdict is None else self.verdict)

    @property
    def is_worth_a_look(self) -> bool:
        """By the reranker, which takes time."""
        return self.share >= 0.3 or self.likeness >= 0.45

    @property
    def is_evidence(self) -> bool:
        """Good enough for a chat model, which can pass over it."""
        return self.share > 0.9 or self.score > -1.5

    def is_answer(self, best: "Fit") -> bool:
        """Good enough to quote, and not far behind the best."""
        return (self.share > 0.9 or self.score > 0.5) and self.score > best.score - 3


def rarities(counts: Mapping[int, int], parts: int) -> dict[int, float]:
    """Each term's share of the question, given how many of the parts have it. One that none has counts as rare."""
    weights = {term: math.log(1 + (parts + 1) / max(count, 1)) for term, count in counts.items()}
    return {term: weight / sum(weights.values()) for term, weight in weights.items()}


def share(weights: Mapping[int, float], terms: Collection[int]) -> float:
    return sum(weights[term] for term in weights.keys() & terms)


async def judged(reranker: Reranker, question: str, texts: Sequence[str], fits: Sequence[Fit]) -> list[Fit]:
    """With a verdict on each that has a text, unless the reranker is busy."""
    excerpts = [excerpt(text, question, _READ_BY_THE_RERANKER) for text in texts]
    verdicts = await reranker.scores(question, excerpts, at_least=len(excerpts)) if excerpts else []
    return [*(replace(fit, verdict=v) for fit, v in zip(fits, verdicts, strict=False)), *fits[len(verdicts) :]]
