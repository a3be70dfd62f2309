"""Chooses an intent from the asker's own words, before anything is retrieved.

It is kernel ridge regression over the intents' example phrases and the core's ordinary questions. Two phrases are
alike by their embeddings, which see through rewording, and by their words, which tell "my phone" from "the phone".
"""

import asyncio
import math
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from bot.declarations import Declared, Intent
from bot.files import CACHE_DIR, replace_file
from bot.language.locales import DEFAULT, LOCALES, say
from bot.language.secrets import EMAIL, PHONE
from bot.language.terms import STOP_WORDS, stem, words
from bot.messages import digest
from bot.models.embedding import LocalEmbedder
from bot.models.encoder import Floats

_SHARPNESS, _MEANING_SHARE, _RIDGE = 3.0, 0.5, 0.1
_SURE_ENOUGH = 0.33  # a question unlike every example scores near 0 for all, and is ordinary
_HEAD_START = 0.05  # for "ordinary", as most questions are, and a search does no harm
_LONGEST = 300
_METHOD = Path(__file__).read_text("utf-8")  # weights that were fitted by other code are not reused
# What a value is matters for the route, and which value it is does not.
_STAND_INS = [
    (re.compile(pattern), stand_in)
    for pattern, stand_in in {
        r"\b0x[0-9a-f]{20,}|\b(?:bc1|[13])[a-z0-9]{24,}": "0xwallet",
        r"\w+://\S+": "link",
        EMAIL: "name@example.com",
        PHONE: "555 0100",
        r"<#\d+>|#[\w-]+": "#channel",
        r"<@!?\d+>": "ana",
    }.items()
]


class Router:
    def __init__(self, embedder: LocalEmbedder, declared: Declared) -> None:
        self._embedder, intents = embedder, list(declared.intents.values())
        self._routes: list[Intent | None] = [None, *intents]
        texts = [say, *(cog.say for cog in declared.cogs if "ordinary" in cog.say.tables[DEFAULT])]
        examples = {_plain(phrase): 0 for text in texts for phrase in text.everywhere("ordinary")}
        for number, intent in enumerate(intents, 1):
            examples |= {_plain(phrase): number for locale in LOCALES for phrase in intent.examples(locale)}
        self._examples = examples
        self._exact = {tuple(words(phrase)): number for phrase, number in examples.items()}
        self._openings = {phrase[:-1]: number for phrase, number in examples.items() if phrase.endswith(" …")}
        self._fitted: tuple[_Wording, Floats, Floats] | None = None
        self._preparing = asyncio.Lock()

    async def route(self, text: str) -> Intent | None:
        """None for an ordinary question."""
        text = _plain(text)
        if tuple(words(text)) in self._exact:
            return self._routes[self._exact[tuple(words(text))]]
        if opening := next(filter(text.startswith, self._openings), None):
            return self._routes[self._openings[opening]]
        wording, vectors, weights = await self.prepare()
        scores = _kernel(vectors @ await self._embedder.question(text), wording.likeness(text)) @ weights
        # A cog's intents share their evidence against "ordinary", and the best of them then takes the question.
        totals = Counter[str | None]({None: _HEAD_START})
        for route, score in zip(self._routes, scores, strict=True):
            totals[route.cog.name if route else None] += score
        [(cog, total)] = totals.most_common(1)
        if cog is None or total < _SURE_ENOUGH:
            return None
        return self._routes[max((n for n, r in enumerate(self._routes) if r and r.cog.name == cog), key=scores.item)]

    async def prepare(self) -> tuple["_Wording", Floats, Floats]:
        async with self._preparing:
            if self._fitted is None:
                wording = await asyncio.to_thread(_wording_of, *self._examples)
                vectors = np.concatenate([await self._vectors(list(group)) for group in self._groups()])
                recipe = [
                    _METHOD,
                    sorted(STOP_WORDS),
                    self._embedder.name,
                    self._examples,
                    len(self._routes),
                ]
                weights = await _kept(recipe, len(vectors), partial(asyncio.to_thread, self._fit, wording, vectors))
                self._fitted = wording, vectors, weights
            return self._fitted

    def _groups(self) -> Iterator[Iterator[str]]:
        """By route, so that switching a cog on leaves most vectors as they were kept."""
        return (phrases for _, phrases in groupby(self._examples, self._examples.get))

    async def _vectors(self, phrases: list[str]) -> Floats:
        async def embed() -> Floats:
            return np.stack(await self._embedder.messages(phrases))

        return await _kept([self._embedder.name, phrases], len(phrases), embed)

    def _fit(self, wording: "_Wording", vectors: Floats) -> Floats:
        kernel = _kernel(vectors @ vectors.T, np.stack([wording.likeness(phrase) for phrase in self._examples]))
        wanted = np.eye(len(self._routes), dtype=np.float32)[list(self._examples.values())]
        return np.linalg.solve(kernel + _RIDGE * np.eye(len(kernel), dtype=np.float32), wanted)


