"""Reads who, where and when out of a question, under the asker's scope."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import regex

from bot.access.scope import Scope
from bot.language.locales import say
from bot.language.markdown import MESSAGE_LINK
from bot.language.periods import Period, find_period
from bot.language.terms import STOP_WORDS, fold, term_ids, words
from bot.messages import LAST_ID, Channel
from bot.storage.people import Speaker
from bot.turn import Request

if TYPE_CHECKING:
    from bot.access.directory import Directory
    from bot.storage.archive import Archive

_TOKEN = regex.compile(r"<[@#]!?\d{1,18}\d?>|#[\w\p{So}][\w\p{So}・|-]*|@?\w+(?:[-./:+]+\w+)*[+#]*|['’]s\b")
_MENTION = re.compile(r"<([@#])!?(\d{1,19})>")


@dataclass(frozen=True)
class Question:
    text: str  # with mentions as names
    topic: str  # what is left once who, where and when are taken out
    authors: frozenset[int] = frozenset()
    only_authors: bool = False  # it asks what they said, rather than merely naming them
    period: Period | None = None
    only_period: bool = False  # it asks what was said then, rather than merely naming a date
    channels: frozenset[int] | None = None
    namesakes: tuple[Speaker, ...] = ()  # several people could be meant
    names: tuple[str, ...] = ()  # the words that named the authors
    unknown_channel: bool = False  # it names one that is hidden, or does not exist
    asked: str = ""  # the person's own words, where `text` also has those that they continue

    @property
    def is_narrowed(self) -> bool:
        return self.only_authors or self.only_period or self.channels is not None

    @property
    def gist(self) -> str:
        """What to search for by meaning. A name would draw messages to that person, rather than those by them."""
        gist = self.topic if self.is_narrowed else self.text
        for name in self.names:
            gist = re.sub(rf"(?<!\w){re.escape(name)}\b( ?['’]s\b)?", "", gist)
        return " ".join(gist.split()) if term_ids(gist) else self.text

    def without(self, phrases: list[str]) -> str:
        """The topic, less the words that only say what kind of question this is."""
        dropped = STOP_WORDS.union(words(" ".join(phrases)))
        return " ".join(word for word in self.topic.split() if not dropped.issuperset(words(word)))

    def within(self, scope: Scope) -> Scope:
        return scope if self.channels is None else scope.narrowed(self.channels)


@cache
def _vocabulary(key: str) -> frozenset[str]:
    return frozenset(word for line in say.everywhere(f"words.{key}") for word in fold(line).split())


def is_follow_up(text: str) -> bool:
    """Whether it leans on what came before, as "why?", "and the price?" and "who owns it?" do."""
    typed, terms = words(text), len(term_ids(text))
    continues = fold(text).startswith(tuple(f"{fold(phrase)} " for phrase in say.everywhere("words.continuing")))
    refers = not _vocabulary("referring").isdisjoint(typed) or _vocabulary("pointing") & set(typed[-1:])
    return bool(not terms or (continues and terms <= 4) or (refers and terms <= 3))


class _Words:
    """A question's words, and which of them have been accounted for."""

    def __init__(self, text: str) -> None:
        self.typed = _TOKEN.findall(text)
        self.folded = [fold(word) for word in self.typed]
        self.used: set[int] = set()

    def among(self, at: int, kind: str) -> bool:
        return 0 <= at < len(self.folded) and self.folded[at] in _vocabulary(kind)

    def skipping(self, at: int, step: int, kind: str) -> int:
        """The next position, going one way, that is neither used nor of this kind."""
        at += step
        while at in self.used or self.among(at, kind):
            at += step
        return at

    def speaks(self, first: int, last: int) -> bool:
        """Whether these words name the one who did the saying."""
        before, after = self.skipping(first, -1, "articles"), self.skipping(last, 1, "auxiliaries")
        if self.among(before, "according") or (
            self.among(before, "prepositions") and self.among(before - 1, "according")
        ):
            return True
        if self.among(after, "saying"):
            return not self.among(before, "prepositions")
        # "o que disse o João", or "messages from Ana"
        inverted = self.among(before, "said_before_subject") and self.folded[before - 1] in ("que", "oq", "q")
        return inverted or (
            self.among(before, "by") and (self.among(before - 1, "posts") or self.among(before - 1, "saying"))
        )


