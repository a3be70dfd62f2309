"""Reads channels' history, newest first, and makes the archive agree with it."""

import asyncio
import heapq
import logging
import time
from dataclasses import dataclass, field, replace

from bot.app import App
from bot.contracts import PAGE, Gone, Hidden, Platform, Unavailable
from bot.messages import LAST_ID, ChannelDeleted, Deleted, Message
from cogs.corpus.choices import Choices

log = logging.getLogger(__name__)

_PAGES_AT_ONCE = 3  # for each of the two kinds of pass
_SECONDS_BEFORE_RETRY = 5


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
        self._failed: list[tuple[float, list[Pass], Pass]] = []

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

    async def drain(self, passes: list[Pass]) -> None:
        """Always takes the newest unread page of any channel, so recent history is done first everywhere."""
        platform = self._app.platform
        while platform and self._app.directory.current:
            while self._failed and self._failed[0][0] <= time.monotonic():
                heapq.heappush(*self._failed.pop(0)[1:])
            if not passes:
                return
            batch = [heapq.heappop(passes) for _ in passes[:_PAGES_AT_ONCE]]
            await asyncio.gather(*(self._advance(platform, passes, walk) for walk in batch))

    async def _advance(self, platform: Platform, passes: list[Pass], walk: Pass) -> None:
        if self._turns.get(walk.channel_id) is not walk.turn:
            return
        try:
            cursor = await self._read_page(platform, walk, is_backfill=passes is self.backfills)
        except Hidden:
            self.stop(walk.channel_id)  # regaining access starts it again
        except Gone:
            await self._app.handle(ChannelDeleted(walk.channel_id))
        except Exception as error:
            log.warning("Reading channel %d failed and will be tried again: %r", walk.channel_id, error)
            self._failed.append((time.monotonic() + _SECONDS_BEFORE_RETRY, passes, walk))
        else:
            if cursor > walk.until:
                heapq.heappush(passes, replace(walk, before=cursor))

    async def _read_page(self, platform: Platform, walk: Pass, *, is_backfill: bool) -> int:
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
        cursor = page[-1].id if len(page) == PAGE else 0
        await self._forget_missing(platform, channel_id, page, cursor, newest_held)
        async with self._choices.holding(channel_id) as growing:
            if self._turns.get(channel_id) is not walk.turn:
                return 0
            if growing:
                await self._app.archive.put_channels([server.channels[channel_id]], live=True)
            await self._app.archive.store(page, current=True, grow=growing)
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
        if missing:
            # Deletion cannot be undone, so a page's silence is not enough: Discord must say so outright.
            if await platform.message(channel_id, missing[0]):
                raise Unavailable("Discord left a message out of its page")
            await self._app.handle(Deleted(channel_id, tuple(missing)))
