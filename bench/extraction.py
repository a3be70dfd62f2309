"""Scores the configured extraction model on model-labelled talk. This calls the model once for each conversation."""

import argparse
import asyncio
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.chat import id_of, message_of, rows, store
from bench.running import WORK, open_archive
from bot.app import App
from bot.errors import Problem
from bot.language.terms import fold
from bot.models.providers import ModelFailed
from bot.settings import load_env_file

_START = datetime(2025, 3, 12, 10, tzinfo=UTC)


async def score(app: App, talk: dict, first: int) -> Counter:
    """`first` is a number that keeps this conversation's ids apart from the others'."""
    lines = [
        {"channel": talk["name"], "author": author, "text": text, "ts": (_START + timedelta(minutes=n)).isoformat()}
        for n, (author, text) in enumerate(talk["messages"])
    ]
    messages = [message_of(line, first + position) for position, line in enumerate(lines)]
    numbers = {message.id: number for number, message in enumerate(messages, 1)}
    await store(app, [talk["name"]], messages)
    await app.reading.queue(_START, _START + timedelta(days=1))
    counts = Counter()
    try:
        await app.reading.read_due(0)
    except ModelFailed:
        counts["failed"] += 1
    decisions = await app.db.rows("SELECT message_id, topic || ' ' || outcome FROM decisions")
    asks = await app.db.rows("SELECT message_id, assignee, due::text FROM asks")
    await app.archive.clear([id_of(talk["name"])])
    for wanted in talk["decisions"]:
        fitting = [text for id_, text in decisions if numbers[id_] in wanted["message"]]
        counts["decisions right"] += any(fold(wanted["outcome"]) in fold(text) for text in fitting)
    for wanted in talk["asks"]:
        dues = [due for id_, of, due in asks if (numbers[id_], of) == (wanted["message"], wanted["of"])]
        counts.update({"asks right": bool(dues), "dates right": wanted["due"] in dues})
    counts.update({"decisions found": len(decisions), "decisions labelled": len(talk["decisions"])})
    counts.update({"asks found": len(asks), "asks labelled": len(talk["asks"])})
    return counts


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talk", type=Path, nargs="?", default=Path(__file__).parent / "data" / "talk.jsonl")
    talks = rows(parser.parse_args().talk)
    load_env_file()
    async with open_archive(WORK / "extraction", embedding_model=None, answer_timezone="UTC") as app:
        if not app.reading.is_on:
            raise SystemExit("Set CHAT_MODEL or EXTRACTION_MODEL to the model to be scored.")
        await app.archive.clear((await app.archive.everything()).channels)
        counts = sum([await score(app, talk, 100 * number) for number, talk in enumerate(talks)], Counter())
    print(f"{app.models.extraction.name}: {counts['failed']} of {len(talks)} calls failed")
    for kind in ("decisions", "asks"):
        right, found, labelled = (counts[f"{kind} {what}"] for what in ("right", "found", "labelled"))
        print(f"{kind}: precision {right}/{found}, recall {right}/{labelled}")
    print(f"due dates right in {counts['dates right']} of the {counts['asks right']} asks found")


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except Problem as problem:
        raise SystemExit(problem) from None
