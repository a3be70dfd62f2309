"""What is known of each candidate, as numbers to be weighed. `bench/tune.py` fits the weights."""

import re
from collections.abc import Collection
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from bot.language.question import Question
from bot.language.terms import STOP_WORDS, fold, term_ids, words
from bot.models.encoder import Floats
from cogs.corpus.search.pool import Pool, Positions
from cogs.corpus.search.words import Term, saturation

Column = NDArray[np.floating]
Signals = dict[str, Column]

_HOUR, _DAY = 3600, 86400
_CODE = re.compile(r"(?<!\S)(?=\S*(?:[0-9_/]|\w\.\w))\w\S*\w")
_NUMBER = re.compile("[0-9]")


def at(values: NDArray[np.generic], positions: Positions) -> Column:
    """Zero where a link leads nowhere."""
    return np.concatenate([values, np.zeros((1, *values.shape[1:]), values.dtype)])[positions]


class Talk:
    """Each candidate's neighbours, and how much each counts: less with every step, and after a silence."""

    def __init__(self, pool: Pool) -> None:
        self.seconds = np.array([message.sent_at.timestamp() for message in pool.messages])
        self.authors = np.array([message.author_id for message in pool.messages])
        self.earlier, self.later = self._walk(pool.before, 6), self._walk(pool.after, 6)

    def best(self, values: Column, steps: list[tuple[Positions, Column]], fading: float) -> Column:
        padded = np.append(values, 0)
        faded = [padded[positions] * near * fading**step for step, (positions, near) in enumerate(steps)]
        return np.asarray(np.max(faded, axis=0))

    def _walk(self, links: Positions, count: int) -> list[tuple[Positions, Column]]:
        nowhere, steps, positions = len(links), [], links
        for _ in range(count):
            silence = np.abs(at(self.seconds, positions) - self.seconds)
            steps.append((positions, (positions != nowhere) / (1 + silence / (6 * _HOUR))))
            positions = np.append(links, nowhere)[positions]
        return steps


def first_signals(pool: Pool, talk: Talk, question: Question, terms: list[Term], vector: Floats | None) -> Signals:
    texts = [message.text for message in pool.messages]
    chars = np.array(list(map(len, texts)), np.float64)
    by_named = np.isin(talk.authors, list(question.authors)) & ~np.array([m.forwarded for m in pool.messages])
    signals = {
        **_of_words(pool, talk, question, terms, by_named),
        **_of_meaning(pool, talk, vector, chars),
        **_of_time(talk, question),
        "author": by_named * 1.0,
        "author_resembles": _resembling(pool, question),
        "length": np.log(chars + 10) - 4,
        "length_squared": (np.log(chars + 10) - 4) ** 2,
        "asks": pool.asks * 1.0,
        "ends_asking": np.array([text.rstrip().endswith("?") for text in texts], np.float64),
        "has_number": np.array([bool(_NUMBER.search(text, 0, 300)) for text in texts], np.float64),
        "is_pasted": np.array(["```" in text or text[0] == ">" for text in texts], np.float64),
        "opens": (pool.before < len(chars)) * (1 - talk.earlier[0][1]),
    }
    close = np.maximum(signals.get("meaning", 0), 0)
    answer = np.zeros(len(chars) + 1)
    np.maximum.at(answer, pool.prompt, signals["words"] + close / 3)
    return {**signals, "words_and_meaning": signals["words"] * close, "answer": answer[:-1]}


def verbatim(pool: Pool, question: Question) -> Column:
    """The share of the question's error codes, file names and links that each message has exactly."""
    codes = [code for code in _CODE.findall(question.topic.lower()) if len(code) > 4]
    if not codes:
        return np.zeros(len(pool.messages))
    texts = (message.text.lower() for message in pool.messages)
    return np.array([sum(code in text for code in codes) / len(codes) for text in texts])


def newly_asked(pool: Pool, question: Question) -> Column:
    """The share of a follow-up's own terms that each message has, so that the last answer does not win again."""
    wanted = set(term_ids(question.asked)) & set(term_ids(question.topic))
    if not wanted:
        return np.zeros(len(pool.messages))
    return np.array([len(wanted.intersection(held)) / len(wanted) for held in pool.terms])


def _resembling(pool: Pool, question: Question) -> Column:
    """People say "Alice" for alice_92 or becausealice, which is too loose for the question reader to rely on."""
    asked = [word for word in words(question.topic) if len(word) > 3 and word not in STOP_WORDS]
    names = {name: fold(name) for name in {message.author for message in pool.messages}}
    fitting = {name for name, folded in names.items() if any(word in folded for word in asked)}
    return np.array([message.author in fitting for message in pool.messages], np.float64)


