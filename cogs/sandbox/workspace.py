"""One person's files. Writing adds a version, so that only the person can lose anything."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256

from bot.access.scope import Person, Scope
from bot.app import App
from bot.messages import Message
from bot.storage.provenance import SourceGone
from cogs.sandbox import formats, paths
from cogs.sandbox.settings import MB, SandboxSettings
from cogs.sandbox.wording import named, refusal, size

_THEIRS = "person_id = (SELECT person_id FROM accounts WHERE id = %(account)s)"
_READABLE = f"""
    sandbox_files f LEFT JOIN derived ON derived.id = derived_id
    WHERE {_THEIRS} AND (derived_id IS NULL OR channel_ids <@ %(scope)s::bigint[])
"""


@dataclass(frozen=True)
class Entry:
    """A file's newest version."""

    id: int  # 0 until it is saved
    path: str
    size: int
    written_at: datetime
    record: int | None
    sheet_names: list[str]
    versions: int

    @property
    def sheet_paths(self) -> list[str]:
        """Where code finds each sheet."""
        return [f"{self.path}.{number}.csv" for number, _ in enumerate(self.sheet_names, 1)]

    @property
    def is_unread_workbook(self) -> bool:
        return self.path.lower().endswith(formats.WORKBOOKS) and not self.sheet_names


def records_of(entries: Sequence[Entry]) -> tuple[int, ...]:
    return tuple(entry.record for entry in entries if entry.record)


@dataclass(frozen=True)
class Draft:
    path: str
    content: bytes
    sheets: dict[str, bytes] = field(default_factory=dict)

    @property
    def weight(self) -> int:
        return len(self.content) + sum(map(len, self.sheets.values()))


