"""Runs a local transformer over token ids. Both local models use the XLM-RoBERTa vocabulary."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bot.models.download import HEAD, PIECES, fetch, folder_of

Floats = NDArray[np.float32]
T = TypeVar("T")

START, END, UNKNOWN = 0, 2, 3
BATCH_TOKENS = 384
CORES = min(os.cpu_count() or 1, 8)
_loading = threading.Lock()
_tokenisers: dict[bytes, Any] = {}  # by their contents: one takes longer to load than its model does


class Encoder:
    """Loads on first use, so that a command pays only for the models that it needs. Every method blocks."""

    def __init__(self, repository: str) -> None:
        self._repository = repository

    @property
    def _loaded(self) -> "_Loaded":
        with _loading:
            return _load(self._repository)

    @property
    def head(self) -> dict[str, Floats]:
        """A classifier's weights."""
        return self._loaded.head

    def tokens(self, text: str, limit: int) -> list[int]:
        pieces = self._loaded.pieces.encode(text[: limit * 12])[:limit]
        # The models' ids are SentencePiece's plus one, except for the unknown piece.
        return [piece + 1 if piece else UNKNOWN for piece in pieces]

    def knows(self, word: str) -> bool:
        """Whether the word is common enough, in some language, to have a piece of its own."""
        return bool(self._loaded.pieces.piece_to_id(f"▁{word}"))

    def states(self, batch: Sequence[list[int]]) -> list[Floats]:
        """Each input's last hidden states, without padding."""
        padded = np.asarray(self._loaded.model.forward_batch(batch).last_hidden_state)
        return [states[: len(tokens)] for states, tokens in zip(padded, batch, strict=True)]


class _Loaded(NamedTuple):
    pieces: Any
    model: Any
    head: dict[str, Floats]


@cache
def _load(repository: str) -> _Loaded:
    import ctranslate2
    import sentencepiece

    folder = fetch(repository)
    with np.load(folder / HEAD) as weights:
        head = {name.removeprefix("classifier."): weights[name] for name in weights}
    # At this model size, a batch for each core is faster than every core on one batch.
    model = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=CORES, intra_threads=1)
    if (pieces := (folder / PIECES).read_bytes()) not in _tokenisers:
        _tokenisers[pieces] = sentencepiece.SentencePieceProcessor(model_file=str(folder / PIECES))
    return _Loaded(_tokenisers[pieces], model, head)


def load_in_background(*repositories: str) -> None:
    """A download, or a failure, is left to the model's first use."""

    def load() -> None:
        for repository in repositories:
            with suppress(Exception), _loading:
                if folder_of(repository).is_dir():
                    _load(repository)

    threading.Thread(target=load).start()


async def batched(
    run: Callable[[list[list[int]]], Awaitable[list[T]]], inputs: Sequence[list[int]], tokens: int = BATCH_TOKENS
) -> list[T]:
    """Each input's result, in order. All the batches are started together."""
    groups = list(_batches(inputs, tokens))
    results = await asyncio.gather(*(run([inputs[at] for at in group]) for group in groups))
    by_position = dict(zip(chain(*groups), chain(*results), strict=True))
    return [by_position[at] for at in range(len(inputs))]


def _batches(inputs: Sequence[list[int]], tokens: int) -> Iterator[list[int]]:
    """Positions of inputs of like length, so that little time goes on padding."""
    batch: list[int] = []
    for position in sorted(range(len(inputs)), key=lambda position: len(inputs[position])):
        if batch and (len(batch) + 1) * len(inputs[position]) > tokens:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch
