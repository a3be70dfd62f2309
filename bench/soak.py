"""Keeps the real process busy, and shows whether its memory, descriptors, threads, tasks or connections grow."""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

from prometheus_client.parser import text_string_to_metric_families

from bot.files import ROOT
from tests.faults.models import hang
from tests.faults.stage import Stage, staged
from tests.loopback.guild import user
from tests.loopback.llm import Llm, extracting
from tests.process import fetch, free_port

_KEPT = 2000  # messages; beyond that, the oldest are deleted
_COMMANDS = ("help", "channels", "privacy", "schedule list", "forget")
# How far the last quarter's median may be above the second's. In the first, caches and pools fill.
_ALLOWED = {"memory, MB": 15, "file descriptors": 6, "threads": 4, "tasks": 10, "database connections": 4}


class Crowd:
    """Seeded, and the same at every point of the run."""

    def __init__(self, stage: Stage, llm: Llm) -> None:
        self._stage, self._llm, self._chance, self.done = stage, llm, random.Random(0), Counter[str]()
        self._people = [stage.guild.join(user(f"Member {number}")) for number in range(50)]
        lines = (ROOT / "bench/data/talk.jsonl").read_text(encoding="utf-8").splitlines()
        texts = [text for line in lines for _, text, *_ in json.loads(line)["messages"]]
        self._words = [word for text in texts for word in text.split() if word.isalpha()]
        self._posts = [self._post() for _ in range(_KEPT)]
        well = extracting()
        llm.script = lambda request: self._chance.choices([well(request), 500, [hang]], [18, 1, 1])[0]

    async def talk(self) -> None:
        """Twenty posts a second."""
        guild, chance = self._stage.guild, self._chance
        while True:
            self._posts.append(self._post())
            guild.delete(self._posts.pop(chance.randrange(_KEPT // 10)))
            self.done.update(["posts", "deletions"])
            if chance.random() < 0.25:
                guild.edit(chance.choice(self._posts), self._sentence())
                self.done["edits"] += 1
            if chance.random() < 0.02:
                guild.leave(self._people.pop(0))
                self._people.append(guild.join(user(f"Newcomer {self.done['posts']}")))
                self.done["members replaced"] += 1
            await asyncio.sleep(0.05)

    async def ask(self) -> None:
        """Fails if one goes unanswered."""
        discord, chance = self._stage.discord, self._chance
        while True:
            person, where = chance.choice(self._people), chance.choice([self._stage.general, None])
            await discord.ask(person, f"what was said about {' and '.join(chance.sample(self._words, 2))}?", where)
            await discord.command(person, chance.choice(_COMMANDS), where)
            self.done.update(["questions", "commands"])
            if self.done["questions"] % 10 == 0:
                is_for_good = self.done["reconnects"] % 4 == 3
                gateway, before = discord.gateway, discord.gateway.identifies + discord.gateway.resumes
                await (gateway.end_session() if is_for_good else gateway.drop())
                await self._stage.until(lambda: gateway.identifies + gateway.resumes > before)  # noqa: B023
                self.done["reconnects"] += 1
            for record in (self._llm.requests, discord.rest.calls):
                record.clear()
            await asyncio.sleep(0.2)

    def _sentence(self) -> str:
        return " ".join(self._chance.sample(self._words, 8))

    def _post(self) -> dict:
        return self._stage.guild.post(self._chance.choice(self._people), self._stage.general, self._sentence())


async def sample(stage: Stage) -> dict[str, float]:
    _, text = await fetch(stage.settings["HEALTH_PORT"], "/metrics")
    figures = {one.name: one.value for family in text_string_to_metric_families(text) for one in family.samples}
    clients = "SELECT 1 FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
    return {
        "memory, MB": figures["process_resident_memory_bytes"] / 2**20,
        "file descriptors": figures["process_open_fds"],
        "threads": _threads(stage.bot.pid),
        "tasks": figures["earshot_tasks"],
        "database connections": len(stage.database.column(clients)),
    }


def _threads(process_id: int) -> int:
    return len(list(Path(f"/proc/{process_id}/task").iterdir()))


async def soak(folder: Path, seconds: float) -> list[dict[str, float]]:
    async with Llm().open() as llm, staged(folder) as stage:
        stage.settings |= {**llm.reading, "HEALTH_PORT": free_port(), "LLM_TIMEOUT_SECONDS": 3}
        stage.settings |= {f"{payer}_BUDGET_DOLLARS": 10_000 for payer in ("SERVER", "PERSON")}
        stage.settings["LLM_REQUESTS_PER_MINUTE"] = 100_000
        crowd, samples = Crowd(stage, llm), []
        await stage.start()
        await stage.agrees()
        end, work = time.monotonic() + seconds, asyncio.gather(crowd.talk(), crowd.ask())
        while time.monotonic() < end and not work.done():
            samples.append(await sample(stage))
            await asyncio.sleep(2)
        work.cancel()
        with suppress(asyncio.CancelledError):
            await work
        await stage.agrees()
        print(f"in {seconds:.0f} s:", ", ".join(f"{count:,} {what}" for what, count in crowd.done.items()))
        print("at the end, the archive agrees with the channel")
        return samples


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=7)
    with tempfile.TemporaryDirectory() as folder:
        samples = asyncio.run(soak(Path(folder), parser.parse_args().minutes * 60))
    print("medians of each quarter of the run, and the highest sample:")
    grew = False
    for name, allowed in _ALLOWED.items():
        values = [one[name] for one in samples]
        quarters = [median(values[len(values) * n // 4 : len(values) * (n + 1) // 4]) for n in range(4)]
        grew |= (grows := quarters[3] - quarters[1] > allowed)
        print(f"  {name:22}", *(f"{value:6.0f}" for value in (*quarters, max(values))), " GROWS" * grows)
    return int(grew)


if __name__ == "__main__":
    sys.exit(main())
