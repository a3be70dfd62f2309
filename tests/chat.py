"""Puts talk straight into an archive, and searches it as the operator."""

import itertools
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.frontends.terminal import request_for
from bot.messages import Channel, Message, digest, first_id_at

GENERAL = Channel(10, 1, "general")
_order = itertools.count()


def said(author, text, ago=timedelta(hours=1), channel=GENERAL, at=None, **fields):
    number = next(_order)
    sent = (at or datetime.now(UTC) - ago) + timedelta(milliseconds=number)
    fields = {"author_id": digest(author) % 10**17, **fields}
    return Message(
        first_id_at(sent), channel.id, 1, author=author, sent_at=sent, text=text, fingerprint=digest(text), **fields
    )


def edited(message, text, seconds=1):
    return replace(message, text=text, fingerprint=digest(text), edited_at=message.sent_at + timedelta(seconds=seconds))


async def archive(app, messages, channels=(GENERAL,), embed=True):
    await app.archive.put_channels(channels, live=False)
    await app.archive.store(messages)
    if embed:
        await app.memory.embed_backlog(lambda count: None)


async def find(app, text, fast=False, **fields):
    request = replace(await request_for(app, text), **fields)
    return await app.memory.find(request.scope, await app.reader.read(request), fast=fast)


async def answer(app, text):
    return await app.answer(await request_for(app, text))
