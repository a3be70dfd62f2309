"""Timing, and keeping results for the chart."""

import asyncio
import inspect
import json
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.running import WORK

_TICK = 0.005


async def timed(work: Callable[[Any], Any], inputs: Iterable[Any]) -> tuple[list[Any], list[float]]:
    """Each input's result, and its milliseconds."""
    results, times = [], []
    for one in inputs:
        began = time.perf_counter()
        result = work(one)
        results.append(await result if inspect.isawaitable(result) else result)
        times.append((time.perf_counter() - began) * 1000)
    return results, times


@dataclass
class Watched:
    seconds: float = 0
    stall: float = 0  # the event loop's longest, in milliseconds


@asynccontextmanager
async def watching(meanwhile: Callable[[], object] = lambda: None) -> AsyncIterator[Watched]:
    """Measures the block. `meanwhile` is called every few milliseconds."""
    seen, began = Watched(), time.monotonic()

    async def watch() -> None:
        while True:
            before = time.monotonic()
            await asyncio.sleep(_TICK)
            seen.stall = max(seen.stall, (time.monotonic() - before - _TICK) * 1000)
            meanwhile()

    task = asyncio.create_task(watch())
    try:
        yield seen
    finally:
        task.cancel()
        seen.seconds = time.monotonic() - began


def p95(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def spread(times: list[float]) -> str:
    return f"p50 {np.median(times):.0f} ms, p95 {p95(times):.0f} ms"


def keep(name: str, figures: Any) -> None:
    (WORK / f"{name}.json").write_text(json.dumps(figures))


def kept(name: str) -> Any:
    path = WORK / f"{name}.json"
    if not path.exists():
        raise SystemExit(f"There are no figures for {name} yet. Run its benchmark first.")
    return json.loads(path.read_text())
