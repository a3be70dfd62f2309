"""Builds large archives from a file of real chat, by repeating it in other channels and at other times."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from bench.chat import SERVER, id_of, message_of, rows
from bench.running import WORK
from bot.app import App
from bot.files import ROOT
from bot.messages import digest
from bot.models.encoder import Floats
from cogs.corpus.backlog import Backlog

_NOISE = 0.02  # in each dimension, which leaves a copy about 0.93 alike to its original


def talk(path: Path, size: int) -> Iterator[dict[str, Any]]:
    chat = rows(path)
    if size < len(chat):  # whole channels, so that talk stays talk
        chat.sort(key=lambda row: id_of(row["channel"]))
    for position in range(size):
        copy, row = position // len(chat), chat[position % len(chat)]
        sent = datetime.fromisoformat(row["ts"]) + timedelta(days=365 * copy)
        yield {**row, "channel": f"{row['channel']}-{copy}", "ts": sent.isoformat()}


def write_exports(path: Path, size: int, folder: Path) -> None:
    channels = defaultdict(list)
    for position, row in enumerate(talk(path, size)):
        message = message_of(row, position)
        author = {"id": str(message.author_id), "name": message.author, "nickname": message.author}
        channels[row["channel"]].append(
            {"id": str(message.id), "type": "Default", "timestamp": row["ts"], "timestampEdited": None}
            | {"callEndedTimestamp": None, "isPinned": False, "content": message.text}
            | {"author": {**author, "discriminator": "0000", "color": None, "isBot": False, "roles": []}}
            | {"attachments": [], "embeds": [], "stickers": [], "reactions": [], "mentions": []}
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name, messages in channels.items():
        channel = {"id": str(id_of(name)), "type": "GuildTextChat", "name": name}
        export = {"guild": {"id": str(SERVER)}, "channel": channel, "messages": messages}
        (folder / f"{id_of(name)}.json").write_text(json.dumps(export, indent=2))


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # the process's own peak, without Postgres


def earshot(data_dir: Path, *arguments: str | Path) -> Run:
    began, peak = time.perf_counter(), 0.0
    environment = {**os.environ, "DATA_DIR": str(data_dir), "DATABASE_URL": ""}
    with subprocess.Popen(
        [sys.executable, ROOT / "main.py", *arguments], env=environment, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"earshot {arguments[0]} failed")
    return Run(time.perf_counter() - began, peak)


def peak_megabytes(process_id: int) -> float:
    lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), 0)


class Vectors:
    """Each distinct text is embedded once, ever. A repeat gets that vector with noise, so that no two tie."""

    def __init__(self, app: App) -> None:
        self._app, self._path, self._random = app, WORK / "vectors.npz", np.random.default_rng(0)
        self._known: dict[int, Floats] = {}
        self._given: set[int] = set()
        if self._path.exists():
            with np.load(self._path) as kept:
                self._known = dict(zip(map(int, kept["texts"]), kept["vectors"], strict=True))

    async def of(self, texts: list[str]) -> list[Floats]:
        new = list({text for text in texts if digest(text) not in self._known})
        self._known.update(zip(map(digest, new), await self._app.models.local.messages(new), strict=True))
        vectors = []
        for key in map(digest, texts):
            vector = self._known[key].astype(np.float32)
            if key in self._given:
                vector += self._random.normal(0, _NOISE, len(vector)).astype(np.float32)
            self._given.add(key)
            vectors.append(vector / np.linalg.norm(vector))
        return vectors

    def keep(self) -> None:
        np.savez(self._path, texts=list(self._known), vectors=np.array(list(self._known.values()), np.float16))


async def fill_vectors(app: App) -> None:
    db, vectors = app.db, Vectors(app)
    if not await db.value("SELECT true FROM unembedded LIMIT 1"):
        return
    await db.run("INSERT INTO embedding_model (name) VALUES (%s) ON CONFLICT DO NOTHING", [app.models.embedder.name])
    await db.run("DROP INDEX IF EXISTS vectors_graph")  # built once at the end, which is faster than row by row
    backlog = Backlog(db, app.models.embedder)
    query = "SELECT id, fingerprint, text FROM unembedded JOIN messages ON id = message_id ORDER BY id LIMIT 20000"
    while batch := await db.rows(query):
        made = await vectors.of([text for _, _, text in batch])
        await backlog.save([(id_, mark, vector) for (id_, mark, _), vector in zip(batch, made, strict=True)])
        vectors.keep()
    async with db.transaction():
        await db.run("SET LOCAL maintenance_work_mem = '2GB'")
        await db.run("CREATE INDEX vectors_graph ON vectors USING hnsw (signature bit_hamming_ops)")
    await db.run("VACUUM (ANALYZE)")
