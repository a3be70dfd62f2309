"""Which questions would go to the web unasked, from an empty archive that knows nobody's name."""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

from bench.chat import rows
from bench.running import WORK, open_archive
from bot.frontends.terminal import request_for
from bot.language.locales import Texts
from cogs.web.wording import SURE, UNSURE, Worldly


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="JSON Lines of cog and text; `web` is a general question")
    parser.add_argument("--misses", action="store_true", help="list them")
    arguments = parser.parse_args()
    async with open_archive(WORK / "unasked") as app:
        worldly = Worldly(app.models.local, Texts("cogs.web"))
        for path in arguments.files:
            fates = {"web": Counter[str](), "corpus": Counter[str]()}
            for row in (row for row in rows(path) if row["cog"] in fates):
                request = await request_for(app, row["text"])
                score = await worldly.judge(request, await app.reader.read(request))
                fates[row["cog"]][fate := "sent" if score >= SURE else "hinted" if score > UNSURE else "kept"] += 1
                if arguments.misses and (fate == "sent") != (row["cog"] == "web"):
                    print(f"  {fate} ({score:.2f}): {row['text']}")
            for kind, n in zip(("general", "for the archive"), fates.values(), strict=True):
                if n:
                    print(f"{path.name}: of {n.total()} {kind}, sent {n['sent']} and hinted {n['hinted']}")


if __name__ == "__main__":
    asyncio.run(main())