def _of_words(pool: Pool, talk: Talk, question: Question, terms: list[Term], by_named: NDArray[np.bool_]) -> Signals:
    has = _holds(pool.terms, terms)
    if pool.titles:
        has = np.maximum(has, 0.7 * _holds([pool.titles.get(m.channel_id, []) for m in pool.messages], terms))
    # People do not write their own names, so a message of theirs counts as holding it.
    names = set(term_ids(" ".join(question.names)))
    is_name = np.array([term.id in names for term in terms], np.bool_)
    has_name = has[:, is_name].max(axis=1, initial=0)
    has[np.ix_(by_named, is_name)] = 1
    weights = np.array([term.weight for term in terms])
    found = weights * has.any(axis=0)
    own = has @ weights * saturation(np.array([len(held) for held in pool.terms]))
    own /= own.max() or 1

    def covered(steps: list[tuple[Positions, Column]], fading: float) -> Column:
        """The share of the question's words that are in the message or near it."""
        near = [at(has, positions) * (weight * fading)[:, None] for positions, weight in steps]
        return np.asarray(np.max([has, at(has, pool.prompt) * fading, *near], axis=0) @ found / (found.sum() or 1))

    return {
        "words": own,
        "words_share": has @ weights / (weights.sum() or 1),
        "words_prompt": at(own, pool.prompt),
        "words_next": talk.best(own, talk.later[:2], 0.7),
        "words_continued": talk.best(
            own, [(p, near * (at(talk.authors, p) == talk.authors)) for p, near in talk.earlier], 0.85
        ),
        "names_someone": has_name,
        "words_so_far": covered(talk.earlier[:2], 0.9),
        "words_around": covered(talk.earlier + talk.later, 0.8),
    }


def _holds(held: list[list[int]], terms: list[Term]) -> Column:
    """Messages by terms."""
    flat = np.fromiter(chain.from_iterable(held), np.int64)
    owners = np.repeat(np.arange(len(held)), [len(ids) for ids in held])
    has = np.zeros((len(held), len(terms)))
    for column, term in enumerate(terms):
        for spelling in {term.id, *term.spellings}:
            has[owners[flat == spelling], column] = 1
    return has


def _of_meaning(pool: Pool, talk: Talk, vector: Floats | None, chars: Column) -> Signals:
    """Likeness is in standard scores within the pool, so that the weights suit any embedding model."""
    embedded = pool.vectors.any(axis=1)
    if vector is None or embedded.sum() < 2:
        return {}

    def standard(vectors: Floats) -> Column:
        norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        likeness = vectors @ vector / np.maximum(norms, 1e-6)
        spread = max(float(likeness[embedded].std()), 0.02)
        return np.asarray(np.where(norms > 0, (likeness - likeness[embedded].mean()) / spread, -0.5), np.float64)

    weighted = np.concatenate([pool.vectors * np.sqrt(chars, dtype=np.float32)[:, None], pool.vectors[:1] * 0])

    def beside(steps: list[tuple[Positions, Column]]) -> Floats:
        return sum((weighted[positions] * near.astype(np.float32)[:, None] for positions, near in steps), weighted[:-1])

    own, neighbours = standard(pool.vectors), talk.earlier[:2] + talk.later[:2]
    close = np.maximum(own, 0)
    typical = pool.vectors @ pool.vectors[embedded].mean(axis=0)
    return {
        "meaning": own,
        "meaning_prompt": at(close, pool.prompt),
        "meaning_previous": at(own, pool.before) * talk.earlier[0][1],
        "meaning_with_previous": standard(beside(talk.earlier[:1])),
        "meaning_with_neighbours": standard(beside(neighbours)),
        "meaning_earlier": talk.best(close, talk.earlier, 0.9),
        "meaning_of_neighbours": np.mean([at(own, positions) * near for positions, near in neighbours], axis=0),
        "typical": np.where(embedded, (typical - typical[embedded].mean()) / max(typical[embedded].std(), 0.02), 0),
    }


def _of_time(talk: Talk, question: Question) -> Signals:
    if question.period is None:
        return {}
    early, late = question.period.start.timestamp() - talk.seconds, talk.seconds - question.period.end.timestamp()
    # People tell of a thing for some days after it happened.
    return {"period": np.exp(-np.maximum(early, 0) / (2 * _DAY) - np.maximum(late, 0) / (7 * _DAY))}


def second_signals(pool: Pool, talk: Talk, first: Column, read: Collection[int], logits: list[float]) -> Signals:
    """With the reranker's verdicts on the candidates that it `read`."""
    verdict, was_read = np.zeros(len(first)), np.zeros(len(first))
    verdict[list(read)], was_read[list(read)] = (np.array(logits) - np.median(logits)) / 2, 1
    good = np.maximum(verdict, 0)
    return {
        "first": first,
        "read": was_read,
        "verdict": verdict,
        "verdict_prompt": at(good, pool.prompt),
        "verdict_asked": talk.best(good * pool.asks, talk.earlier, 0.85),
        "verdict_earlier": talk.best(good, talk.earlier, 0.8),
        "verdict_later": talk.best(good, talk.later, 0.8),
        "asks": pool.asks * 1.0,
    }
