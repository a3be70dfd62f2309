"""Turns each sheet of an Excel workbook into CSV, which any engine can read."""

import csv
import io
import resource
import signal
from datetime import datetime, time
from typing import Any

from .wire import MOST_MADE, finish, receive

_MOST_MEMORY = 1 << 30


def begin() -> tuple[dict[str, Any], bytes]:
    """The job and its workbook, under limits that make it safe to parse."""
    resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    job, files = receive()
    signal.alarm(job["seconds"] + 10)  # in case the bot is no longer there to end it
    return job, files["book"]


def main() -> None:
    job, content = begin()
    import openpyxl

    room, sheets = job["room"], {}
    try:
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        if len(book.worksheets) > MOST_MADE:
            finish("files")
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            text, width = io.StringIO(), 0
            writer = csv.writer(text, lineterminator="\n")
            for row in sheet.iter_rows(values_only=True):
                if any(cell is not None for cell in row):
                    width = max(width, len(row))
                    room -= writer.writerow([*map(_plain, row), *[None] * (width - len(row))])
                if room < 0:
                    finish("files")
            sheets[sheet.title] = text.getvalue().encode(errors="replace")
    except Exception:
        finish("failed")
    finish("done", files=sheets)


def _plain(cell: object) -> object:
    """Excel holds a date as its midnight."""
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell


if __name__ == "__main__":
    main()
