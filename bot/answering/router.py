"""Chooses an intent from the asker's own words, before anything is retrieved."""

import asyncio

import numpy as np

from bot.cog import Intent
from bot.language.locales import LOCALES, say
from bot.language.terms import words
from bot.models.embedding import LocalEmbedder
from bot.models.encoder import Floats

_CLOSE_ENOUGH = 0.8


class Router:
    def __init__(self, embedder: LocalEmbedder, intents: list[Intent]) -> None:
        self._embedder = embedder
        self._examples: list[tuple[str, Intent | None]] = [
            (phrase, intent) for intent in intents for locale in LOCALES for phrase in intent.examples(locale)
        ]
        self._examples += [(phrase, None) for phrase in say.everywhere("ordinary")]
        self._exact = {tuple(words(phrase)): intent for phrase, intent in self._examples}
        self._vectors: Floats | None = None
        self._preparing = asyncio.Lock()

    async def route(self, text: str) -> Intent | None:
        """The intent with the nearest example, or None for an ordinary question."""
        if tuple(words(text)) in self._exact:
            return self._exact[tuple(words(text))]
        likeness = await self.prepare() @ await self._embedder.question(_plain(text))
        nearest = int(likeness.argmax())
        return self._examples[nearest][1] if likeness[nearest] >= _CLOSE_ENOUGH else None

    async def prepare(self) -> Floats:
        async with self._preparing:
            if self._vectors is None:
                self._vectors = np.stack(await self._embedder.messages([_plain(text) for text, _ in self._examples]))
            return self._vectors


def _plain(text: str) -> str:
    """The model minds capitals and question marks more than people do."""
    return text.lower().strip(" ?!.")
