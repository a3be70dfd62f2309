"""The text of archived files. Each is derived from its message, so it goes when that is deleted or edited."""

import asyncio
from array import array
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from pgvector import HalfVector

from bot.access.scope import Scope
from bot.app import App
from bot.language.periods import ids_in
from bot.language.question import Question
from bot.language.terms import term_ids
from bot.messages import Attachment, Message
from bot.storage.archive import message_from, qualified
from cogs.media.kinds import Format
from cogs.media.parsers.protocol import Contents, Part, Spot
from cogs.media.relevance import Fit, judged, rarities, share

_MOST_EMBEDDED = 2000  # parts of one file; the rest are found by their words
_EMBEDDED_AT_ONCE = 32
_MOST_REUSED = 2000  # parts; a larger file is read again, which keeps the work off the event loop
_MOST_TERMS, _MOST_POSTINGS, _CANDIDATES, _RERANKED = 16, 2000, 20, 6

_AMONG = """
    channel_id = ANY(%(scope)s::bigint[]) AND message_id BETWEEN %(first)s::bigint AND %(last)s::bigint
    AND (%(authors)s::bigint[] = '{}' OR author_id = ANY(%(authors)s::bigint[]))
"""
_POSTINGS = f"""
    SELECT term, derived_id, number FROM unnest(%(terms)s::bigint[]) term, LATERAL (
        SELECT derived_id, number FROM media_parts WHERE terms @> ARRAY[term] AND {_AMONG} LIMIT {_MOST_POSTINGS}
    ) holder
"""
# Nearness is exact, by a scan of the scope's signatures, so that hidden files cannot crowd readable ones out.
_CANDIDATE_PARTS = f"""
    WITH posting AS ({_POSTINGS}), held AS (SELECT term, count(*) FROM posting GROUP BY 1), candidate AS (
        (
            SELECT derived_id, number FROM posting JOIN held USING (term) GROUP BY 1, 2
            ORDER BY sum(ln(1 + %(parts)s::float8 / count)) DESC, 1 DESC, 2 LIMIT {_CANDIDATES}
        ) UNION (
            SELECT derived_id, number FROM media_vectors WHERE {_AMONG} AND signature IS NOT NULL
            ORDER BY signature <~> binary_quantize(%(vector)s::halfvec) LIMIT {2 * _CANDIDATES}
        )
    )
    SELECT {qualified("m")}, derived_id, number, name, spot, p.text, p.terms,
        coalesce(-(embedding <#> %(vector)s::halfvec), 0), (SELECT json_object_agg(term, count) FROM held)
    FROM candidate JOIN media_parts p USING (derived_id, number) LEFT JOIN media_vectors USING (derived_id, number)
    JOIN media_files USING (derived_id) JOIN messages m ON m.id = p.message_id
"""


@dataclass(frozen=True)
class Hit:
    message: Message
    record: int
    number: int
    name: str
    spot: Spot
    text: str


