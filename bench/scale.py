"""Import and search on large archives, beside both baselines."""

import argparse
import asyncio
import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

from bench.chat import rows
from bench.figures import keep, p95, spread, timed
from bench.peers import Bm25s, Windows, everything
from bench.running import WORK, open_archive, scratch
from bench.scale_data import earshot, fill_vectors, write_exports
from bot.access.scope import Scope
from bot.app import App
from bot.contracts import Findings
from bot.frontends.terminal import request_for
from bot.models.encoder import Floats
from bot.turn import Request
from cogs.corpus.search import Search
from cogs.corpus.search.among import IN_SCOPE, Among
from cogs.corpus.search.effort import USUAL
from cogs.corpus.search.meaning import Meaning

_SHARES = (1, 0.1, 0.01)
_CHECKED = 40  # questions that are also answered exactly
_WARM_UP = 60  # questions that are not timed


def time_import(chat: Path, size: int) -> None:
    """Leaves the archive for the searches, unless there is one."""
    with scratch() as folder:
        exports, data_dir = folder / "exports", folder / "data"
        write_exports(chat, size, exports)
        start_up = [earshot(data_dir, "ask", "--dry-run", "help") for _ in ("makes the database", "is timed")][1]
        run = earshot(data_dir, "import", "--no-embed", exports)
        print(
            f"  import: {size / run.seconds:,.0f} messages/s, or {size / (run.seconds - start_up.seconds):,.0f} "
            f"without the {start_up.seconds:.1f} s of starting and stopping; {run.megabytes:.0f} MB"
        )
        if not (WORK / str(size)).exists():
            shutil.move(data_dir, WORK / str(size))


async def viewer(app: App, share: float) -> Scope:
    """Channels at random, as many as hold this share of the messages."""
    sizes = await app.db.rows("SELECT channel_id, messages FROM corpus_sizes ORDER BY 1")
    random.Random(0).shuffle(sizes)
    room, chosen = share * sum(count for _, count in sizes), set()
    for channel_id, count in sizes:
        if count <= room:
            room -= count
            chosen.add(channel_id)
    return Scope(frozenset(chosen))


def overlap(found: Sequence[object], exact: Sequence[object]) -> float:
    return len({*found[:10]} & {*exact[:10]}) / len(exact[:10]) if exact else 1


class ExactMeaning(Meaning):
    async def nearest(self, among: Among, vector: Floats, count: int, archived: int) -> list[int]:
        query = f"""
            SELECT message_id FROM vectors WHERE {among.where("message_id", by_channel=True)}
            ORDER BY embedding <#> %(vector)s::real[]::halfvec, message_id DESC LIMIT {count}
        """
        return await self._db.column(query, {**among.arguments, "vector": vector.tolist()})


async def exactness(app: App, requests: list[Request], found: list[Findings]) -> str:
    scope, final, nearest = requests[0].scope, [], []
    archived = await app.db.value(f"SELECT sum(messages) FROM corpus_sizes WHERE {IN_SCOPE}", {"scope": scope.sql})
    exact = Search(app.db, app.models, replace(USUAL, postings=10**9))
    exact.meaning = ExactMeaning(app.db, USUAL)
    for request, findings in zip(requests, found, strict=False):
        question = await app.reader.read(request)
        final.append(
            overlap(findings.messages, (await exact.find(scope, question, lambda m: False, fast=True)).messages)
        )
        vector, both = await app.models.local.question(question.gist), (Meaning(app.db, USUAL), exact.meaning)
        nearest.append(overlap(*[await meaning.nearest(Among(scope), vector, 10, archived) for meaning in both]))
    return f"{mean(final):.3f} of the exact top ten, and {mean(nearest):.3f} of the ten nearest vectors"


async def time_search(app: App, questions: list[str]) -> dict[float, dict[str, float]]:
    windows = Windows(app)
    await windows.build(embed=False)
    bm25s, figures = Bm25s(await everything(app)), {}

    async def find(request: Request, fast: bool = True) -> Findings:
        return await app.memory.find(request.scope, await app.reader.read(request), fast=fast)

    for share in _SHARES:
        scope = await viewer(app, share)
        requests = [replace(await request_for(app, text), scope=scope) for text in questions]
        searches = {
            "Earshot": find,
            "windows": lambda request: windows.search(request.scope, request.text),
            "bm25s": lambda request: bm25s.search(request.scope, request.text),
        }
        results = {}
        for name, search in searches.items():
            await timed(search, requests[:_WARM_UP])
            results[name] = await timed(search, requests[_WARM_UP:])
        figures[share] = {name: p95(times) for name, (_, times) in results.items()}
        print(f"  a viewer of {share:.0%}: {spread(results['Earshot'][1])}")
        print(f"    {await exactness(app, requests[_WARM_UP:][:_CHECKED], results['Earshot'][0])}")
        for peer in ("windows", "bm25s"):
            ratio = figures[share]["Earshot"] / figures[share][peer]
            print(f"    {peer}: {spread(results[peer][1])}; Earshot's p95 is {ratio:.2f} times that")
        if share == 1:
            await app.warm_up()
            _, times = await timed(lambda request: find(request, fast=False), requests[:60])
            print(f"    with reranking: {spread(times)}")
            crowd = await asyncio.gather(*(timed(lambda r: find(r, fast=False), requests[n:80:8]) for n in range(8)))
            print(f"    and with eight askers at once: {spread([time for _, times in crowd for time in times])}")
    return figures


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chat", type=Path, help="JSON Lines with channel, author, ts and text")
    parser.add_argument("questions", type=Path, nargs="+", help="JSON Lines with a question")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--only", choices=["import", "search"])
    arguments = parser.parse_args()
    questions = [row["question"] for path in arguments.questions for row in rows(path)]
    random.Random(0).shuffle(questions)
    for size in arguments.sizes:
        print(f"{size:,} messages")
        if arguments.only != "search" or not (WORK / str(size)).exists():
            time_import(arguments.chat, size)
        if arguments.only != "import":
            async with open_archive(WORK / str(size)) as app:
                await fill_vectors(app)
                keep(f"scale-{size}", await time_search(app, questions))


if __name__ == "__main__":
    asyncio.run(main())
