"""Keeps only the sentences of a model's answer that cite evidence it was shown, and adds no link of its own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from urllib.parse import quote

from bot.answering.evidence import Evidence
from bot.answering.small_talk import SmallTalk
from bot.language.links import KnownLinks, may_be_a_link
from bot.language.locales import say
from bot.language.markdown import CONTROLS, escape, excerpt
from bot.messages import Message, storable
from bot.turn import Button, Passage, Reply

_THINKING = re.compile(r"<(think|thinking|reasoning|tool_call)>.*?(?:</\1>|\Z)|\A.*?</think>", re.DOTALL)
_MARKS = r"\[\^?\d{1,3}(?:\s*[,;–-]\s*\d{1,3})*\]"
_CITATION = re.compile(rf"`[^`\n]*`|( ?{_MARKS})")  # `items[0]` in code is not one
_MASKED_LINK = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?([^()\s<>]*)>?\)")
_MASK_IN_CODE = re.compile(r"\]\((?=\s*<?https?:)", re.IGNORECASE)
_ABBREVIATION = (
    r"(?<!\b[A-Z])(?<!\b[DMS]r)(?<!\bMs)(?<!\b[DS]ra)(?<!\bMrs)(?<!\bvs)(?<!e\.g)(?<!i\.e)(?<!^\d)(?<!^\d\d)"
)
# A sentence has ended once the next has begun, for until then a citation may still follow.
_SENTENCE_END = re.compile(
    rf"(?:(?:{_ABBREVIATION}\.|[!?…])[)\"”’*_]*(?: ?{_MARKS})*\.? +(?=[^\sa-zà-ÿ\[])|(?<=\])\. +(?=[^\s\[])"
    rf"|[。！？](?: ?{_MARKS})* *(?=[^\s\[])|\n\s*(?=\S))",
    re.MULTILINE,
)
_CODE_BLOCK = re.compile(r"(```.*?(?:```|\Z))", re.DOTALL)
_MACHINERY = re.compile(
    r"\b[A-Z]{2,}(?:_[A-Z]+)+\b|<\|[^\n]{0,40}?\|>|</?(?:tool|function|invoke)\w*"
    r"|\{\s*\"(?:name|tool\w*|function|arguments|query)\"\s*:"
)


_IN_A_URL = "%/:=&?~#+!$,;'@()*[]"
_CHAT = re.compile(r"\A\W*CHAT\b[:*\s]*")
_SEARCH_NOTE = re.compile(r" ?\((?:\[[^\[\]\n]{1,100}\]\(https?://[^()\s]*\)(?:, )?)+\)")  # as providers cite the web
_NAME_IN_CODE = re.compile(r"[A-Z_]+")
_CODE_OR_EMOJI = re.compile(r"`[^`\n]*`|:\w{2,32}:")
CITED_LINK = re.compile(r"(?<!\\)\[\[(\d+)\]\]\(<([^<>\s]+)>\)")


def cite(number: int, source: Message | Passage) -> str:
    url = source.url or (source.message.url if isinstance(source, Passage) and source.message else "")
    return f"[[{number}]](<{quote(url, safe=_IN_A_URL)}>)" if url else f"\\[{number}\\]"


def label(passage: Passage, locale: str) -> str:
    text = passage.label if passage.links is None else KnownLinks(passage.links).only(passage.label)
    return say(locale, "from_outside" if passage.outside else "passage", label=escape(excerpt(text, "", 150)))


class Citations:
    """Numbers the messages that a reply written by code cites, in the order in which it cites them."""

    def __init__(self) -> None:
        self._cited: dict[Message, int] = {}
        self._records: set[int] = set()

    def __call__(self, message: Message, record: int | None = None) -> str:
        """`record` is the derived one that the line was read from."""
        self._records.update([record] if record else [])
        return cite(self._cited.setdefault(message, len(self._cited) + 1), message)

    def reply(self, lines: Iterable[str], buttons: Iterable[Button] = ()) -> Reply:
        text = "\n".join(lines)
        cited = tuple(self._cited)
        return Reply(text, cited, cited, tuple(self._records), buttons=tuple(buttons))


@dataclass(frozen=True)
class _Piece:
    text: str
    is_code: bool = False
    is_small_talk: bool = False


def grounded(
    answer: str, evidence: Evidence, *, finished: bool, chatting_to: str | None = None, named: Iterable[str] = ()
) -> Reply | None:
    """What can be shown of an answer so far, with its citations as links; None if nothing can.

    `chatting_to` holds the asker's words, where small talk is allowed. It may not speak of the people `named`.
    """
    answer, chats = _CHAT.subn("", _THINKING.sub("", CONTROLS.sub("", storable(answer))))
    small_talk = SmallTalk(evidence, chatting_to, named) if chats and chatting_to is not None else None
    pieces = list(_pieces(_SEARCH_NOTE.sub("", answer) if small_talk else answer))
    kept: list[_Piece] = []
    waiting: list[_Piece] = []  # a lead-in or a code block, which stands or falls with its neighbour
    follows_cited = False
    for piece in pieces if finished else pieces[:-1]:
        numbers = [] if piece.is_code else _numbers(piece.text)
        if not _is_sound(piece, numbers, evidence, chatting=bool(small_talk)):
            waiting, follows_cited = [], False
        elif numbers or (piece.is_code and follows_cited):
            kept += [*waiting, piece]
            waiting, follows_cited = [], not piece.is_code
        elif small_talk and small_talk.allows(piece.text):  # it vouches for neither a lead-in nor a code block
            kept.append(replace(piece, is_small_talk=True))
            waiting, follows_cited = [], False
        elif piece.is_code:
            waiting = [*waiting[-1:], piece]
        else:
            waiting, follows_cited = [piece] if piece.text.rstrip("* \n").endswith(":") else [], False
            if kept and "\n" in piece.text and not kept[-1].text.endswith("\n") and not waiting:
                kept.append(_Piece("\n"))
    return _linked(kept, evidence, small_talk)


def _pieces(answer: str) -> Iterator[_Piece]:
    for position, part in enumerate(_CODE_BLOCK.split(answer)):
        if position % 2:
            part = _MASK_IN_CODE.sub("] (", part)  # a stray backtick before it may keep it from being a block
            yield _Piece(f"{part}\n" if part.count("```") == 2 else f"{part}\n```\n", is_code=True)
            continue
        # A citation that the model made a link of is still a citation; any other link loses its disguise.
        part = re.sub(rf"\[?({_MARKS})\]?\([^()\s]*\)", r"\1", part)
        part = _MASKED_LINK.sub(r"\1 (\2)", part).rstrip("\\")
        cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(part)), len(part)]
        for text in (part[start:end] for start, end in pairwise(cuts) if part[start:end].strip()):
            ends_in_a_link = not text[-1].isspace() and may_be_a_link(text.split()[-1])
            yield _Piece(text + " " * ends_in_a_link)  # or the next piece would become part of it


def _numbers(text: str) -> list[int]:
    marks = " ".join(_CITATION.findall(text))
    spans = re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", marks)
    return [number for first, last in spans for number in range(int(first), max(int(first), int(last or 0)) + 1)]


def _is_sound(piece: _Piece, numbers: list[int], evidence: Evidence, *, chatting: bool) -> bool:
    machinery = set(_MACHINERY.findall(piece.text))
    if chatting:  # general help has constants in its code, and an emoji's name may look like one
        code = piece.text if piece.is_code else " ".join(_CODE_OR_EMOJI.findall(piece.text))
        machinery -= set(_NAME_IN_CODE.findall(code)) - {"NOTHING_FOUND"}
    return (
        all(1 <= number <= len(evidence.items) for number in numbers)
        and evidence.links.allow(piece.text)
        and all(found in evidence.text for found in machinery)
        and evidence.fence not in piece.text
    )


def _linked(pieces: list[_Piece], evidence: Evidence, small_talk: SmallTalk | None) -> Reply | None:
    """Numbers the citations afresh, in the order in which the reader meets them."""
    order: dict[int, int] = {}

    def link(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        numbers = dict.fromkeys(_numbers(match[1]))
        return "".join(" " + cite(order.setdefault(n, len(order) + 1), evidence.items[n - 1]) for n in numbers)

    # Whatever is left of a masked link is broken, so that it cannot hide where it leads.
    text = "".join(p.text if p.is_code else _CITATION.sub(link, p.text.replace("](", "] (")) for p in pieces).strip()
    content = r"[\w\u2600-\U0001faff]" if small_talk else r"\w"  # an emoji is an answer to a joke
    if not any(re.search(content, _CITATION.sub(lambda match: "" if match[1] else match[0], p.text)) for p in pieces):
        return None
    cited = [evidence.items[number - 1] for number in order]
    notes = [f"-# {cite(n, p)} {label(p, evidence.locale)}" for n, p in enumerate(cited, 1) if isinstance(p, Passage)]
    if small_talk and small_talk.could_mislead(
        (p.text for p in pieces if p.is_small_talk), beside_citations=bool(cited)
    ):
        notes.append(say(evidence.locale, "small_talk.uncited"))
    return evidence.reply("\n".join([text, *notes]), cited)