class QuestionReader:
    def __init__(self, archive: "Archive", directory: "Directory") -> None:
        self._archive, self._directory = archive, directory

    async def read_in_context(self, request: Request) -> Question:
        """A follow-up takes whatever it leaves unsaid from the question, or the message, that it continues."""
        question = await self.read(request)
        if request.earlier.subject:
            before = await self.read(replace(request, text=request.earlier.subject))
        elif is_follow_up(question.text) and (
            held := await self._archive.messages(request.scope, [id_ for _, id_ in request.quoted])
        ):
            [text] = await self.with_channel_names(request.scope, [held[0].text[:300]])
            before = Question(text, text)
        else:
            return question
        who = question if question.authors else before
        when = question if question.period else before
        only_authors = bool(who.authors) and (question.only_authors or before.only_authors)
        only_period = bool(when.period) and (question.only_period or before.only_period or before.only_authors)
        own = await self.read(request, about_talk=True) if only_period else question
        topic = " ".join(word for word in own.topic.split() if not (only_authors and word in own.names))
        return Question(
            f"{before.text} {question.text}",
            f"{before.topic} {topic}",
            who.authors,
            only_authors,
            when.period,
            only_period,
            question.channels or before.channels,
            question.namesakes,
            who.names,
            asked=question.text,
        )

    async def read(self, request: Request, *, about_talk: bool = False) -> Question:
        """If it is known to be `about_talk`, any period in it is when that talk took place."""
        text = " ".join(MESSAGE_LINK.sub("", request.text).split())
        found = _Words(text)
        channels = await self._channels(request.scope, found)
        period, only_period = _period(request, found, about_talk)
        ids = [int(match[2]) for match in _MENTION.finditer(text) if match[1] == "@" and int(match[2]) <= LAST_ID]
        named = {word for token in found.folded for word in words(token)} - STOP_WORDS
        speakers = await self._archive.people.speakers(request.scope, named, ids)
        authors, only_authors, namesakes, names = _authors(request, found, speakers)
        if only_authors or only_period:
            about_saying = ("talk", "posts", "saying")
            found.used.update(at for at in range(len(found.typed)) for kind in about_saying if found.among(at, kind))
        people = {**{speaker.id: speaker.name for speaker in speakers}, **request.mentions}
        text = re.sub(r"<@!?(\d+)>", lambda match: "@" + people.get(int(match[1]), "someone"), text)
        rest = " ".join(word for at, word in enumerate(found.typed) if at not in found.used)
        [text] = await self.with_channel_names(request.scope, [text])
        topic = _MENTION.sub("", rest)
        unknown = any(re.match(r"<#|#\D", word) for at, word in enumerate(found.typed) if at not in found.used)
        return Question(text, topic, authors, only_authors, period, only_period, channels, namesakes, names, unknown)

    async def channel_names(self, scope: Scope) -> dict[int, Channel]:
        """What the scope's channels are called: by Discord now or, failing that, when they were archived."""
        live = {id_: channel for id_ in scope.channels if (channel := self._directory.channel(id_))}
        rest = scope.channels - live.keys()
        return {**live, **(await self._archive.channels(Scope(rest)) if rest else {})}

    async def with_channel_names(self, scope: Scope, texts: list[str], shown: Callable[[str], str] = str) -> list[str]:
        """Writes each <#id> as its name. A hidden channel and one that does not exist look the same."""
        mentioned = {int(id_) for text in texts for id_ in re.findall(r"<#(\d{1,19})>", text)}
        channels = await self.channel_names(scope.narrowed(mentioned))

        def name(mention: re.Match[str]) -> str:
            channel = channels.get(int(mention[1]))
            return f"#{shown(channel.name) if channel else 'unknown'}"

        return [re.sub(r"<#(\d{1,19})>", name, text) for text in texts]

    async def channels_called(self, scope: Scope, name: str) -> frozenset[int]:
        """With their threads."""
        visible = await self.channel_names(scope)
        return _with_threads(
            {id_ for id_, channel in visible.items() if words(channel.name) == words(name) != []}, visible
        )

    async def _channels(self, scope: Scope, found: _Words) -> frozenset[int] | None:
        places = [at for at, word in enumerate(found.folded) if word.startswith(("#", "<#"))]
        places = [at for at in places if not found.among(found.skipping(at, -1, "articles"), "about")]
        if not places:
            return None
        visible, chosen = await self.channel_names(scope), set[int]()
        for at in places:
            word = found.folded[at]
            named = {id_ for id_, c in visible.items() if word == f"<#{id_}>" or words(word) == words(c.name) != []}
            if named:
                chosen |= named
                found.used.add(at)
        return _with_threads(chosen, visible) or None


