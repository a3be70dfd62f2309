"""People, their Discord accounts and the names that they have posted under."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from bot.access.scope import Person, Scope
from bot.language.terms import name_words
from bot.messages import Message, Renamed
from bot.storage.database import Database


class OptedOut(Exception):
    """The person has asked that nothing be kept about them."""


@dataclass(frozen=True)
class Speaker:
    id: int
    name: str
    known_as: tuple[str, ...]

    @cached_property
    def callings(self) -> list[set[str]]:
        """For each name, what its bearer might be called."""
        return [set(name_words(name)) for name in self.known_as]


class People:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def ids(self, account_ids: Collection[int]) -> dict[int, int]:
        """Our own id for the person behind each account, made on first sight. Those who opted out have none."""
        query = "SELECT id, person_id FROM accounts WHERE id = ANY(%s::bigint[])"
        known = dict(await self._db.rows(query, [list(account_ids)]))
        if new := [account_id for account_id in account_ids if account_id not in known]:
            async with self._db.transaction():
                await self._db.run("LOCK accounts IN SHARE ROW EXCLUSIVE MODE")
                await self._db.run(
                    """
                    WITH new AS (
                        SELECT id, nextval(pg_get_serial_sequence('people', 'id')) AS person_id
                        FROM unnest(%s::bigint[]) AS wanted (id)
                        WHERE NOT EXISTS (SELECT FROM accounts a WHERE a.id = wanted.id)
                          AND NOT EXISTS (SELECT FROM erasures WHERE account_id = wanted.id AND opted_out)
                    ), made AS (INSERT INTO people OVERRIDING SYSTEM VALUE SELECT person_id FROM new)
                    INSERT INTO accounts (platform, id, person_id)
                    SELECT CASE WHEN id < 0 THEN 'telegram' ELSE 'discord' END, id, person_id FROM new
                    """,
                    [new],
                )
                known.update(await self._db.rows(query, [new]))
        return known

    async def id_of(self, person: Person) -> int:
        """Raises OptedOut, so that no cog can store anything about someone who has."""
        if (person_id := (await self.ids([person.id])).get(person.id)) is None:
            raise OptedOut
        return person_id

    async def lock(self, person_id: int) -> None:
        """Until the transaction ends, so that two requests at once cannot both pass one of the person's limits."""
        await self._db.run("SELECT FROM people WHERE id = %s FOR NO KEY UPDATE", [person_id])

    async def note_names(self, messages: Iterable[Message]) -> None:
        await self._note(
            {(m.server_id, m.author_id, name) for m in messages if m.text for name in (m.author, *m.aliases)}
        )

    async def rename(self, event: Renamed) -> None:
        """Only the names of people who are in the archive are kept."""
        known = "SELECT true FROM names WHERE account_id = %s AND server_id = %s"
        if await self._db.value(known, [event.account_id, event.server_id]):
            await self._note({(event.server_id, event.account_id, name) for name in event.names})

    async def speakers(self, scope: Scope, words: Collection[str], ids: Collection[int]) -> list[Speaker]:
        """Those with a message in the scope who have one of the ids, or one of the words in a name."""
        rows = await self._db.rows(
            """
            SELECT account_id, latest.author, known
            FROM (
                SELECT account_id, server_id, array_agg(name) AS known FROM names
                WHERE account_id IN (
                    SELECT account_id FROM names WHERE words && %s::text[] UNION SELECT unnest(%s::bigint[])
                ) GROUP BY 1, 2
            ) named, LATERAL (
                SELECT author FROM messages
                WHERE author_id = account_id AND server_id = named.server_id AND channel_id + 0 = ANY(%s::bigint[])
                  AND text <> ''
                ORDER BY author_id DESC, id DESC LIMIT 1
            ) latest
            """,
            [list(words), list(ids), scope.sql],
        )
        return [Speaker(account_id, name, tuple(known)) for account_id, name, known in rows]

    async def mark_as_earshot(self, account_id: int) -> None:
        """The bot's own posts are never evidence, not even ones imported before its account was known."""
        await self.ids([account_id])
        async with self._db.transaction():
            await self._db.run("UPDATE accounts SET is_earshot = true WHERE id = %s", [account_id])
            await self._db.run(
                "UPDATE messages SET text = '', terms = '{}' WHERE author_id = %s AND text <> ''", [account_id]
            )

    async def _note(self, names: set[tuple[int, int, str]]) -> None:
        people = await self.ids({account_id for _, account_id, _ in names})
        rows = [
            {"server_id": server, "account_id": id_, "name": name, "words": name_words(name), "person_id": people[id_]}
            for server, id_, name in sorted(names)
            if id_ in people
        ]
        await self._db.run(
            "INSERT INTO names SELECT * FROM json_populate_recordset(NULL::names, %s) ON CONFLICT DO NOTHING",
            [json.dumps(rows)],
        )
