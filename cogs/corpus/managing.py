"""/index and /unindex: who may choose what, and what a choice reaches."""

from contextlib import suppress

from bot.access.scope import OPERATOR
from bot.access.server import MANAGE_CHANNELS
from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.language.locales import Texts, nearest
from bot.language.markdown import escape
from bot.messages import Channel, Kind
from bot.turn import Button, Reply, Request
from cogs.corpus.choices import Choice, Choices, lineage


class Managing:
    def __init__(self, app: App, choices: Choices, say: Texts) -> None:
        self._app, self._choices, self._say = app, choices, say

    async def index(self, request: Request, channel_id: int, *, private_threads: bool | None) -> Reply:
        known, server = await self._known(request, channel_id), self._app.directory.server_of(channel_id)
        if not self._may_manage(request, channel_id, known):
            return Reply(self._say(request.locale, "not_yours"))
        name = _name(known[channel_id])
        if server and not server.can_read(server.bot_id, channel_id):
            return Reply(self._say(request.locale, "unreadable", channel=name))
        before = await self._choices.rules()
        if private_threads is None:
            private_threads = before.choice(channel_id, known).private_threads
        choice, (_, others) = Choice(True, private_threads), self._below(request, channel_id, known)
        # What they may not manage stays as it is, whatever becomes of its category.
        kept = {id_: before.choice(id_, known) for id_ in others if id_ not in before.choices}
        await self._choices.make({**kept, channel_id: choice}, request.person)
        after, unannounced = await self._choices.rules(), []
        for channel in list(known.values()):
            is_room = channel.id == channel_id or not channel.kind.is_thread
            changed = after.choice(channel.id, known) != before.choice(channel.id, known)
            newly = after.cover(channel.id, known) and (changed or not before.cover(channel.id, known))
            if is_room and newly and channel.kind is not Kind.CATEGORY and not await self._announce(channel, choice):
                unannounced.append(_name(channel))
        lines = [self._say(request.locale, "indexed_private" if private_threads else "indexed", channel=name)]
        if unannounced:
            lines.append(self._say(request.locale, "unannounced", channels=", ".join(unannounced)))
        return Reply("\n".join(lines))

    async def confirm_unindex(self, request: Request, channel_id: int) -> Reply:
        known = await self._known(request, channel_id)
        if not self._may_manage(request, channel_id, known):
            return Reply(self._say(request.locale, "not_yours"))
        buttons = (
            Button(self._say(request.locale, "delete"), "delete_archive", str(channel_id), dangerous=True),
            Button(self._say(request.locale, "keep"), "keep_archive"),
        )
        return Reply(self._say(request.locale, "confirm", channel=_name(known[channel_id])), buttons=buttons)

    async def unindex(self, request: Request, channel_id: int) -> Reply:
        known = await self._known(request, channel_id)
        if not self._may_manage(request, channel_id, known):
            return Reply(self._say(request.locale, "not_yours"))
        before, (theirs, others) = await self._choices.rules(), self._below(request, channel_id, known)
        choices: dict[int, Choice | None] = {
            **{id_: before.choice(id_, known) for id_ in others if id_ not in before.choices},
            **{
                id_: Choice(False) if id_ in self._choices.configured else None
                for id_ in theirs
                if id_ in before.choices
            },
            channel_id: Choice(False),
        }
        count = await self._choices.make(choices, request.person, clear=[channel_id, *theirs])
        return Reply(self._say(request.locale, "unindexed", channel=_name(known[channel_id]), count=count))

    async def _known(self, request: Request, channel_id: int) -> dict[int, Channel]:
        """The channels of the caller's server, including those that only the archive remembers."""
        app = self._app
        if app.platform and request.place.server_id:
            with suppress(Hidden, Gone, Unavailable):
                await app.platform.look_up(channel_id)
        server = app.directory.servers.get(request.place.server_id or 0) or app.directory.server_of(channel_id)
        held = await app.archive.channels(await app.archive.everything())
        if request.person == OPERATOR:
            return {**held, **(server.channels if server else {})}
        if server is None:
            return {}
        # For a channel that is hidden from the bot, only the archive has a name.
        live = {id_: channel for id_, channel in server.channels.items() if channel.name or id_ not in held}
        return {**{id_: c for id_, c in held.items() if c.server_id == server.id}, **live}

    def _may_manage(self, request: Request, channel_id: int, known: dict[int, Channel]) -> bool:
        channel = known.get(channel_id)
        if channel is None or request.person == OPERATOR:
            return channel is not None
        server, person_id = self._app.directory.servers.get(channel.server_id), request.person.id
        if server is None or not self._app.directory.current:
            return False
        if channel_id not in server.gates and not channel.kind.is_thread:
            return channel_id in server.channels and server.is_admin(person_id)  # its overwrites are unknown
        in_it = channel.kind is not Kind.PRIVATE_THREAD or server.can_read(person_id, channel_id)
        return in_it and server.can(person_id, MANAGE_CHANNELS, channel_id)

    def _below(self, request: Request, channel_id: int, known: dict[int, Channel]) -> tuple[list[int], list[int]]:
        """What is under a channel and theirs to manage, and a category's channels that are not."""
        inside = [known[id_] for id_ in known if channel_id in lineage(id_, known)[1:]]
        others = [c.id for c in inside if not c.kind.is_thread and not self._may_manage(request, c.id, known)]
        return [c.id for c in inside if c.id not in others and c.parent_id not in others], others

    async def _announce(self, channel: Channel, choice: Choice) -> bool:
        server, platform = self._app.directory.server_of(channel.id), self._app.platform
        if not (server and platform):
            return False
        try:
            notice = "notice_private" if choice.private_threads else "notice"
            await platform.post(channel.id, self._say(nearest(server.locale), notice))
        except (Hidden, Gone, Unavailable):
            return False
        return True


def _name(channel: Channel) -> str:
    return f"#{escape(channel.name)}" if channel.name else f"<#{channel.id}>"
