"""Each format is read as a person would see it, in a child process that a bad file cannot get out of."""

import asyncio
import io
import sys
import tempfile
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from bot.language.secrets import recognise_keys
from cogs.media import wording
from cogs.media.child import parse
from cogs.media.kinds import format_of
from cogs.media.parsers import text as text_formats
from cogs.media.parsers.parts import SIZE, prose
from cogs.media.parsers.protocol import Order, Part, Unreadable
from tests.loopback.discord import until
from tests.samples import pdf_of, sample

KEY = "sk-" + "a1B2" * 8


async def parsed(name, content=None, seconds=120, **order):
    with tempfile.TemporaryFile() as file:
        file.write(sample(name) if content is None else content)
        return await parse(file, Order(format_of(name).parser, **{"most_seconds": 60, **order}), seconds)


def cited(contents, words):
    [part] = [part for part in contents.parts if words in part.text]
    return wording.label("en", "file", part.spot)


def texts(parser, content):
    return [part.text for part in parser(io.BytesIO(content), Order("")) if isinstance(part, Part)]


async def refusal(name, content=None, **order):
    with pytest.raises(Unreadable) as raised:
        await parsed(name, content, **order)
    return raised.value.reason


async def test_documents_are_cited_by_page_heading_sheet_and_slide():
    names = "handbook.pdf", "handbook.docx", "budget.xlsx", "roadmap.pptx"
    pdf, word, excel, slides = [await parsed(name) for name in names]
    assert cited(pdf, "notice period is six weeks") == "file, p. 3"
    assert cited(word, "| São Paulo | 95 euros |") == "file, Travel"
    assert cited(excel, "| Venue | 1200.5 | 2026-03-14 | 15% |") == "file, Costs, rows 1–6"
    assert cited(excel, "| Total | 1840.5 |"), "a formula shows its value"
    assert cited(slides, "ships in October") == "file, slide 2"


async def test_a_workbooks_numbers_keep_their_signs_units_and_zeros():
    cells = [
        (-12.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$12.5"),
        (1200, "[$R$-416]\\ #,##0.00;[Red]-#,##0.00", "R$ 1200"),
        (0.075, "0.0%_);(0.0%)", "7.5%"),
        (15, "0\\%", "15%"),
        (1310100, "00000\\-000", "01310-100"),
        (7, "000", "007"),
        (5_000_000, '0.0,,"M"', "5000000"),
    ]
    book = openpyxl.Workbook()
    for column, (number, number_format, _) in enumerate(cells, 1):
        book.active.cell(1, column, number).number_format = number_format
    book.save(saved := io.BytesIO())
    assert cited(await parsed("a.xlsx", saved.getvalue()), " | ".join(shown for *_, shown in cells))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("delimiter", "newline"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_a_table_reads_the_same_however_it_was_saved(encoding, delimiter, newline):
    rows = [["Relatório de março"], [], ["Descrição", "Preço"], ["Pão", '"1,50 €"'], ["Maçã", '"2,10 €"']]
    content = newline.join(map(delimiter.join, rows)).encode(encoding)
    expected = "| Relatório de março |\n| Descrição | Preço |\n| Pão | 1,50 € |\n| Maçã | 2,10 € |"
    assert texts(text_formats.separated, content) == [expected]


def test_every_part_of_a_long_table_has_its_header():
    rows = ["Prices, as of March", "Item;Price;Stock", *(f"Thing {number};{number},50;3" for number in range(200))]
    first, *rest = texts(text_formats.separated, "\n".join(rows).encode())
    assert "| Thing 0 | 0,50 | 3 |" in first
    assert rest and all(text.startswith("| Item | Price | Stock |\n| Thing") for text in rest)


def test_markup_escapes_and_colours_are_read_as_they_show():
    page = "<style>p{}</style><p>Caf&eacute; <b>open</b>s</p><script>hidden()</script><table><tr><td>a<td>b</table>"
    assert texts(text_formats.html, page.encode()) == ["Café opens\n| a | b"]
    assert texts(text_formats.json, rb'{"city": "S\u00e3o Paulo", "dir": "C:\\u00e3"}') == [
        r'{"city": "São Paulo", "dir": "C:\\u00e3"}'
    ]
    assert texts(text_formats.plain, "\x1b[31mERRO\x1b[0m não há 💾".encode()) == ["ERRO não há 💾"]
    assert texts(text_formats.plain, "A ação não está só lá".encode()[:-1]) == ["A ação não está só l\ufffd"]
    assert format_of("REPORT.PDF") == format_of("a.pdf") != format_of("app.log.1") == format_of("Dockerfile")
    assert format_of(".env") is format_of("setup.exe") is None


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["word ", "\n", "é", "x" * 500, "a. ", "漢字", "\r\n"]), max_size=300).map("".join))
def test_cutting_loses_nothing_and_keeps_parts_small(text):
    parts = list(prose(text))
    assert "".join("".join(part.text for part in parts).split()) == "".join(text.split())
    assert all(len(part.text) <= SIZE + 2 for part in parts)


