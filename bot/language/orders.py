"""Tells a plain order from a question or a denial, for things that are not to be done on the router's guess."""

import re
from collections.abc import Iterable

from bot.language.locales import say
from bot.language.terms import words


def is_order(text: str, verbs: Iterable[str]) -> bool:
    """True of "please forget my email", and not of "did you forget my email?" or "forget it, but keep my phone"."""
    said = words(text)
    opening = re.sub(rf"^(?:(?:{_any_of(say.everywhere('words.polite'))}) )*", "", " ".join(said))
    hedged = re.search(rf"\b(?:{_any_of(say.everywhere('words.hedging'))})\b", " ".join(said))
    return opening.partition(" ")[0] in words(" ".join(verbs)) and not hedged


def _any_of(phrases: list[str]) -> str:
    return "|".join(" ".join(words(phrase)) for phrase in sorted(phrases, key=len, reverse=True))