class Shelf:
    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db

    async def put(self, message: Message, file: Attachment, format_: Format, contents: Contents) -> None:
        """Its name finds every part of it. Raises SourceGone."""
        name, origin = term_ids(file.name), (message.channel_id, message.id, message.author_id)
        async with self._db.transaction() as connection:
            record = await self._app.provenance.derive([message])
            await self._drop("message_id = %s AND attachment_id = %s", message.id, file.id)
            details = file.id, file.name, format_.kind.name, sorted(contents.notes), len(contents.parts)
            row = [record, message.id, message.channel_id, *details]
            await self._db.run("INSERT INTO media_files VALUES (%s, %s, %s, %s, %s, %s, %s, %s)", row)
            async with connection.cursor().copy("COPY media_parts FROM STDIN BINARY") as copy:
                copy.set_types(["int8", "int4", "int8", "int8", "int8", "text[]", "text", "int8[]"])
                for number, part in enumerate(contents.parts):
                    await copy.write_row((record, number, *origin, list(part.spot), part.text, [*part.terms, *name]))
                    await asyncio.sleep(0)
            await self._db.run(
                "INSERT INTO media_vectors SELECT %s, generate_series(0, %s::int - 1), %s, %s, %s",
                [record, min(len(contents.parts), _MOST_EMBEDDED) * format_.is_prose, *origin],
            )

    async def notes(self, message_id: int) -> dict[int, list[str]]:
        """For each of its attachments that is held."""
        query = "SELECT attachment_id, notes FROM media_files WHERE message_id = %s"
        return dict(await self._db.rows(query, [message_id]))

    async def ids(self, scope: Scope, message_id: int) -> dict[str, int]:
        """Likewise, by their names."""
        query = "SELECT name, attachment_id FROM media_files WHERE message_id = %s AND channel_id = ANY(%s::bigint[])"
        return dict(await self._db.rows(query, [message_id, scope.sql]))

    async def keep_only(self, message_id: int, attachment_ids: Collection[int]) -> None:
        await self._drop("message_id = %s AND attachment_id <> ALL(%s::bigint[])", message_id, list(attachment_ids))

    async def drop_kind(self, channel_id: int, kind: str) -> list[int]:
        """Returns the ids of their messages."""
        return await self._drop("channel_id = %s AND kind = %s", channel_id, kind)

    async def contents(self, scope: Scope, message_id: int, attachment_id: int) -> Contents | None:
        rows = await self._db.rows(
            f"""
            SELECT notes, spot, text, terms FROM media_files f JOIN media_parts USING (derived_id)
            WHERE (f.message_id, attachment_id) = (%s, %s) AND f.channel_id = ANY(%s::bigint[])
              AND parts <= {_MOST_REUSED} ORDER BY number
            """,
            [message_id, attachment_id, scope.sql],
        )
        parts = [Part(Spot(*spot), text, array("q", terms)) for _, spot, text, terms in rows]
        return Contents(parts, notes=set(rows[0][0])) if rows else None

    async def search(self, scope: Scope, question: Question, topic: str) -> list[tuple[Hit, Fit]]:
        """Best first. Where the scope has no files, it costs one look at an index."""
        terms, among = term_ids(topic)[:_MOST_TERMS], _among(scope, question)
        count = "SELECT sum(parts) FROM media_files WHERE channel_id = ANY(%(scope)s::bigint[])"
        if not (terms and (parts := await self._db.value(count, among))):
            return []
        vector = HalfVector(await self._app.models.local.question(question.gist)).to_text()
        async with self._db.transaction():
            await self._db.run("SET LOCAL enable_seqscan = off")  # a limit tempts it to hope for early matches
            rows = await self._db.rows(_CANDIDATE_PARTS, {**among, "terms": terms, "parts": parts, "vector": vector})
        held = (rows and rows[0][-1]) or {}
        weights, found = rarities({term: held.get(str(term), 0) for term in terms}, parts), []
        for row in rows:
            record, number, name, spot, text, its_terms, likeness, _ = row[12:]
            if (fit := Fit(share(weights, its_terms), likeness)).is_worth_a_look:
                found.append((Hit(message_from(row), record, number, name, Spot(*spot), text), fit))
        found = sorted(found, key=lambda one: (-one[1].score, -one[0].message.id, one[0].number))[:_RERANKED]
        hits = [hit for hit, _ in found]
        fits = await judged(self._app.models.reranker, question.text, [h.text for h in hits], [f for _, f in found])
        return sorted(zip(hits, fits, strict=True), key=lambda one: -one[1].score)

    async def embed(self) -> None:
        """Returns when nothing is left. It is always the local model, so that no file leaves for this."""
        waiting = f"""
            SELECT derived_id, number, text FROM media_vectors JOIN media_parts USING (derived_id, number)
            WHERE embedding IS NULL ORDER BY derived_id DESC LIMIT {_EMBEDDED_AT_ONCE}
        """
        save = "UPDATE media_vectors SET embedding = %s::halfvec WHERE (derived_id, number) = (%s, %s)"
        while rows := await self._db.rows(waiting):
            vectors = await self._app.models.local.messages([text for _, _, text in rows])
            for (record, number, _), vector in zip(rows, vectors, strict=True):
                await self._db.run(save, [HalfVector(vector).to_text(), record, number])

    async def _drop(self, where: str, *arguments: object) -> list[int]:
        query = f"DELETE FROM derived USING media_files WHERE id = derived_id AND {where} RETURNING message_id"
        return await self._db.column(query, arguments)


def _among(scope: Scope, question: Question) -> dict[str, Any]:
    first, last = ids_in(question.period if question.only_period else None)
    authors = list(question.authors) if question.only_authors else []
    return {"scope": question.within(scope).sql, "first": first, "last": last, "authors": authors}
