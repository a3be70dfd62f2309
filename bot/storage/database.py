"""The connection pool."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import AsyncConnectionPool

from bot.errors import Problem, first_line
from bot.settings import Settings
from bot.storage.embedded import EmbeddedPostgres
from bot.storage.migrations import migrate

log = logging.getLogger(__name__)

# The database is down, restarting or out of space, for which a hosted one turns read-only. Later, the same will work.
AWAY = (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction)
RESTORING = "restoring"  # a table that exists only while a restore is unfinished
Connection = psycopg.AsyncConnection[Any]
Arguments = Sequence[Any] | Mapping[str, Any] | None
T = TypeVar("T")
_SECONDS_BETWEEN_STARTS = 3


class Unreachable(Problem):
    """Nothing answers at the database's address."""


class Database:
    def __init__(self, pool: AsyncConnectionPool[Connection], conninfo: str) -> None:
        self._pool, self.conninfo = pool, conninfo
        self._open: ContextVar[Connection | None] = ContextVar("transaction", default=None)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        if connection := self._open.get():
            yield connection
        else:
            async with self._pool.connection() as connection:
                yield connection

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """Every query made inside the block, by whatever code, commits or fails together."""
        async with self.connection() as connection, connection.transaction():
            token = self._open.set(connection)
            try:
                yield connection
            finally:
                self._open.reset(token)

    async def run(self, query: str, arguments: Arguments = None) -> int:
        """Returns the number of rows affected."""
        async with self.connection() as connection:
            return (await connection.execute(query.encode(), arguments)).rowcount

    async def rows(self, query: str, arguments: Arguments = None) -> list[Any]:
        async with self.connection() as connection:
            return await (await connection.execute(query.encode(), arguments, binary=True)).fetchall()

    async def column(self, query: str, arguments: Arguments = None) -> list[Any]:
        return [row[0] for row in await self.rows(query, arguments)]

    async def value(self, query: str, arguments: Arguments = None) -> Any:
        return next(iter(await self.column(query, arguments)), None)


async def patiently(work: Callable[[], Awaitable[T]], waiting: Callable[[], None] = lambda: None) -> T:
    """Repeats `work` for as long as the database is away. Not for use inside a transaction."""
    tries = 0
    while True:
        try:
            return await work()
        except psycopg.errors.ProgramLimitExceeded:  # psycopg counts it among those, but it would never pass
            raise
        except AWAY as error:
            if tries % 60 == 0:
                log.warning("Waiting for the database: %s", error)
        tries += 1
        waiting()
        await asyncio.sleep(1)


@asynccontextmanager
async def open_database(
    settings: Settings, schema: str | None = None, *, restoring: bool = False
) -> AsyncIterator[Database]:
    """Connects and migrates. A `schema` keeps a second archive, such as the sample, apart from the real one."""
    async with AsyncExitStack() as stack:
        server = None
        if settings.database_url:
            conninfo = settings.database_url.get_secret_value()
        else:
            server = EmbeddedPostgres(settings.data_dir)
            conninfo = await asyncio.to_thread(server.join)
            stack.push_async_callback(asyncio.to_thread, server.leave)
        async with await _connect(conninfo) as connection:
            if not restoring:
                await _refuse_half_restored(connection)
            await migrate(connection, schema)
        yield Database(await stack.enter_async_context(_pool(conninfo, schema, server)), conninfo)


async def _refuse_half_restored(connection: Connection) -> None:
    marked = await connection.execute("SELECT to_regclass(%s) IS NOT NULL", [f"public.{RESTORING}"])
    if await marked.fetchone() == (True,):
        raise Problem("A restore was cut short before it had repeated the deletions. Run `earshot restore` again.")


def _pool(conninfo: str, schema: str | None, server: EmbeddedPostgres | None) -> AsyncConnectionPool[Connection]:
    """Yet to be opened. It starts the `server` again if that dies."""

    async def configure(connection: Connection) -> None:
        await connection.execute("SET jit = off; SET TIME ZONE 'UTC'")
        await connection.execute("SET hnsw.iterative_scan = relaxed_order; SET hnsw.ef_search = 400")
        if schema:
            await connection.execute(sql.SQL("SET search_path = {}, public").format(sql.Identifier(schema)))

    async def check(connection: Connection) -> None:
        try:
            await AsyncConnectionPool.check_connection(connection)
        except psycopg.OperationalError:
            await pool.drain()  # the rest are dead too, and the pool would wait twice as long after each
            raise

    async def revive(pool: AsyncConnectionPool[Connection]) -> None:
        try:
            if server:
                await asyncio.to_thread(server.keep_running)
        except Problem as problem:
            log.warning("Waiting for the database: %s", problem)
            await asyncio.sleep(_SECONDS_BETWEEN_STARTS)
        await pool.check()  # which starts connecting again

    pool: AsyncConnectionPool[Connection] = AsyncConnectionPool(
        conninfo,
        # Never prepared: the right plan depends on how much of the archive a scope holds.
        kwargs={"autocommit": True, "prepare_threshold": None},
        min_size=2,
        max_size=12,
        configure=configure,
        check=check,
        reconnect_timeout=0.5,  # by itself, the pool would come to wait minutes between tries
        reconnect_failed=revive,
        open=False,
    )
    return pool


async def _connect(conninfo: str) -> Connection:
    try:
        conninfo_to_dict(conninfo)
    except psycopg.Error:  # its text would repeat the password
        raise Problem("DATABASE_URL is not valid. Write it as postgresql://user:password@host/database.") from None
    try:
        return await psycopg.AsyncConnection.connect(conninfo, autocommit=True, connect_timeout=10)
    except psycopg.Error as error:
        raise Unreachable(
            f"Cannot reach the database: {first_line(error)}. Check DATABASE_URL, or unset it to use Earshot's own."
        ) from None
