"""The work that commands and the model's tools share, on behalf of one request."""

import asyncio
import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from bot.app import App
from bot.language.markdown import links
from bot.language.terms import fold
from bot.messages import Attachment, Message, storable
from bot.storage.provenance import SourceGone
from bot.turn import File, Reply, Request
from cogs.sandbox import formats, paths
from cogs.sandbox.engine import Engine
from cogs.sandbox.guest.wire import MOST_MADE, MOST_PRINTED, Files
from cogs.sandbox.settings import MB, SandboxSettings
from cogs.sandbox.wording import named, refusal, say, size
from cogs.sandbox.workspace import Draft, Entry, Workspace, records_of

_MOST_ATTACHED, _MOST_ATTACHED_BYTES = 10, 9 * MB  # Discord takes 10 MiB
_MOST_HITS, _HITS_IN_A_FILE, _LONGEST_CODE = 30, 10, 20_000


@dataclass(frozen=True)
class Run:
    printed: str
    problem: str  # why it did not finish, in the person's language
    made: Sequence[Draft]
    tied: Sequence[Entry]  # those of the files that it was given which have a record
    links: tuple[str, ...] = ()  # those that it printed and did not make up

    @property
    def records(self) -> tuple[int, ...]:
        return records_of(self.tied)


@dataclass
class Unsaved:
    """What the model has written. It waits for the reply, as only that tells everything that the model was shown."""

    drafts: dict[str, Draft] = field(default_factory=dict)
    records: set[int] = field(default_factory=set)  # of the files that went into them


