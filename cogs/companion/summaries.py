"""Summaries of a channel, and profiles, which are summaries of one willing person's messages in a channel.

Each covers one period of one channel, so that a deletion costs one period and a hidden channel hides only itself.
"""

import asyncio
import logging
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from psycopg.types.json import Jsonb
from pydantic import BaseModel

from bot.access.scope import Place, Scope
from bot.answering.extraction import extract, in_batches
from bot.app import App
from bot.cog import Cog
from bot.contracts import Point
from bot.files import prompt
from bot.language.terms import words
from bot.messages import Message, first_id_at
from bot.models.meter import charging
from bot.models.providers import ModelFailed
from bot.storage.archive import COLUMNS, message_from
from bot.storage.provenance import SourceGone
from bot.turn import Passage, Request
from cogs.companion.choices import SUMMARY_HOURS, SUMMARY_MESSAGES

log = logging.getLogger(__name__)

PERIODS = 3  # the latest are kept, of each subject
_MOST_MESSAGES, _MOST_CHARACTERS = 300, 30_000  # read at once, and in a period
_MOST_POINTS, _MOST_READ = 6, 60  # in a period, and in a profile
_FEWEST_BY_AGE = 5
_STILL_OF_INTEREST = timedelta(days=30)  # a channel silent for longer is summed up only on request
_AT_A_TIME = 10
_SECONDS_AFTER_A_FAILURE = 1800
_REBUILD = "companion_summary:"  # and the server, as only its own process knows which options hold in a channel

_ITS = "channel_id = %(channel_id)s AND coalesce(consent_id, 0) = %(consent_id)s"
# A person's messages are read once, for all their channels.
_WAITING = f"""
    WITH subject AS (
        SELECT nth, channel, account, up_to FROM unnest(%s::bigint[], %s::bigint[], %s::bigint[]) WITH ORDINALITY
            AS given (channel, consent, account, nth)
        LEFT JOIN companion_cleared ON channel_id = channel AND consent = 0,
        LATERAL (
            SELECT greatest(0, max(last_id), before) FROM companion_summaries
            WHERE channel_id = channel AND coalesce(consent_id, 0) = consent
        ) covered (up_to)
    ), theirs AS MATERIALIZED (
        SELECT account, channel_id AS channel, ids
        FROM (SELECT account, min(up_to) AS up_to FROM subject WHERE account <> 0 GROUP BY 1) person, LATERAL (
            SELECT channel_id, (array_agg(id ORDER BY id DESC))[:{_MOST_MESSAGES}] AS ids FROM messages
            WHERE author_id = account AND id > up_to AND text <> '' AND NOT forwarded GROUP BY 1
        ) posted
    )
    SELECT nth, up_to, waiting.* FROM subject LEFT JOIN theirs USING (account, channel), LATERAL (
        SELECT count(*), min(id), max(id) AS newest FROM (
            (
                SELECT id FROM messages WHERE channel_id = channel AND id > up_to AND text <> '' AND account = 0
                ORDER BY id DESC LIMIT {_MOST_MESSAGES}
            ) UNION ALL SELECT id FROM unnest(ids) id WHERE id > up_to
        ) latest HAVING count(*) > 0
    ) waiting ORDER BY newest DESC
"""


class Noted(BaseModel):
    message: int
    text: str


@dataclass(frozen=True)
class Subject:
    server_id: int
    channel_id: int
    consent_id: int = 0  # for a profile
    account_id: int = 0

    @property
    def place(self) -> Place:
        return Place(self.server_id, self.channel_id, private=False)


@dataclass(frozen=True)
class Waiting:
    """Messages that are newer than their subject's summaries."""

    subject: Subject
    after: int
    count: int
    oldest: int
    newest: int


