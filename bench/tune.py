"""Fits the ranking's weights to labelled chat, and reports recall under cross-validation."""

import argparse
import asyncio
import shelve
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench.chat import in_budget, open_set, sets_in
from bench.running import WORK
from bot.models import Models
from bot.models.reranker import Reranker
from cogs.corpus import search
from cogs.corpus.search.layout import findings
from cogs.corpus.search.ranking import Ranking, weigh
from cogs.corpus.search.signals import Signals, second_signals

Weights = dict[str, float]

FOLDS = 5
_SHRINKAGE = 0.002
_FOLDS_SEED = 1


@dataclass
class Case:
    chat: str
    question: str
    ranking: Ranking
    evidence: frozenset[int]

    def ranked(self, weights: Weights) -> Ranking:
        return replace(self.ranking, scores=weigh(self.ranking.signals, weights) + self.ranking.standing)

    def recall(self, ranking: Ranking) -> float:
        return in_budget(findings(ranking).messages, self.evidence)


async def cases_of(folder: Path) -> list[Case]:
    cases = []
    async with open_set(folder) as (app, questions):
        finder = search.Search(app.db, app.models)
        for labelled in questions:
            question = await app.reader.read(labelled.request)
            ranking = await finder.rank(labelled.request.scope, question, lambda message: False)
            if labelled.evidence and ranking:
                cases.append(Case(folder.name, question.text, ranking, labelled.evidence))
            elif labelled.evidence:
                print(f"No candidates, so left out: {question.text}")
    return cases


def fit(cases: list[Case], signals: list[Signals]) -> Weights:
    """Maximises the evidence's share of a softmax over each question's candidates, by Newton's method."""
    names = list(dict.fromkeys(name for columns in signals for name in columns))
    sizes, problems = Counter(case.chat for case in cases), []
    for case, columns in zip(cases, signals, strict=True):
        allowed, messages = case.ranking.allowed, case.ranking.pool.messages
        wanted = np.array([message.id in case.evidence for message in messages])[allowed] / len(case.evidence)
        matrix = np.stack([columns.get(name, np.zeros(len(allowed))) for name in names], axis=1)[allowed]
        if wanted.any():
            problems.append((matrix, wanted, sizes[case.chat] ** -0.8))  # so that a large set cannot drown a small one
    weights, total = np.zeros(len(names)), sum(share for *_, share in problems)
    for _ in range(30):
        slope, curve = _SHRINKAGE * weights, _SHRINKAGE * np.eye(len(names))
        for matrix, wanted, share in problems:
            odds = np.exp((scores := matrix @ weights) - scores.max())
            chance = odds / odds.sum()
            centred = matrix - chance @ matrix
            slope -= share / total * wanted @ centred
            curve += share / total * wanted.sum() * (centred.T * chance) @ centred
        step = np.linalg.solve(curve, slope)
        weights -= step / (1 + np.sqrt(step @ slope))  # a full step can overshoot
        if step @ slope < 1e-6:
            break
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


async def verdicts(reranker: Reranker, case: Case, ranking: Ranking, count: int) -> tuple[list[int], list[float]]:
    """The reranker's logits for the best candidates. They are kept on disk, as they take minutes."""
    best = ranking.order()[:count]
    passages = ranking.passages(best)
    with shelve.open(WORK / "verdicts") as kept:
        known = kept.get(case.question, {})
        while unread := [passage for passage in passages if passage not in known]:
            known.update(zip(unread, await reranker.scores(case.question, unread), strict=False))
            kept[case.question] = known
    return best, [known[passage] for passage in passages]


def report(title: str, cases: list[Case], recalls: list[float]) -> None:
    chats = np.array([case.chat for case in cases])
    print(f"{title:34}", *(f"{chat} {np.array(recalls)[chats == chat].mean():.3f} " for chat in dict.fromkeys(chats)))


def crossed(cases: list[Case], signals: list[Signals], groups: list[object]) -> list[Weights]:
    """For each case, weights that were fitted without its group."""
    fitted = {}
    for group in set(groups):
        others = [at for at in range(len(cases)) if groups[at] != group]
        fitted[group] = fit([cases[at] for at in others], [signals[at] for at in others])
    return [fitted[group] for group in groups]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder for each labelled set")
    parser.add_argument("--reranked", type=int, default=40, help="how many candidates the reranker reads")
    parser.add_argument("--write", action="store_true", help="replace weights.toml")
    arguments = parser.parse_args()
    cases = [case for folder in sets_in(arguments.folder) for case in await cases_of(folder)]
    reranker, first_signals = Models.on_this_machine().reranker, [case.ranking.signals for case in cases]
    first = fit(cases, first_signals)
    folds = list(np.random.default_rng(_FOLDS_SEED).permutation(len(cases)) % FOLDS)
    splits = {"fitted": None, f"{FOLDS}-fold": folds, "unseen set": [case.chat for case in cases]}
    for title, groups in splits.items():
        weights = crossed(cases, first_signals, groups) if groups else [first] * len(cases)
        rankings = [case.ranked(its) for case, its in zip(cases, weights, strict=True)]
        report(f"{title}, before reranking", cases, list(map(Case.recall, cases, rankings)))
        signals = [
            second_signals(r.pool, r.talk, r.scores, *await verdicts(reranker, case, r, arguments.reranked))
            for case, r in zip(cases, rankings, strict=True)
        ]
        if groups is None:
            second = fit(cases, signals)
        weights = crossed(cases, signals, groups) if groups else [second] * len(cases)
        rankings = [replace(r, scores=weigh(s, w)) for r, s, w in zip(rankings, signals, weights, strict=True)]
        report(f"{title}, reranked", cases, list(map(Case.recall, cases, rankings)))
    lines = ["# Written by `./run_bot.sh bench tune --write`."]
    for stage, fitted in {"first": first, "second": second}.items():
        lines += ["", f"[{stage}]", *(f"{name} = {weight}" for name, weight in fitted.items())]
    if arguments.write:
        Path(search.__file__).with_name("weights.toml").write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    asyncio.run(main())
