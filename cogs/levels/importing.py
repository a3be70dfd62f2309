"""Reads members' total XP from a CSV file, or from JSON such as MEE6's leaderboard."""

import csv
import io
import json
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

from bot.language.decoding import text_of
from bot.language.terms import words
from bot.messages import LAST_ID
from cogs.levels.rules import MOST_XP

MOST_BYTES = 50_000_000
MOST_MEMBERS = 500_000
_ID_NAMES = ("userid", "memberid", "discordid", "discorduserid", "accountid", "iddousuario", "id")  # the surest first
_XP_NAMES = ("totalxp", "xptotal", "xp", "exp", "experience", "experiencia")
_TITLE_ROWS = 20
_ID = re.compile(r"""(?:<@!?|'|=")?([0-9]{15,19})[>"]?""")
# A fraction anywhere refuses the file, so three digits after a dot or a comma are thousands.
_WHOLE = re.compile(r"\+?([0-9]{1,12}|[1-9][0-9]{0,2}(?:[.,'’\s][0-9]{3}){1,3})(?:[.,]00?)?")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]{1,20})?[eE]\+?[0-9]{1,2}")  # as a spreadsheet may show it

Entry = tuple[str, int, str, str]  # "line" or "entry", its number, the id and the XP


class BadFile(Exception):
    """`reason` is a key under `bad_file` in the locales."""

    def __init__(self, reason: str, unit: str = "line", number: int = 0, value: str = "") -> None:
        super().__init__(f"{reason} at {unit} {number}")
        self.reason, self.unit, self.number, self.value = reason, unit, number, value[:40]


def read_totals(content: bytes) -> dict[int, int]:
    """By account, the greatest if it is listed twice. Raises BadFile. Slow for a large file."""
    text = text_of(content, "latin_1") or ""  # which takes any bytes: names may be misread, as only numbers are kept
    totals: dict[int, int] = {}
    for unit, number, id_text, xp_text in _from_json(text) if re.match(r"\s*[\[{]", text) else _from_csv(text):
        account, xp = _ID.fullmatch(id_text.strip()), _whole_number(xp_text.strip())
        if not account or int(account[1]) > LAST_ID:
            raise BadFile("rounded_id" if re.search(r"\de\+?\d", id_text.lower()) else "id", unit, number, id_text)
        if xp is None or xp > MOST_XP:
            raise BadFile("xp", unit, number, xp_text)
        totals[int(account[1])] = max(xp, totals.get(int(account[1]), 0))
        if len(totals) > MOST_MEMBERS:
            raise BadFile("too_many")
    if not totals:
        raise BadFile("empty")
    return totals


def _whole_number(text: str) -> int | None:
    if whole := _WHOLE.fullmatch(text):
        return int(re.sub(r"\D", "", whole[1]))
    if _SCIENTIFIC.fullmatch(text) and (number := Fraction(text.replace(",", "."))).denominator == 1:
        return int(number)
    return None


def _from_json(text: str) -> Iterator[Entry]:
    """A list of players, a page that has one under `players`, or a list of such pages."""
    try:
        # The hook also lets other threads run during a long parse.
        whole = json.loads(text, parse_int=str, object_hook=lambda found: {k.lower(): v for k, v in found.items()})
    except json.JSONDecodeError as error:
        raise BadFile("json", number=error.lineno) from None
    except RecursionError:
        raise BadFile("columns") from None
    players = (player for page in _listed(whole) for player in _listed(_players(page)))
    for number, player in enumerate(players, 1):
        columns = _columns(tuple(player)) if isinstance(player, dict) else None
        if columns is None:
            raise BadFile("columns" if number == 1 else "fields", "entry", number)
        values = list(player.values())
        yield "entry", number, str(values[columns[0]]), str(values[columns[1]])


def _players(page: Any) -> Any:
    return page.get("players", page) if isinstance(page, dict) else page


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _from_csv(text: str) -> Iterator[Entry]:
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            for header in islice(rows, _TITLE_ROWS):
                if columns := _columns(tuple(header)):
                    for row in rows:
                        if any(map(str.strip, row)) and row != header:
                            # An unquoted 1,234 would otherwise be read as 1.
                            if len(row) <= max(columns) or any(map(str.strip, row[len(header) :])):
                                raise BadFile("cells", number=rows.line_num)
                            yield "line", rows.line_num, row[columns[0]], row[columns[1]]
                    return
        except csv.Error:
            raise BadFile("cells", number=rows.line_num) from None
    raise BadFile("columns" if text.strip() else "empty")


@lru_cache(maxsize=8)
def _columns(names: tuple[str, ...]) -> tuple[int, int] | None:
    """Where the id and the XP are."""
    plain = ["".join(words(name)) for name in names]
    ids, xps = ([plain.index(name) for name in known if name in plain] for known in (_ID_NAMES, _XP_NAMES))
    return (ids[0], xps[0]) if ids and xps else None
