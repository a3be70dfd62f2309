"""Remembered turns. Each derives from all that is behind its answer, and is recalled only while that is readable."""

import re
from dataclasses import dataclass
from datetime import datetime

from bot.app import App
from bot.language.markdown import excerpt
from bot.storage.provenance import SourceGone
from bot.turn import Earlier, Reply, Request

RECENT = 3  # turns are recalled word for word
COMPACTED_AT_ONCE = 4
MOST_SOURCES = 2000  # past this, answers are left out of a recollection, as each would inherit them all
_CITATION = re.compile(r" ?\[\[\d+\]\]\(<[^>]*>\)")

_COLUMNS = "derived_id, a.id, channel_id, private, question, subject, asked_at, ends"
_READABLE = """
    turns JOIN derived ON derived.id = derived_id JOIN accounts a USING (person_id) LEFT JOIN LATERAL (
        SELECT d.id AS record, text FROM turn_answers t JOIN derived d ON d.id = t.derived_id
        WHERE turn = turns.derived_id AND d.channel_ids <@ %(scope)s::bigint[]
    ) apart ON true
    WHERE channel_ids <@ %(scope)s::bigint[] AND asked_at > now() - %(days)s * interval '1 day'
"""
_THEIRS_HERE = "a.id = %(account)s AND channel_id = %(channel)s AND private = %(private)s"


@dataclass(frozen=True)
class Turn:
    record: int
    account_id: int
    channel_id: int
    private: bool
    question: str
    subject: str
    asked_at: datetime
    ends: bool  # its conversation
    answer: str = ""
    answer_record: int | None = None  # if the answer is kept apart

    @property
    def records(self) -> list[int]:
        return [self.record, *filter(None, [self.answer_record])]


@dataclass(frozen=True)
class Summary:
    record: int
    last_turn: int
    text: str
    announced: bool
    has_answers: bool


