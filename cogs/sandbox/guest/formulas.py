"""Leaves a workbook only the formulas that compute from its own cells.

It edits the XML, because openpyxl would drop the charts.
"""

import io
import re
import zipfile

from lxml import etree
from openpyxl.utils import FORMULAE

from .wire import finish
from .workbook import begin

_NEWER = "CONCAT DAYS FILTER IFNA IFS ISOWEEKNUM LET MAXIFS MINIFS SEQUENCE SORT SORTBY SWITCH TEXTJOIN UNIQUE XLOOKUP"
_OUTWARD = {"CELL", "HYPERLINK", "INDIRECT", "INFO", "RTD", *(name for name in FORMULAE if name.startswith("CUBE"))}
_INWARD = FORMULAE.union(_NEWER.split()) - _OUTWARD
# Text, or a sheet's name. A table's column comes first, as a quote in its name opens nothing.
_QUOTED = re.compile(r"(?P<column>\[[^\[\]]*\])|\"[^\"]*\"|(?P<sheet>'[^']*')")
_CALL = re.compile(r"(?<![\w.])(?:_XL\w\w\.)*([\w.]+)\s*\(")
_ELSEWHERE = re.compile(r"[|\\]|\[\d+\]|\][^\s,()+*/&=<>-]*!")  # a program, or another file
_HOLDS_A_FORMULA = re.compile(r"f|definedName|\w*[fF]ormula\d?")
_ACTIVE = re.compile(r"vbaProject|macrosheet|externalLink|connections|queryTable|oleObject|/package$|control$", re.I)


def main() -> None:
    _, book = begin()
    parser, kept = etree.XMLParser(resolve_entities=False, no_network=True), io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(book)) as given, zipfile.ZipFile(kept, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in dict.fromkeys(given.namelist()):
                part = given.read(name)
                # A part's name says nothing of its kind, so whatever may be XML is read as such.
                is_xml = part.lstrip(b"\0\xef\xbb\xbf\xfe\xff \t\r\n").startswith(b"<")
                if name.lower().endswith(".bin") and "printerSettings" not in name:
                    raise ValueError("a part that cannot be checked")
                copy.writestr(name, _checked(part, etree.fromstring(part, parser)) if is_xml else part)
    except Exception:
        finish("failed")
    finish("done", files={"book": kept.getvalue()})


def _checked(part: bytes, root: etree._Element) -> bytes:
    """A cell's formula that reaches out becomes its text. Raises ValueError for anything else that does."""
    if root.getroottree().docinfo.doctype:
        raise ValueError("entities could spell a formula")
    outward = []
    for element in root.iter(etree.Element):
        name, kind = etree.QName(element).localname, element.get("Type", "")
        is_remote = element.get("TargetMode") == "External" and not kind.endswith("/hyperlink")
        if name == "Relationship" and (is_remote or _ACTIVE.search(kind)):
            raise ValueError("a macro, an object or outside data")
        if _HOLDS_A_FORMULA.fullmatch(name) and _reaches_out(formula := "".join(map(str, element.itertext()))):
            outward.append((element.getparent(), formula))
    for cell, formula in outward:
        if cell is None or etree.QName(cell).localname != "c":
            raise ValueError("a formula that is in no cell")
        namespace = etree.QName(cell).namespace
        cell[:] = []
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, etree.QName(namespace, "is")), etree.QName(namespace, "t"))
        text.text = f"={formula}"
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True) if outward else part


def _reaches_out(formula: str) -> bool:
    code = _QUOTED.sub(lambda quoted: quoted["column"] or '""', formula)
    has_a_path = any(set(quoted["sheet"] or "") & set("[/\\") for quoted in _QUOTED.finditer(formula))
    is_encoded = re.search(r"_x[0-9a-fA-F]{4}_", formula)  # Excel reads that as any character
    return bool(has_a_path or is_encoded or _ELSEWHERE.search(code) or set(_CALL.findall(code.upper())) - _INWARD)


if __name__ == "__main__":
    main()
