"""/index and /unindex: who may choose what, and what a choice reaches."""

from contextlib import suppress
from dataclasses import replace

from bot.access.scope import OPERATOR, Person
from bot.access.server import MANAGE_CHANNELS, Server
from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.language.locales import Texts, nearest
from bot.language.markdown import escape
from bot.messages import Channel, Kind
from bot.storage.batches import WHILE_THEY_WAIT
from bot.turn import Button, Reply, Request
from cogs.corpus.choices import Choice, Choices, Rules, lineage

Known = dict[int, Channel]


class Managing:
    def __init__(self, app: App, choices: Choices, say: Texts) -> None:
        self._app, self._choices, self._say = app, choices, say

    async def index(self, request: Request, channel_id: int, *, private_threads: bool | None) -> Reply:
        known, server = await self._known(request, channel_id), self._app.directory.server_of(channel_id)
        if not self._may_manage(request.person, channel_id, known):
            return self._refusal(request)
        name = _name(known[channel_id])
        if server and not server.can_read(server.bot_id, channel_id):
            return Reply(self._say(request.locale, "unreadable", channel=name))
        before = await self._choices.rules()
        if private_threads is None:
            private_threads = before.choice(channel_id, known).private_threads
        choice = Choice(True, private_threads)
        choices = {channel_id: choice}
        for channel in known.values():
            own = before.choices.get(channel.id)
            if channel.parent_id == channel_id and not channel.kind.is_thread and not (own and own.by_name):
                theirs = self._may_manage(request.person, channel.id, known)
                choices[channel.id] = replace(choice if theirs else before.choice(channel.id, known), by_name=False)
        await self._choices.make(choices, request.person)
        await self._app.options.audit(request.person, known[channel_id].server_id, channel_id, "index")
        unannounced = [
            _name(known[id_])
            for id_, made in choices.items()
            if _is_news(made, id_, before, known) and not await self._announce(known[id_], made)
        ]
        lines = [self._say(request.locale, "indexed_private" if private_threads else "indexed", channel=name)]
        if unannounced:
            lines.append(self._say(request.locale, "unannounced", channels=", ".join(unannounced)))
        return Reply("\n".join(lines))

    async def adopt(self, server: Server, channel: Channel, choice: Choice) -> None:
        """For a channel that has appeared in a chosen category: as if the chooser had indexed it just now."""
        chooser = Person(await self._choices.chooser([channel.parent_id or 0]) or OPERATOR.id, OPERATOR.name)
        if self._may_manage(chooser, channel.id, server.channels):
            await self._choices.make({channel.id: replace(choice, by_name=False)}, chooser)
            await self._announce(channel, choice)

    async def confirm_unindex(self, request: Request, channel_id: int) -> Reply:
        known = await self._known(request, channel_id)
        if not self._may_manage(request.person, channel_id, known):
            return self._refusal(request)
        buttons = (
            Button(self._say(request.locale, "delete"), "delete_archive", str(channel_id), dangerous=True),
            Button(self._say(request.locale, "keep"), "keep_archive"),
        )
        return Reply(self._say(request.locale, "confirm", channel=_name(known[channel_id])), buttons=buttons)

    async def unindex(self, request: Request, channel_id: int) -> Reply:
        known = await self._known(request, channel_id)
        if not self._may_manage(request.person, channel_id, known):
            return self._refusal(request)
        before = await self._choices.rules()
        inside = [known[id_] for id_ in known if channel_id in lineage(id_, known)[1:]]
        others = {c.id for c in inside if not c.kind.is_thread and not self._may_manage(request.person, c.id, known)}
        theirs = [c.id for c in inside if c.id not in others and c.parent_id not in others]
        # What they may not manage stays as it is, whatever becomes of its category.
        choices: dict[int, Choice | None] = {
            id_: replace(before.choice(id_, known), by_name=False) for id_ in others - before.choices.keys()
        }
        for id_ in theirs:
            if id_ in before.choices and before.choices[id_].archived:
                choices[id_] = Choice(False, by_name=False) if id_ in self._choices.configured else None
        query = "SELECT coalesce(sum(messages), 0) FROM corpus_sizes WHERE channel_id = ANY(%s::bigint[])"
        count = await self._app.db.value(query, [request.scope.narrowed({channel_id, *theirs}).sql])
        await self._choices.make({**choices, channel_id: Choice(False)}, request.person, clear=[channel_id, *theirs])
        await self._app.options.audit(request.person, known[channel_id].server_id, channel_id, "unindex")
        # At the terminal, there may be no process left to finish it.
        if is_quick := request.person == OPERATOR or await self._choices.left_to_clear() <= WHILE_THEY_WAIT:
            await self._choices.finish_clearing()
        outcome = "unindexed" if is_quick else "unindexing"
        return Reply(self._say(request.locale, outcome, channel=_name(known[channel_id]), count=int(count)))

    def _refusal(self, request: Request) -> Reply:
        return Reply(self._say(request.locale, "name_a_channel" if request.person == OPERATOR else "not_yours"))

    async def _known(self, request: Request, channel_id: int) -> Known:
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

    def _may_manage(self, person: Person, channel_id: int, known: Known) -> bool:
        channel = known.get(channel_id)
        if channel is None or person == OPERATOR:
            return channel is not None
        server = self._app.directory.servers.get(channel.server_id)
        if server is None or not self._app.directory.hears(server.id):
            return False
        if channel_id not in server.gates and not channel.kind.is_thread:
            return channel_id in server.channels and server.is_admin(person.id)  # its overwrites are unknown
        in_it = channel.kind is not Kind.PRIVATE_THREAD or server.can_read(person.id, channel_id)
        return in_it and server.can(person.id, MANAGE_CHANNELS, channel_id)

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


def _is_news(choice: Choice, channel_id: int, before: Rules, known: Known) -> bool:
    """Whether more of the channel is archived than its people have been told."""
    more_threads = choice.private_threads > before.choice(channel_id, known).private_threads
    is_room = known[channel_id].kind is not Kind.CATEGORY
    return choice.archived and is_room and (more_threads or not before.cover(channel_id, known))


def _name(channel: Channel) -> str:
    return f"#{escape(channel.name)}" if channel.name else f"<#{channel.id}>"
