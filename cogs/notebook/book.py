"""Keeps each person's entries. One that was drawn from messages is read only while they all are in scope."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from bot.app import App
from bot.language.secrets import is_private
from bot.language.terms import term_ids
from bot.messages import Message, storable
from bot.turn import Refusal, Request
from cogs.notebook.pages import LONGEST_TITLE, Entry, Heard, Kind, Page, State, key, pages_of, say, title_for

LONGEST_PAGE = 4000  # as much as a form takes
MOST_ENTRIES, MOST_CHARACTERS = 1000, 500_000
_LONGEST: dict[Kind, int] = {"note": LONGEST_PAGE, "skill": 3000, "profile": 1000, "log": 1000, "task": 200}

_COLUMNS = "derived_id, kind, title, text, channel_ids = '{}', state, heard, written_at, used_at"
_THEIRS = """
    notebook_entries JOIN derived ON derived.id = derived_id JOIN accounts a USING (person_id)
    WHERE a.id = %(account)s AND channel_ids <@ %(scope)s::bigint[]
"""


class Book:
    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db

    async def entries(self, request: Request) -> list[Entry]:
        return await self._read(request, "true")

    async def pages(self, request: Request) -> list[Page]:
        return pages_of(await self._read(request, "kind <> 'task'"))

    async def tasks(self, request: Request, state: State | None = None) -> list[Entry]:
        return await self._read(request, "kind = 'task' AND state = coalesce(%(state)s, state)", state=state)

    async def kinds(self, request: Request) -> set[Kind]:
        return set(await self._db.column(f"SELECT DISTINCT kind FROM {_THEIRS}", _whose(request)))

    async def ranked(self, request: Request, terms: list[int], most: int) -> list[tuple[Entry, int]]:
        """With how many of the terms each has: the profile, those with most, then open tasks and the last used."""
        rows = await self._db.rows(
            f"""
            SELECT {_COLUMNS}, (SELECT count(*) FROM unnest(%(terms)s::bigint[]) t WHERE t = ANY(terms)) AS shared
            FROM {_THEIRS} AND (kind <> 'log' AND state = 'active' OR terms && %(terms)s::bigint[])
            ORDER BY kind = 'profile' DESC, shared DESC, kind = 'task' DESC, used_at DESC, derived_id LIMIT {most}
            """,
            {**_whose(request), "terms": terms},
        )
        return [(Entry(*row[:-1]), row[-1]) for row in rows]

    async def behind(self, request: Request, records: Sequence[int]) -> list[Message]:
        """The messages that those of the records which are entries were drawn from."""
        query = f"SELECT derived_id FROM {_THEIRS} AND derived_id = ANY(%(ids)s::bigint[]) AND channel_ids <> '{{}}'"
        drawn = await self._db.column(query, {**_whose(request), "ids": list(records)})
        return await self._app.provenance.messages_behind(request.scope, drawn) if drawn else []

    async def add(
        self,
        request: Request,
        kind: Kind,
        title: str,
        text: str,
        sources: Sequence[Message] = (),
        records: Sequence[int] = (),
        written_at: datetime | None = None,
    ) -> Entry:
        """To the page with that title, or a new one. Raises Refusal and SourceGone."""
        text = " ".join(storable(text).split()) if kind == "task" else storable(text).strip()
        title = (" ".join(storable(title).split()) or title_for(text)) if kind in ("note", "skill") else ""
        async with self._db.transaction():
            await self._check(request, kind, title, text)
            record = await self._app.provenance.derive(sources, records, request.person)
            when = written_at or request.now
            entry = Entry(record, kind, title, text, not sources, "active", None, when, request.now)
            await self._insert(request, entry)
        return entry

    async def reword(self, request: Request, entry: Entry, text: str) -> None:
        """The row is replaced, so that a restore cannot undo this. The record stays, as a reply may rest on it."""
        async with self._db.transaction():
            was_there = await self._db.run("DELETE FROM notebook_entries WHERE derived_id = %s", [entry.record])
            if was_there and (text := storable(text).strip()):
                await self._check(request, entry.kind, entry.title, text)
                await self._insert(request, replace(entry, text=text))

    async def delete(self, records: Iterable[int]) -> int:
        return await self._db.run("DELETE FROM derived WHERE id = ANY(%s::bigint[])", [list(records)])

    async def touch(self, records: Iterable[int]) -> None:
        query = "UPDATE notebook_entries SET used_at = now() WHERE derived_id = ANY(%s::bigint[])"
        await self._db.run(query, [list(records)])

    async def set_state(self, task: Entry, state: State) -> bool:
        """False if it was so already."""
        query = """
            UPDATE notebook_entries SET state = %s, heard = NULL, used_at = now() WHERE derived_id = %s AND state <> %s
        """
        return bool(await self._db.run(query, [state, task.record, state]))

    async def set_heard(self, task: Entry, heard: Heard | None) -> None:
        await self._db.run("UPDATE notebook_entries SET heard = %s WHERE derived_id = %s", [heard, task.record])

    async def _insert(self, request: Request, entry: Entry) -> None:
        person_id, terms = await self._app.archive.people.id_of(request.person), term_ids(f"{entry.title} {entry.text}")
        await self._db.run(
            "INSERT INTO notebook_entries (derived_id, person_id, kind, title, text, terms, written_at) "
            "VALUES (%s, %s, %s, %s, %s, %s::bigint[], %s)",
            [entry.record, person_id, entry.kind, entry.title, entry.text, terms, entry.written_at],
        )

    async def _check(self, request: Request, kind: Kind, title: str, text: str) -> None:
        """Only what they can read counts, so that a refusal tells nothing of the rest."""
        longest, person_id = _LONGEST[kind], await self._app.archive.people.id_of(request.person)
        await self._app.archive.people.lock(person_id)
        query = f"SELECT kind, title, length(text) FROM {_THEIRS}"
        held = await self._db.rows(query, _whose(request))
        page = [size for its, name, size in held if its == kind and key(name) == key(title)]
        problems = {
            "empty": not text,
            "long_title": len(title) > LONGEST_TITLE,
            "too_long": len(text) > longest,
            "page_full": kind not in ("log", "task") and sum(page) + len(text) > longest,
            "full": len(held) >= MOST_ENTRIES or sum(size for *_, size in held) + len(text) > MOST_CHARACTERS,
        }
        problem = next((name for name, holds in problems.items() if holds), None)
        if problem := problem or ("private" if is_private(f"{title}\n{text}") else None):
            limit = LONGEST_TITLE if problem == "long_title" else longest
            raise Refusal(say(request.locale, f"refused.{problem}", limit=limit))

    async def _read(self, request: Request, condition: str, **more: object) -> list[Entry]:
        query = f"SELECT {_COLUMNS} FROM {_THEIRS} AND {condition} ORDER BY written_at, derived_id"
        return [Entry(*row) for row in await self._db.rows(query, _whose(request) | more)]


def _whose(request: Request) -> dict[str, object]:
    return {"account": request.person.id, "scope": request.scope.sql}
