"""The two baselines: the window recipe of an existing Discord memory bot, and the bm25s package."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

import bm25s
import numpy as np
import Stemmer
from pgvector import Vector

from bot.access.scope import Scope
from bot.app import App
from bot.messages import Message
from bot.storage.archive import COLUMNS, message_from

_MESSAGES, _CHARACTERS, _GAP = 10, 2048, timedelta(minutes=15)  # 512 tokens, at four characters each
_EACH, _SENT, _FUSION = 60, 20, 60


async def everything(app: App) -> list[Message]:
    rows = await app.db.rows(f"SELECT {COLUMNS} FROM messages WHERE text <> '' ORDER BY channel_id, id")
    return [message_from(row) for row in rows]


def _cut(messages: list[Message]) -> Iterator[list[Message]]:
    window: list[Message] = []
    for message in messages:
        apart = window and (window[-1].channel_id != message.channel_id or message.sent_at - window[-1].sent_at > _GAP)
        if apart or len(window) == _MESSAGES or (window and sum(len(m.text) for m in (*window, message)) > _CHARACTERS):
            yield window
            window = []
        window.append(message)
    yield window


class Windows:
    """Postgres's full-text search and a default HNSW index over windows of talk, fused by rank."""

    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db

    async def build(self, *, embed: bool) -> None:
        """Without `embed`, a window's vector is the mean of its messages', which serves for timing."""
        if await self._db.value("SELECT to_regclass('windows') IS NOT NULL"):
            return
        windows = list(_cut(await everything(self._app)))
        texts = ["\n".join(f"{message.author}: {message.text}" for message in window) for window in windows]
        vectors = [Vector(v).to_text() for v in await self._app.models.local.messages(texts)] if embed else None
        async with self._db.transaction() as connection:
            await self._db.run("CREATE TEMP TABLE cut (channel_id bigint, ids bigint[], text text, embedding vector)")
            async with connection.cursor().copy("COPY cut FROM STDIN") as copy:
                for number, (window, text) in enumerate(zip(windows, texts, strict=True)):
                    await copy.write_row(
                        (window[0].channel_id, [m.id for m in window], text, vectors and vectors[number])
                    )
            for statement in (
                "SET LOCAL maintenance_work_mem = '2GB'",
                """CREATE TABLE windows AS
                SELECT channel_id, ids, text, to_tsvector('english', text) AS words, coalesce(
                    embedding, (SELECT avg(v.embedding)::vector FROM vectors v WHERE message_id = ANY(ids))
                )::vector(384) AS embedding FROM cut""",
                "CREATE INDEX ON windows (channel_id)",
                "CREATE INDEX ON windows USING gin (words)",
                "CREATE INDEX ON windows USING hnsw (embedding vector_cosine_ops)",
            ):
                await self._db.run(statement)
        await self._db.run("VACUUM (ANALYZE) windows")

    async def search(self, scope: Scope, question: str) -> list[tuple[tuple[int, ...], str]]:
        """The ids and the text of each window that it would send to the model."""
        found = "SELECT ids, text FROM windows WHERE channel_id = ANY(%(scope)s::bigint[])"
        words = "plainto_tsquery('english', %(question)s)"
        arguments = {"scope": scope.sql, "question": question}

        async def by_meaning() -> list:
            vector = Vector(await self._app.models.local.question(question)).to_text()
            query = f"{found} ORDER BY embedding <=> %(vector)s::vector LIMIT {_EACH}"
            return await self._db.rows(query, {**arguments, "vector": vector})

        by_words = f"{found} AND words @@ {words} ORDER BY ts_rank_cd(words, {words}) DESC LIMIT {_EACH}"
        fused = Counter()
        for rows in await asyncio.gather(self._db.rows(by_words, arguments), by_meaning()):
            fused.update({(tuple(ids), text): 1 / (_FUSION + rank) for rank, (ids, text) in enumerate(rows, 1)})
        return [window for window, _ in fused.most_common(_SENT)]


class Bm25s:
    """Stemmed BM25 over single messages, in memory, with the scope as a mask."""

    def __init__(self, messages: list[Message], language: str = "english") -> None:
        self._ids = np.array([message.id for message in messages])
        self._channels = np.array([message.channel_id for message in messages])
        self._options = {"stopwords": language, "stemmer": Stemmer.Stemmer(language), "show_progress": False}
        self._index, self._masks = bm25s.BM25(), {}
        texts = [f"{message.author}: {message.text}" for message in messages]
        self._index.index(bm25s.tokenize(texts, **self._options), show_progress=False)

    def search(self, scope: Scope, question: str) -> list[int]:
        if scope not in self._masks:
            self._masks[scope] = np.isin(self._channels, list(scope.channels)).astype(np.float32)
        tokens = bm25s.tokenize([question], return_ids=False, **self._options)
        found, _ = self._index.retrieve(tokens, k=100, weight_mask=self._masks[scope], show_progress=False)
        return [int(id_) for id_ in self._ids[found[0]]]
