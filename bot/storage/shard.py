"""One process to a shard: a second would answer everything twice."""

import asyncio
from typing import Self

import psycopg

from bot.errors import Problem
from bot.storage.database import Database


class ShardLock:
    """Lives with a connection of its own, so Postgres releases it however the process ends."""

    def __init__(self, db: Database, shard: int) -> None:
        self._db, self._shard = db, shard

    async def __aenter__(self) -> Self:
        await self._take()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connection.close()

    async def keep(self) -> None:
        """Takes the lock again whenever the database restarts. Raises Problem if another process got there first."""
        while True:
            await asyncio.sleep(2)
            try:
                await (self._take() if self._connection.closed else self._connection.execute("SELECT"))
            except psycopg.OperationalError:
                await self._connection.close()

    async def _take(self) -> None:
        self._connection = await psycopg.AsyncConnection.connect(self._db.conninfo, autocommit=True)
        try:
            # A short wait, for the connection of a process that has only just died.
            await self._connection.execute("SET lock_timeout = '1s'; SET tcp_keepalives_idle = 30")
            await self._connection.execute("SELECT pg_advisory_lock(2, %s)", [self._shard])
        except psycopg.errors.LockNotAvailable:
            await self._connection.close()
            raise Problem(
                f"Another Earshot is already running shard {self._shard} on this database. Stop it first."
            ) from None
