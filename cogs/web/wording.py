"""What a person's words ask of the web, and whether they may be sent there unasked."""

import asyncio
import re

import numpy as np

from bot.language.locales import Texts, say
from bot.language.markdown import MESSAGE_LINK, links
from bot.language.question import Question, is_follow_up
from bot.language.terms import fold, fold_in_place, words
from bot.models.embedding import LocalEmbedder
from bot.models.encoder import Floats
from bot.turn import Request

LONGEST_QUERY = 300  # Wikipedia's limit
_OF_DISCORD = re.compile(r"<(?:[@#][!&]?|a?:\w+:)\d+>")
_SHARPNESS, _RIDGE = 2.0, 0.3
# Scores: from the first a question goes out, and above the second its asker is told how it can.
SURE, UNSURE = 0.25, -0.15


def page_links(text: str) -> list[str]:
    """Links to Discord's messages are for the archive."""
    # A closing bracket is taken for punctuation, though one of Wikipedia's links may end in it.
    found = [link + ")" * (link.count("(") > link.count(")")) for link in links(text) if not MESSAGE_LINK.match(link)]
    return [link for link in found if link.lower().startswith(("http://", "https://", "www."))]


def query_of(text: str) -> str:
    """Without Discord's ids, which are nothing to a search engine."""
    return " ".join(_OF_DISCORD.sub(" ", MESSAGE_LINK.sub(" ", text)).split())


def wanted(text: str, orders: list[str]) -> str | None:
    """What is left of "search the web for otters", or None if none of the `orders` is in it."""
    polite = "|".join(map(re.escape, map(fold, say.everywhere("words.polite"))))
    text = query_of(text).rstrip("?!. ")
    if opening := re.match(rf"(?:(?:{polite})\b[, ]*)+", fold_in_place(text)):
        text = text[opening.end() :]
    for order in orders:
        if found := re.fullmatch(fold(order).replace("<x>", "(.*?)") + rf"(?:,? (?:{polite}))?", fold_in_place(text)):
            return text[found.start(1) : found.end(1)].strip(" ,:")
    return None


def holds_an_order(text: str, orders: list[str]) -> bool:
    """True of "who won? Check online", and not of "is the shop online?"."""
    return any(wanted(part, orders) is not None for part in (text, *re.split(r"[.?!;,]\s+|\n| and | e ", text)))


class Worldly:
    """Tells a question about the world from one about the server. In doubt, it is the server's."""

    def __init__(self, embedder: LocalEmbedder, texts: Texts) -> None:
        self._embedder = embedder
        self._our_words = frozenset(words(" ".join(texts.everywhere("our_words"))))
        self._inward_words = frozenset(words(" ".join(texts.everywhere("inward_words"))))
        self._opening = re.compile(rf"(?:{'|'.join(texts.everywhere('openings'))})\b")
        self._examples = dict.fromkeys(texts.everywhere("worldly"), 1) | dict.fromkeys(texts.everywhere("inward"), -1)
        self._fitted: tuple[Floats, Floats] | None = None
        self._fitting = asyncio.Lock()

    def is_plainly_ours(self, text: str, question: Question) -> bool:
        """It names one of the server's people or channels, asks what was said there, or says "we"."""
        names = question.authors or question.is_narrowed or re.search(r"(?<!\w)[@#][!&]?\w", text)
        return bool(names or self._our_words.intersection(words(text)))

    async def judge(self, request: Request, question: Question) -> float:
        """Its score, or -1 if its form shows that it is the server's."""
        text = request.text
        points = request.quoted or request.attachments or request.forwarded or request.earlier.subject
        if points or links(text) or is_follow_up(text) or len(text) > LONGEST_QUERY:
            return -1
        if self.is_plainly_ours(text, question) or self._inward_words.intersection(words(text)):
            return -1
        if "?" not in text and not self._opening.match(" ".join(words(text))):
            return -1  # "I have diabetes" is about the world too, but asks nothing of it
        return await self.score(text)

    async def score(self, text: str) -> float:
        """Kernel ridge regression over the examples: about 1 for the world, and -1 for the server."""
        async with self._fitting:
            if self._fitted is None:
                vectors = np.stack(await self._embedder.messages(list(map(_plain, self._examples))))
                kernel = _alike(vectors @ vectors.T) + _RIDGE * np.eye(len(vectors))
                self._fitted = vectors, await asyncio.to_thread(np.linalg.solve, kernel, list(self._examples.values()))
        vectors, weights = self._fitted
        return float(_alike(vectors @ await self._embedder.question(_plain(text))) @ weights)


def _alike(cosines: Floats) -> Floats:
    return np.asarray(np.exp(_SHARPNESS * (cosines - 1)), np.float32)


def _plain(text: str) -> str:
    return text.lower().strip(" ?!.")
