"""Keeps the archive current: messages as they come, and the work in the background."""

from collections.abc import Callable, Sequence

from bot.cog import job, listener
from bot.messages import AccessChanged, Arrived, ChannelDeleted, Imported, Message, Said
from cogs.corpus.backlog import Backlog
from cogs.corpus.part import Part
from cogs.corpus.sweep import Sweep
from cogs.corpus.watch import Watch


class Keeping(Part):
    _backlog: Backlog
    _sweep: Sweep
    _watch: Watch

    @listener
    async def capture(self, event: Arrived) -> None:
        await self._store(event.messages, edited=False)

    @listener
    async def correct(self, event: Said) -> None:
        if event.edited:
            self._sweep.overtaken(event.message.id)
            await self._store([event.message], edited=True)

    async def _store(self, messages: Sequence[Message], *, edited: bool) -> None:
        archive = self.app.archive
        async with self._choices.holding(*{message.channel_id for message in messages}) as growing:
            if growing:
                await archive.put_channels(filter(None, map(self.app.directory.channel, growing)), live=True)
                await archive.store([message for message in messages if message.channel_id in growing], current=edited)
            elif edited:
                await archive.store(messages, current=True, grow=False)

    @listener
    async def access_changed(self, event: AccessChanged) -> None:
        self._watch.notice(event)

    @listener
    async def imported(self, event: Imported) -> None:
        query = "INSERT INTO corpus_unchecked SELECT * FROM unnest(%s::bigint[], %s::bigint[]) ON CONFLICT DO NOTHING"
        await self.app.db.run(query, [[c.id for c in event.channels], [c.server_id for c in event.channels]])

    @listener
    async def channel_deleted(self, event: ChannelDeleted) -> None:
        self._watch.forget(event.channel_id)
        await self.app.db.run("DELETE FROM corpus_choices WHERE channel_id = %s", [event.channel_id])

    @job(seconds=0.25, every_shard=True)
    async def watch(self) -> None:
        await self._watch.catch_up()

    @job(seconds=0.25, every_shard=True)
    async def backfill(self) -> None:
        await self._sweep.drain(self._sweep.backfills)

    @job(seconds=0.25, every_shard=True)
    async def recheck(self) -> None:
        await self._sweep.drain(self._sweep.rechecks)

    @job(seconds=10, every_shard=True)
    async def try_again(self) -> None:
        self._watch.try_again()

    @job(seconds=86_400, every_shard=True)
    async def recheck_everything(self) -> None:
        """Discord may lose an event without saying so."""
        self._watch.start_over()

    @job(seconds=1)
    async def finish_clearing(self) -> None:
        await self._choices.finish_clearing()

    @job(seconds=0.5)
    async def embed(self) -> None:
        await self.embed_backlog(lambda count: None)

    async def embed_backlog(self, progress: Callable[[int], object]) -> None:
        await self._backlog.embed(progress)
