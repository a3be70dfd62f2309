"""A program that reads a page on standard input, given its type and charset, and prints its title and text as JSON."""

import json
import sys
from contextlib import suppress

import trafilatura
from charset_normalizer.utils import any_specified_encoding

from bot.language.decoding import text_of

_MOST_CHARACTERS = 100_000


def extract(content: bytes, content_type: str, charset: str) -> tuple[str, str]:
    is_html = "html" in content_type
    text = _decoded(content, charset or (is_html and any_specified_encoding(content)) or "")
    if not is_html:
        return "", text
    if (tree := trafilatura.load_html(text)) is None:
        return "", ""
    return tree.findtext(".//title") or "", trafilatura.extract(tree, fast=True, include_comments=False) or ""


def _decoded(content: bytes, charset: str) -> str:
    """As in a browser, the charset that the response or its `<meta>` names is believed."""
    with suppress(LookupError, ValueError):
        return content.decode(charset, "replace")
    return text_of(content) or ""


if __name__ == "__main__":
    json.dump([part[:_MOST_CHARACTERS] for part in extract(sys.stdin.buffer.read(), *sys.argv[1:])], sys.stdout)
