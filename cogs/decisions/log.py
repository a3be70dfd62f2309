"""The decision log. History is worked out when it is read, from only the decisions that the reader may see."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bot.access.scope import Person, Scope
from bot.app import App
from bot.language.markdown import excerpt
from bot.language.terms import announces_change, term_ids, words
from bot.messages import Message
from bot.models.encoder import Floats
from bot.storage.archive import message_from, qualified
from bot.storage.provenance import SourceGone

_SAME_TOPIC, _SAME_IF_CHANGED, _ABOUT = 0.85, 0.6, 0.55  # likenesses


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

    async def forget_proposals(self, message: Message) -> None:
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

    async def read(self, scope: Scope, person: Person) -> list[Decision]:
        """Newest first, less those that were struck out and those that this person disputes."""
        await self._derive_recorded(scope)
        rows = await self._db.rows(
            f"""
            SELECT {qualified("m")}, derived_id, topic, outcome, changes, embedding,
                   EXISTS (SELECT FROM decision_marks WHERE message_id = m.id AND mark = 'disputed')
            FROM decisions d JOIN derived ON derived.id = derived_id JOIN messages m ON m.id = message_id
            WHERE channel_ids <@ %s::bigint[] AND NOT EXISTS (
                SELECT FROM decision_marks JOIN accounts a USING (person_id)
                WHERE message_id = m.id AND (mark = 'struck' OR mark = 'disputed' AND a.id = %s)
            ) AND NOT (by_hand AND EXISTS (SELECT FROM decisions WHERE message_id = m.id AND NOT by_hand))
            ORDER BY m.id DESC, d.id
            """,
            [scope.sql, person.id],
        )
        return [
            Decision(message_from(row), record, topic, outcome, changes, _unpacked(vector), disputed)
            for *row, record, topic, outcome, changes, vector, disputed in rows
        ]

    async def about(self, decisions: list[Decision], topic: str) -> list[Decision]:
        wanted, vector = set(term_ids(topic)), await self._app.models.local.question(topic.lower())
        return [
            decision
            for decision in decisions
            if 2 * len(wanted.intersection(term_ids(f"{decision.topic} {decision.outcome} {decision.message.text}")))
            > len(wanted)
            or decision.vector @ vector >= _ABOUT
        ]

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


def _unpacked(vector: bytes) -> Floats:
    return np.frombuffer(vector, np.float16).astype(np.float32)


def histories(found: list[Decision], among: list[Decision]) -> Iterator[History]:
    """Each found decision with what it replaced and what replaced it, once."""
    told: set[Decision] = set()
    vectors = np.array([decision.vector for decision in among])
    for decision in found:
        if decision not in told:
            likenesses = vectors @ decision.vector
            near = [(among[at], likenesses[at]) for at in np.flatnonzero(likenesses >= _SAME_IF_CHANGED)]
            line = [other for other, likeness in near if other not in told and _same_matter(decision, other, likeness)]
            told.update(line)
            # Saying the same again changes nothing: the first to say it stands.
            older = [*(words(step.outcome) for step in line[1:]), None]
            yield [step for step, outcome in zip(line, older, strict=True) if words(step.outcome) != outcome]


def _same_matter(one: Decision, other: Decision, likeness: float) -> bool:
    if one is other or one.message.id == other.message.id or one.message.server_id != other.message.server_id:
        return one is other
    newer = max(one, other, key=lambda decision: decision.message.id)
    ours, theirs = set(term_ids(one.topic)), set(term_ids(other.topic))
    # "Price of the Pro plan" and "price of the Team plan" are very alike, and each has a word that the other lacks.
    rivals = bool(ours - theirs and theirs - ours)
    return (likeness >= _SAME_TOPIC and not rivals) or (newer.changes and (likeness >= _SAME_TOPIC or not rivals))
