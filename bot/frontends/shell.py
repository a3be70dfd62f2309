"""What each of the `earshot` commands does. Each returns its exit status."""

import json
import logging
import sys
import time
from argparse import Namespace
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import datetime

from tqdm import tqdm

from bot import logs
from bot.app import LONGEST_QUESTION, App, open_app
from bot.errors import RESTART, Problem
from bot.frontends import exports, http, terminal, upkeep
from bot.frontends.console import lines
from bot.frontends.plain import cited_links, plain, printable, rendered
from bot.frontends.running import keep_running
from bot.frontends.sample import SCHEMA, Sample
from bot.frontends.setup import setup
from bot.jobs import Jobs
from bot.messages import Imported
from bot.models.providers import ModelFailed
from bot.settings import Settings
from bot.turn import Reply, Request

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


async def search(settings: Settings, arguments: Namespace) -> int:
    async with open_app(settings) as app:
        only = await _with_threads(app, arguments.channel) if arguments.channel else None
        await app.models.warm_up(reranker=not arguments.fast)
        async for text in _questions(arguments):
            began = time.perf_counter()
            if len(text) > LONGEST_QUESTION:
                raise Problem(f"A question is over {LONGEST_QUESTION} characters. Ask it more briefly.")
            request = await terminal.request_for(app, text)
            request = replace(request, scope=request.scope.narrowed(only)) if only else request
            question = await app.reader.read(request)
            findings = await app.memory.find(request.scope, question, fast=arguments.fast)
            messages = (await app.answerer.with_files(request, question, findings.messages))[:100]
            texts = await app.reader.with_channel_names(request.scope, [m.text for m in messages])
            rows = [
                {
                    "id": str(message.id),
                    "channel_id": str(message.channel_id),
                    "author": f"forwarded by {message.author}" if message.forwarded else message.author,
                    "timestamp": message.sent_at.isoformat(),
                    "text": shown,
                    "url": message.url,
                }
                for message, shown in zip(messages, texts, strict=True)
            ]
            if arguments.json:
                _emit(question=text, elapsed_ms=round((time.perf_counter() - began) * 1000, 1), messages=rows)
                continue
            for row in rows[:20]:
                line = " ".join(f"{row['timestamp'][:10]} {row['author']}: {row['text']}".split())
                print(f"{printable(line)[:300]}\n    {row['url']}")
            print("" if rows else "Nothing found.", flush=True)
    return 0


async def _with_threads(app: App, channel_ids: list[int]) -> set[int]:
    channels = await app.archive.channels(await app.archive.everything())
    known = {*channels, *(channel.parent_id for channel in channels.values())}
    if missing := [id_ for id_ in channel_ids if id_ not in known]:
        raise Problem(f"The archive has no channel {missing[0]}. /channels in `earshot chat` lists those that it has.")
    chosen = set(channel_ids)
    for _ in ("a category's channels", "their threads"):
        chosen |= {channel.id for channel in channels.values() if channel.parent_id in chosen}
    return chosen


async def ask(settings: Settings, arguments: Namespace) -> int:
    async with open_app(settings) as app:
        cog = "corpus"

        async def answer(request: Request) -> Reply:
            nonlocal cog
            cog, reply = await app.ask(request)
            return reply

        async for text in _questions(arguments):
            if arguments.dry_run:
                intent = await app.router.route(text)
                cog, reply = intent.cog.name if intent else "corpus", Reply("")
            else:
                # Each question stands alone: only `chat` is a conversation.
                reply = await app.respond(replace(await terminal.request_for(app, text), alone=True), answer)
            if arguments.json:
                _emit(
                    question=text,
                    cog=cog,
                    answer=plain(reply.text),
                    citations=list(cited_links(reply).values()),
                )
            else:
                print(cog if arguments.dry_run else rendered(reply), flush=True)
    return 0


async def _questions(arguments: Namespace) -> AsyncIterator[str]:
    if arguments.question != ["-"]:
        yield " ".join(arguments.question)
        return
    async for line in lines():
        if line:
            yield line


def _emit(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


COMMANDS: dict[str | None, Callable[[Settings, Namespace], Awaitable[int]]] = {
    None: start,
    "setup": setup,
    "run": run,
    "chat": chat,
    "import": import_,
    "backfill": backfill,
    "search": search,
    "ask": ask,
    "doctor": upkeep.doctor,
    "policy": upkeep.policy,
    "users": upkeep.users,
    "backup": upkeep.backup,
    "restore": upkeep.restore,
}