@settings(max_examples=60)
@given(
    st.integers(0, 400),
    st.sampled_from([" ", "\n"]),
    st.sampled_from(
        [
            f"OPENAI={KEY}",
            f"api key:\n{KEY[3:]}",
            f"-----BEGIN RSA PRIVATE KEY-----\n{(KEY[3:] * 2 + chr(10)) * 25}-----END RSA PRIVATE KEY-----",
        ]
    ),
)
def test_a_key_is_left_out_wherever_the_cuts_fall(before, gap, secret):
    text = f"first\n{f'word{gap}' * before}{secret}\nthe last line"
    kept = "\n".join(texts(text_formats.plain, text.encode()))
    assert KEY[3:] not in kept and kept.startswith("first") and kept.endswith("the last line")


async def test_the_child_knows_the_keys_of_the_operators_own_apps():
    recognise_keys(["acme_"])
    try:
        contents = await parsed("a.txt", b"Sign in with\nacme_abcdefghijklmnop")
    finally:
        recognise_keys([])
    assert ([part.text for part in contents.parts], contents.notes) == (["Sign in with\n[withheld]"], {"withheld"})


async def test_scanned_pages_and_screenshots_are_read_by_ocr():
    assert (await parsed("scanned.pdf")).notes == {"scanned"}
    assert cited(await parsed("scanned.pdf", ocr=True, megabytes=3072), "Lisbon 130 euros") == "file, p. 1"
    assert cited(await parsed("titles.gif", ocr=True, megabytes=3072), "Discount code WALRUS") == "file, at 0:02"


async def test_a_photo_is_shrunk_turned_upright_and_stripped():
    photo, notes = Image.new("RGB", (4000, 3000), "red"), Image.Exif()
    notes[0x0112], notes[0x010F] = 6, "Secretmaker"
    photo.save(file := io.BytesIO(), "JPEG", exif=notes)
    [picture] = (await parsed("IMG_1.JPG", file.getvalue(), pictures=True)).pictures
    assert Image.open(io.BytesIO(picture.jpeg)).size == (1176, 1568)
    assert b"Secretmaker" not in picture.jpeg


async def test_bad_files_are_refused_with_their_cause(tmp_path):
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(310 << 20))
    Image.new("1", (20_000, 20_000)).save(vast := io.BytesIO(), "PNG")
    (tmp_path / "other.ogg").write_bytes(sample("question.ogg"))
    assert await refusal("locked.pdf") == await refusal("locked.docx") == "encrypted"
    assert await refusal("a.pdf", sample("handbook.pdf")[:900]) == await refusal("a.xlsx", b"PK nonsense") == "corrupt"
    assert await refusal("a.docx", bomb.getvalue()) == await refusal("a.png", vast.getvalue()) == "expands"
    assert await refusal("a.pdf", pdf_of([bytes(100 << 20)])) == "expands"
    assert await refusal("a.txt", sample("screenshot.png")) == "not_text"
    assert await refusal("clip.mp4", most_seconds=2) == await refusal("question.ogg", most_seconds=1) == "too_long"
    playlist = f"ffconcat version 1.0\nfile '{tmp_path}/other.ogg'\n".encode()
    assert await refusal("a.mp3", playlist) == "corrupt"


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at the child through /proc")
async def test_an_endless_page_is_stopped_in_a_child_that_has_no_secrets(environment):
    environment(DISCORD_TOKEN="very-secret-token")
    reading = asyncio.create_task(parsed("a.pdf", pdf_of([["A good page"], b"q Q " * 15_000_000]), megabytes=300))

    def child():
        ids = [id_ for task in Path("/proc/self/task").iterdir() for id_ in (task / "children").read_text().split()]
        return next(
            (path for id_ in ids if b"parsers" in ((path := Path("/proc", id_)) / "cmdline").read_bytes()), None
        )

    folder = await until(child)
    assert b"very-secret-token" not in (folder / "environ").read_bytes()
    await until(lambda: str(300 << 20) in (folder / "limits").read_text())
    contents = await reading
    assert ([part.text for part in contents.parts], contents.notes) == (["A good page"], {"cut_short"})
    assert not folder.exists()
