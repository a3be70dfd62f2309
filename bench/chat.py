"""Reads chat from JSON Lines, and puts it in an archive."""

import gzip
import json
import zlib
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import Any

from bench.running import WORK, open_archive
from bot.app import App
from bot.frontends.terminal import request_for
from bot.messages import Channel, Message, digest, first_id_at, storable
from bot.turn import Request

SERVER = 10**17


def rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def id_of(name: str) -> int:
    return SERVER + (zlib.crc32(name.encode()) << 22)


def message_of(row: dict[str, Any], position: int) -> Message:
    sent, text = datetime.fromisoformat(row["ts"]), storable(row["text"])
    id_, author = first_id_at(sent) + position % (1 << 22), row["author"]
    return Message(id_, id_of(row["channel"]), SERVER, id_of(f"@{author}"), author, sent, text, digest(text))


async def store(app: App, names: Iterable[str], messages: list[Message]) -> None:
    await app.archive.put_channels([Channel(id_of(name), SERVER, name) for name in set(names)], live=False)
    await app.archive.store(messages)
    await app.memory.embed_backlog(lambda count: None)
    await app.db.run("VACUUM (ANALYZE)")


@dataclass(frozen=True)
class Labelled:
    request: Request
    kind: str
    evidence: frozenset[int]  # empty for a question that has no answer


def in_budget(ranked: Sequence[Message], evidence: frozenset[int]) -> float:
    """The share of the evidence within the first 4,000 characters, counted as `author: text`."""
    used = accumulate(len(message.author) + 2 + len(message.text) for message in ranked)
    within = {message.id for message, size in zip(ranked, used, strict=True) if size <= 4000}
    return len(within & evidence) / len(evidence)


def sets_in(folder: Path) -> list[Path]:
    found = sorted(path.parent for path in folder.glob("*/questions.jsonl"))
    if not found:
        raise SystemExit(f"{folder} has no folders with messages.jsonl and questions.jsonl.")
    return found


@asynccontextmanager
async def open_set(folder: Path) -> AsyncIterator[tuple[App, list[Labelled]]]:
    """An archive of one labelled set, and its questions."""
    chat = rows(folder / "messages.jsonl")
    messages = {row["id"]: message_of(row, position) for position, row in enumerate(chat)}
    async with open_archive(WORK / folder.name) as app:
        await store(app, (row["channel"] for row in chat), list(messages.values()))
        questions = []
        for row in rows(folder / "questions.jsonl"):
            request = await request_for(app, row["question"])
            if row.get("channel"):
                request = replace(request, scope=request.scope.narrowed({id_of(row["channel"])}))
            questions.append(Labelled(request, row["kind"], frozenset(messages[id_].id for id_ in row["evidence"])))
        yield app, questions
