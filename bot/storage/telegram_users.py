"""Who may use the bot on Telegram, and whose Discord account each is linked to."""

from contextlib import suppress
from dataclasses import dataclass

import psycopg

from bot.storage.database import Database

# Every column that names a person, except those that make them who they are.
_PERSONAL = """
    SELECT conrelid::regclass::text, quote_ident(attname) FROM pg_constraint
    JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
    WHERE confrelid = 'people'::regclass AND conrelid <> ALL('{accounts, telegram_links}'::regclass[])
"""


@dataclass(frozen=True)
class Standing:
    tier: str
    suspended: bool


class TelegramUsers:
    """Takes Telegram's own ids. As an account's id, one is negated."""

    def __init__(self, db: Database) -> None:
        self._db = db

    async def standing(self, user_id: int, *, enrol: bool = False) -> Standing | None:
        """None for someone who has not been let in."""
        rows = await self._db.rows("SELECT tier, suspended FROM telegram_users WHERE id = %s", [user_id])
        if enrol and not rows:
            await self._db.run("INSERT INTO telegram_users VALUES (%s) ON CONFLICT DO NOTHING", [user_id])
            return await self.standing(user_id)
        return Standing(*rows[0]) if rows else None

    async def put(self, user_id: int, tier: str | None, *, suspended: bool) -> None:
        """With no tier, theirs stays as it is."""
        await self._db.run(
            "INSERT INTO telegram_users AS old VALUES (%(id)s, coalesce(%(tier)s, 'free'), %(suspended)s) "
            "ON CONFLICT (id) DO UPDATE SET tier = coalesce(%(tier)s, old.tier), suspended = %(suspended)s",
            {"id": user_id, "tier": tier, "suspended": suspended},
        )

    async def everyone(self) -> dict[int, Standing]:
        rows = await self._db.rows("SELECT id, tier, suspended FROM telegram_users ORDER BY id")
        return {user_id: Standing(*standing) for user_id, *standing in rows}

    async def behind(self, account_id: int) -> int | None:
        """The Telegram id of an account that is on Telegram, or linked to it."""
        return await self._telegram_id(account_id, "true")

    async def acting_as(self, user_id: int) -> int:
        """The account behind a request from Telegram."""
        query = "SELECT a.id FROM telegram_links JOIN accounts a USING (person_id) WHERE telegram_id = %s"
        return int(await self._db.value(query, [user_id]) or -user_id)

    async def reached_at(self, account_id: int) -> int | None:
        """Their Telegram id, if that is where they last spoke to the bot."""
        return await self._telegram_id(account_id, "is_latest")

    async def link(self, user_id: int, person_id: int) -> int:
        """Moves what was stored from Telegram to the person. Returns how many rows stayed, as they have the like."""
        stayed = 0
        async with self._db.transaction():
            await self._db.run(
                "DELETE FROM telegram_links WHERE telegram_id = %s OR person_id = %s", [user_id, person_id]
            )
            await self._db.run("INSERT INTO telegram_links VALUES (%s, %s)", [user_id, person_id])
            old = await self._db.value("SELECT person_id FROM accounts WHERE id = %s", [-user_id])
            for table, column in await self._db.rows(_PERSONAL) if old else ():
                if not await self._moved(f"UPDATE {table} SET {column} = %s WHERE {column} = %s", [person_id, old]):
                    one = f"UPDATE {table} SET {column} = %s WHERE ctid = %s::tid"
                    for row in await self._db.column(f"SELECT ctid::text FROM {table} WHERE {column} = %s", [old]):
                        stayed += not await self._moved(one, [person_id, row])
        return stayed

    async def _telegram_id(self, account_id: int, condition: str) -> int | None:
        query = "SELECT telegram_id FROM telegram_links JOIN accounts a USING (person_id) WHERE a.id = %s"
        return -account_id if account_id < 0 else await self._db.value(f"{query} AND {condition}", [account_id])

    async def _moved(self, update: str, arguments: list[object]) -> bool:
        with suppress(psycopg.IntegrityError):
            async with self._db.transaction():
                await self._db.run(update, arguments)
            return True
        return False
