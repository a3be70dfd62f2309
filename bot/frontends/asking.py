"""`earshot search` and `earshot ask`. Each returns its exit status."""

import json
import time
from argparse import Namespace
from collections.abc import AsyncIterator
from dataclasses import replace

from bot.app import App, open_app
from bot.errors import Problem
from bot.frontends.console import lines
from bot.frontends.plain import cited_links, plain, printable, rendered
from bot.frontends.terminal import request_for
from bot.models.meter import current_tab
from bot.responding import LONGEST_QUESTION
from bot.settings import Settings
from bot.turn import Reply, Request

_MOST_FOUND, _MOST_PRINTED = 100, 20


async def search(settings: Settings, arguments: Namespace) -> int:
    async with open_app(settings) as app:
        only = await _with_threads(app, arguments.channel) if arguments.channel else None
        await app.models.warm_up(reranker=not arguments.fast)
        async for text in _questions(arguments):
            began = time.perf_counter()
            if len(text) > LONGEST_QUESTION:
                raise Problem(f"A question is over {LONGEST_QUESTION} characters. Ask it more briefly.")
            request = await request_for(app, text)
            request = replace(request, scope=request.scope.narrowed(only)) if only else request
            rows = await _found(app, request, fast=arguments.fast)
            if arguments.json:
                _emit(question=text, elapsed_ms=round((time.perf_counter() - began) * 1000, 1), messages=rows)
                continue
            for row in rows[:_MOST_PRINTED]:
                line = " ".join(f"{row['timestamp'][:10]} {row['author']}: {row['text']}".split())
                print(f"{printable(line)[:300]}\n    {row['url']}")
            print("" if rows else "Nothing found.", flush=True)
    return 0


async def _found(app: App, request: Request, *, fast: bool) -> list[dict[str, str]]:
    question = await app.reader.read(request)
    findings = await app.memory.find(request.scope, question, fast=fast)
    messages = (await app.answerer.with_files(request, question, findings.messages))[:_MOST_FOUND]
    texts = await app.reader.with_channel_names(request.scope, [message.text for message in messages])
    return [
        {
            "id": str(message.id),
            "channel_id": str(message.channel_id),
            "author": f"forwarded by {message.author}" if message.forwarded else message.author,
            "timestamp": message.sent_at.isoformat(),
            "text": text,
            "url": message.url,
        }
        for message, text in zip(messages, texts, strict=True)
    ]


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
        async for text in _questions(arguments):
            cog, reply = await (_route if arguments.dry_run else _answer)(app, text)
            if arguments.json:
                _emit(question=text, cog=cog, answer=plain(reply.text), citations=list(cited_links(reply).values()))
            else:
                print(cog if arguments.dry_run else rendered(reply), flush=True)
    return 0


async def _route(app: App, text: str) -> tuple[str, Reply]:
    intent = await app.router.route(text)
    return intent.cog.name if intent else "corpus", Reply("")


async def _answer(app: App, text: str) -> tuple[str, Reply]:
    """With the name of the cog that gave it. Each question stands alone: only `chat` is a conversation."""
    cog = "corpus"

    async def answer(request: Request) -> Reply:
        nonlocal cog
        reply = await app.answer(request)
        cog = current_tab().feature
        return reply

    reply = await app.respond(replace(await request_for(app, text), alone=True), answer)
    return cog, reply


async def _questions(arguments: Namespace) -> AsyncIterator[str]:
    if arguments.question != ["-"]:
        yield " ".join(arguments.question)
        return
    async for line in lines():
        if line:
            yield line


def _emit(**fields: object) -> None:
    print(json.dumps(fields), flush=True)
