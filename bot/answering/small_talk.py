"""Tells small talk and general help, which may go uncited, from claims about the server, which may not."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.answering.evidence import Evidence
from bot.language.locales import say
from bot.language.terms import STOP_WORDS, fold, stem, words
from bot.messages import Message

_PATTERNS = (*say.everywhere("words.reporting"), *say.everywhere("small_talk.claims"))
_CLAIM = re.compile(rf"\b(?:{'|'.join(map(fold, _PATTERNS))})\b")
_PLEASANTRIES = frozenset(words(" ".join(say.everywhere("small_talk.pleasantries"))))
_ASKING = frozenset(words(" ".join(say.everywhere("small_talk.asking"))))
_MENTION = re.compile(r"<[#@]|(?<![^\s(*_])[#@][^\W\d]")
_NOT_PROSE = re.compile(r"```.*```|`[^`\n]*`|:\w{2,32}:", re.DOTALL)
_GREETED = re.compile(r", \w+(?: \w+)?!")  # "Well done, Ana!" says nothing of her
_MOSTLY = 0.6
_AN_ASIDE = 2  # terms, as in "Exciting times!"


@dataclass(frozen=True)
class _Wording:
    terms: frozenset[str]
    runs: frozenset[tuple[str, ...]]  # of three terms

    @classmethod
    def of(cls, text: str) -> "_Wording":
        said = [stem(word) for word in words(text) if word not in STOP_WORDS and word not in _PLEASANTRIES]
        return cls(frozenset(said), frozenset(zip(said, said[1:], said[2:], strict=False)))


class SmallTalk:
    """`asked` is the asker's words, and `named` the people whom they are about."""

    def __init__(self, evidence: Evidence, asked: str, named: Iterable[str] = ()) -> None:
        self._asked = _Wording.of(asked)
        is_a_question = "?" in asked or not _ASKING.isdisjoint(words(asked)[:2])
        is_a_greeting = not self._asked.terms and len(words(asked)) > 2  # "how are you?", but not "and when?"
        self._wants_to_know = is_a_question and not is_a_greeting
        self._sources = [
            _Wording.of(item.text)
            for item in evidence.items
            if isinstance(item, Message) or item.message or item.record or (item.outside and not item.picture)
        ]
        names = {*named, *(message.author for message in evidence.reply("").sources)} - {evidence.asker}
        ordinary = STOP_WORDS | _PLEASANTRIES | set(words(evidence.asker))
        self._names = {word for name in names for word in words(name) if len(word) > 2} - ordinary
        self._handles = self._names.intersection(names)  # written in lower case, as the model will write them

    def allows(self, text: str) -> bool:
        """By wording alone, so an invented claim may pass."""
        prose, wording = _NOT_PROSE.sub(" ", text), _Wording.of(text)
        is_claim = _CLAIM.search(fold(prose).replace("’", "'")) or _MENTION.search(prose) or self._names_someone(prose)
        return not (is_claim or any(self._repeats(wording, source) for source in self._sources))

    def could_mislead(self, uncited: Iterable[str], *, beside_citations: bool) -> bool:
        """Whether it stands where a fact is expected. What it says is not judged, so no wording gets round this."""
        most = 0 if self._wants_to_know else _AN_ASIDE
        return (self._wants_to_know or beside_citations) and any(len(_Wording.of(t).terms) > most for t in uncited)

    def _names_someone(self, prose: str) -> bool:
        prose = _GREETED.sub("", prose)
        capitalised = " ".join(word for word in re.findall(r"\w+", prose) if word[0].isupper())
        return bool(self._names.intersection(words(capitalised)) or self._handles.intersection(words(prose)))

    def _repeats(self, sentence: _Wording, source: _Wording) -> bool:
        """Whether it passes on something from the source that the asker did not say."""
        shared = sentence.terms & source.terms
        news = shared - self._asked.terms
        # One word in common is chance, unless the question supplies another: "When is the launch?" "Friday."
        on_its_subject = len(shared | (self._asked.terms & source.terms)) > 1
        telling = len(shared) >= _MOSTLY * len(sentence.terms) or any(re.search(r"\d\d", term) for term in news)
        return bool((news and on_its_subject and telling) or (sentence.runs & source.runs) - self._asked.runs)
