"""Plain text, Markdown, logs, source code, JSON, CSV and HTML."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from json import loads
from typing import IO

from bot.language.decoding import text_of

from .parts import Cut, cut, lines_of, prose, table
from .protocol import Order, Unreadable

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[01])[0-9a-fA-F]{4})+")
_BLOCKS = "p div br li dt dd tr h1 h2 h3 h4 h5 h6 title pre blockquote section article header footer caption table"


def plain(file: IO[bytes], order: Order) -> Cut:
    return cut(enumerate(lines_of(_COLOURS.sub("", _decoded(file))), 1), "lines")


def json(file: IO[bytes], order: Order) -> Cut:
    """As it is written, valid or not, but with its escaped letters spelled out."""
    text = _ESCAPES.sub(lambda run: run[0] if run[0] == "\\\\" else loads(f'"{run[0]}"'), _decoded(file))
    return cut(enumerate(lines_of(text), 1), "lines")


def separated(file: IO[bytes], order: Order) -> Cut:
    text = re.sub(r"\Asep=.\s*\n", "", _decoded(file))  # a hint for Excel, which does not count it as a row
    csv.field_size_limit(len(text) + 1)

    def regularity(delimiter: str) -> tuple[int, int]:
        """How many of the first rows it cuts alike, and into how many cells. A title row misleads `csv.Sniffer`."""
        rows = islice(csv.reader(io.StringIO(text[:200_000], newline=None), delimiter=delimiter), 50)
        return max(((count, width) for width, count in Counter(map(len, rows)).items() if width > 1), default=(0, 0))

    delimiter = max("\t;,|", key=regularity)
    return table(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True), "rows")


def html(file: IO[bytes], order: Order) -> Cut:
    """All that a browser would show: picking out an article would drop the tables and lists of a saved report."""
    from lxml import etree

    root = etree.fromstring(_decoded(file).encode(), etree.HTMLParser(encoding="utf-8", remove_comments=True))
    if root is None:
        return iter(())
    etree.strip_elements(root, "script", "style", "template", "svg", with_tail=False)
    pieces, blocks = [], set(_BLOCKS.split())
    for event, element in etree.iterwalk(root, ("start", "end")):
        starts = event == "start"
        pieces.append("\n" if element.tag in blocks else " | " if starts and element.tag in ("td", "th") else "")
        pieces.append(re.sub(r"\s+", " ", (element.text if starts else element.tail) or ""))
    return prose("\n".join(" ".join(line.split()) for line in "".join(pieces).split("\n")))


def _mended(content: bytes) -> bytes:
    """A log that was cut in the middle of a letter would otherwise pass for Windows-1252, and lose every accent."""
    text = content.decode(errors="replace")
    broken = text.count("\ufffd")
    return text.encode() if 0 < 4 * broken < len(text) - len(text.encode("ascii", "ignore")) else content


def _decoded(file: IO[bytes]) -> str:
    if (text := text_of(_mended(file.read()))) is None:
        raise Unreadable("not_text")
    return text.replace("\0", "")
