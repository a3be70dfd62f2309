"""Tells the stories of `stories.toml` through an interface, and keeps the time of each step."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.figures import spread
from bench.timing.inputs import Inputs
from bench.timing.interfaces import Interface

_STORIES = tomllib.loads(Path(__file__).with_name("stories.toml").read_text(encoding="utf-8"))["story"]
_SLOWEST = 6


@dataclass(frozen=True)
class Timed:
    step: str  # as the story has it
    line: str
    reply: str
    milliseconds: float
    worked: bool  # rather than being refused


def left_out(commands: Mapping[str, object]) -> list[str]:
    return [name for name in commands if not any(re.search(rf"(?m)^/{name}\b", story["steps"]) for story in _STORIES)]


async def tell(
    interface: Interface, name: str, inputs: Inputs, given: Mapping[str, str], *, has_model: bool
) -> list[Timed]:
    timed = []
    for steps in _stories(name, has_model):
        values = {**inputs.draw(), **given}
        for step, _, expected in (written.partition(" -> ") for written in steps):
            line = step.format_map(values)
            try:
                heard = await (interface.press(line[1:-1]) if step.startswith("[") else interface.type(line))
            except (LookupError, AssertionError) as missing:  # a button, or the reply itself
                timed.append(Timed(step, line, str(missing), 0, worked=False))
                break
            found = re.search(f"(?is){expected}".format_map(values), heard.text)
            timed.append(Timed(step, line, heard.text, heard.milliseconds, bool(found)))
            if not found and "(?P<" in expected:
                break
            values |= found.groupdict() if found else {}
    return timed


def report(title: str, timed: list[Timed]) -> None:
    by_step: dict[str, list[float]] = {}
    for one in timed:
        if one.worked:
            by_step.setdefault(one.step, []).append(one.milliseconds)
        else:
            print(f"  Not counted: {one.line[:80]!r} got {one.reply[:160]!r}")
    times = [time for each in by_step.values() for time in each]
    over = sum(time > 1000 for time in times)
    print(f"{title}: {len(times)} replies to {len(by_step)} kinds of request, {spread(times)}, {over} over 1 s")
    for step in sorted(by_step, key=lambda step: -max(by_step[step]))[:_SLOWEST]:
        print(f"  {step}: {median(by_step[step]):.0f} ms, at worst {max(by_step[step]):.0f}")


def _stories(interface: str, has_model: bool) -> Iterator[list[str]]:
    for story in _STORIES:
        if interface in story["on"].split() and story.get("model", has_model) == has_model:
            yield from [story["steps"].strip().splitlines()] * story.get("times", 1)
