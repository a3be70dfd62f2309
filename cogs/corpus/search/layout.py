"""Lays a ranking out as findings: answers beside their questions, corrections first, and what is fit to quote."""

from collections import Counter
from dataclasses import replace

import numpy as np

from bot.contracts import Findings
from bot.language.terms import announces_change
from bot.messages import Message
from cogs.corpus.search.ranking import Ranking
from cogs.corpus.search.signals import Column, at

MOST_FOUND = 100
MOST_QUOTED = 6

_LEADERS = 3  # come by score alone; the rest come by score for their size, as size is what a prompt pays for
_MAY_TRAIL_BY = 3.5
_SAME_SUBJECT, _NEARLY_THE_SAME = 0.4, 0.75  # the likeness of two messages

# Below these there is nothing to quote. `bench/quality.py` counts both kinds of error.
_ENOUGH, _ENOUGH_UNRANKED, _ENOUGH_ALONE, _USUAL_LIKENESS = 0.55, 0.65, 0.5, 0.4


def findings(ranking: Ranking, *, only_authors: bool = False) -> Findings:
    ranking, pool = replace(ranking, scores=_with_replies(ranking)), ranking.pool
    order = ranking.order()[: 2 * MOST_FOUND]
    best = _newer_first(ranking, order[: 2 * MOST_QUOTED])
    leaders = [position for hit in best[:_LEADERS] for position in (*_answer_to(ranking, hit), hit)]
    worth = ranking.scores - np.log([len(message.author) + len(message.text) + 30 for message in pool.messages])
    shown: dict[int, Message] = {}
    prompts = {}
    for position in [*leaders, *sorted(order, key=lambda position: -worth[position])]:
        message, prompt = shown.setdefault(position, pool.messages[position]), int(pool.prompt[position])
        guessed = position in leaders and prompt < len(pool.messages) and pool.asks[prompt] and not only_authors
        if guessed or pool.is_linked(position):
            prompts[message.id] = shown.setdefault(prompt, pool.messages[prompt]).id
    quotable = _quotable(ranking, best) if order and _seems_answered(ranking, order[:10]) else []
    return Findings(
        tuple(shown.values())[:MOST_FOUND],
        tuple(pool.messages[position] for position in quotable),
        prompts,
        frozenset(message.id for position, message in shown.items() if ranking.trusted[position]),
    )


def _with_replies(ranking: Ranking) -> Column:
    """A reply to a question is as good as the question, even if all it says is "yes"."""
    pool, scores, replies = ranking.pool, ranking.scores.copy(), Counter[int]()
    for position in np.flatnonzero(at(pool.asks, pool.prompt)).tolist():
        prompt = int(pool.prompt[position])
        if pool.is_linked(position) and pool.messages[position].author_id != pool.messages[prompt].author_id:
            scores[position] = max(scores[position], ranking.scores[prompt] + 0.5 - replies[prompt])
            replies[prompt] += 1
    return scores


def _answer_to(ranking: Ranking, position: int) -> list[int]:
    """The best reply to a message that only asks, if it has one."""
    replies = np.flatnonzero((ranking.pool.prompt == position) & ranking.allowed)
    if not (len(replies) and ranking.pool.only_asks(position)):
        return []
    return [int(replies[ranking.scores[replies].argmax()])]


def _newer_first(ranking: Ranking, best: list[int]) -> list[int]:
    ordered: list[int] = []
    for older in best[:MOST_QUOTED]:
        ordered += [newer for newer in sorted(best, reverse=True) if _replaces(ranking, newer, older)]
        ordered.append(older)
    return list(dict.fromkeys(ordered))[:MOST_QUOTED]


def _replaces(ranking: Ranking, newer: int, older: int) -> bool:
    """It announces a change on the same subject, or says nearly the same, as "on Friday" and "on Monday" do."""
    pool, words, scores = ranking.pool, ranking.signals["words_share"], ranking.scores
    if newer <= older or pool.asks[newer] or pool.asks[older]:
        return False
    likeness = pool.vectors[newer] @ pool.vectors[older]
    if (
        likeness >= _SAME_SUBJECT
        and words[newer] >= words[older] / 4 > 0
        and announces_change(pool.messages[newer].text)
    ):
        return True
    as_good = words[newer] >= words[older] and ranking.standing[newer] >= ranking.standing[older]
    return bool(likeness >= _NEARLY_THE_SAME and as_good and scores[newer] >= scores[older] - _MAY_TRAIL_BY)


def _support(ranking: Ranking) -> tuple[Column, Column]:
    """Each message's share of the question's words, and its likeness, counting the question that it answers."""
    pool, words, likeness = ranking.pool, ranking.signals["words_share"], ranking.likeness
    return np.maximum(words, at(words, pool.prompt)), np.maximum(likeness, at(likeness, pool.prompt))


def _seems_answered(ranking: Ranking, top: list[int]) -> bool:
    words, likeness = (float(support[top].max()) for support in _support(ranking))
    # In a small archive, one message that is far more alike than the others is the answer.
    stands_out = likeness >= max(_ENOUGH_ALONE, 2 * np.sort(ranking.likeness)[-5:][0]) and len(ranking.likeness) > 4
    if words > 0.9 or stands_out:
        return True
    likeness = likeness or _USUAL_LIKENESS  # they may not be embedded yet
    if ranking.verdicts is None:
        return words / 2 + likeness >= _ENOUGH_UNRANKED
    return bool(words + likeness + ranking.verdicts.max() / 10 >= _ENOUGH)


def _quotable(ranking: Ranking, best: list[int]) -> list[int]:
    """The top hit and what replaces it, then those that come close and do not owe that to their neighbours."""
    top, (words, likeness) = int(np.argmax(ranking.scores[best])), _support(ranking)
    fits = (words >= max(words[best].max() / 2, 0.01)) | (likeness >= max(likeness[best].max() * 0.75, 0.01))
    fits &= ranking.scores >= ranking.scores[best[top]] - _MAY_TRAIL_BY
    hits = [*best[: top + 1], *(hit for hit in best[top + 1 :] if fits[hit])]
    # A question is shown above its answer, and need not be quoted as well.
    return list(dict.fromkeys(position for hit in hits for position in _answer_to(ranking, hit) or [hit]))
