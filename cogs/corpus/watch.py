"""Decides which channels to sweep, as choices, channels and the bot's access change."""

import logging
from contextlib import suppress
from typing import NamedTuple

from bot.access.server import Server
from bot.app import App
from bot.contracts import Gone, Hidden, Platform, Unavailable
from bot.language.locales import Texts, nearest
from bot.messages import AccessChanged, Channel, ChannelDeleted, Kind
from cogs.corpus.choices import Choice, Choices, Rules, lineage
from cogs.corpus.managing import Managing
from cogs.corpus.sweep import Sweep

log = logging.getLogger(__name__)


class Held(NamedTuple):
    """What the archive knows of a channel."""

    parent_id: int | None
    is_thread: bool
    named: bool  # one that is held only as the home of a source keeps no name
    seen_live: bool
    started: bool


class Watch:
    def __init__(self, app: App, choices: Choices, managing: Managing, sweep: Sweep, say: Texts) -> None:
        self._app, self._db, self._say = app, app.db, say
        self._choices, self._managing, self._sweep = choices, managing, sweep
        self._due: dict[AccessChanged, None] = {}
        self._later: list[AccessChanged] = []  # Discord could not be asked
        self._rules = Rules({})
        self._followed: dict[int, Choice] = {}  # under which each channel was last started
        self._unheard_of = set(choices.configured)

    def notice(self, change: AccessChanged) -> None:
        self._due[change] = None

    def try_again(self) -> None:
        while self._later:
            self.notice(self._later.pop())

    def start_over(self) -> None:
        for server_id in self._app.directory.servers:
            self.notice(AccessChanged(server_id, after_gap=True))

    def forget(self, channel_id: int) -> None:
        self._followed.pop(channel_id, None)
        self._sweep.stop(channel_id)

    async def catch_up(self) -> None:
        directory, platform = self._app.directory, self._app.platform
        if platform is None or not directory.current:
            return
        if (rules := await self._choices.rules()) != self._rules:  # perhaps by another process
            self._rules = rules
            reviewed = {change.server_id for change in self._due if change.channel_id is None}
            self._due.update(dict.fromkeys(map(AccessChanged, directory.servers.keys() - reviewed)))
        ours = directory.shards.sql("server_id")
        for channel_id, server_id in await self._db.rows(f"DELETE FROM corpus_unchecked WHERE {ours} RETURNING *"):
            self.notice(AccessChanged(server_id, channel_id, after_gap=True))
        for change in list(self._due):
            del self._due[change]
            try:
                if server := directory.servers.get(change.server_id):
                    await self._review(platform, server, change)
            except Unavailable as error:
                log.warning("Discord could not be asked about channels, and will be asked again: %s", error)
                self._later.append(change)
            except Exception:
                self._later.append(change)
                raise
        await self._find_configured(platform)

    async def _review(self, platform: Platform, server: Server, change: AccessChanged) -> None:
        """Known channels are started before any is looked for, so that recent history does not wait."""
        held, seen = await self._held(server), set[int]()

        async def follow_unseen() -> list[Channel]:
            """Returns those that were started."""
            channels = [
                channel
                for channel in server.channels.values()
                if channel.id not in seen and change.channel_id in (None, *lineage(channel.id, server.channels))
            ]
            seen.update(channel.id for channel in channels)
            await self._rename(server, [c for c in channels if c.id in held and held[c.id].named])
            return [c for c in channels if await self._follow(platform, server, c, held.get(c.id), change.after_gap)]

        for channel in await follow_unseen():
            await self._list_threads(platform, server, channel)
        if change.after_gap:
            for channel_id, known in held.items():
                if channel_id not in server.channels and change.channel_id in (None, channel_id, known.parent_id):
                    await self._look_for(platform, server, channel_id, known)
        await follow_unseen()

    async def _held(self, server: Server) -> dict[int, Held]:
        query = """
            SELECT id, parent_id, kind IN ('thread', 'private_thread'), name <> '', seen_live, channel_id IS NOT NULL
            FROM channels LEFT JOIN corpus_progress ON channel_id = id WHERE server_id = %s
        """
        return {id_: Held(*known) for id_, *known in await self._db.rows(query, [server.id])}

    async def _rename(self, server: Server, channels: list[Channel]) -> None:
        readable = [channel.id for channel in channels if server.can_read(server.bot_id, channel.id)]
        async with self._db.transaction():
            query = "SELECT id FROM channels WHERE id = ANY(%s::bigint[]) FOR KEY SHARE"
            still_held = set(await self._db.column(query, [readable]))
            await self._app.archive.put_channels([c for c in channels if c.id in still_held], live=True)

    async def _follow(
        self, platform: Platform, server: Server, channel: Channel, held: Held | None, after_gap: bool
    ) -> bool:
        """Whether it was started afresh."""
        is_new = self._rules.offered_to(channel) and server.can_read(server.bot_id, channel.id)
        if is_new and (offer := (await self._choices.rules()).offered_to(channel)):
            await self._managing.adopt(server, channel, offer)  # the new choice brings a review of its own
        growing = self._rules.cover(channel.id, server.channels)
        if channel.kind is Kind.CATEGORY or not (growing or held):
            self.forget(channel.id)
            return False
        if channel.kind is Kind.PRIVATE_THREAD and (after_gap or channel.id not in server.thread_members):
            with suppress(Hidden, Gone):
                await platform.look_up(channel.id)
        if not server.can_read(server.bot_id, channel.id):
            self.forget(channel.id)
            if not channel.kind.is_thread:
                await self._report_lost(platform, server, channel.id)
            return False
        choice = Choice(growing, self._rules.choice(channel.id, server.channels).private_threads)
        if held and held.started and self._followed.get(channel.id) == choice and not after_gap:
            return False
        await self._start(channel, choice)
        return True

    async def _start(self, channel: Channel, choice: Choice) -> None:
        async with self._choices.holding(channel.id) as still_growing:
            if still_growing:
                await self._app.archive.put_channels([channel], live=True)
            await self._db.run(
                "INSERT INTO corpus_progress SELECT id FROM channels WHERE id = %s FOR KEY SHARE "
                "ON CONFLICT (channel_id) DO UPDATE SET lost = false",
                [channel.id],
            )
        if channel.kind.has_messages:
            await self._sweep.start(channel.id, growing=choice.archived)
        self._followed[channel.id] = choice

    async def _list_threads(self, platform: Platform, server: Server, channel: Channel) -> None:
        choice = self._rules.choice(channel.id, server.channels)
        if not choice.archived or channel.kind not in (Kind.TEXT, Kind.FORUM):
            return
        try:
            await platform.list_archived_threads(channel.id, private=False)
            if choice.private_threads and channel.kind is Kind.TEXT:
                await platform.list_archived_threads(channel.id, private=True)
        except (Hidden, Gone):
            pass  # an event will say what became of it
        except Unavailable as error:
            log.warning("Listing the threads of channel %d failed and will be tried again: %s", channel.id, error)
            self._later.append(AccessChanged(server.id, channel.id, after_gap=True))

    async def _look_for(self, platform: Platform, server: Server, channel_id: int, held: Held) -> None:
        """Being absent does not make a channel deleted: it may be archived, or hidden from the bot."""
        parent_id = held.parent_id or 0
        if held.is_thread and parent_id in server.channels and not server.can_read(server.bot_id, parent_id):
            return  # Discord bans a bot that earns too many refusals
        try:
            await platform.look_up(channel_id)
        except Hidden:
            if not held.is_thread:
                await self._report_lost(platform, server, channel_id)
        except Gone:
            if held.seen_live:
                await self._app.handle(ChannelDeleted(channel_id))

    async def _find_configured(self, platform: Platform) -> None:
        """INDEXED_CHANNEL_IDS may name an archived thread, or hold a mistake."""
        directory = self._app.directory
        if not directory.has_every_server:
            return
        for channel_id in list(self._unheard_of):
            if directory.channel(channel_id) is None:
                with suppress(Hidden, Gone, Unavailable):
                    await platform.look_up(channel_id)
                if server := directory.server_of(channel_id):
                    self.notice(AccessChanged(server.id, channel_id))
            self._unheard_of.remove(channel_id)
            server = directory.server_of(channel_id)
            # One that is unknown here may be on a server of another process's.
            is_amiss = not server.can_read(server.bot_id, channel_id) if server else directory.shards.are_all
            if is_amiss:
                log.warning(
                    "INDEXED_CHANNEL_IDS has %d, which the bot cannot read. Check the id, and that the bot has "
                    "View Channel and Read Message History there.",
                    channel_id,
                )

    async def _report_lost(self, platform: Platform, server: Server, channel_id: int) -> None:
        """Once, and only for a channel that the bot has been archiving."""
        mark = """
            UPDATE corpus_progress SET lost = true FROM channels
            WHERE channel_id = %s AND id = channel_id AND name <> '' AND NOT lost
        """
        if await self._db.run(mark, [channel_id]):
            log.warning("The bot can no longer read channel %d. Its archive is hidden, and kept.", channel_id)
            admin = await self._choices.chooser(lineage(channel_id, server.channels))
            text = self._say(nearest(server.locale), "lost", channel=f"<#{channel_id}>")
            with suppress(Hidden, Gone, Unavailable):
                await platform.tell(admin if admin and admin in server.members else server.owner_id, text)
