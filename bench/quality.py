"""Recall on labelled chat beside both baselines, and the two errors of "nothing found"."""

import argparse
import asyncio
import math
from pathlib import Path
from statistics import mean

from bench.chat import in_budget, open_set, sets_in
from bench.figures import keep
from bench.peers import Bm25s, Windows, everything


async def measure(folder: Path, most: int) -> dict[str, float]:
    async with open_set(folder) as (app, questions):
        messages = {message.id: message for message in await everything(app)}
        windows = Windows(app)
        await windows.build(embed=True)
        bm25s = Bm25s(list(messages.values()), "portuguese" if folder.name.endswith("-pt") else "english")
        recalls: dict[str, list[float]] = {"Earshot": [], "windows": [], "bm25s": []}
        withheld, invented = [], []
        for labelled in questions[:: math.ceil(len(questions) / most)]:
            scope, text = labelled.request.scope, labelled.request.text
            findings = await app.memory.find(scope, await app.reader.read(labelled.request))
            if not labelled.evidence:
                invented.append(bool(findings.quotable))
                continue
            withheld.append(not findings.quotable)
            found = {
                "Earshot": findings.messages,
                "windows": [messages[id_] for ids, _ in await windows.search(scope, text) for id_ in ids],
                "bm25s": [messages[id_] for id_ in bm25s.search(scope, text)],
            }
            for name, ranked in found.items():
                recalls[name].append(in_budget(ranked, labelled.evidence))
    means = {name: mean(values) for name, values in recalls.items()}
    print(f"{folder.name}: Earshot finds {means['Earshot']:.3f} of the evidence")
    for peer in ("windows", "bm25s"):
        print(f"  {peer} {means[peer]:.3f}; Earshot has {(1 - means['Earshot']) / (1 - means[peer]):.2f} of its misses")
    print(f"  says that it found nothing for {sum(withheld)} of {len(withheld)} questions that have an answer")
    print(f"  quotes something for {sum(invented)} of {len(invented)} that have none")
    return means


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder for each labelled set")
    parser.add_argument("--most", type=int, default=200, help="questions of each set, taken evenly")
    arguments = parser.parse_args()
    keep("quality", {folder.name: await measure(folder, arguments.most) for folder in sets_in(arguments.folder)})


if __name__ == "__main__":
    asyncio.run(main())
