"""Draws docs/performance.png from the latest runs of `quality`, `scale` and `live`."""

import numpy as np
from matplotlib.figure import Figure

from bench.figures import kept
from bot.files import ROOT

_COLOURS = {"Earshot": "#3b5bdb", "windows": "#adb5bd", "bm25s": "#e8a33d"}


def bars(axes, title: str, groups: dict[str, dict[str, float]], label: str) -> None:
    names = list(next(iter(groups.values())))
    for number, name in enumerate(names):
        places = np.arange(len(groups)) + (number - (len(names) - 1) / 2) * 0.28
        drawn = axes.bar(places, [group[name] for group in groups.values()], 0.26, label=name, color=_COLOURS[name])
        axes.bar_label(drawn, fmt=label, fontsize=8)
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set_title(title, fontsize=10)
    axes.set_yticks([])
    axes.spines[["top", "right", "left"]].set_visible(False)


def main() -> None:
    figure, live = Figure((11, 3.2), layout="constrained"), kept("live")
    left, middle, right = figure.subplots(1, 3, width_ratios=[3, 3, 2])
    bars(left, "Evidence within 4,000 characters (more is better)", kept("quality"), "%.2f")
    viewers = {f"reads {float(share):.0%}": times for share, times in kept("scale-1000000").items()}
    bars(middle, "Search of 1M messages before reranking, p95 ms", viewers, "%.0f")
    waits = {name: {"Earshot": live[name], "windows": live["windows"]} for name in ("first words", "complete")}
    bars(right, "Mention to answer, seconds", waits, "%.1f")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(ROOT / "docs" / "performance.png", dpi=110)


if __name__ == "__main__":
    main()
