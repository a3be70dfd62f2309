"""Files as passages for the chat model. Each carries its file's record, so what comes of it keeps to the same scope."""

from collections.abc import Sequence

from bot.turn import Passage
from cogs.sandbox.wording import say
from cogs.sandbox.workspace import Entry

_LONGEST_LINE = 2000


def passage(entry: Entry, text: str, *, sheet: str = "") -> Passage:
    label = ", ".join(filter(None, (entry.path, sheet)))
    return Passage(label, text, record=entry.record, personal=True, links=None if entry.id else ())


def listing(locale: str, entries: Sequence[Entry], unlisted: int, room: int) -> list[Passage]:
    own, tied = [], []
    for entry in entries:
        if (room := room - len(line := described(entry)) - 3 - (len(entry.path) + 8) * bool(entry.record)) < 0:
            unlisted += 1
        elif entry.record:
            tied.append(passage(entry, line))
        else:
            own.append(line)
    own += [f"{unlisted} more files are not shown here."] * bool(unlisted)
    text = "\n".join(own or ["There are no files."] * (not tied))
    return [Passage(say(locale, "labels.workspace"), text, personal=True, links=())] * bool(text) + tied


def described(entry: Entry) -> str:
    sheets = zip(entry.sheet_names, entry.sheet_paths, strict=True)
    notes = [f'code reads {f"its sheet {name!r}" if name else "it"} as the CSV file "{path}"' for name, path in sheets]
    notes += ["its sheets could not be read"] * entry.is_unread_workbook
    return "; ".join([f'"{entry.path}", {entry.size} bytes', *notes[:10]])


def lines(text: str, first: int, room: int) -> str:
    """Numbered, from the `first`, and as many as fit."""
    every, shown, longest = text.removesuffix("\n").split("\n"), list[str](), min(_LONGEST_LINE, room)
    for number in range(first, len(every) + 1):
        line = every[number - 1].rstrip("\r")
        line = f"{number}: {line[:longest]}{'…' * (len(line) > longest)}"
        if (room := room - len(line) - 3) < 0 and shown:
            break
        shown.append(line)
    return "\n".join([*shown, f"(of {len(every)} lines)"] if len(shown) < len(every) else shown)
