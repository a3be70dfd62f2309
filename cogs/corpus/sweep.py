"""Reads channels' history, newest first, and makes the archive agree with it."""

import asyncio
import heapq
import logging
from dataclasses import dataclass, field, replace
from functools import partial

from bot.app import App
from bot.contracts import Gone, Hidden, Platform, Unavailable
from bot.messages import LAST_ID, ChannelDeleted, Deleted, Message
from bot.storage.database import patiently
from cogs.corpus.choices import Choices

log = logging.getLogger(__name__)

_PAGES_AT_ONCE = 3  # for each of the two kinds of pass
_SECONDS_BEFORE_RETRY, _SECONDS_AFTER_REFUSAL = 5, 60
_CONFIRMED_AT_EACH_END = 5


@dataclass(frozen=True)
class Pass:
    """A walk down one channel."""

    channel_id: int
    before: int  # the cursor
    until: int  # it ends once the cursor is here
    turn: object = field(repr=False)  # it is dropped once the channel has a newer turn

    def __lt__(self, other: "Pass") -> bool:
        return self.before > other.before


class Sweep:
    """Backfill reads what has never been read; a recheck finds what changed while the bot was not listening."""

    def __init__(self, app: App, choices: Choices) -> None:
        self._app, self._db, self._choices = app, app.db, choices
        self.backfills: list[Pass] = []
        self.rechecks: list[Pass] = []
        self._turns: dict[int, object] = {}
        self._reading: list[set[int]] = []  # for each page on its way, the messages that have changed since

    async def start(self, channel_id: int, *, growing: bool) -> None:
        """Starts the channel over from its newest message."""
        turn = self._turns[channel_id] = object()
        oldest = await self._db.value("SELECT oldest FROM corpus_progress WHERE channel_id = %s", [channel_id])
        if oldest is not None or not growing:
            heapq.heappush(self.rechecks, Pass(channel_id, LAST_ID, oldest if growing else 0, turn))
        if growing and oldest != 0:
            heapq.heappush(self.backfills, Pass(channel_id, oldest or LAST_ID, 0, turn))

    def stop(self, channel_id: int) -> None:
        self._turns.pop(channel_id, None)

    def overtaken(self, message_id: int) -> None:
        """Some updates have no edit time, so a page that was fetched before one must not be let to undo it."""
        for changed in self._reading:
            changed.add(message_id)

    async def drain(self, passes: list[Pass]) -> None:
        """Always takes the newest unread page of any channel, so recent history is done first everywhere."""
        platform = self._app.platform
        while passes and platform and self._app.directory.current:
            batch = [heapq.heappop(passes) for _ in passes[:_PAGES_AT_ONCE]]
            await asyncio.gather(*(self._advance(platform, passes, walk) for walk in batch))

    async def _advance(self, platform: Platform, passes: list[Pass], walk: Pass) -> None:
        if self._turns.get(walk.channel_id) is not walk.turn:
            return
        self._reading.append(changed := set[int]())
        try:
            cursor = await self._read_page(platform, walk, changed, is_backfill=passes is self.backfills)
        except Hidden:  # if access is really lost, an event says so and ends this turn
            self._retry(passes, walk, _SECONDS_AFTER_REFUSAL)
        except Gone:
            await patiently(partial(self._app.handle, ChannelDeleted(walk.channel_id)))
        except Exception as error:
            log.warning("Reading channel %d failed and will be tried again: %s", walk.channel_id, error)
            self._retry(passes, walk, _SECONDS_BEFORE_RETRY)
        else:
            if cursor > walk.until:
                heapq.heappush(passes, replace(walk, before=cursor))
        finally:
            self._reading = [other for other in self._reading if other is not changed]

    def _retry(self, passes: list[Pass], walk: Pass, seconds: float) -> None:
        asyncio.get_running_loop().call_later(seconds, heapq.heappush, passes, walk)

    async def _read_page(self, platform: Platform, walk: Pass, changed: set[int], *, is_backfill: bool) -> int:
        """Returns the next cursor, which is 0 at the channel's start."""
        channel_id, server = walk.channel_id, self._app.directory.server_of(walk.channel_id)
        # Taken before the page is, so that a message posted meanwhile is not thought missing from it.
        query = "SELECT max(id) FROM messages WHERE channel_id = %s AND id < %s"
        newest_held = await self._db.value(query, [channel_id, walk.before]) or 0
        before = walk.before if walk.before < LAST_ID else None
        if server is None or not (await self._choices.rules()).cover(channel_id, server.channels):
            if not newest_held:
                return 0
            before = newest_held + 1  # only what is held needs a look
        page = await platform.history(channel_id, before)
        if not (server and server.can_read(server.bot_id, channel_id)):
            raise Hidden  # without Read Message History, a page is empty rather than refused
        cursor = page[-1].id if page else 0  # a short page need not be the last
        await self._forget_missing(platform, channel_id, page, cursor, newest_held)
        if await self._db.value("SELECT first_id > %s FROM floors WHERE channel_id = %s", [cursor, channel_id]):
            cursor = 0  # the rest is past its retention
        async with self._choices.holding(channel_id) as growing:
            if self._turns.get(channel_id) is not walk.turn:
                return 0
            if growing:
                await self._app.archive.put_channels([server.channels[channel_id]], live=True)
            await self._app.archive.store([m for m in page if m.id not in changed], current=True, grow=bool(growing))
            if growing and is_backfill:
                await self._db.run("UPDATE corpus_progress SET oldest = %s WHERE channel_id = %s", [cursor, channel_id])
        return cursor

    async def _forget_missing(
        self, platform: Platform, channel_id: int, page: list[Message], low: int, high: int
    ) -> None:
        missing = await self._db.column(
            "SELECT id FROM messages WHERE channel_id = %s AND id BETWEEN %s AND %s AND id <> ALL(%s::bigint[]) "
            "ORDER BY id DESC",
            [channel_id, low, high, [message.id for message in page]],
        )
        # Deletion cannot be undone, so a page's silence is not enough: Discord must say so outright.
        for message_id in {*missing[:_CONFIRMED_AT_EACH_END], *missing[-_CONFIRMED_AT_EACH_END:]}:
            if await platform.message(channel_id, message_id):
                raise Unavailable("Discord left a message out of its page")
        if missing:
            await self._app.handle(Deleted(channel_id, tuple(missing)))
