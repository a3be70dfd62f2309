"""Keeps each person's facts, with the private kinds sealed."""

from dataclasses import dataclass

from bot.access.scope import Person
from bot.app import App
from cogs.facts.values import Kind

MOST_WALLETS = 5  # of each chain


@dataclass(frozen=True)
class Fact:
    id: int
    kind: Kind
    value: str | None  # None if the key that sealed it is lost


class Store:
    def __init__(self, app: App) -> None:
        self._app, self._db = app, app.db

    async def of(self, person: Person, kinds: list[Kind]) -> list[Fact]:
        query = """
            SELECT facts.id, kind, value FROM facts JOIN accounts a USING (person_id)
            WHERE a.id = %s AND kind = ANY(%s) ORDER BY facts.id
        """
        rows = await self._db.rows(query, [person.id, list(map(str, kinds))])
        facts = [
            Fact(id_, Kind(kind), self._app.seal.open(value) if Kind(kind).is_private else value)
            for id_, kind, value in rows
        ]
        return sorted(facts, key=lambda fact: list(Kind).index(fact.kind))

    async def save(self, person: Person, kind: Kind, value: str) -> bool:
        """False if they have as many wallets of that chain as they may."""
        person_id = await self._app.archive.people.id_of(person)
        async with self._db.transaction():
            await self._app.archive.people.lock(person_id)
            held = await self.of(person, [kind])
            replaced = [fact for fact in held if not kind.is_wallet or fact.value == value]
            if len(held) - len(replaced) >= MOST_WALLETS:
                return False
            await self.forget(replaced)
            stored = self._app.seal.close(value) if kind.is_private else value
            await self._db.run(
                "INSERT INTO facts (person_id, kind, value) VALUES (%s, %s, %s)", [person_id, str(kind), stored]
            )
        return True

    async def forget(self, facts: list[Fact]) -> None:
        await self._db.run("DELETE FROM facts WHERE id = ANY(%s::bigint[])", [[fact.id for fact in facts]])
