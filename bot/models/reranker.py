"""A local cross-encoder, which reads a question and a message together and says how well one answers the other."""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np

from bot.models.cores import Cores
from bot.models.encoder import BATCH_TOKENS, CORES, END, START, Encoder, batched

MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_QUESTION_TOKENS = 48
_TEXT_TOKENS = 96
_SECONDS = 0.45
_ROUND = 16


class Reranker:
    def __init__(self, cores: Cores) -> None:
        self._cores, self._encoder = cores, Encoder(MODEL)
        self._busy = False

    async def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits for as many of the first texts as time allows: none if it is busy, for it keeps no queue."""
        if self._busy:
            return []
        self._busy = True
        try:
            pairs = await self._cores.now(partial(self._pairs, question, texts))
            began, scores = time.monotonic(), list[float]()
            while len(scores) < len(pairs):
                scores += await self._round(pairs[len(scores) : len(scores) + _ROUND])
                if (time.monotonic() - began) * (1 + _ROUND / len(scores)) > _SECONDS:
                    break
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
