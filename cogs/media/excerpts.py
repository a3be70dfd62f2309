"""Chooses what to show of the files that a question is about. One that does not fit is searched, not cut off."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from bot.language.terms import term_ids
from bot.messages import Attachment, Message
from bot.models.reranker import Reranker
from bot.turn import Passage
from cogs.media import wording
from cogs.media.parsers.protocol import Contents, Part, Spot
from cogs.media.relevance import Fit, judged, rarities, share

_RERANKED = 12
_LIKENESS = 0.35  # assumed, as there is no time to embed a file while someone waits
_LABEL = 80  # characters that a passage's label takes, besides the file's name
_OPENING = 2  # parts that are quoted when the question has no topic


@dataclass(frozen=True)
class Opened:
    file: Attachment
    contents: Contents
    message: Message | None = None  # that holds it, where that is a source
    url: str = ""
    outside: bool = False

    def passage(self, locale: str, spot: Spot, text: str, **traits: Any) -> Passage:
        label, text = wording.label(locale, self.file.name, spot), wording.shielded(self.file.name, text)
        return Passage(label, text, self.url, self.message, outside=self.outside, **traits)


@dataclass(frozen=True)
class Excerpts:
    """Of one file, by the number of each part."""

    opened: Opened
    fits: dict[int, Fit]  # of those that have to do with the question, best first
    answers: list[int]

    @classmethod
    async def of(cls, opened: Opened, question: str, topic: str, reranker: Reranker) -> "Excerpts":
        parts, named = opened.contents.parts, wording.numbers_in(question)
        numbers = range(len(parts))
        if asked := [n for n in numbers if parts[n].spot.unit in ("page", "slide") and parts[n].spot.span in named]:
            return cls(opened, dict.fromkeys(asked, Fit(1)), asked)
        # Its name says which file is meant, and nothing of where in it to look.
        if not (terms := set(term_ids(topic)) - set(term_ids(opened.file.name))):
            fits = await cls._fits(parts, question, set(term_ids(topic)), reranker) if topic else {}
            return cls(opened, fits, _answers(fits) or list(numbers[:_OPENING]))
        fits = await cls._fits(parts, question, terms, reranker)
        return cls(opened, fits, _answers(fits))

    @staticmethod
    async def _fits(parts: list[Part], question: str, terms: set[int], reranker: Reranker) -> dict[int, Fit]:
        """The reranker reads all of a short file, so it may answer in other words or another language."""
        shares = await asyncio.to_thread(_shares, parts, terms)
        numbers = list(dict.fromkeys([*shares, *range(min(len(parts), _RERANKED))]))
        fits = [Fit(shares.get(number, 0), _LIKENESS) for number in numbers]
        fits = await judged(reranker, question, [parts[number].text for number in numbers[:_RERANKED]], fits)
        return dict(sorted(zip(numbers, fits, strict=True), key=lambda one: -one[1].score))

    def relevant(self, locale: str, most: int) -> list[Passage]:
        """For a file that the question may have nothing to do with."""
        numbers = [n for n, fit in self.fits.items() if fit.verdict is not None and fit.is_evidence][:most]
        return [self._passage(locale, [n], pointed_at=False) for n in numbers]

    def filling(self, locale: str, room: int) -> tuple[list[Passage], bool]:
        """As much as fits in `room` characters, and whether that is all of it.

        The best parts come with their neighbours, and what room is left goes to parts from all through the file.
        """
        parts, chosen = self.opened.contents.parts, set[int]()
        near = [n + step for rank, n in enumerate(self.fits) for step in ((0, 1, -1) if rank < 3 else (0,))]
        spread = [len(parts) * int(f"{n:08b}"[::-1], 2) // 256 for n in range(256)]  # halves, quarters, eighths
        for number in dict.fromkeys([*self.answers, *near[:3], 0, *near, *spread]):
            if not 0 <= number < len(parts):
                continue
            if (size := len(parts[number].text) + len(self.opened.file.name) + _LABEL) <= room:
                chosen.add(number)
                room -= size
        others = sorted(chosen.difference(self.answers))
        runs = groupby(enumerate(others), lambda pair: (pair[1] - pair[0], parts[pair[1]].spot))
        groups = [*([n] for n in self.answers if n in chosen), *([n for _, n in run] for _, run in runs)]
        return [self._passage(locale, group, pointed_at=True) for group in groups], len(chosen) == len(parts)

    def _passage(self, locale: str, numbers: list[int], *, pointed_at: bool) -> Passage:
        parts = [self.opened.contents.parts[number] for number in numbers]
        text, quotable = "\n".join(part.text for part in parts), numbers[0] in self.answers
        return self.opened.passage(locale, parts[0].spot, text, pointed_at=pointed_at, quotable=quotable)


def _answers(fits: dict[int, Fit]) -> list[int]:
    return [number for number, fit in fits.items() if fit.is_answer(next(iter(fits.values())))][:3]


def _shares(parts: list[Part], terms: set[int]) -> dict[int, float]:
    """Of the best parts, best first."""
    held = {number: found for number, part in enumerate(parts) if (found := terms.intersection(part.terms))}
    counts = Counter(term for found in held.values() for term in found)
    weights = rarities({term: counts[term] for term in terms}, len(parts))
    return dict(sorted(((n, share(weights, found)) for n, found in held.items()), key=lambda one: -one[1])[:100])
