"""Embedding models: the local one, or any that litellm can reach."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from bot.models.cores import Cores
from bot.models.encoder import END, START, Encoder, Floats, batched
from bot.models.providers import ModelFailed, Providers, Rejected
from bot.recent import Recent

LOCAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS = 126
_REMOTE_CHARACTERS = 2000
_REMOTE_BATCH = 64


class Embedder(Protocol):
    name: str

    async def question(self, text: str) -> Floats:
        """A unit vector, at once. Raises ModelFailed."""

    async def messages(self, texts: Sequence[str]) -> Sequence[Floats | None]:
        """Unit vectors, in the background; None for a text that the model rejects. Raises ModelFailed."""


class LocalEmbedder:
    name = LOCAL

    def __init__(self, cores: Cores) -> None:
        self._cores, self._encoder = cores, Encoder(LOCAL)
        self._asked = Recent[str, Floats](8)  # routing, messages and files each want the same question's

    async def question(self, text: str) -> Floats:
        if (vector := self._asked.get(text)) is None:
            [vector] = await self._cores.now(lambda: self._embed([self._tokens(text)]))
            self._asked[text] = vector
        return vector

    async def messages(self, texts: Sequence[str]) -> list[Floats]:
        inputs = await self._cores.later(lambda: [self._tokens(text) for text in texts])
        return await batched(lambda batch: self._cores.later(partial(self._embed, batch)), inputs)

    async def common(self, words: Iterable[str]) -> set[str]:
        """Those that are everyday words of some language."""
        return await self._cores.now(lambda: set(filter(self._encoder.knows, words)))

    def _tokens(self, text: str) -> list[int]:
        return [START, *self._encoder.tokens(text, _TOKENS), END]

    def _embed(self, batch: list[list[int]]) -> list[Floats]:
        return [_unit(states.mean(axis=0)) for states in self._encoder.states(batch)]


class RemoteEmbedder:
    def __init__(self, providers: Providers, name: str) -> None:
        self._providers, self.name = providers, name

    async def question(self, text: str) -> Floats:
        return (await self._embed([text], timeout=5))[0]

    async def messages(self, texts: Sequence[str]) -> list[Floats | None]:
        if len(texts) <= _REMOTE_BATCH:
            try:
                return list(await self._embed(texts))
            except Rejected:
                if len(texts) == 1:
                    await self._embed(["Hello"])  # if it rejects this too, the text is not to blame
                    return [None]
        middle = len(texts) // 2
        return [*await self.messages(texts[:middle]), *await self.messages(texts[middle:])]

    async def _embed(self, texts: Sequence[str], timeout: float | None = None) -> list[Floats]:
        texts = [text[:_REMOTE_CHARACTERS] for text in texts]
        size = len("".join(texts).encode(errors="replace"))
        async with self._providers.calling(self.name, size, timeout=timeout) as call:
            response = await call.litellm.aembedding(input=texts, **call.options)
            call.used(getattr(response.usage, "prompt_tokens", 0) or size // 4, 0)
            rows = sorted(response.data, key=lambda row: row["index"])
            vectors = np.array([row["embedding"] for row in rows], np.float32)
        if len(vectors) != len(texts):
            raise ModelFailed(f"{self.name} gave {len(vectors)} vectors for {len(texts)} texts")
        if not (vectors.ndim == 2 and vectors.size and np.isfinite(vectors).all()):
            raise ModelFailed(f"{self.name} gave something other than vectors")
        return list(map(_unit, vectors))


def _unit(vector: Floats) -> Floats:
    return vector / np.float32(np.linalg.norm(vector) or 1)
