"""/healthz and /metrics on loopback and, on a port of their own, the cogs' pages."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import psycopg
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot import metrics
from bot.app import App
from bot.errors import Problem

log = logging.getLogger(__name__)

_SECONDS_FOR_DATABASE = 3
_QUEUES = {
    "extraction": "unread",
    "cleanups": "cleanups WHERE derived_id IS NULL",
    "erasures": "erasures WHERE NOT finished",
}


@asynccontextmanager
async def health(app: App, is_listening: Callable[[], bool]) -> AsyncIterator[None]:
    async def healthz(request: web.Request) -> web.Response:
        checks = {"gateway": is_listening(), "database": await _answers(app)}
        return web.json_response(checks, status=200 if all(checks.values()) else 503)

    async def figures(request: web.Request) -> web.Response:
        if await _answers(app):
            for queue, rows in _QUEUES.items():
                metrics.BACKLOG.labels(queue).set(await app.db.value(f"SELECT count(*) FROM {rows}"))
        metrics.SERVERS.set(len(app.directory.servers))
        metrics.TASKS.set(len(asyncio.all_tasks()))
        metrics.LAST_BACKUP.set(max((at.timestamp() for at in app.backups.made()), default=0))
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async with AsyncExitStack() as stack:
        if port := app.settings.health_port:
            routes = [web.get("/healthz", healthz), web.get("/metrics", figures)]
            try:
                await stack.enter_async_context(_serving(routes, "127.0.0.1", port, "HEALTH_PORT"))
            except Problem as problem:  # a second bot on the machine is no reason not to run
                log.warning("There is no /healthz or /metrics. %s", problem)
        yield


@asynccontextmanager
async def pages(app: App) -> AsyncIterator[None]:
    """Listens only if a cog has a page, in the process that has shard 0."""
    routes = [web.get(page.path, page.handler) for page in app.declared.pages]
    async with AsyncExitStack() as stack:
        if routes and app.directory.shards.owns(None):
            await stack.enter_async_context(_serving(routes, app.settings.web_host, app.settings.web_port, "WEB_PORT"))
        yield


@asynccontextmanager
async def _serving(routes: list[web.RouteDef], host: str, port: int, setting: str) -> AsyncIterator[None]:
    served = web.Application()
    served.add_routes(routes)
    runner = web.AppRunner(served, access_log=None, shutdown_timeout=2)  # a path may hold a token
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError:
            raise Problem(f"Cannot listen on {host}:{port}. Set {setting} to a free port.") from None
        yield
    finally:
        await runner.cleanup()


async def _answers(app: App) -> bool:
    try:
        return bool(await asyncio.wait_for(app.db.value("SELECT true"), _SECONDS_FOR_DATABASE))
    except (TimeoutError, psycopg.Error):
        return False
