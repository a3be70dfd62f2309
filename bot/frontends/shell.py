"""What each of the `earshot` commands does. Each returns its exit status."""

import logging
import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from datetime import datetime

from tqdm import tqdm

from bot import logs
from bot.app import App, open_app
from bot.errors import RESTART, Problem
from bot.frontends import asking, exports, http, terminal, upkeep
from bot.frontends.console import lines
from bot.frontends.plain import printable
from bot.frontends.running import keep_running
from bot.frontends.sample import SCHEMA, Sample
from bot.frontends.setup import setup
from bot.jobs import Jobs
from bot.messages import Imported
from bot.models.providers import ModelFailed
from bot.settings import Settings

log = logging.getLogger(__name__)

_HOW_TO_GET_A_TOKEN = (
    "DISCORD_TOKEN is not set. To get one, create an application at https://discord.com/developers/applications, "
    "open Bot, turn on the Server Members and Message Content intents, press Reset Token, "
    "and give it to `earshot setup`."
)


async def start(settings: Settings, arguments: Namespace) -> int:
    if settings.discord_token or settings.telegram_token:
        return await run(settings, arguments)
    print(_HOW_TO_GET_A_TOKEN, end="\n\n", file=sys.stderr)
    return await chat(settings, Namespace(sample=True))


async def run(settings: Settings, arguments: Namespace) -> int:
    if not (settings.discord_token or settings.telegram_token):
        raise Problem(_HOW_TO_GET_A_TOKEN)
    shard = f"-{settings.shard_ids[0]}" if settings.shard_ids else ""
    logs.to_file(settings.data_dir / "logs" / f"earshot{shard}.log")
    await keep_running(settings)
    return RESTART


async def chat(settings: Settings, arguments: Namespace) -> int:
    if not arguments.sample:
        async with open_app(settings) as app:
            if (await app.archive.everything()).channels:
                await _converse(app, None)
                return 0
    async with open_app(settings, SCHEMA) as app:
        sample = Sample(app)
        await sample.open()
        await _converse(app, sample)
    return 0


async def _converse(app: App, sample: Sample | None) -> None:
    await app.warm_up()
    async with Jobs(app), AsyncExitStack() as stack:
        with suppress(Problem):  # a running bot has the port, and serves the same pages
            await stack.enter_async_context(http.pages(app))
        await terminal.Chat(app, sample).run()


async def import_(settings: Settings, arguments: Namespace) -> int:
    files = [file for path in arguments.paths for file in exports.files_in(path)]
    async with open_app(settings) as app:
        with tqdm(desc="Reading", unit=" messages", disable=None) as bar:
            outcome = await exports.import_files(app.archive, files, bar.update)
        if outcome.new:
            await app.handle(Imported(tuple(outcome.channels)))
        for fault in outcome.faults:
            print(f"earshot: {printable(str(fault))}", file=sys.stderr)
        if outcome.read and not arguments.no_embed:
            await _embed(app)
        if outcome.new:
            await app.db.run("VACUUM (ANALYZE)")  # so that searches can be answered from indexes alone
    if outcome.read or not outcome.faults:
        log.info("Messages read: %d, of which new or newer: %d.", outcome.read, outcome.new)
    return 1 if outcome.faults else 0


async def _embed(app: App) -> None:
    try:
        with tqdm(desc="Embedding", unit=" messages", disable=None) as bar:
            await app.memory.embed_backlog(bar.update)
    except ModelFailed as failure:
        raise Problem(
            f"The messages are imported, but embedding failed ({failure}). Check EMBEDDING_MODEL and import again."
        ) from None


async def backfill(settings: Settings, arguments: Namespace) -> int:
    zone = settings.answer_timezone
    start = datetime.combine(arguments.since, datetime.min.time(), zone)
    end = datetime.combine(arguments.until, datetime.max.time(), zone) if arguments.until else datetime.now(zone)
    if end < start:
        raise Problem("--since is after --until, or in the future.")
    async with open_app(settings) as app:
        if not (app.reading.is_on and app.models.extraction):
            raise Problem("Reading history needs CHAT_MODEL or EXTRACTION_MODEL, and the decisions or asks cog.")
        estimate = await app.reading.estimate(start, end)
        price = app.models.extraction.price(estimate.tokens_in, estimate.tokens_out)
        print(
            f"{estimate.messages:,} messages, in about {estimate.calls:,} calls with {estimate.tokens_in:,} tokens in "
            f"and {estimate.tokens_out:,} out: {'the price is unknown' if price is None else f'about ${price:,.2f}'}."
        )
        if estimate.messages and not arguments.yes:
            print("Read them? [y/N] ", end="", flush=True)
            if (await anext(lines(), "")).lower() not in ("y", "yes"):
                print("Nothing was read.")
                return 0
        await app.reading.queue(start, end)
        try:
            with tqdm(desc="Reading", total=estimate.messages, unit=" messages", disable=None) as bar:
                await app.reading.read_due(0, bar.update)
        except ModelFailed as failure:
            raise Problem(f"Reading stopped, as {failure}. The rest stays queued for the running bot.") from None
    return 0


COMMANDS: dict[str | None, Callable[[Settings, Namespace], Awaitable[int]]] = {
    None: start,
    "setup": setup,
    "run": run,
    "chat": chat,
    "import": import_,
    "backfill": backfill,
    "search": asking.search,
    "ask": asking.ask,
    "doctor": upkeep.doctor,
    "policy": upkeep.policy,
    "users": upkeep.users,
    "backup": upkeep.backup,
    "restore": upkeep.restore,
}
