"""Finds messages by their words, with BM25. Its statistics come from the scope alone, so they reveal nothing."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from bot.language.terms import term_ids, word_terms, words
from bot.models.embedding import LocalEmbedder
from bot.storage.database import Database
from cogs.corpus.search.among import Among

_MOST_TERMS = 40
_MOST_RESPELLED, _NEEDS_NO_RESPELLING = 2, 16  # words; with so many terms, a slip in one hardly counts
_RESPELLED_WEIGHT = 0.7
_POSTING = np.dtype([("id", ">i8"), ("length", ">i2")])
_BY_AUTHOR = "message_id IN (SELECT id FROM messages WHERE author_id = ANY(%(authors)s::bigint[]))"


@dataclass(frozen=True)
class Term:
    id: int
    spellings: frozenset[int]  # the term itself or, if nobody wrote it, those that are one slip away
    weight: float
    postings: NDArray[np.void]


def saturation(lengths: NDArray[np.generic]) -> NDArray[np.float64]:
    """BM25 for a term that occurs once, with k1 = 1.2, b = 0.4 and a usual length of 12 terms."""
    return 2.2 / (1 + 1.2 * (0.6 + 0.4 * lengths.astype(np.float64) / 12))


class Words:
    def __init__(self, db: Database, dictionary: LocalEmbedder, most_postings: int) -> None:
        """A question's terms share `most_postings`. Of a term with more than its share, the newest are read."""
        self._db, self._dictionary, self._most = db, dictionary, most_postings

    async def terms(self, among: Among, topic: str, archived: int) -> list[Term]:
        """`archived` counts the messages in scope."""
        wanted = list(dict.fromkeys(term for chunk in topic.split() for term in sorted(term_ids(chunk))))[:_MOST_TERMS]
        most = self._most // min(max(len(wanted), 2), 20)
        postings = await self._postings(among, wanted, most)
        typed = words(topic) if len(wanted) < _NEEDS_NO_RESPELLING else []
        unknown = [word for word in typed if _could_be_mistyped(word) and word_terms(word)[0] not in postings]
        # "Launch" is no slip for "lunch".
        unknown = sorted(set(unknown) - await self._dictionary.common(unknown)) if unknown else []
        slips = {
            word_terms(word)[0]: _terms_of(_one_letter_away(word))
            for word in sorted(unknown, key=len)[-_MOST_RESPELLED:]
        }
        postings |= await self._postings(among, set[int]().union(*slips.values()) - set(wanted), most)
        terms = []
        for term in wanted:
            spellings = frozenset((slips.get(term, set()) - set(wanted) | {term}) & postings.keys())
            found = np.concatenate([np.empty(0, _POSTING), *(postings[one] for one in spellings)])
            count = len(found) * (2 if len(found) >= most else 1)
            rarity = math.log(1 + (max(archived - count, 0) + 0.5) / (count + 0.5))
            terms.append(Term(term, spellings, rarity * (_RESPELLED_WEIGHT if term in slips else 1), found))
        return terms

    async def best(self, among: Among, terms: list[Term], count: int) -> list[int]:
        """Like `best_of`, among fewer messages than the terms were read for, so reaching further back."""
        postings = await self._postings(among, {one for term in terms for one in term.spellings}, self._most)
        narrowed = [Term(one, t.spellings, t.weight, postings[one]) for t in terms for one in t.spellings & {*postings}]
        return best_of(narrowed, count)

    async def best_already_read(self, among: Among, terms: list[Term], count: int) -> list[int]:
        """Like `best`, and much quicker for being content with the postings that the terms have."""
        (first, last), theirs = among.ids, None
        if among.authors:
            query = f"SELECT string_agg(int8send(id), '' ORDER BY id) FROM messages WHERE {among.where('id')}"
            theirs = np.frombuffer(await self._db.value(query, among.arguments) or bytes(8), ">i8").astype(np.int64)
        narrowed = []
        for term in terms:
            ids = term.postings["id"].astype(np.int64)
            fits = (first <= ids) & (ids <= last)
            if theirs is not None:
                fits &= theirs[np.searchsorted(theirs, ids) % len(theirs)] == ids
            narrowed.append(replace(term, postings=term.postings[fits]))
        return best_of(narrowed, count)

    async def threads(self, among: Among, terms: list[Term], count: int) -> list[int]:
        """The first message of each thread whose title fits best."""
        query = f"""
            SELECT opening.id FROM (
                SELECT id, (SELECT count(*) FROM unnest(terms) term WHERE term = ANY(%(terms)s::bigint[])) AS shared
                FROM channels WHERE terms && %(terms)s::bigint[] AND id + 0 = ANY(%(scope)s::bigint[])
                ORDER BY shared DESC, id DESC LIMIT %(count)s
            ) thread, LATERAL (
                SELECT id FROM messages WHERE channel_id = thread.id AND text <> '' AND {among.where("id")}
                ORDER BY channel_id, id LIMIT 1
            ) opening
        """
        return await self._db.column(query, {**among.arguments, "terms": [term.id for term in terms], "count": count})

    async def _postings(self, among: Among, terms: Collection[int], most: int) -> dict[int, NDArray[np.void]]:
        if not terms:
            return {}
        query = f"""
            SELECT wanted.term, packed FROM unnest(%(terms)s::bigint[]) AS wanted (term), LATERAL (
                SELECT string_agg(int8send(message_id) || int2send(length), '') AS packed FROM (
                    SELECT message_id, length FROM postings
                    WHERE term = wanted.term AND {among.where("message_id", _BY_AUTHOR)}
                    ORDER BY message_id DESC LIMIT %(most)s
                ) newest
            ) found WHERE packed IS NOT NULL
        """
        rows = await self._db.rows(query, {**among.arguments, "terms": list(terms), "most": most})
        return {term: np.frombuffer(packed, _POSTING) for term, packed in rows}


def best_of(terms: list[Term], count: int) -> list[int]:
    """The ids with the highest scores. The newer wins a tie."""
    if not any(len(term.postings) for term in terms):
        return []
    ids = np.concatenate([term.postings["id"][::-1].astype(np.int64) for term in terms])
    gains = np.concatenate([term.weight * saturation(term.postings["length"][::-1]) for term in terms])
    order = ids.argsort(kind="stable")  # each term's ids are in order already, which this sort makes use of
    ids, gains = ids[order], gains[order]
    starts = np.flatnonzero(np.diff(ids, prepend=-1))
    scores = np.add.reduceat(gains, starts)
    last = -min(count, len(scores))
    enough = np.flatnonzero(scores >= np.partition(scores, last)[last])  # so that only these need sorting
    best = enough[scores[enough].argsort(kind="stable")[::-1][:count]]
    return [int(id_) for id_ in ids[starts[best]]]


def _could_be_mistyped(word: str) -> bool:
    """A slip in a short word, or in a code, usually makes another real one."""
    return 5 <= len(word) <= 20 and word.isascii() and word.isalpha() and bool(word_terms(word))


def _one_letter_away(word: str) -> set[str]:
    """The word, and it with a letter lost, added, changed or swapped. The first letter is seldom the wrong one."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    near = {head + letter + tail[lost:] for head, tail in cuts for letter in ("", *ascii_lowercase) for lost in (0, 1)}
    return near | {head + tail[1::-1] + tail[2:] for head, tail in cuts}


def _terms_of(spellings: Collection[str]) -> set[int]:
    return {term for spelling in spellings for term in word_terms(spelling)}
