"""What the bot's own process does with a file's bytes, which never goes as far as parsing a container."""

import codecs

import regex

from bot.language.cells import without_formulas
from bot.language.terms import fold

WORKBOOKS, TABLES = (".xlsx", ".xlsm"), (".csv", ".tsv")
_PICTURES = {
    rb"\x89PNG\r\n\x1a\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}


def is_spreadsheet(path: str) -> bool:
    return path.lower().endswith(TABLES + WORKBOOKS)


def text_of(content: bytes) -> str | None:
    """None unless it is text: UTF-8, UTF-16 with its mark, or the Windows-1252 in which Excel saves CSV."""
    marked = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if marked else ("utf-8-sig", "cp1252"):
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        return None if "\0" in text or text.startswith("%PDF-") else text
    return None


def picture_type(content: bytes) -> str | None:
    """By its first bytes, and only of kinds that cannot hold a script."""
    return next((kind for start, kind in _PICTURES.items() if regex.match(start, content[:12])), None)


def defused(table: bytes) -> bytes:
    """With no cell that a spreadsheet program would run, and otherwise the same, whatever its encoding."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding, errors = (marks[table[:2]], "replace") if table[:2] in marks else ("utf-8", "surrogateescape")
    return without_formulas(table.decode(encoding, errors)).encode(encoding, errors)


def lines_with(text: str, wanted: str, most: int) -> list[str]:
    """Numbered, and whatever their case and accents."""
    found, wanted = [], fold(wanted)
    for number, line in enumerate(text.split("\n"), 1):
        if (at := fold(line).find(wanted)) >= 0:
            found.append(f"{number}: {line[max(0, at - 80) : at + 120].rstrip()}")
            if len(found) == most:
                break
    return found