class Turns:
    def __init__(self, app: App, days: float) -> None:
        self._app, self._db, self._days = app, app.db, days

    async def add(self, request: Request, reply: Reply) -> int:
        """Raises SourceGone. An answer that drew on derived records is kept only if the model wrote it in a DM."""
        person_id, place = await self._app.archive.people.id_of(request.person), request.place
        subject = " ".join(filter(None, (request.earlier.subject[:300], reply.answers)))
        answer = excerpt(" ".join(_CITATION.sub("", reply.text).split()), "", 300)
        is_of_use = bool((reply.sources or reply.written) and self._app.chat(place))  # only a model reads it
        async with self._db.transaction():
            if await self._db.value("SELECT true FROM deleted_messages WHERE id = %s", [request.id]):
                raise SourceGone  # the question was deleted while it was being answered
            owner = request.person if place.private else None
            record = await self._app.provenance.derive(reply.sources, request.earlier.continues, owner)
            row = [record, person_id, place.channel_id, place.private, request.id, reply.answers, subject]
            row.append(answer if is_of_use and not reply.records else "")
            await self._db.run("INSERT INTO turns VALUES (%s, %s, %s, %s, %s, %s, %s, %s)", row)
            if reply.records and reply.written and request.place.is_dm:
                apart = await self._app.provenance.derive([], [record, *reply.records])
                await self._db.run("INSERT INTO turn_answers VALUES (%s, %s, %s)", [apart, record, answer])
        return record

    async def latest(self, request: Request, count: int, *, closed: bool = False) -> list[Turn]:
        """Of this person in this place, oldest first. With `closed`, from before their last `/new` too."""
        which = _THEIRS_HERE + " AND NOT closed" * (not closed)
        return (await self._read(request, f"{which} ORDER BY 1 DESC LIMIT {count}"))[::-1]

    async def replied_to(self, request: Request) -> list[Turn]:
        """The turn, anyone's, whose answer the request replies to."""
        here = "channel_id = %(channel)s AND (NOT private OR a.id = %(account)s AND %(private)s)"
        return await self._read(request, f"request_id = %(id)s AND {here}", id=request.follows)

    async def question(self, request: Request, record: int) -> Turn | None:
        """For a button: the turn if it is the person's own, or was asked in public where they are."""
        mine = "channel_id = %(channel)s AND (a.id = %(account)s OR NOT private)"
        query = f"SELECT {_COLUMNS} FROM turns JOIN accounts a USING (person_id) WHERE derived_id = %(id)s AND {mine}"
        rows = await self._db.rows(query, {**self._arguments(request), "id": record})
        return Turn(*rows[0]) if rows else None

    async def summary(self, request: Request, turns: list[Turn]) -> Summary | None:
        """The latest that ends at one of the turns or, in a DM, at any turn there."""
        rows = await self._db.rows(
            f"""
            SELECT s.derived_id, last_turn, text, announced, has_answers
            FROM turn_summaries s JOIN derived ON derived.id = s.derived_id
            JOIN turns ON turns.derived_id = last_turn JOIN accounts a USING (person_id)
            WHERE channel_ids <@ %(scope)s::bigint[] AND asked_at > now() - %(days)s * interval '1 day'
              AND {_THEIRS_HERE if request.place.is_dm else "last_turn = ANY(%(turns)s::bigint[])"}
            ORDER BY last_turn DESC LIMIT 1
            """,
            self._arguments(request) | {"turns": [turn.record for turn in turns]},
        )
        return Summary(*rows[0]) if rows else None

    async def recollection(self, request: Request, turns: list[Turn], subject: str) -> Earlier:
        """The recent turns, and those that no summary covers yet, come word for word."""
        summary, answered = await self.summary(request, turns), turns[-RECENT:]
        continues = (turns[-1].record,) if subject else ()
        turns = [turn for turn in turns if turn in answered or not summary or turn.record > summary.last_turn]
        records = [record for turn in answered for record in turn.records]
        records += [summary.record] if summary and summary.has_answers else []
        sources = await self._app.provenance.messages_behind(request.scope, records) if records else []
        if len(sources) > MOST_SOURCES:
            answered, sources = [], []
            summary = None if summary and summary.has_answers else summary
        lines = [f"Earlier: {summary.text}"] if summary and summary.text else []
        for turn in turns[-RECENT - COMPACTED_AT_ONCE :]:
            lines.append(f"They asked: {excerpt(' '.join(turn.question.split()), '', 150)}")
            lines += [f"You said: {turn.answer}"] * (turn in answered and bool(turn.answer))
        return Earlier(subject, "\n".join(lines), tuple(sources), continues)

    async def close(self, request: Request) -> None:
        theirs = """
            SELECT derived_id FROM turns JOIN accounts a USING (person_id)
            WHERE a.id = %(account)s AND channel_id = %(channel)s AND NOT closed
        """
        query = f"UPDATE turns SET closed = true, ends = derived_id >= ALL({theirs}) WHERE derived_id IN ({theirs})"
        await self._db.run(query, self._arguments(request))

    async def forget(self, request: Request, *, everywhere: bool) -> int:
        """Returns how many turns went."""
        where = "a.id = %(account)s" + " AND channel_id = %(channel)s" * (not everywhere)
        return await self._delete(f"turns JOIN accounts a USING (person_id) WHERE {where}", self._arguments(request))

    async def forget_requests(self, ids: tuple[int, ...]) -> None:
        await self._delete("turns WHERE request_id = ANY(%(ids)s::bigint[])", {"ids": list(ids)})

    async def forget_channel(self, channel_id: int) -> None:
        await self._delete("turns WHERE channel_id = %(id)s", {"id": channel_id})

    async def expire(self) -> None:
        await self._delete("turns WHERE asked_at <= now() - %(days)s * interval '1 day'", {"days": self._days})
        cutoffs = self._app.retention.cutoffs(await self._db.column("SELECT DISTINCT channel_id FROM turns"))
        expired = "turns WHERE channel_id = %(id)s AND request_id < %(first)s"
        for channel_id, first_id in cutoffs.items():
            await self._delete(expired, {"id": channel_id, "first": first_id})

    async def _delete(self, rows: str, arguments: dict[str, object]) -> int:
        return await self._db.run(f"DELETE FROM derived WHERE id IN (SELECT derived_id FROM {rows})", arguments)

    async def _read(self, request: Request, condition: str, **more: object) -> list[Turn]:
        query = f"SELECT {_COLUMNS}, coalesce(apart.text, answer), apart.record FROM {_READABLE} AND {condition}"
        return [Turn(*row) for row in await self._db.rows(query, self._arguments(request) | more)]

    def _arguments(self, request: Request) -> dict[str, object]:
        place = request.place
        where = {"account": request.person.id, "channel": place.channel_id, "private": place.private}
        return {"scope": request.scope.sql, "days": self._days, **where}