class Desk:
    """What is written goes into `unsaved` if there is one, and otherwise straight into the workspace."""

    def __init__(
        self, app: App, settings: SandboxSettings, engine: Engine, request: Request, unsaved: Unsaved | None
    ) -> None:
        self._app, self._settings, self._engine, self._request = app, settings, engine, request
        self._locale, self._unsaved, drafts = request.locale, unsaved, unsaved.drafts if unsaved else {}
        self.workspace = Workspace(app, settings, request.person, request.scope, request.locale, drafts)

    async def take(self, attachment: Attachment, path: str) -> tuple[str, bool]:
        """Where it is kept, and whether it is new there. Raises Refusal and CouldNotRead."""
        if attachment.size > (most := self._settings.file_mb * MB):
            raise refusal(self._locale, "too_large", name=named(path), most=size(self._locale, most))
        await self._app.http.download(attachment, into := io.BytesIO(), most_bytes=most)
        # Replying to one of the bot's results brings it back as an attachment, which must not untie it.
        if known := await self.workspace.copy_of(Draft(path, into.getvalue())):
            return known, False
        await self._save([await self._draft(path, into.getvalue())], ())
        return path, True

    async def write(self, typed: str, text: str) -> Draft:
        [draft] = await self._make({paths.checked(self._locale, typed): storable(text).encode()}, ())
        return draft

    async def edit(self, typed: str, old: str, new: str) -> Draft:
        entry = await self.workspace.entry(typed)
        if (text := (await self.workspace.texts(entry)).get("")) is None:
            raise refusal(self._locale, "not_text", name=named(entry.path))
        if "\r\n" in text:  # the model is shown lines, and cannot know how they end
            old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
        if (count := text.count(old) if old else 0) != 1:
            raise refusal(self._locale, "not_once", name=named(entry.path), count=count)
        # A table has a sheet if it is not plain UTF-8, and Excel garbles the accents of one that is.
        content = text.replace(old, storable(new)).encode("utf-8-sig" if entry.sheet_names else "utf-8")
        [draft] = await self._make({entry.path: content}, records_of([entry]))
        return draft

    async def search(self, wanted: str, folder: str = "") -> list[tuple[Entry, list[str]]]:
        """Files with the text in their path or in a line, and those lines."""
        if not (wanted := wanted.strip()):
            raise refusal(self._locale, "no_words")
        found, room = [], _MOST_HITS
        for entry in await self.workspace.entries(paths.checked(self._locale, folder, folder=True)):
            lines = []
            for sheet, text in (await self.workspace.texts(entry)).items():
                hits = await asyncio.to_thread(formats.lines_with, text, wanted, _HITS_IN_A_FILE)
                lines += [f"{sheet} {hit}".lstrip() for hit in hits]
            if lines or fold(wanted) in fold(entry.path):
                found.append((entry, lines[: min(room, _HITS_IN_A_FILE)]))
                if (room := room - max(1, len(found[-1][1]))) <= 0:
                    break
        return found

    async def run(self, code: str, language: str) -> Run:
        """The code gets copies, so what it deletes stays. It sees a file that is tied to messages only by naming it."""
        if not 0 < len(code) <= _LONGEST_CODE:
            raise refusal(self._locale, "code_length", most=_LONGEST_CODE)
        every = await self.workspace.entries()
        given = [entry for entry in every if not entry.record or paths.is_named(entry.path, code)]
        tied = [entry for entry in given if entry.record]
        files = await self._copies(given)
        outcome = await self._engine.run(self._locale, code, language, files)
        if outcome.ending != "done":
            return Run(outcome.printed, self._why_it_stopped(outcome.ending), (), tied)
        made = {paths.checked(self._locale, path): content for path, content in outcome.files.items()}
        drafted = {path for entry in given if not entry.id for path in (entry.path, *entry.sheet_paths)}
        saved = [content for path, content in files.items() if path not in drafted]
        copied = await asyncio.to_thread(_links_among, outcome.printed, saved)
        return Run(outcome.printed, "", await self._make(made, records_of(tied)), tied, copied)

    async def settle(self, unsaved: Unsaved, shown: Reply) -> None:
        """Saves it, tied to all that went into the reply. Raises Refusal and SourceGone."""
        behind = await self._behind({*unsaved.records, *shown.records})
        await self._save(list(unsaved.drafts.values()), list({m.id: m for m in (*behind, *shown.sources)}.values()))

    async def _copies(self, given: Sequence[Entry]) -> Files:
        """Each file, and each of their sheets as CSV."""
        files = {entry.path: await self.workspace.content(entry) for entry in given}
        folders = {folder for path in files for folder in paths.folders_of(path)}
        written = {entry.path: entry.written_at for entry in given}
        for entry in given:
            # A sheet that code has changed is a file of its own, which gives way to a newer workbook.
            for number, path in enumerate(entry.sheet_paths, 1):
                if path not in folders and (path not in written or written[path] < entry.written_at):
                    files[path] = await self.workspace.sheet(entry, number)
        return files

    def _why_it_stopped(self, ending: str) -> str:
        settings = self._settings
        sizes = {"memory": settings.memory_mb * MB, "output": MOST_PRINTED, "room": settings.quota_mb * MB}
        limits = {name: size(self._locale, count) for name, count in sizes.items()}
        return say(self._locale, f"endings.{ending}", seconds=settings.seconds, files=MOST_MADE, **limits)

    async def _make(self, files: Files, records: Collection[int]) -> list[Draft]:
        drafts = {path: await self._draft(path, await self._defused(path, content)) for path, content in files.items()}
        if drafts and self._unsaved:
            await self._app.archive.people.id_of(self._request.person)  # refuses someone who has opted out
            await self.workspace.check(list((self._unsaved.drafts | drafts).values()))
            self._unsaved.drafts.update(drafts)
            self._unsaved.records.update(records)
        elif drafts:
            await self._save(list(drafts.values()), await self._behind(set(records)))
        return list(drafts.values())

    async def _defused(self, path: str, content: bytes) -> bytes:
        """A program may open any file of these names as a table, unless it is a workbook. Raises Refusal."""
        if not formats.is_spreadsheet(path):
            return content
        if not content.startswith(b"PK\x03\x04"):
            return await asyncio.to_thread(formats.defused, content)
        if (defused := await self._engine.defused(self._locale, content)) is None:
            raise refusal(self._locale, "reaches_out", name=named(path))
        return defused

    async def _behind(self, records: set[int]) -> list[Message]:
        """A file is tied to these and not to the records, so that deleting one file or note does not delete another."""
        provenance, request = self._app.provenance, self._request
        behind = await provenance.messages_behind(request.scope, list(records))
        if await provenance.readable(request.scope, request.person, list(records)) != records:
            raise SourceGone
        return behind

    async def _save(self, drafts: Sequence[Draft], sources: Sequence[Message]) -> None:
        if await self._app.archive.erasures.came_after(self._request.person.id, self._request.id):
            raise refusal(self._locale, "erased")
        await self.workspace.save(drafts, sources)

    async def _draft(self, path: str, content: bytes) -> Draft:
        """A spreadsheet that is not plain UTF-8 gets a copy that is. One that cannot be read is kept as it is."""
        draft = Draft(path, content)
        if path.lower().endswith(formats.WORKBOOKS):
            return replace(draft, sheets=dict((await self._engine.sheets(self._locale, content)).files))
        text = await asyncio.to_thread(formats.text_of, content) if path.lower().endswith(formats.TABLES) else None
        return replace(draft, sheets={"": plain}) if text and (plain := text.encode()) != content else draft


def attached(locale: str, files: Sequence[File]) -> tuple[tuple[File, ...], list[str]]:
    """Those that fit in one message, and a line about the rest."""
    fitting, left, room = list[File](), [], _MOST_ATTACHED_BYTES
    for file in files:
        if len(fitting) < _MOST_ATTACHED and len(file.content) <= room:
            fitting += [replace(file, name=file.name.rpartition("/")[2])] * bool(file.content)
            room -= len(file.content)
        else:
            left.append(file.name)
    return tuple(fitting), [say(locale, "not_attached", name=named(left[0]), count=len(left))] if left else []


def _links_among(printed: str, contents: Sequence[bytes]) -> tuple[str, ...]:
    found = list(dict.fromkeys(links(printed)))[:_MOST_HITS]
    return tuple(link for link in found if any(link.encode() in content for content in contents))
