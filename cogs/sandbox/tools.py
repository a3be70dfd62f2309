"""What the chat model may do in a DM. It can add files and versions; only deleting waits for the person's button."""

import asyncio
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from bot.cog import tool, toolbox
from bot.turn import File, Passage, Request, Usable
from cogs.sandbox import paths, showing
from cogs.sandbox.commands import Commands
from cogs.sandbox.desk import Desk, Unsaved, attached
from cogs.sandbox.wording import named, refusal
from cogs.sandbox.workspace import Draft

_ROOM = 7000  # characters: the core shows a little more than this of one result
_RUN = (
    "Run code, and get what it prints. It starts in a copy of the workspace, and files that it writes there are saved "
    "and sent to the asker. Write out the name of each file that it reads. There is no network, and no variable "
    "lasts between runs. "
)
_SUBSET = (
    "It is a subset of Python with open(), csv, json, re, math, decimal, statistics, datetime, collections, itertools, "
    "functools, dataclasses, random, os and pathlib, and no io, operator, pandas or other package."
)
_FULL = "It is full Python with numpy, matplotlib and openpyxl but no pandas, or else bash."


@dataclass
class Doings:
    """What one request has done on its way to a reply."""

    kept: list[str] = field(default_factory=list)  # the paths of attachments that were new
    unsaved: Unsaved = field(default_factory=Unsaved)
    sent: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    printed: str = ""  # by the last run that finished


doings: ContextVar[Doings | None] = ContextVar("sandbox", default=None)


def done() -> Doings:
    return doings.get() or Doings()


class Tools(Commands):
    @tool(dm_only=True)
    async def list_files(self, request: Request, folder: str = "") -> list[Passage]:
        """List the files in the asker's workspace, or in one folder of it."""
        entries = await self._drafting(request).workspace.entries(paths.checked(request.locale, folder, folder=True))
        return showing.listing(request.locale, entries, 0, _ROOM)

    @tool(dm_only=True)
    async def read_file(self, request: Request, path: str, first_line: str = "1") -> list[Passage]:
        """Read a text file or a spreadsheet in the workspace, with line numbers, a stretch at a time."""
        workspace = self._drafting(request).workspace
        entry = await workspace.entry(path)
        if not (texts := list((await workspace.texts(entry)).items())[:10]):
            raise refusal(request.locale, "not_text", name=named(entry.path))
        first, room = max(1, int(first_line[:9])) if first_line.isdecimal() else 1, _ROOM // len(texts) - 100
        return [
            showing.passage(entry, await asyncio.to_thread(showing.lines, text, first, room), sheet=sheet)
            for sheet, text in texts
        ]

    @tool(dm_only=True)
    async def find_in_files(self, request: Request, text: str, folder: str = "") -> list[Passage]:
        """Find the lines and file names in the workspace that hold this text, whatever its case and accents."""
        found = await self._drafting(request).search(text, folder)
        return [showing.passage(entry, "\n".join(lines) or "Its name matches.") for entry, lines in found]

    @tool(dm_only=True)
    async def write_file(self, request: Request, path: str, text: str) -> list[Passage]:
        """Write a text file in the workspace, and send it to the asker."""
        draft = await self._drafting(request).write(path, text)
        return [_result(request, draft.path, "", [draft])]

    @tool(dm_only=True)
    async def edit_file(self, request: Request, path: str, old: str, new: str) -> list[Passage]:
        """Replace text that occurs exactly once in a workspace file, and send the file to the asker."""
        draft = await self._drafting(request).edit(path, old, new)
        return [_result(request, draft.path, "", [draft])]

    @tool(dm_only=True, changes=True)
    async def delete_file(self, request: Request, path: str) -> list[Passage]:
        """Delete a file or a folder from the workspace for good."""
        if not await self._desk(request).workspace.delete(path := paths.checked(request.locale, path)):
            raise refusal(request.locale, "no_such_file", name=named(path))
        return [Passage(self.say(request.locale, "deleted", name=path), "", personal=True)]

    @toolbox
    async def code(self, request: Request) -> list[Usable]:
        is_full = self._engine.is_full
        language = {"language": {"type": "string", "enum": ["python", "shell"]}} if is_full else {}
        schema = {"type": "object", "properties": {"code": {"type": "string"}, **language}, "required": ["code"]}
        return [Usable("run_code", _RUN + (_FULL if is_full else _SUBSET), schema, self._run_code, dm_only=True)]

    def _drafting(self, request: Request) -> Desk:
        return self._desk(request, done().unsaved)

    async def _run_code(self, request: Request, arguments: dict[str, Any]) -> list[Passage]:
        locale = request.locale
        run = await self._drafting(request).run(str(arguments["code"]), arguments.get("language", "python"))
        if not run.problem:
            done().printed = run.printed
        printed = f"{run.printed}\n{run.problem}".strip() or ("" if run.made else self.say(locale, "silent"))
        # A passage has one record, and what was printed may come from any of the files.
        given = [showing.passage(entry, "The code was given this file.") for entry in run.tied]
        result = _result(request, self.say(locale, "labels.result"), printed, run.made)
        return [*given, replace(result, links=run.links)]


def _result(request: Request, label: str, text: str, made: Sequence[Draft]) -> Passage:
    # A schedule's reply does not pass `hand_over`, so its files go with the passage, and are not saved.
    files, _ = attached(request.locale, [File(draft.path, draft.content) for draft in made if request.alone])
    done().sent += files
    lines = [f'Wrote "{draft.path}", {len(draft.content)} bytes.' for draft in made[:10]]
    return Passage(label, "\n".join([text, *lines]).strip(), personal=True, files=files, links=())