class Summaries:
    def __init__(self, app: App, cog: Cog) -> None:
        self._app, self._db, self._cog = app, app.db, cog
        self._making = asyncio.Lock()  # so that a period is paid for once
        self._resting: dict[Subject, float] = {}

    async def read(self, scope: Scope, account_id: int = 0, *, periods: int = PERIODS) -> list[Point]:
        """Of the scope's channels or, with an account, of that person's profile there. The newest period is first."""
        rows = await self._db.rows(
            """
            SELECT derived_id, points FROM (
                SELECT derived_id, points, last_id, rank() OVER (PARTITION BY channel_id ORDER BY last_id DESC)
                FROM companion_summaries JOIN derived d ON d.id = derived_id
                LEFT JOIN companion_consents c ON c.id = consent_id LEFT JOIN accounts a USING (person_id)
                WHERE channel_id = ANY(%(scope)s::bigint[]) AND channel_ids <@ %(scope)s::bigint[]
                  AND (a.id = %(account)s OR consent_id IS NULL AND %(account)s = 0)
            ) readable WHERE rank <= %(periods)s ORDER BY last_id DESC LIMIT %(most)s
            """,
            {"scope": scope.sql, "account": account_id, "periods": periods, "most": _MOST_READ},
        )
        noted = [(record, Noted(**point)) for record, points in rows for point in points][:_MOST_READ]
        messages = {m.id: m for m in await self._app.archive.messages(scope, [one.message for _, one in noted])}
        return [Point("highlight", n.text, messages[n.message], record) for record, n in noted if n.message in messages]

    async def passages(self, request: Request, channel_ids: Iterable[int]) -> list[Passage]:
        """Each point leads to the message behind it."""
        scope, passages = request.scope.narrowed(set(channel_ids)), []
        names = await self._app.reader.channel_names(scope)
        for point in await self.read(scope):
            where = {"channel": names[point.message.channel_id].name, "date": request.day(point.message.sent_at)}
            label = self._cog.say(request.locale, "labels.summary", **where)
            passages.append(Passage(label, point.text, message=point.message, record=point.record))
        return passages

    async def profiled(self, server_ids: Sequence[int], account_id: int = 0, since: int = 0) -> list[Subject]:
        """Each channel in which someone who opted in, or this one person, has written."""
        query = """
            SELECT c.server_id, channel_id, c.id, a.id FROM companion_consents c JOIN accounts a USING (person_id),
            LATERAL (SELECT DISTINCT channel_id FROM messages WHERE author_id = a.id AND id > %s) posted
            JOIN channels ON channels.id = channel_id
            WHERE c.server_id = ANY(%s::bigint[]) AND channels.server_id = c.server_id AND %s IN (0, a.id)
        """
        return [Subject(*row) for row in await self._db.rows(query, [since, list(server_ids), account_id])]

    async def waiting(self, subjects: Sequence[Subject]) -> list[Waiting]:
        """Of those where the cog may work, the most recently active first."""
        subjects = [subject for subject in subjects if self._may_read(subject)]
        columns = [[getattr(s, name) for s in subjects] for name in ("channel_id", "consent_id", "account_id")]
        return [Waiting(subjects[nth - 1], *rest) for nth, *rest in await self._db.rows(_WAITING, columns)]

    async def refresh(self) -> None:
        """Sums up what is due by its count or its age, on this process's servers."""
        app, now = self._app, time.monotonic()
        servers = [*{id_ for id_, _ in app.options.chosen(self._cog.switch)} & app.directory.servers.keys()]
        if not (servers and app.models.extraction):
            return
        since, readable = first_id_at(datetime.now(UTC) - _STILL_OF_INTEREST), self._read_by_bot(servers)
        channels = await self._db.rows(
            "SELECT server_id, id FROM channels WHERE id = ANY(%s::bigint[]) AND %s < "
            "(SELECT id FROM messages WHERE channel_id = channels.id ORDER BY channel_id DESC, id DESC LIMIT 1)",
            [readable.sql, since],
        )
        self._resting = {subject: until for subject, until in self._resting.items() if until > now}
        subjects = [*(Subject(*row) for row in channels), *await self.profiled(servers, since=since)]
        awake = [subject for subject in subjects if subject not in self._resting and subject.channel_id in readable]
        for waiting in [w for w in await self.waiting(awake) if w.newest > since and self._is_due(w)][:_AT_A_TIME]:
            try:
                with suppress(SourceGone), charging(self._cog.name, waiting.subject.server_id):
                    await self.make(waiting.subject, waiting.after + 1, waiting.newest)
            except ModelFailed as failure:
                log.warning("A summary of channel %s could not be made. %s", waiting.subject.channel_id, failure)
                self._resting[waiting.subject] = now + _SECONDS_AFTER_A_FAILURE

    async def rebuild(self) -> None:
        """Makes again, from what remains, each period that has lost a message."""

        async def work(lost: dict[str, Any]) -> None:
            subject = Subject(**lost["subject"])
            newer = f"SELECT count(*) FROM companion_summaries WHERE {_ITS} AND first_id > %(last)s"
            if await self._db.value(newer, lost["subject"] | lost) < PERIODS and self._app.models.extraction:
                with charging(self._cog.name, subject.server_id):
                    await self.make(subject, lost["first"], lost["last"])

        directory, due = self._app.directory, "SELECT DISTINCT kind FROM cleanups WHERE derived_id IS NULL"
        for kind in await self._db.column(f"{due} AND starts_with(kind, %s)", [_REBUILD]):
            if directory.current and directory.shards.owns(int(kind.removeprefix(_REBUILD))):
                await self._app.provenance.clean_up(kind, work)

    async def make(self, subject: Subject, first: int, last: int) -> None:
        """Sums up those of these messages that no summary covers. Raises ModelFailed and SourceGone."""
        async with self._making:
            messages = await self._uncovered(subject, first, last) if self._may_read(subject) else []
            for period in _periods(messages):
                scope, task = Scope(frozenset([subject.channel_id])), "profile" if subject.consent_id else "summary"
                extracted = await extract(self._app, scope, period, prompt(f"companion_{task}"))
                points = [
                    {"message": message.id, "text": text}
                    for noted in extracted.items("points", Noted)
                    if (message := extracted.message(noted.message)) and words(text := extracted.line(noted.text))
                ]
                await self._keep(subject, period, points[:_MOST_POINTS])

    async def clear(self, scope: Scope, before: int) -> int:
        """Deletes the channels' summaries, which then start afresh from `before`. Returns how many had any."""
        async with self._making, self._db.transaction():
            await self._db.run(
                "INSERT INTO companion_cleared SELECT id, %s FROM channels WHERE id = ANY(%s::bigint[]) "
                "ON CONFLICT (channel_id) DO UPDATE SET before = excluded.before",
                [before, scope.sql],
            )
            query = "DELETE FROM companion_summaries WHERE channel_id = ANY(%s::bigint[]) AND consent_id IS NULL"
            return len(set(await self._db.column(f"{query} RETURNING channel_id", [scope.sql])))

    async def reopen(self, scope: Scope) -> None:
        """Undoes `clear`, so that earlier messages may be summed up again."""
        query = "UPDATE companion_cleared SET before = 0 WHERE channel_id = ANY(%s::bigint[]) AND before > 0"
        await self._db.run(query, [scope.sql])

    async def _uncovered(self, subject: Subject, first: int, last: int) -> list[Message]:
        rows = await self._db.rows(
            f"""
            SELECT {COLUMNS} FROM messages m
            WHERE channel_id = %(channel_id)s AND id BETWEEN %(first)s AND %(last)s AND text <> ''
              AND NOT EXISTS (SELECT FROM companion_summaries WHERE {_ITS} AND m.id BETWEEN first_id AND last_id)
              AND CASE WHEN %(consent_id)s = 0
                THEN NOT EXISTS (SELECT FROM companion_cleared c WHERE c.channel_id = m.channel_id AND m.id < before)
                ELSE author_id = %(account_id)s AND NOT forwarded
                  AND EXISTS (SELECT FROM companion_consents WHERE id = %(consent_id)s)
              END
            ORDER BY id DESC LIMIT {_MOST_MESSAGES}
            """,
            {**asdict(subject), "first": first, "last": last},
        )
        return [message_from(row) for row in rows]

    async def _keep(self, subject: Subject, period: list[Message], points: list[dict[str, Any]]) -> None:
        span = {"first": period[0].id, "last": period[-1].id}
        async with self._db.transaction():
            consent = "SELECT true FROM companion_consents WHERE id = %s FOR SHARE"
            if subject.consent_id and not await self._db.value(consent, [subject.consent_id]):
                raise SourceGone  # they changed their mind while the model wrote
            record = await self._app.provenance.derive(period)
            lost = {"subject": asdict(subject), **span}
            await self._app.provenance.after(record, f"{_REBUILD}{subject.server_id}", lost)
            await self._db.run(
                "INSERT INTO companion_summaries VALUES (%s, %s, nullif(%s, 0), %s, %s, %s)",
                [record, subject.channel_id, subject.consent_id, *span.values(), Jsonb(points)],
            )
            older = f"SELECT derived_id FROM companion_summaries WHERE {_ITS} ORDER BY last_id DESC OFFSET {PERIODS}"
            await self._db.run(f"DELETE FROM derived WHERE id IN ({older})", asdict(subject))

    def _may_read(self, subject: Subject) -> bool:
        return self._cog.is_on(subject.place) and not self._app.gate.is_blocked(subject.place)

    def _read_by_bot(self, server_ids: Iterable[int]) -> Scope:
        readable = set[int]()
        for server in (self._app.directory.servers[id_] for id_ in server_ids):
            channels = server.read_by_bot()
            readable.update(channels, *(server.threads.get(id_, ()) for id_ in channels))
        return Scope(frozenset(readable))

    def _is_due(self, waiting: Waiting) -> bool:
        count, hours = (self._app.options.get(o, waiting.subject.place) for o in (SUMMARY_MESSAGES, SUMMARY_HOURS))
        is_old = hours > 0 and waiting.oldest < first_id_at(datetime.now(UTC) - timedelta(hours=hours))
        return 0 < count <= waiting.count or (is_old and waiting.count >= _FEWEST_BY_AGE)


def _periods(newest_first: list[Message]) -> list[list[Message]]:
    """As many of the latest as are kept, oldest first."""
    latest = in_batches(newest_first, _MOST_CHARACTERS)[:PERIODS]
    return [period[::-1] for period in reversed(latest)]
