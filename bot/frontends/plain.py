"""Replies as plain text, for a terminal."""

import re

from bot.answering.citations import CITED_LINK
from bot.language.markdown import CONTROLS
from bot.turn import Reply

_MARKUP = re.compile(
    r"(```.*?```|`[^`\n]*`)|\\([^\w\s]|_)|\[(\[\d+\])\]\(<[^>]*>\)|<(\w+://[^\s>]+)>|\*\*|(?<=^> )-# |^-# ",
    re.DOTALL | re.MULTILINE,
)


def plain(markdown: str) -> str:
    """People's text must not be able to drive the terminal."""
    return printable(_MARKUP.sub(lambda match: "".join(filter(None, match.groups())), markdown))


def printable(text: str) -> str:
    return CONTROLS.sub("", text)


def cited_links(reply: Reply) -> dict[str, str]:
    """By their numbers."""
    return dict(CITED_LINK.findall(reply.text))


def rendered(reply: Reply) -> str:
    sources = [f"[{number}] {url}" for number, url in cited_links(reply).items()]
    files = [f"({f.name})" if b"\0" in f.content else f.content.decode("utf-8-sig", "replace") for f in reply.files]
    return printable("\n".join([plain(reply.text), *sources, *files, *filter(None, [reply.picture])]))
