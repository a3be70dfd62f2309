"""Decides which channels to sweep, as choices, channels and the bot's access change."""

import logging
from contextlib import suppress

from bot.access.server import Server
from bot.app import App
from bot.contracts import Gone, Hidden, Platform, Unavailable
from bot.language.locales import Texts, nearest
from bot.messages import AccessChanged, Channel, ChannelDeleted, Kind
from cogs.corpus.choices import Choice, Choices, Rules, lineage
from cogs.corpus.sweep import Sweep

log = logging.getLogger(__name__)


class Watch:
    def __init__(self, app: App, choices: Choices, sweep: Sweep, say: Texts) -> None:
        self._app, self._db, self._choices, self._sweep, self._say = app, app.db, choices, sweep, say
        self._due: dict[AccessChanged, None] = {}
        self._rules = Rules({})
        self._followed: dict[int, tuple[bool, Choice]] = {}  # how each channel was last started
        self._unheard_of = set(choices.configured)

    def notice(self, change: AccessChanged) -> None:
        self._due[change] = None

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
            self._due.update(dict.fromkeys(map(AccessChanged, directory.servers)))
        for change in list(self._due):
            del self._due[change]
            try:
                if server := directory.servers.get(change.server_id):
                    await self._review(platform, server, change)
            except BaseException as error:
                self.notice(change)
                if not isinstance(error, Unavailable):
                    raise
                log.warning("Discord could not be asked about channels, and will be asked again: %s", error)
        await self._find_configured(platform)

    async def _review(self, platform: Platform, server: Server, change: AccessChanged) -> None:
        query = "SELECT id, parent_id, name <> '', seen_live FROM channels WHERE server_id = %s"
        held = {id_: details for id_, *details in await self._db.rows(query, [server.id])}
        seen: set[int] = set()

        async def follow_known() -> list[Channel]:
            """Returns those that were started."""
            started = []
            for channel in list(server.channels.values()):
                if channel.id not in seen and change.channel_id in (None, *lineage(channel.id, server.channels)):
                    seen.add(channel.id)
                    growing = self._rules.cover(channel.id, server.channels)
                    afresh = change.after_gap or channel.id not in held
                    if not (growing or channel.id in held):
                        self.forget(channel.id)
                    elif await self._follow(platform, server, channel, growing, afresh):
                        started.append(channel)
                    # A channel that is held only as a source's home keeps no name.
                    if channel.id in held and held[channel.id][1] and server.can_read(server.bot_id, channel.id):
                        renamed.append(channel)
            return started

        renamed: list[Channel] = []
        for channel in await follow_known():
            await self._list_threads(platform, server, channel)
        if change.after_gap:
            for channel_id, (parent_id, _, seen_live) in held.items():
                hidden_with_parent = parent_id in server.channels and not server.can_read(server.bot_id, parent_id)
                is_thread = parent_id in server.channels and server.channels[parent_id].kind is not Kind.CATEGORY
                wanted = change.channel_id in (None, parent_id) and not (is_thread and hidden_with_parent)
                if wanted and channel_id not in server.channels:
                    await self._look_for(platform, server, channel_id, seen_live)
        await follow_known()
        async with self._db.transaction():
            still = "SELECT id FROM channels WHERE id = ANY(%s::bigint[]) FOR UPDATE"
            kept = set(await self._db.column(still, [[channel.id for channel in renamed]]))
            await self._app.archive.put_channels([channel for channel in renamed if channel.id in kept], live=True)

    async def _follow(
        self, platform: Platform, server: Server, channel: Channel, growing: bool, after_gap: bool
    ) -> bool:
        """Whether it was started afresh."""
        if channel.kind is Kind.PRIVATE_THREAD and (after_gap or channel.id not in server.thread_members):
            with suppress(Hidden, Gone):
                await platform.look_up(channel.id)
        if not server.can_read(server.bot_id, channel.id):
            self.forget(channel.id)
            if not channel.kind.is_thread:
                await self._report_lost(platform, server, channel.id)
            return False
        how = growing, self._rules.choice(channel.id, server.channels)
        if self._followed.get(channel.id) == how and not after_gap:
            return False
        async with self._choices.holding(channel.id) as still_growing:
            if still_growing and channel.kind is not Kind.CATEGORY:
                await self._app.archive.put_channels([channel], live=True)
        await self._db.run("UPDATE corpus_progress SET lost = false WHERE channel_id = %s AND lost", [channel.id])
        if channel.kind.has_messages:
            await self._sweep.start(channel.id, growing=growing)
        self._followed[channel.id] = how
        return True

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
        except Unavailable:
            self.notice(AccessChanged(server.id, channel.id, after_gap=True))

    async def _look_for(self, platform: Platform, server: Server, channel_id: int, seen_live: bool) -> None:
        """Being absent does not make a channel deleted: it may be archived, or hidden from the bot."""
        try:
            await platform.look_up(channel_id)
        except Hidden:
            await self._report_lost(platform, server, channel_id)
        except Gone:
            if seen_live:
                await self._app.handle(ChannelDeleted(channel_id))

    async def _find_configured(self, platform: Platform) -> None:
        """INDEXED_CHANNEL_IDS may name an archived thread, or hold a mistake."""
        directory = self._app.directory
        for channel_id in list(self._unheard_of) if directory.servers else ():
            with suppress(Unavailable):
                with suppress(Hidden, Gone):
                    await platform.look_up(channel_id)
                self._unheard_of.remove(channel_id)
                server = directory.server_of(channel_id)
                if server and server.can_read(server.bot_id, channel_id):
                    self.notice(AccessChanged(server.id, channel_id))
                else:
                    log.warning(
                        "INDEXED_CHANNEL_IDS has %d, which the bot cannot read. Check the id, and that the bot has "
                        "View Channel and Read Message History there.",
                        channel_id,
                    )

    async def _report_lost(self, platform: Platform, server: Server, channel_id: int) -> None:
        """Once, and only for a channel that the bot has been archiving."""
        mark = """
            INSERT INTO corpus_progress AS old (channel_id, lost)
            SELECT id, true FROM channels WHERE id = %s AND seen_live AND name <> ''
            ON CONFLICT (channel_id) DO UPDATE SET lost = true WHERE NOT old.lost
        """
        if await self._db.run(mark, [channel_id]):
            log.warning("The bot can no longer read channel %d. Its archive is hidden, and kept.", channel_id)
            admin = await self._choices.chooser(lineage(channel_id, server.channels))
            text = self._say(nearest(server.locale), "lost", channel=f"<#{channel_id}>")
            with suppress(Hidden, Gone, Unavailable):
                await platform.tell(admin if admin and admin in server.members else server.owner_id, text)
