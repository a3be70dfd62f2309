"""Replies as plain text, for a terminal."""

import re

from bot.turn import Reply

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(
    r"(```.*?```|`[^`\n]*`)|\\([^\w\s]|_)|\[(\[\d+\])\]\(<[^>]*>\)|<(\w+://[^\s>]+)>|\*\*|(?<=^> )-# ",
    re.DOTALL | re.MULTILINE,
)


def plain(markdown: str) -> str:
    """People's text must not be able to drive the terminal."""
    return printable(_MARKUP.sub(lambda match: "".join(filter(None, match.groups())), markdown))


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def rendered(reply: Reply) -> str:
    sources = [f"[{number}] {message.url}" for number, message in enumerate(reply.citations, 1)]
    return "\n".join(
        [plain(reply.text), *sources, *(printable(file.content.decode("utf-8-sig")) for file in reply.files)]
    )
