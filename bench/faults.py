"""Breaks things under the real process, and checks that nothing is lost, repeated or brought back."""

import argparse
import asyncio
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from tests.faults import crashes, disk, downloads, models, outages

Story = Callable[[Path], Awaitable[None]]

_CRASHES = {
    "backfill": crashes.killed_during_backfill,
    "erasure": crashes.killed_during_erasure,
    "migration": crashes.killed_during_migration,
    "backup": crashes.killed_during_backup,
}
STORIES: dict[str, Story] = {
    **{
        f"kill {victim} in {work}": partial(story, victim=victim)
        for work, story in _CRASHES.items()
        for victim in ("bot", "postgres")
    },
    **{
        f"kill an external postgres in {work}": partial(_CRASHES[work], victim="postgres", external=True)
        for work in ("backfill", "migration")
    },
    "disk full: ingest and log": partial(disk.full_during_ingest, postgres_stops=False),
    "disk full: Postgres stops": partial(disk.full_during_ingest, postgres_stops=True),
    "disk full: for long": disk.full_for_long,
    "disk full: at a restart": disk.full_at_a_restart,
    "disk full: backup": disk.full_during_backup,
    "disk full: ledger": disk.full_under_the_ledger,
    "Discord: gateway drops": outages.gateway_drops,
    "Discord: 429, 5xx and resets": outages.refusals_and_lost_responses,
    "Discord: lost follow-ups": outages.lost_follow_ups,
    "Discord: reminder in an outage": outages.reminder_in_an_outage,
    "model: chat": models.chat_hangs_or_talks_rubbish,
    "model: extraction": models.extraction_hangs_or_talks_rubbish,
    "model: embeddings": models.embeddings_are_rubbish,
    "download: model": downloads.interrupted_model,
    "download: Postgres": downloads.interrupted_postgres,
}


async def passes(name: str, turns: asyncio.Semaphore) -> bool:
    if name.startswith("disk") and os.geteuid():
        print(f"FAIL {name}: not run, as only root can mount a file system")
        return False
    async with turns:
        began, failure = time.monotonic(), ""
        with tempfile.TemporaryDirectory() as folder:
            try:
                await STORIES[name](Path(folder))
            except Exception:
                failure = f"\n{traceback.format_exc()}"
    print(f"{'FAIL' if failure else 'ok  '} {name} ({time.monotonic() - began:.0f} s){failure}", flush=True)
    return not failure


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the faults whose names hold one of these")
    parser.add_argument("--at-once", type=int, default=2)
    arguments = parser.parse_args()
    names = [name for name in STORIES if any(word in name for word in arguments.words or [""])]
    if not names:
        parser.error(f"there is no such fault. They are: {', '.join(STORIES)}")
    turns = asyncio.Semaphore(arguments.at_once)
    passed = sum(await asyncio.gather(*(passes(name, turns) for name in names)))
    print(f"{passed} of {len(names)} passed")
    return int(passed < len(names))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
