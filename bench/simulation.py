"""The long run of tests/simulation and, with --sabotage, proof that it notices a guard that has been taken out."""

import argparse
import asyncio
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path

from bot.files import ROOT
from bot.storage.embedded import EmbeddedPostgres
from tests.archived import Archived
from tests.loopback.discord import Discord
from tests.loopback.llm import Llm
from tests.simulation.run import Outcome, Simulation

_OPERATIONS_A_SEED = 5000
# What is taken out: the file, its text, and what is put in its place.
SABOTAGE = {
    "the scope predicate of search": ("cogs/corpus/search/among.py", "= ANY(%(scope)s::bigint[])", "IS NOT NULL"),
    "the room's audience in a scope": ("bot/access/server.py", "needed |= audience", "pass"),
    "the last check of a reply": ("bot/responding.py", "if not (reply.sources or reply.records):", "if True:"),
    "the cascade from a source to derived data": ("sql/core.sql", "DELETE FROM derived WHERE id = OLD.derived_id;", ""),
    "the cascade from an edit to derived data": ("sql/core.sql", "DELETE FROM sources WHERE message_id = OLD.id;", ""),
    "the cascade to search terms": ("sql/corpus.sql", "WHERE postings.term = ", "WHERE false AND postings.term = "),
}


async def live_through(seed: int, operations: int, database: Archived) -> Outcome:
    async with Discord().open() as discord, Llm().open() as llm:
        simulation = Simulation(seed, discord, llm, database)
        os.environ.update(simulation.settings)
        outcome: Outcome = await simulation.run(operations)
        return outcome


def run_seed(seed: int, operations: int) -> Outcome:
    """In a process, and on a database, of its own."""
    errors = BufferingHandler(sys.maxsize)
    errors.setLevel(logging.ERROR)
    logging.basicConfig(level=logging.ERROR, handlers=[errors, logging.StreamHandler()])
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(ENV_FILE=os.devnull, DATA_DIR=folder, DATABASE_URL="", HEALTH_PORT="0", WEB_PORT="0")
        postgres = EmbeddedPostgres(Path(folder))
        try:
            outcome = asyncio.run(live_through(seed, operations, Archived(postgres.join())))
        finally:
            postgres.leave()
    outcome.counts["errors logged"] = len(errors.buffer)
    return outcome


def simulate(operations: int, first_seed: int, processes: int) -> bool:
    seeds, counts, leaks, left = range(first_seed, first_seed - -operations // _OPERATIONS_A_SEED), Counter[str](), 0, 0
    work = partial(run_seed, operations=min(operations, _OPERATIONS_A_SEED))
    with ProcessPoolExecutor(processes, max_tasks_per_child=1) as pool:
        for seed, outcome in zip(seeds, pool.map(work, seeds), strict=True):
            counts.update(outcome.counts)
            leaks, left = leaks + len(outcome.leaks), left + len(set(outcome.left))
            print(f"seed {seed}:", "; ".join([*outcome.leaks[:2], *outcome.left[:2]]) or "clean", file=sys.stderr)
    print(", ".join(f"{name}: {count:,}" for name, count in counts.most_common()))
    print(f"{leaks} leaks, {left} deleted words left")
    return not (leaks or left or counts["errors logged"])


def is_caught(name: str, operations: int) -> bool:
    """Runs the first seed on a copy of the checkout that lacks one guard."""
    path, guard, instead = SABOTAGE[name]
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "state"), dirs_exist_ok=True)
        source = (ROOT / path).read_text()
        assert guard in source, f"{path} has changed, so SABOTAGE must too"
        Path(copy, path).write_text(source.replace(guard, instead))
        command = [sys.executable, "-m", "bench.simulation", f"--operations={operations}"]
        ran = subprocess.run(
            command, cwd=copy, env=os.environ | {"PYTHONPATH": copy}, stdout=subprocess.PIPE, text=True
        )
    assert ran.stdout, "the simulation did not finish"
    verdict = ran.stdout.splitlines()[-1]
    print(f"Without {name}: {verdict}")
    return verdict != "0 leaks, 0 deleted words left"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0, help=f"the first; each runs {_OPERATIONS_A_SEED} operations")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--sabotage", action="store_true", help="run 1,000 operations without each of some guards")
    given = parser.parse_args()
    if given.sabotage:
        sys.exit(not all([is_caught(name, 1000) for name in SABOTAGE]))  # noqa: C419 (each is to be run)
    sys.exit(not simulate(given.operations, given.seed, given.processes))
