"""How many phrases reach the right cog, with no chat model."""

import argparse
import asyncio
from collections import defaultdict
from pathlib import Path

from bench.chat import rows
from bench.figures import spread, timed
from bench.running import WORK, open_archive


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="JSON Lines of cog and text, or of ordinary questions")
    parser.add_argument("--misses", action="store_true", help="list them; a set that is read is no longer held out")
    arguments = parser.parse_args()
    async with open_archive(WORK / "routing") as app:
        await app.router.prepare()
        for path in arguments.files:
            phrases = [(row.get("cog", "corpus"), row.get("text") or row["question"]) for row in rows(path)]
            intents, times = await timed(app.router.route, [text for _, text in phrases])
            right = defaultdict(list)
            for (cog, text), intent in zip(phrases, intents, strict=True):
                reached = intent.cog.name if intent else "corpus"
                right[cog].append(reached == cog)
                if arguments.misses and reached != cog:
                    print(f"  {cog} went to {reached}: {text}")
            total = sum(map(sum, right.values()))
            print(f"{path}: {total} of {len(phrases)}, {total / len(phrases):.1%}; {spread(times)}")
            print("  " + ", ".join(f"{cog} {sum(found)}/{len(found)}" for cog, found in sorted(right.items())))


if __name__ == "__main__":
    asyncio.run(main())