def _with_threads(chosen: set[int], visible: dict[int, Channel]) -> frozenset[int]:
    return frozenset(chosen | {id_ for id_, c in visible.items() if c.kind.is_thread and c.parent_id in chosen})


def _period(request: Request, found: _Words, about_talk: bool) -> tuple[Period | None, bool]:
    line = " ".join(found.folded)
    named = find_period(line, request.now)
    if named is None:
        return None, False
    period, (start, end) = named
    first, last = line.count(" ", 0, start), line.count(" ", 0, end)
    # "Yesterday's outage" and "a reunião de ontem" describe a thing, which may have been discussed at any time.
    describes = found.among(first - 1, "describing") or found.folded[last + 1 : last + 2] in (["'s"], ["’s"])
    asks = any(found.among(at, "saying") or found.among(at, "talk") for at in range(len(found.folded)))
    if about_talk or found.among(first - 2, "posts") or (asks and not describes):
        found.used.update(range(first, last + 1))
        return period, True
    return period, False


def _authors(
    request: Request, found: _Words, speakers: list[Speaker]
) -> tuple[frozenset[int], bool, tuple[Speaker, ...], tuple[str, ...]]:
    said, named, namesakes, names = set[int](), set[int](), tuple[Speaker, ...](), list[str]()
    at = 0
    while at < len(found.typed):
        word, last, matches = found.typed[at], at, list[Speaker]()
        if mention := re.fullmatch(r"<@!?(\d+)>", word):
            ids = {min(int(mention[1]), LAST_ID)}
        elif found.among(at, "self") and request.person.id:
            ids = {request.person.id} if found.speaks(at, at) else set()
        else:
            last, matches = _longest_name(found, at, speakers)
            ids = {speaker.id for speaker in matches}
        if ids and (found.speaks(at, last) or (at == 0 and word.startswith(("@", "<@")))):
            said |= ids
            found.used.update(range(at, last + 1))
            if len(ids) > 1:
                namesakes = tuple({speaker.id: speaker for speaker in matches}.values())
                names.insert(0, " ".join(found.typed[at : last + 1]).lstrip("@"))
        elif ids and (mention or word[0] == "@" or word[0].isupper() or _in_full(found.folded[at : last + 1], matches)):
            named |= ids
            names += found.typed[at : last + 1]
        at = last + 1
    return frozenset(said or named), bool(said), namesakes, tuple(names)


def _longest_name(found: _Words, first: int, speakers: list[Speaker]) -> tuple[int, list[Speaker]]:
    """Who the words from here on could name, and the last of those words."""
    last, best = first, list[Speaker]()
    if first in found.used or found.folded[first] in STOP_WORDS:
        return last, best
    for end in range(first, min(first + 4, len(found.folded))):
        wanted = set(words(" ".join(found.folded[first : end + 1])))
        matches = [s for s in speakers if wanted and any(map(wanted.issubset, s.callings))]
        if not matches:
            break
        last, best = end, matches
    # "@joao" is how to pick the one whose whole name that is.
    exact = [speaker for speaker in best if _in_full(found.folded[first : last + 1], [speaker])]
    return last, exact if exact and (last > first or found.typed[first][0] == "@") else best


def _in_full(typed: list[str], speakers: list[Speaker]) -> bool:
    return any(words(" ".join(typed)) == words(name) for speaker in speakers for name in speaker.known_as)
