"""Only the asker's words leave without their button."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from bot.language.markdown import LINK, links
from bot.language.terms import STOP_WORDS, words

_MOST_PHRASES = 4
_PLAIN_MARKS = re.compile(r"[\w\s.,:;!?'\"’()/+&%$€£#@-]*")


def is_made_of(arguments: Any, sources: Sequence[str], quotable: Sequence[str] = ()) -> bool:
    """Whether all the text in some JSON comes from the sources: each link whole, and the rest word by word.

    It may also hold phrases of the `quotable` texts: only a few, or a page with the alphabet would spell anything.
    """
    known_links = {link for source in (*sources, *quotable) for link in links(source)}
    known_words, known_marks = STOP_WORDS.union(*map(words, sources)), set("".join((*sources, *quotable)))
    quoted, phrases = "\n".join(f" {' '.join(words(text))} " for text in quotable), list[str]()
    for text in _texts(arguments):
        rest = LINK.sub(lambda link: " " + link[0].removeprefix(links(link[0])[0]), text)  # keeps marks that trail it
        if not (known_links.issuperset(links(text)) and known_marks.issuperset(_PLAIN_MARKS.sub("", rest))):
            return False
        phrases += islice(_phrases(words(rest), known_words, quoted), _MOST_PHRASES + 1)
    return len(phrases) <= _MOST_PHRASES and all(f" {phrase} " in quoted for phrase in phrases)


def _phrases(said: list[str], known: frozenset[str], quoted: str) -> Iterator[str]:
    """Each starts at a word that is not known, and goes on for as long as it can be quoted."""
    phrase = ""
    for word in said:
        if phrase and f" {phrase} {word} " in quoted:
            phrase += f" {word}"
            continue
        if phrase:
            yield phrase
        phrase = "" if word in known else word
    if phrase:
        yield phrase


def vocabulary_of(schema: Any) -> Iterator[str]:
    """The names and fixed values in a JSON schema."""
    if isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            yield from schema["properties"]
        yield from _texts([schema.get("enum"), schema.get("const"), schema.get("default")])
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from vocabulary_of(part)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from _texts(part)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
