"""The decision log. History is worked out when it is read, from only the decisions that the reader may see."""

import asyncio
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from bot.access.scope import Person, Scope
from bot.app import App
from bot.language.locales import DEFAULT, LOCALES, function_words, locale_of
from bot.language.markdown import excerpt
from bot.language.periods import Period, ids_in
from bot.language.terms import announces_change, fold, stem, term_ids, words
from bot.messages import Message
from bot.models.encoder import Floats
from bot.storage.archive import message_from, qualified
from bot.storage.provenance import SourceGone

_TRANSLATED, _SAME_IF_CHANGED, _ABOUT = 0.8, 0.6, 0.55  # likenesses
_SMALL_WORDS = {locale: frozenset(map(fold, function_words(locale))) for locale in LOCALES}


@dataclass(frozen=True, eq=False)
class Decision:
    message: Message
    record: int
    topic: str  # empty for one that was recorded by hand
    outcome: str
    changes: bool
    vector: Floats
    disputed: bool


History = list[Decision]  # newest first


class DecisionLog:
    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db

    async def add(self, record: int, message: Message, topic: str, outcome: str, *, changes: bool) -> None:
        """One with no topic is taken to be recorded by hand."""
        vector = await self._app.models.local.question((topic or outcome).lower())
        await self._db.run(
            "INSERT INTO decisions (derived_id, message_id, by_hand, topic, outcome, changes, embedding) "
            "VALUES (%s, %s, %s, %s, %s, %s, %s)",
            [record, message.id, not topic, topic, outcome, changes, vector.astype(np.float16).tobytes()],
        )

    async def unread(self, message_ids: Collection[int]) -> None:
        """Drops what the model made of these messages before."""
        await self._db.run(
            "DELETE FROM decisions WHERE message_id = ANY(%s::bigint[]) AND NOT by_hand", [[*message_ids]]
        )

    async def still_proposed(self, message: Message, proposal: Message | None) -> bool:
        """Notes the proposal. A decision whose proposal was deleted stays out, however often it is read again."""
        if proposal:
            query = "INSERT INTO decision_proposals VALUES (%s, %s) ON CONFLICT DO NOTHING"
            await self._db.run(query, [message.id, proposal.id])
        query = "SELECT true FROM decision_proposals JOIN deleted_messages ON id = proposal_id WHERE message_id = %s"
        return not await self._db.value(query, [message.id])

    async def reinstate(self, message: Message) -> None:
        await self._db.run("DELETE FROM decision_marks WHERE message_id = %s AND mark = 'struck'", [message.id])
        await self._db.run("DELETE FROM decision_proposals WHERE message_id = %s", [message.id])

    async def mark(self, message: Message, person: Person, mark: str) -> None:
        await self._db.run(
            "INSERT INTO decision_marks SELECT id, %s, %s FROM messages WHERE id = %s FOR KEY SHARE "
            "ON CONFLICT (message_id, person_id) DO UPDATE SET mark = excluded.mark",
            [await self._app.archive.people.id_of(person), mark, message.id],
        )

    async def unrecord(self, message: Message, person: Person) -> None:
        query = "DELETE FROM decision_marks WHERE message_id = %s AND person_id = %s"
        await self._db.run(query, [message.id, await self._app.archive.people.id_of(person)])
        await self._db.run("DELETE FROM decisions WHERE message_id = %s AND by_hand", [message.id])

    async def marks(self, message: Message) -> set[tuple[int, str]]:
        """With the account that made each."""
        query = "SELECT id, mark FROM decision_marks JOIN accounts USING (person_id) WHERE message_id = %s"
        return set(await self._db.rows(query, [message.id]))

    async def read(self, scope: Scope, person: Person, period: Period | None = None) -> list[Decision]:
        """Newest first, less those that were struck out and those that this person disputes."""
        await self._derive_recorded(scope)
        rows = await self._db.rows(
            f"""
            SELECT {qualified("m")}, derived_id, topic, outcome, changes, embedding,
                   EXISTS (SELECT FROM decision_marks WHERE message_id = m.id AND mark = 'disputed')
            FROM decisions d JOIN derived ON derived.id = derived_id JOIN messages m ON m.id = message_id
            WHERE NOT EXISTS (SELECT FROM unnest(channel_ids) c WHERE c <> ALL(%s::bigint[]))  -- as <@, but hashed
            AND d.message_id BETWEEN %s AND %s AND NOT EXISTS (
                SELECT FROM decision_marks JOIN accounts a USING (person_id)
                WHERE message_id = m.id AND (mark = 'struck' OR mark = 'disputed' AND a.id = %s)
            ) AND NOT (by_hand AND EXISTS (SELECT FROM decisions WHERE message_id = m.id AND NOT by_hand))
            ORDER BY m.id DESC, d.id
            """,
            [scope.sql, *ids_in(period), person.id],
        )
        return await asyncio.to_thread(list, map(_decision, rows))

    async def about(self, decisions: list[Decision], topic: str) -> list[Decision]:
        wanted, vector = set(term_ids(topic)), await self._app.models.local.question(topic.lower())

        def bears(decision: Decision) -> bool:
            shared = wanted.intersection(term_ids(f"{decision.topic} {decision.outcome} {decision.message.text}"))
            return 2 * len(shared) > len(wanted) or bool(decision.vector @ vector >= _ABOUT)

        return await asyncio.to_thread(list, filter(bears, decisions))

    async def _derive_recorded(self, scope: Scope) -> None:
        """A decision that was recorded by hand is its message's text, so it is derived again after an edit."""
        query = """
            SELECT message_id FROM decision_marks m WHERE mark = 'recorded'
            AND NOT EXISTS (SELECT FROM decisions WHERE message_id = m.message_id AND by_hand)
        """
        for message in await self._app.archive.messages(scope, await self._db.column(query)):
            with suppress(SourceGone):
                async with self._db.transaction():
                    await self._db.run("SELECT pg_advisory_xact_lock(4, 0)")
                    if message.id in await self._db.column(query):
                        await self._add_by_hand(message)

    async def _add_by_hand(self, message: Message) -> None:
        """If it is a reply, what it replies to is its proposal."""
        proposals = await self._app.archive.messages(Scope(frozenset([message.channel_id])), [message.reply_to or 0])
        if await self.still_proposed(message, next(iter(proposals), None)):
            record = await self._app.provenance.derive([message, *proposals])
            outcome = " → ".join(excerpt(said.text, "", 200) for said in (*proposals, message))
            await self.add(record, message, "", outcome, changes=announces_change(message.text))


