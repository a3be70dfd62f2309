"""Embeds archived messages in the background, newest first."""

import asyncio
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bot.errors import Problem
from bot.models.embedding import Embedder
from bot.models.encoder import Floats
from bot.storage.database import Database
from cogs.corpus.search.meaning import half, signatures

_BATCH = 1024
_MEANINGLESS = re.compile(r"https?://(?:www\.)?([^/\s]+)\S*|(?<!\w)@[\w-]+|<#\d+>|[^\w\s]{4,}")


def meant(text: str) -> str:
    """Without mentions, the paths of links and runs of symbols, which cost many tokens and are found by words."""
    return " ".join(_MEANINGLESS.sub(r" \1 ", text).split()) or text


class Backlog:
    def __init__(self, db: Database, embedder: Embedder) -> None:
        self._db, self._embedder = db, embedder
        self._adopted = False

    async def embed(self, progress: Callable[[int], object]) -> None:
        """Returns when there is nothing left. Raises ModelFailed."""
        if not self._adopted:
            await self._adopt_model()
        query = """
            SELECT id, fingerprint, text FROM (
                SELECT message_id AS id FROM unembedded WHERE message_id <> ALL(%s::bigint[]) ORDER BY 1 DESC LIMIT %s
            ) newest JOIN messages USING (id)
        """
        rows: list[Any] = []
        saving = asyncio.create_task(asyncio.sleep(0))
        try:
            # One batch is saved while the model works on the next.
            while rows := await self._db.rows(query, [[row[0] for row in rows], _BATCH]):
                texts = list(dict.fromkeys(meant(text) for _, _, text in rows))
                vectors = dict(zip(texts, await self._embedder.messages(texts), strict=True))
                await saving
                saving = asyncio.create_task(self.save([(id_, mark, vectors[meant(text)]) for id_, mark, text in rows]))
                progress(len(rows))
            await saving
        finally:
            saving.cancel()

    async def save(self, embedded: Sequence[tuple[int, int, Floats | None]]) -> None:
        """Takes ids, fingerprints and vectors. A message that has been edited meanwhile stays in the queue."""
        async with self._db.transaction() as connection:
            if await self._db.value("SELECT name FROM embedding_model FOR SHARE") != self._embedder.name:
                raise Problem("Another Earshot has changed the embedding model. Give both the same EMBEDDING_MODEL.")
            # Skipping what is being edited or deleted just now rules out a deadlock with that work.
            held = await self._db.rows(
                """
                WITH same AS (
                    SELECT id, channel_id, author_id FROM messages
                    WHERE id = ANY(%(ids)s::bigint[])
                      AND (id, fingerprint) IN (SELECT * FROM unnest(%(ids)s::bigint[], %(marks)s::bigint[]))
                    FOR SHARE SKIP LOCKED
                ) DELETE FROM unembedded USING same WHERE message_id = same.id RETURNING same.*
                """,
                {"ids": [row[0] for row in embedded], "marks": [row[1] for row in embedded]},
            )
            vectors = {id_: vector for id_, _, vector in embedded if vector is not None}
            if held := [row for row in held if row[0] in vectors]:
                matrix = np.stack([vectors[row[0]] for row in held])
                async with connection.cursor().copy("COPY vectors FROM STDIN BINARY") as copy:
                    copy.set_types(["int8", "int8", "int8", "bytea", "bytea"])
                    for row, signature, vector in zip(held, signatures(matrix), matrix, strict=True):
                        await copy.write_row((*row, signature, half(vector)))

    async def _adopt_model(self) -> None:
        name = self._embedder.name
        await self._db.run("INSERT INTO embedding_model (name) VALUES (%s) ON CONFLICT DO NOTHING", [name])
        if await self._db.value("SELECT name FROM embedding_model") != name:
            await self._embedder.question("Hello")  # a mistyped model must not cost the vectors that work
            async with self._db.transaction():
                if await self._db.run(
                    "UPDATE embedding_model SET name = %(name)s WHERE name <> %(name)s", {"name": name}
                ):
                    await self._db.run(
                        "INSERT INTO unembedded SELECT id FROM messages WHERE cardinality(terms) > 1 "
                        "FOR KEY SHARE SKIP LOCKED ON CONFLICT DO NOTHING"
                    )
                    await self._db.run("TRUNCATE vectors")
        self._adopted = True
