"""The asks, who has closed them and who has been told of them. Either side of an ask may close it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from bot.access.scope import Person, Scope
from bot.app import App
from bot.language.periods import Period, ids_in
from bot.messages import Message
from bot.storage.archive import message_from, qualified

_IS_OPEN = """NOT EXISTS (
    SELECT FROM ask_closings c WHERE c.message_id = asks.message_id AND c.person_id IN (asker_id, assignee_id)
)"""


@dataclass(frozen=True)
class Ask:
    message: Message  # its author is the one who asked
    record: int
    assignee: Person
    task: str
    due: date | None
    is_open: bool = True


class Ledger:
    def __init__(self, app: App) -> None:
        self._db, self._people, self._erasures = app.db, app.archive.people, app.archive.erasures

    async def replace(self, message_ids: Collection[int], asks: list[Ask]) -> None:
        """Two things that one message asks of one person are one ask, as one ✅ closes both."""
        floors = await self._erasures.floors([ask.assignee.id for ask in asks])
        asks = [ask for ask in asks if ask.message.id >= floors.get(ask.assignee.id, 0)]
        people = await self._people.ids({id_ for ask in asks for id_ in (ask.message.author_id, ask.assignee.id)})
        await self._db.run("DELETE FROM asks WHERE message_id = ANY(%s::bigint[])", [list(message_ids)])
        for ask in (ask for ask in asks if {ask.message.author_id, ask.assignee.id} <= people.keys()):
            between = people[ask.message.author_id], people[ask.assignee.id]
            await self._db.run(
                "INSERT INTO asks VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT (message_id, assignee_id) "
                "DO UPDATE SET task = asks.task || '; ' || excluded.task, due = least(asks.due, excluded.due)",
                [ask.record, ask.message.id, *between, ask.assignee.name, ask.task, ask.due],
            )

    async def read(self, scope: Scope, involving: Person | None, period: Period | None = None) -> list[Ask]:
        """The soonest due first, then the newest."""
        first, last = ids_in(period)
        rows = await self._db.rows(
            f"""
            SELECT {qualified("m")}, derived_id, a.id, assignee, task, due, {_IS_OPEN}
            FROM asks JOIN derived ON derived.id = derived_id JOIN messages m ON m.id = message_id
            JOIN accounts a ON a.person_id = assignee_id
            WHERE channel_ids <@ %(scope)s::bigint[] AND message_id BETWEEN %(first)s AND %(last)s
              AND (%(person)s::bigint IS NULL OR %(person)s IN (a.id, m.author_id))
            ORDER BY due NULLS LAST, m.id DESC
            """,
            {"scope": scope.sql, "person": involving and involving.id, "first": first, "last": last},
        )
        return [Ask(message_from(row), row[-6], Person(*row[-5:-3]), *row[-3:]) for row in rows]

    async def close(self, message_id: int, account_id: int) -> None:
        held = await self._db.value("SELECT true FROM messages WHERE id = %s AND text <> ''", [message_id])
        for person_id in (await self._people.ids([account_id] if held else [])).values():
            await self._db.run(
                "INSERT INTO ask_closings SELECT id, %s FROM messages WHERE id = %s FOR KEY SHARE "
                "ON CONFLICT DO NOTHING",
                [person_id, message_id],
            )

    async def reopen(self, message_id: int, account_id: int) -> None:
        await self._db.run(
            "DELETE FROM ask_closings c USING accounts a "
            "WHERE message_id = %s AND a.id = %s AND a.person_id = c.person_id",
            [message_id, account_id],
        )

    async def subscribe(self, person: Person, first_id: int, locale: str) -> None:
        await self._db.run(
            "INSERT INTO ask_subscribers VALUES (%s, %s, %s) "
            "ON CONFLICT (person_id) DO UPDATE SET locale = excluded.locale",
            [await self._people.id_of(person), first_id, locale],
        )

    async def unsubscribe(self, person: Person) -> None:
        await self._db.run("DELETE FROM ask_subscribers WHERE person_id = %s", [await self._people.id_of(person)])

    async def untold(self) -> list[tuple[int, Person, str]]:
        """The message of each open ask that a subscriber has yet to hear of, with them and their language."""
        query = f"""
            SELECT message_id, a.id, assignee, locale
            FROM ask_subscribers s JOIN asks ON assignee_id = s.person_id AND message_id >= first_id
            JOIN accounts a ON a.person_id = s.person_id
            WHERE {_IS_OPEN} AND NOT EXISTS (
                SELECT FROM ask_notices n WHERE n.message_id = asks.message_id AND n.person_id = s.person_id
            ) ORDER BY message_id
        """
        return [(message_id, Person(id_, name), locale) for message_id, id_, name, locale in await self._db.rows(query)]

    async def told(self, message_id: int, person: Person) -> None:
        await self._db.run(
            "INSERT INTO ask_notices SELECT m.id, person_id FROM messages m, accounts a WHERE m.id = %s AND a.id = %s "
            "FOR KEY SHARE ON CONFLICT DO NOTHING",
            [message_id, person.id],
        )