class Workspace:
    """The `unsaved` drafts, by path, read as if they were the newest versions."""

    def __init__(
        self,
        app: App,
        settings: SandboxSettings,
        person: Person,
        scope: Scope,
        locale: str,
        unsaved: Mapping[str, Draft],
    ) -> None:
        self._unsaved = unsaved
        self._app, self._db, self._settings, self._person, self._locale = app, app.db, settings, person, locale
        self._who = {"account": person.id, "scope": scope.sql}

    async def entries(self, folder: str = "") -> list[Entry]:
        """With those of its subfolders, by path."""
        query = f"""
            SELECT DISTINCT ON (path) f.id, path, length(content), written_at, derived_id, sheet_names,
                   count(*) OVER (PARTITION BY path)
            FROM {_READABLE} AND starts_with(path, %(prefix)s) ORDER BY path, f.id DESC
        """
        rows = await self._db.rows(query, self._who | {"prefix": folder and f"{folder}/"})
        rows += [
            (0, path, len(draft.content), datetime.now(UTC), None, list(draft.sheets), 1)
            for path, draft in self._unsaved.items()
            if paths.is_within(path, folder)
        ]
        return list({row[1]: Entry(*row) for row in rows}.values())

    async def entry(self, typed: str) -> Entry:
        """Raises Refusal, the same one whether it is hidden or was never there."""
        path = paths.checked(self._locale, typed)
        for entry in await self.entries(path.rpartition("/")[0]):
            if entry.path == path:
                return entry
        raise refusal(self._locale, "no_such_file", name=named(path))

    async def content(self, entry: Entry) -> bytes:
        return await self._bytes(entry, "content") if entry.id else self._unsaved[entry.path].content

    async def sheet(self, entry: Entry, number: int) -> bytes:
        if not entry.id:
            return list(self._unsaved[entry.path].sheets.values())[number - 1]
        return await self._bytes(entry, f"sheets[{number:d}]")

    async def texts(self, entry: Entry) -> dict[str, str]:
        """Each sheet's by its name, or the file's own under "". Empty if it holds no text."""
        parts = {name: await self.sheet(entry, number) for number, name in enumerate(entry.sheet_names, 1)}
        parts = parts or {"": await self.content(entry)}
        texts = {name: await asyncio.to_thread(formats.text_of, content) for name, content in parts.items()}
        return {name: text for name, text in texts.items() if text is not None}

    async def used(self) -> tuple[int, int]:
        """Bytes and versions, hidden ones included."""
        query = f"SELECT coalesce(sum(weight), 0)::bigint, count(*) FROM sandbox_files WHERE {_THEIRS}"
        [(weight, count)] = await self._db.rows(query, self._who)
        return weight, count

    async def copy_of(self, draft: Draft) -> str | None:
        """The path of a file that makes this one needless: the same again, or one that is tied to messages."""
        query = f"""
            SELECT path FROM {_READABLE} AND digest = %(digest)s AND (derived_id IS NOT NULL OR
                f.id = (SELECT max(id) FROM sandbox_files WHERE person_id = f.person_id AND path = %(path)s))
        """
        digest = await asyncio.to_thread(lambda: sha256(draft.content).digest())
        found: str | None = await self._db.value(query, self._who | {"digest": digest, "path": draft.path})
        return found

    async def save(self, drafts: Sequence[Draft], sources: Sequence[Message] = ()) -> None:
        """All or none. Each goes when any of the `sources` does. Raises Refusal, OptedOut and SourceGone."""
        person_id = await self._app.archive.people.id_of(self._person)
        async with self._db.transaction():
            await self._app.archive.people.lock(person_id)
            await self.check(drafts)
            for draft in drafts:
                record = await self._app.provenance.derive(sources, owner=self._person) if sources else None
                sheets = [list(draft.sheets), list(draft.sheets.values())]
                await self._db.run(
                    "INSERT INTO sandbox_files (person_id, derived_id, path, content, sheet_names, sheets, weight) "
                    "VALUES (%s, %s, %s, %b, %s::text[], %b::bytea[], %s)",
                    [person_id, record, draft.path, draft.content, *sheets, draft.weight],
                )

    async def delete(self, path: str, *, only_earlier: bool = False) -> int:
        """A file or a folder, with every version, hidden or not. Returns how many of those could be seen."""
        here = "(path = %(path)s OR starts_with(path, %(prefix)s))"
        shown = f"SELECT max(f.id) FROM {_READABLE} GROUP BY path"
        query = f"""
            WITH gone AS (
                DELETE FROM sandbox_files WHERE {_THEIRS} AND {here} {f"AND id NOT IN ({shown})" * only_earlier}
                RETURNING id
            ) SELECT count(*) FROM gone WHERE id IN (SELECT f.id FROM {_READABLE})
        """
        return int(await self._db.value(query, self._who | {"path": path, "prefix": path and f"{path}/"}))

    async def drop(self, entry: Entry) -> None:
        """This one version."""
        await self._db.run(f"DELETE FROM sandbox_files WHERE {_THEIRS} AND id = %(id)s", self._who | {"id": entry.id})

    async def check(self, drafts: Sequence[Draft]) -> None:
        """Raises Refusal unless they could be saved now."""
        settings, locale, (weight, count) = self._settings, self._locale, await self.used()
        files = {*(entry.path for entry in await self.entries()), *(draft.path for draft in drafts)}
        folders = {folder for path in files for folder in paths.folders_of(path)}
        for draft in drafts:
            if len(draft.content) > settings.file_mb * MB:
                raise refusal(locale, "too_large", name=named(draft.path), most=size(locale, settings.file_mb * MB))
            if draft.path in folders or files.intersection(paths.folders_of(draft.path)):
                raise refusal(locale, "clash", name=named(draft.path))
        if weight + sum(draft.weight for draft in drafts) > settings.quota_mb * MB:
            raise refusal(locale, "full", used=size(locale, weight), most=size(locale, settings.quota_mb * MB))
        if count + len(drafts) > settings.most_files:
            raise refusal(locale, "too_many", most=settings.most_files)

    async def _bytes(self, entry: Entry, column: str) -> bytes:
        query = f"SELECT {column} FROM {_READABLE} AND f.id = %(id)s"
        if (found := await self._db.value(query, self._who | {"id": entry.id})) is None:
            raise SourceGone
        return bytes(found)
