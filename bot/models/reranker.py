"""A local cross-encoder, which reads a question and a message together and says how well one answers the other."""

import math
import time
from bisect import bisect
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from bot.models.cores import Cores
from bot.models.encoder import BATCH_TOKENS, CORES, END, START, Encoder, batched

MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_QUESTION_TOKENS = 48
_TEXT_TOKENS = 96
_SECONDS = 0.42
_FIRST_TOKENS = 800  # about 16 messages. They are always read, and show how fast this machine is just now
_SLACK = 0.85  # a later round is planned to take this share of the time that is left


class Reranker:
    def __init__(self, cores: Cores) -> None:
        self._cores, self._encoder = cores, Encoder(MODEL)
        self._busy = False

    async def scores(
        self, question: str, texts: Sequence[str], spare_seconds: float = math.inf, *, at_least: int = 0
    ) -> list[float]:
        """Logits for as many of the first texts as time allows: none if it is busy, for it keeps no queue."""
        if self._busy:
            return []
        self._busy = True
        try:
            pairs = await self._cores.now(partial(self._pairs, question, texts))
            totals, seconds = list(accumulate(map(len, pairs))), min(_SECONDS, spare_seconds)
            began, scores, upto = time.monotonic(), list[float](), max(at_least, bisect(totals, _FIRST_TOKENS))
            while upto > len(scores):
                scores += await self._round(pairs[len(scores) : upto])
                spent = time.monotonic() - began
                upto = bisect(totals, totals[upto - 1] * (1 + _SLACK * (seconds - spent) / spent))
            return scores
        finally:
            self._busy = False

    def _pairs(self, question: str, texts: Sequence[str]) -> list[list[int]]:
        asked = [START, *self._encoder.tokens(question, _QUESTION_TOKENS), END, END]
        return [[*asked, *self._encoder.tokens(text, _TEXT_TOKENS), END] for text in texts]

    async def _round(self, pairs: list[list[int]]) -> list[float]:
        tokens = min(BATCH_TOKENS, sum(map(len, pairs)) // (2 * CORES))  # so that every core has work
        return await batched(lambda batch: self._cores.now(partial(self._score, batch)), pairs, tokens)

    def _score(self, batch: list[list[int]]) -> list[float]:
        head = self._encoder.head
        first = np.stack([states[0] for states in self._encoder.states(batch)])
        hidden = np.tanh(first @ head["dense.weight"].T + head["dense.bias"])
        return list(map(float, hidden @ head["out_proj.weight"][0] + head["out_proj.bias"][0]))
