"""Word, Excel and PowerPoint files."""

import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import groupby
from typing import IO, Any

from .cells import formatted
from .parts import Cut, prose, row_line, table
from .protocol import Order, Unreadable, allow

_MOST_UNPACKED = 300 << 20
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SAME_AGAIN = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_BESIDE_THE_BODY = ("header", "footer", "footnotes", "endnotes")


def docx(file: IO[bytes], order: Order) -> Cut:
    """Word has no fixed pages, so a part is placed by the heading above it."""
    from docx import Document
    from docx.oxml.parser import parse_xml

    document, heading = Document(_checked(file)), ""
    headings = {style.style_id for style in document.styles if (style.name or "").lower().startswith("heading")}

    def place(block: Any) -> tuple[str, Any]:
        nonlocal heading
        if block.tag == f"{_W}p" and block.style in headings:
            heading = _words(block)
        return heading, block if block.tag == f"{_W}tbl" else None

    for (name, grid), blocks in groupby(_blocks(document.element.body), place):
        unit = "section" if name else "whole"
        if grid is None:
            yield from prose("\n".join(map(_words, blocks)), unit, name=name)
        else:
            rows = ([_words(cell) for cell in _blocks(row, "tc")] for row in _blocks(grid, "tr"))
            yield from table(rows, unit, name, number=0)
    others = [rel.target_part for rel in document.part.rels.values() if rel.reltype.endswith(_BESIDE_THE_BODY)]
    yield from prose("\n".join(dict.fromkeys(_words(parse_xml(part.blob)) for part in others)))


def _blocks(parent: Any, *tags: str) -> Iterator[Any]:
    """Also those inside a form's fields, which python-docx passes over."""
    for child in parent:
        if child.tag.removeprefix(_W) in (tags or ("p", "tbl")):
            yield child
        else:
            yield from _blocks(child, *tags)


def _words(element: Any) -> str:
    """With tracked insertions and text boxes, and without tracked deletions."""
    for copy in list(element.iter(_SAME_AGAIN)):
        copy.clear()
    marks = element.iter(f"{_W}t", f"{_W}tab", f"{_W}br", f"{_W}p", f"{_W}noBreakHyphen")
    return "".join(mark.text or "" if mark.tag == f"{_W}t" else _stand_in(mark.tag) for mark in marks).strip()


def _stand_in(tag: str) -> str:
    return {"tab": " ", "noBreakHyphen": "-"}.get(tag.removeprefix(_W), "\n")


def xlsx(file: IO[bytes], order: Order) -> Cut:
    from openpyxl import load_workbook

    allow(10)  # every string in the workbook is read first
    for sheet in load_workbook(_checked(file), read_only=True, data_only=True, keep_links=False).worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs write them wrongly
            yield from table(([_shown(cell) for cell in row] for row in sheet.iter_rows()), "sheet", sheet.title)


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case datetime() as moment if moment.time() == time():
            return str(moment.date())
        case int() | float() as number if not isinstance(number, bool):
            return formatted(number, cell.number_format)
    return str(cell.value)


def pptx(file: IO[bytes], order: Order) -> Cut:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(_checked(file)).slides, 1):
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        text = "\n".join([*_shapes(slide.shapes), notes.text if notes else ""])
        yield from prose(text.replace("\v", "\n"), "slide", number)


def _shapes(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield from (row_line([cell.text for cell in row.cells]) for row in shape.table.rows)
        else:
            yield from _shapes(getattr(shape, "shapes", ()))


def _checked(file: IO[bytes]) -> IO[bytes]:
    """A password turns the zip file into Office's older container. `zipfile` unpacks no more than is declared."""
    if file.read(4) == b"\xd0\xcf\x11\xe0" and "EncryptedPackage".encode("utf-16-le") in file.read():
        raise Unreadable("encrypted")
    if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > _MOST_UNPACKED:
        raise Unreadable("expands")
    file.seek(0)
    return file
