"""Deleting everything about a person, and keeping it deleted."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

import psycopg

from bot.messages import LAST_ID, first_id_at
from bot.storage.batches import are_few, delete_messages, lock_channels
from bot.storage.database import Database

_SKEW = 5000 << 22  # Discord's clock may be some seconds ahead of ours


class Erasures:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def begin(self, account_id: int, *, opt_out: bool, up_to: int = 0) -> None:
        """Their own data goes now, and their messages by `finish`. `up_to` is the id of the request that asked."""
        while True:
            with suppress(psycopg.errors.DeadlockDetected):  # its cascade reaches every cog's rows
                return await self._begin(account_id, opt_out, up_to or first_id_at(datetime.now(UTC)) + _SKEW)

    async def _begin(self, account_id: int, opt_out: bool, before: int) -> None:
        async with self._db.transaction():
            await lock_channels(self._db, None)  # a write that has not seen this row ends first
            linked = "SELECT -telegram_id FROM telegram_links JOIN accounts a USING (person_id) WHERE a.id = %s"
            for other in await self._db.column(linked, [account_id]):
                await self._begin(other, opt_out, before)
            await self._db.run(
                "INSERT INTO erasures AS old VALUES (%s, %s, %s) ON CONFLICT (account_id) DO UPDATE SET (before, "
                "opted_out, finished) = (greatest(old.before, excluded.before), old.opted_out OR %s, false)",
                [account_id, before, opt_out, opt_out],
            )
            owner = "SELECT person_id FROM accounts WHERE id = %s AND NOT is_earshot"
            await self._db.run(f"DELETE FROM people WHERE id = ({owner})", [account_id])

    async def finish(self, only: int | None = None) -> None:
        """A batch at a time, from wherever a restart left it."""
        query = "SELECT account_id, before, opted_out FROM erasures WHERE NOT finished"
        for account_id, before, opted_out in await self._db.rows(f"{query} AND (account_id = %s) IS NOT false", [only]):
            await delete_messages(
                self._db, "author_id = %s AND id < %s", [account_id, LAST_ID if opted_out else before]
            )
            await self._db.run(
                "UPDATE erasures SET finished = true WHERE (account_id, before, opted_out) = (%s, %s, %s)",
                [account_id, before, opted_out],
            )

    async def finish_if_small(self, account_id: int) -> bool:
        if is_small := await are_few(self._db, "author_id = %s", [account_id]):
            await self.finish(account_id)
        return is_small

    async def opt_in(self, account_id: int, from_id: int = 0) -> None:
        """What they wrote while they were out stays out."""
        await self._db.run(
            "UPDATE erasures SET opted_out = false, before = greatest(before, %s) WHERE account_id = %s AND opted_out",
            [from_id or first_id_at(datetime.now(UTC)), account_id],
        )

    async def floors(self, account_ids: Collection[int]) -> dict[int, int]:
        """For those who have erased their data, the lowest message id that may concern them."""
        query = f"SELECT account_id, CASE WHEN opted_out THEN {LAST_ID} ELSE before END FROM erasures"
        return dict(await self._db.rows(f"{query} WHERE account_id = ANY(%s::bigint[])", [list(account_ids)]))

    async def came_after(self, account_id: int, request_id: int) -> bool:
        """Whether they have erased their data since they made the request."""
        return 0 < request_id < (await self.floors([account_id])).get(account_id, 0)

    async def opted_out(self) -> set[int]:
        return set(await self._db.column("SELECT account_id FROM erasures WHERE opted_out"))
