"""The links that a model may repeat. One that it made up or added to could carry off what it was shown."""

import re
from collections.abc import Iterable

from bot.language.markdown import LINK, links

_START = re.compile(rf"{LINK.pattern}|://|<(?:(?:mailto|tel|sms):|[^\s<>@]+@)", re.IGNORECASE)
_VANISHING = re.compile(r"[\\*_~|`]")  # marks that are gone once Markdown is shown, leaving their neighbours joined
_CLOSING = ".,;:!?)]}*_~'|\"`>”’…。"
_WORD = re.compile(r"\S+")


class KnownLinks:
    """It judges whole words, as the platforms disagree on where a link ends short of a space."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._known: set[str] = set()
        for text in texts:
            self.learn(text)

    def learn(self, text: str) -> None:
        words = [word for word in text.split() if "/" in word or "." in word or "<" in word]  # every link has one
        starts = filter(None, map(_START.search, words))
        self._known.update(start.string[start.start() :].rstrip(_CLOSING) for start in starts)
        self._known.update(link.rstrip(_CLOSING) for link in links(" ".join(words)))

    def allow(self, text: str) -> bool:
        return not may_be_a_link(text) or all(map(self._allow_word, text.split()))

    def only(self, text: str) -> str:
        """The text, with an ellipsis for each other link."""
        return _WORD.sub(lambda word: word[0] if self._allow_word(word[0]) else "…", text)

    def _allow_word(self, word: str) -> bool:
        if not may_be_a_link(word):
            return True
        at = start.start() if (start := _START.search(word)) else len(word)
        return not may_be_a_link(word[:at]) and word[at:].rstrip(_CLOSING) in self._known


def may_be_a_link(text: str) -> bool:
    """As it is written, or as it will be shown."""
    return bool(_START.search(text) or _START.search(_VANISHING.sub("", text)))