async def _kept(recipe: object, rows: int, make: Callable[[], Awaitable[Floats]]) -> Floats:
    """On disk, as embedding and fitting every example takes seconds."""
    path = CACHE_DIR / "examples" / f"{digest(repr(recipe)):x}"
    with suppress(OSError, ValueError):
        if kept := path.read_bytes():
            return np.frombuffer(kept, np.float32).reshape(rows, -1)
    made = (await make()).astype(np.float32)
    with suppress(OSError):
        replace_file(path, made.tobytes())
    return made


class _Wording:
    """TF-IDF over words, pairs of words and runs of letters, which forgive a typo."""

    def __init__(self, phrases: tuple[str, ...]) -> None:
        features = [_features(phrase) for phrase in phrases]
        self._size, self._counts = len(phrases), Counter(feature for found in features for feature in found)
        self._ids = {feature: id_ for id_, feature in enumerate(self._counts)}
        # One entry for each feature of each phrase.
        self._phrases = np.repeat(np.arange(self._size), [len(found) for found in features])
        self._features = np.array([self._ids[feature] for found in features for feature in found])
        self._weights = np.array([weight for found in features for weight in self._weigh(found).values()])

    def likeness(self, text: str) -> Floats:
        asked = np.zeros(len(self._ids))
        for feature, weight in self._weigh(_features(text)).items():
            if feature in self._ids:
                asked[self._ids[feature]] = weight
        return np.bincount(self._phrases, asked[self._features] * self._weights).astype(np.float32)

    def _weigh(self, found: dict[str, float]) -> dict[str, float]:
        weights = {name: share * math.log(self._size / (self._counts[name] + 4)) for name, share in found.items()}
        length = math.hypot(*weights.values()) or 1
        return {name: weight / length for name, weight in weights.items()}


@lru_cache(2)
def _wording_of(*phrases: str) -> _Wording:
    """A reload seldom changes the examples."""
    return _Wording(phrases)


def _features(text: str) -> dict[str, float]:
    typed = words(text)
    stems = ["^", *("0" if word[0].isdigit() and word != "0xwallet" else stem(word) for word in typed), "$"]
    runs = {f"~{f' {word} '[at : at + 4]}" for word in typed if word not in STOP_WORDS for at in range(len(word) - 1)}
    return dict.fromkeys(runs, 0.35) | dict.fromkeys(map(" ".join, pairwise(stems)), 0.8) | dict.fromkeys(stems, 1.0)


def _kernel(meaning: Floats, wording: Floats) -> Floats:
    return np.asarray(_MEANING_SHARE * np.exp(_SHARPNESS * (meaning - 1)) + (1 - _MEANING_SHARE) * wording, np.float32)


def _plain(text: str) -> str:
    """The model minds capitals and question marks more than people do."""
    text = text.lower().replace("’", "'")
    for pattern, stand_in in _STAND_INS:
        text = pattern.sub(stand_in, text)
    return text.strip(" ?!.")[:_LONGEST]
