"""Turns text into search terms, the same way for messages and for questions.

Terms are stored, so a change here needs a migration that recomputes them.
"""

import threading
import unicodedata
from functools import lru_cache

import regex
import Stemmer

from bot.language.locales import LOCALES, function_words, say
from bot.messages import digest

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
_WORD = regex.compile(rf"{_UNSPACED}+|{_LETTERS}", regex.V1)
# Whole file names, versions, hosts and error codes, besides their parts.
_COMPOUND = regex.compile(rf"(?<![\p{{L}}\p{{N}}\p{{M}}]){_LETTERS}+(?:[._\-]{_LETTERS}+)+|\b[cf](?:\+\+|#)", regex.V1)
_IS_UNSPACED = regex.compile(_UNSPACED)
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_CHANNEL_MENTION = regex.compile(r"<#\d+>")
_NAME_JOINT = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|\d+")
_LONGEST = 64

_stemmers = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("portuguese", 0)
_stemming = threading.Lock()  # a stemmer has state


def fold(text: str) -> str:
    """Lower case, with no accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))


def fold_in_place(text: str) -> str:
    """Like `fold`, but each character keeps its position, so that a match can be read back from the original."""
    return "".join((fold(character) or " ")[0] for character in text.replace("’", "'"))


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def name_words(name: str) -> list[str]:
    """What someone might be called: each word of their name, and each part of one like AnaSouza92."""
    return list(dict.fromkeys([*words(name), *words(_NAME_JOINT.sub(" ", name))]))


STOP_WORDS = frozenset(fold(word) for locale in LOCALES for word in function_words(locale))


_CHANGE = regex.compile(rf"\b(?:{'|'.join(map(fold, say.everywhere('words.change')))})\b")


def announces_change(text: str) -> bool:
    return bool(_CHANGE.search(fold(text)))


def stem(word: str) -> str:
    """One stem whatever the language, since a short message seldom shows which it is in."""
    english, portuguese = _stemmers
    # Without their accents, these Portuguese plurals escape its stemmer.
    if word.endswith(("oes", "aes")) and len(word) > 5:
        word = word[:-3] + "ao"
    with _stemming:
        return str(portuguese.stemWord(english.stemWord(word)))


def word_terms(word: str) -> tuple[int, ...]:
    if word in STOP_WORDS or (len(word) > _LONGEST and not _IS_UNSPACED.match(word)):
        return ()
    if _IS_UNSPACED.match(word):
        return tuple(map(digest, (*word, *(word[at : at + 2] for at in range(len(word) - 1)))))
    return (digest(stem(word) if word.isalpha() else word),)


@lru_cache(maxsize=1 << 17)
def _chunk_terms(chunk: str) -> tuple[int, ...]:
    folded = fold(_CHANNEL_MENTION.sub(" ", chunk))
    parts = [term for word in _WORD.findall(folded) for term in word_terms(word)]
    return (*parts, *map(digest, _COMPOUND.findall(folded)))


def term_ids(text: str) -> list[int]:
    """The text's distinct terms, hashed."""
    # Chat repeats itself, so remembering each run between spaces saves nearly all the work.
    return list({term for chunk in text.split() for term in _chunk_terms(chunk)})