def _decision(row: Sequence[Any]) -> Decision:
    *message, record, topic, outcome, changes, packed, disputed = row
    vector = np.frombuffer(packed, np.float16).astype(np.float32)
    return Decision(message_from(message), record, topic, outcome, changes, vector, disputed)


def histories(found: list[Decision], among: list[Decision]) -> Iterator[History]:
    """Each found decision with what it replaced and what replaced it, once."""
    wanted = set(found)
    for line in _lines(among[::-1]):
        if not wanted.isdisjoint(line):
            # Saying the same again changes nothing: the first to say it stands.
            yield (
                [next(same) for _, same in groupby(line, lambda step: words(step.outcome))][::-1] if line[1:] else line
            )


def _lines(oldest_first: list[Decision]) -> list[list[Decision]]:
    """A decision follows on from one with the same topic or, if it says that it changes one, from the likeliest."""
    vectors, subjects = np.array([d.vector for d in oldest_first]), [_subject(d.topic) for d in oldest_first]
    line_of: list[list[Decision]] = []
    by_subject: dict[tuple[int, frozenset[str]], list[Decision]] = {}
    for at, (decision, subject) in enumerate(zip(oldest_first, subjects, strict=True)):
        server_id = decision.message.server_id
        line = by_subject.get((server_id, subject)) if subject else None
        if line is None and decision.changes:
            likenesses = vectors[:at] @ decision.vector
            near = sorted(np.flatnonzero(likenesses >= _SAME_IF_CHANGED).tolist(), key=lambda n: -likenesses[n])
            near = [n for n in near if oldest_first[n].message.server_id == server_id]
            line = next((line_of[n] for n in near if _may_be_one(subject, subjects[n], likenesses[n])), None)
        if line is None or line[-1].message.id == decision.message.id:
            line = []
        line.append(decision)
        line_of.append(line)
        by_subject[server_id, subject] = line
    return list({id(line): line for line in line_of}.values())


@lru_cache(maxsize=1 << 14)
def _subject(topic: str) -> frozenset[str]:
    """Only its own language's small words are dropped: "pro" is one in Portuguese, and a plan in English."""
    small = _SMALL_WORDS[locale_of(topic, DEFAULT)]
    return frozenset(stem(word) for word in words(topic) if word not in small)


def _may_be_one(ours: frozenset[str], theirs: frozenset[str], likeness: float) -> bool:
    """Not if each has a word that the other lacks, as the Pro plan and the Team plan do, unless it is a translation."""
    return ours <= theirs or theirs <= ours or (ours.isdisjoint(theirs) and likeness >= _TRANSLATED)
