"""The processes that share one database: each holds the locks of its shards, and tells the others its scopes.

Permissions are never stored. A DM's scope on other shards is asked for afresh each time, so a process that is
down, or slow to answer, adds nothing to it.
"""

import asyncio
import json
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Self

import psycopg

from bot.access.scope import Scope
from bot.access.shards import Shards
from bot.errors import Problem
from bot.storage.database import Database
from bot.storage.sealing import Seal

log = logging.getLogger(__name__)

_SECONDS_TO_ANSWER = 2
_IDS_A_NOTICE = 300  # Postgres allows 8,000 bytes
_SHARD, _COUNT, _KEY = 2, 4, 6  # classes of advisory lock
_HELD = """
    SELECT DISTINCT objid::int FROM pg_locks WHERE locktype = 'advisory' AND classid = %s AND objsubid = 2 AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
# After a break in the network, Postgres may not know that this process's last connection is dead, and keeps its locks.
_END_THE_LAST = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s AND pid <> pg_backend_pid()
"""


async def running_shards(db: Database) -> set[int]:
    return set(await db.column(_HELD, [_SHARD]))


class Peers:
    """Lives with a connection of its own, so Postgres releases the locks however the process ends."""

    def __init__(
        self,
        db: Database,
        shards: Shards,
        own_scope: Callable[[int], Awaitable[Scope]],
        obey: Callable[[str], None],
        seal: Seal,
    ) -> None:
        self._db, self._shards, self._own_scope, self._obey = db, shards, own_scope, obey
        self._key = int.from_bytes(seal.key_for("peers")[:3])  # tells two keys apart, and gives away neither
        self._name = f"earshot {secrets.token_hex(8)}"
        self._waiting: dict[str, asyncio.Queue[dict[str, Any]]] = {}
        self._answering: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        await self._take()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connection.close()

    async def keep(self) -> None:
        """Takes the locks again whenever the database restarts. Raises Problem if another process got there first."""
        while True:
            try:
                await (self._take() if self._connection.closed else self._connection.execute("SELECT"))
                async for notice in self._connection.notifies(timeout=2):
                    self._heard(json.loads(notice.payload))
            except psycopg.OperationalError:
                await self._connection.close()
                await asyncio.sleep(2)

    async def scope(self, account_id: int) -> Scope:
        """What the person may read, in private, on the other processes' servers."""
        awaited = set() if self._shards.are_all else await running_shards(self._db) - set(self._shards.ids)
        if not awaited:
            return Scope()
        token, found = secrets.token_hex(8), set[int]()
        answers = self._waiting[token] = asyncio.Queue()
        try:
            await self._notify(token=token, account=account_id)
            async with asyncio.timeout(_SECONDS_TO_ANSWER):
                while awaited:
                    answer = await answers.get()
                    found.update(answer.get("channels", ()))
                    awaited -= set(answer.get("shards", ()))
        except TimeoutError:
            log.warning("Shards %s did not answer in time, so a DM is answered without their servers.", sorted(awaited))
        finally:
            del self._waiting[token]
        return Scope(frozenset(found))

    async def order(self, order: str) -> None:
        """Tells the other processes to "reload" or "restart"."""
        await self._notify(order=order)

    def _heard(self, notice: dict[str, Any]) -> None:
        if notice["from"] == self._shards.ids[0]:
            return
        if "order" in notice:
            self._obey(notice["order"])
        elif "account" not in notice:
            self._waiting.get(notice["token"], asyncio.Queue()).put_nowait(notice)
        else:
            self._answering.add(task := asyncio.create_task(self._answer(notice["token"], notice["account"])))
            task.add_done_callback(self._answering.discard)

    async def _answer(self, token: str, account_id: int) -> None:
        with suppress(psycopg.OperationalError):
            channels, shards = list((await self._own_scope(account_id)).channels), self._shards.ids
            for name, ids in (("channels", channels), ("shards", shards)):
                for at in range(0, len(ids), _IDS_A_NOTICE):
                    await self._notify(token=token, **{name: ids[at : at + _IDS_A_NOTICE]})

    async def _notify(self, **fields: Any) -> None:
        await self._db.run("SELECT pg_notify('scopes', %s)", [json.dumps({**fields, "from": self._shards.ids[0]})])

    async def _take(self) -> None:
        connection = self._connection = await psycopg.AsyncConnection.connect(
            self._db.conninfo, autocommit=True, application_name=self._name
        )
        try:
            # A short wait, for the connection of a process that has only just died.
            await connection.execute("SET lock_timeout = '1s'; SET tcp_keepalives_idle = 30; LISTEN scopes")
            await connection.execute(_END_THE_LAST, [self._name])
            for shard in self._shards.ids:
                await connection.execute("SELECT pg_advisory_lock(%s, %s)", [_SHARD, shard])
            await connection.execute("SELECT pg_advisory_lock_shared(%s, %s)", [_COUNT, self._shards.count])
            await connection.execute("SELECT pg_advisory_lock_shared(%s, %s)", [_KEY, self._key])
        except psycopg.errors.LockNotAvailable:
            await connection.close()
            raise Problem(
                f"Another Earshot is already running shard {shard} on this database. Stop it first."
            ) from None
        if others := set(await self._db.column(_HELD, [_COUNT])) - {self._shards.count}:
            await connection.close()
            raise Problem(f"Another Earshot on this database has SHARD_COUNT={others.pop()}. Give them all the same.")
        if set(await self._db.column(_HELD, [_KEY])) - {self._key}:
            await connection.close()
            raise Problem("Another Earshot on this database has a different key. Give them all the same SECRET_KEY.")
