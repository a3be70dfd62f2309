"""The alerts, sealed, and the notices that wait to be sent."""

import asyncio
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import TypeAdapter

from bot.access.scope import Person
from bot.app import App
from bot.finance.contracts import Standing
from cogs.alerts.watch import Watch

MOST_EACH = 25
_TO_CONFIRM = "interval '15 minutes'"
_COLUMNS = "alerts.id, a.id, watch, locale, crossed, ended, unread_since, outage_told, of_saved_wallet"
_FROM = "alerts JOIN accounts a USING (person_id)"
_WATCH, _STANDING = TypeAdapter(Watch), TypeAdapter(Standing)

News = Literal["crossed", "ended", "outage", "restored"]


@dataclass(frozen=True)
class Alert:
    id: int
    owner: Person
    watch: Watch | None  # None if the key that sealed it is lost
    locale: str
    crossed: bool
    ended: bool
    unread_since: datetime | None
    outage_told: bool
    of_saved_wallet: bool


@dataclass(frozen=True)
class Notice:
    id: int
    news: News
    standing: Standing | None
    alert: Alert


class TooMany(Exception):
    pass


class Book:
    def __init__(self, app: App) -> None:
        self._db, self._people, self._seal = app.db, app.archive.people, app.seal

    async def draft(self, person: Person, locale: str, watches: dict[Watch, bool], saved: Collection[Watch]) -> str:
        """Each comes with whether it is crossed now. Returns what confirms them."""
        person_id, draft = await self._people.id_of(person), secrets.token_hex(8)
        query = """
            INSERT INTO alerts (person_id, draft, watch, locale, crossed, of_saved_wallet)
            VALUES (%s, %s, %s, %s, %s, %s)
        """
        async with self._db.transaction():
            for watch, crossed in watches.items():
                sealed = self._seal.close(_WATCH.dump_json(watch).decode())
                await self._db.run(query, [person_id, draft, sealed, locale, crossed, watch in saved])
        return draft

    async def confirm(self, person: Person, draft: str) -> list[Alert]:
        """Those now watched, of which there are none if the draft is used or old. Raises TooMany."""
        person_id = await self._people.id_of(person)
        async with self._db.transaction():
            await self._people.lock(person_id)
            condition = f"a.id = %s AND draft = %s AND created_at > now() - {_TO_CONFIRM}"
            drafted, held = await self._read(condition, person.id, draft), await self.of(person)
            same = {alert.watch: alert for alert in held if not alert.ended}
            new = [alert.id for alert in drafted if alert.watch not in same]
            if len(held) + len(new) > MOST_EACH:
                raise TooMany
            await self._db.run("UPDATE alerts SET draft = NULL WHERE id = ANY(%s::bigint[])", [new])
            await self.discard(person, draft)
        return [same.get(alert.watch, alert) for alert in drafted]

    async def discard(self, person: Person, draft: str) -> None:
        query = "DELETE FROM alerts USING accounts a WHERE a.person_id = alerts.person_id AND a.id = %s AND draft = %s"
        await self._db.run(query, [person.id, draft])

    async def of(self, person: Person) -> list[Alert]:
        return await self._read("a.id = %s AND draft IS NULL", person.id)

    async def watched(self) -> list[Alert]:
        return await self._read("draft IS NULL AND NOT ended")

    async def watching_saved_wallets(self) -> list[Person]:
        rows = await self._db.rows(f"SELECT DISTINCT a.id FROM {_FROM} WHERE of_saved_wallet")
        return [Person(account, "") for (account,) in rows]

    async def delete(self, alerts: Collection[Alert]) -> None:
        await self._db.run("DELETE FROM alerts WHERE id = ANY(%s::bigint[])", [[alert.id for alert in alerts]])

    async def record(self, changed: list[Alert], notices: list[tuple[Alert, News, Standing | None]]) -> None:
        """A change and its notice are one transaction, so a restart neither loses nor repeats a crossing."""
        states = [(a.id, a.crossed, a.ended, a.unread_since, a.outage_told) for a in changed]
        rows = await asyncio.to_thread(lambda: [(a.id, news, self._sealed(now)) for a, news, now in notices])
        update = """
            UPDATE alerts SET (crossed, ended, unread_since, outage_told) = (new.crossed, new.ended, since, told)
            FROM unnest(%s::bigint[], %s::bool[], %s::bool[], %s::timestamptz[], %s::bool[])
                AS new (id, crossed, ended, since, told)
            WHERE alerts.id = new.id
        """
        insert = """
            INSERT INTO alert_notices (alert_id, news, standing)
            SELECT * FROM unnest(%s::bigint[], %s::text[], %s::text[]) AS new (id, news, standing)
            WHERE new.id IN (SELECT id FROM alerts)
        """
        async with self._db.transaction():
            for query, values in ((update, states), (insert, rows)):
                if values:
                    await self._db.run(query, [list(column) for column in zip(*values, strict=True)])

    async def claim(self) -> list[Notice]:
        """The oldest due notice, with those like it from the same sweep for the same person. The claim lapses."""
        query = f"""
            WITH first AS (
                SELECT person_id, news, made_at FROM alert_notices n JOIN alerts ON alerts.id = alert_id
                WHERE not_before <= now() ORDER BY n.id LIMIT 1
            )
            UPDATE alert_notices n SET not_before = now() + interval '30 seconds' FROM {_FROM}, first
            WHERE alerts.id = alert_id
              AND (alerts.person_id, n.news, n.made_at) = (first.person_id, first.news, first.made_at)
            RETURNING n.id, n.news, standing, {_COLUMNS}
        """
        return [
            Notice(id_, news, self._opened(_STANDING, standing), self._alert(alert))
            for id_, news, standing, *alert in sorted(await self._db.rows(query))
        ]

    async def sent(self, notices: list[Notice]) -> None:
        async with self._db.transaction():
            await self._db.run("DELETE FROM alert_notices WHERE id = ANY(%s::bigint[])", [[n.id for n in notices]])
            await self.delete([notice.alert for notice in notices if notice.news == "ended"])

    async def refused(self, notices: list[Notice]) -> None:
        query = "UPDATE alert_notices SET refused = true, not_before = now() + interval '1 hour'"
        await self._db.run(f"{query} WHERE id = ANY(%s::bigint[])", [[notice.id for notice in notices]])

    async def has_closed_dms(self, person: Person) -> bool:
        query = f"SELECT true FROM {_FROM} JOIN alert_notices ON alert_id = alerts.id WHERE a.id = %s AND refused"
        return bool(await self._db.value(query, [person.id]))

    async def expire(self) -> None:
        await self._db.run("DELETE FROM alert_notices WHERE made_at < now() - interval '7 days'")
        await self._db.run(
            f"DELETE FROM alerts WHERE (draft IS NOT NULL AND created_at < now() - {_TO_CONFIRM}) "
            "OR (ended AND id NOT IN (SELECT alert_id FROM alert_notices))"
        )

    async def _read(self, condition: str, *arguments: object) -> list[Alert]:
        rows = await self._db.rows(f"SELECT {_COLUMNS} FROM {_FROM} WHERE {condition} ORDER BY alerts.id", arguments)
        return await asyncio.to_thread(lambda: list(map(self._alert, rows)))

    def _alert(self, row: Sequence[Any]) -> Alert:
        id_, account, watch, *state = row
        return Alert(id_, Person(account, ""), self._opened(_WATCH, watch), *state)

    def _sealed(self, standing: Standing | None) -> str | None:
        return self._seal.close(_STANDING.dump_json(standing).decode()) if standing else None

    def _opened(self, adapter: TypeAdapter[Any], sealed: str | None) -> Any:
        text = self._seal.open(sealed) if sealed else None
        return adapter.validate_json(text) if text else None
