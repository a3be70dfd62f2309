"""Discord's Markdown: keeping people's text as text, and splitting long replies."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from bot.language.terms import term_ids

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LIMIT = 2000
LINK = re.compile(
    r"(?:https?://|\b[a-z][a-z0-9+.-]{0,20}://|\bwww\.|discord(?:app)?\.(?:gg|com)/)[^\s<>\"`]+", re.IGNORECASE
)
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # that drive or reorder a display
MESSAGE_LINK = re.compile(r"https://(?:\w+\.)?discord(?:app)?\.com/channels/(?:\d+|@me)/(\d{1,19})/(\d{1,19})\b")
_SPECIAL = re.compile(r"[\\*~`|\[\]<]|(?<![^\W_])_|_(?![^\W_])|^[#>-]")
_SPOILER = re.compile(r"\|\|[^|]+\|\|")
_FENCE = re.compile(r"```(\w{0,20}(?=\n))?")


def links(text: str) -> list[str]:
    return [link.rstrip(".,;:!?)]*_~'|") for link in LINK.findall(text)]


def message_links(text: str) -> list[tuple[int, int]]:
    """The channel and the message of each link to one."""
    return [(int(channel), int(message)) for channel, message in MESSAGE_LINK.findall(text)]


def is_of_the_web(link: str) -> bool:
    return link.lower().startswith(("http://", "https://"))


def escape(text: str) -> str:
    """One line that shows the text as it was typed. Links stay clickable, and cannot be disguised."""
    rest, shown = CONTROLS.sub("", " ".join(text.split())), []
    for link in filter(is_of_the_web, links(rest)):
        before, _, rest = rest.partition(link)
        shown += [_SPECIAL.sub(r"\\\g<0>", before), f"<{link.replace('](', ']%28')}>"]
    return "".join([*shown, _SPECIAL.sub(r"\\\g<0>", rest)])


def excerpt(text: str, question: str, size: int) -> str:
    """The stretch of a long text that has most to do with the question."""
    if len(text) <= size:
        return text
    wanted, step = set(term_ids(question)), size // 4
    starts = [*range(0, len(text) - size, step), len(text) - size]
    start = max(starts, key=lambda start: len(wanted.intersection(term_ids(text[start : start + size]))))
    part = text[start : start + size]
    # Half a word reads badly, and half a link leads somewhere else.
    if start:
        part = "…" + re.sub(r"^\S*(?=\s)", "", part)
    if start + size < len(text):
        part = re.sub(r"(?<=\s)\S*$", "", part) + "…"
    return part


def quoted_line(text: str, question: str, size: int) -> str:
    """An excerpt may cut a spoiler in two, so a message with one is hidden whole."""
    if not _SPOILER.search(re.sub(r"(?s)```.*?```|`[^`]*`", "", text)):
        return escape(excerpt(text, question, size))
    return f"||{escape(excerpt(text.replace('||', ''), question, size))} ||"


def split(text: str, limit: int = LIMIT) -> list[str]:
    """Parts that each fit in a message and render on their own."""
    parts = []
    while _length(text) > limit:
        room = text[: limit - 4]
        while (over := _length(room) - limit + 4) > 0:
            room = room[: -((over + 1) // 2)]
        breaks = (room.rfind(mark, len(room) // 2) for mark in ("\n\n", "\n", " "))
        cut = next((at for at in breaks if at > 0), len(room))
        part, text = text[:cut], text[cut + (text[cut] in " \n") :]
        if len(fences := _FENCE.findall(part)) % 2:
            part, text = f"{part}\n```", f"```{fences[-1]}\n{text}"
        parts.append(part)
    return [part for part in (*parts, text) if part.strip()]


def _length(text: str) -> int:
    """In UTF-16 units, the stricter of the ways to count."""
    return len(text.encode("utf-16-le", "replace")) // 2


class Line(NamedTuple):
    kind: Literal["text", "quote", "heading", "code"]  # a block of code counts as one
    text: str


def parser(*rules: str) -> "MarkdownIt":
    """For a line of it, with any more `rules`. It knows no HTML, entities or references, and links to the web only."""
    from markdown_it import MarkdownIt  # Discord has no need of it

    made = MarkdownIt("zero").enable(["escape", "backticks", "emphasis", "strikethrough", "link", "autolink", *rules])
    made.validateLink = is_of_the_web  # type: ignore[method-assign,assignment]
    return made


def lines_of(text: str) -> Iterator[Line]:
    """For showing it somewhere other than Discord."""
    for position, part in enumerate(re.split(r"(?s)\n?(?<!\\)```(?:\w{0,20}\n)?(.*?)\n?```\n?", text)):
        if position % 2:
            yield Line("code", part)
            continue
        for line in part.split("\n") if part else ():
            marked = re.fullmatch(r"(> )?(?:-# |(#{1,3} ))?(.*)", line, re.DOTALL)
            assert marked
            yield Line("quote" if marked[1] else "heading" if marked[2] else "text", marked[3])
