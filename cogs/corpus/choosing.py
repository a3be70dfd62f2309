"""The commands that show and choose what is archived, and whose word counts."""

from bot.access.server import MANAGE_CHANNELS, MANAGE_SERVER
from bot.cog import ChannelId, RoleId, action, command
from bot.language.markdown import escape
from bot.turn import Reply, Request
from cogs.corpus.coverage import Coverage, coverage
from cogs.corpus.managing import Managing
from cogs.corpus.part import TRUSTED_ROLES, Part

_MOST_LISTED = 100


class Choosing(Part):
    _managing: Managing

    @command()
    async def channels(self, request: Request) -> Reply:
        found = await coverage(self.app, request.scope, await self._choices.rules())
        if not found:
            return self._nothing_archived(request)
        lines = [self._line(request, channel) for channel in found[:_MOST_LISTED]]
        if len(found) > _MOST_LISTED:
            lines.append(f"- {self.say(request.locale, 'more', count=len(found) - _MOST_LISTED)}")
        return Reply("\n".join([self.say(request.locale, "channels"), *lines]))

    def _line(self, request: Request, channel: Coverage) -> str:
        state = "kept" if not channel.growing else "complete" if channel.complete else "reading"
        date = request.day(channel.read_back_to or channel.since or request.now)
        count = self.say(request.locale, "messages", count=channel.messages)
        return f"- {channel.name}: {count}, {self.say(request.locale, f'coverage.{state}', date=date)}"

    @command(permission=MANAGE_CHANNELS, per_channel=True)
    async def index(
        self, request: Request, channel: ChannelId | None = None, private_threads: bool | None = None
    ) -> Reply:
        return await self._managing.index(request, channel or request.place.channel_id, private_threads=private_threads)

    @command(permission=MANAGE_CHANNELS, per_channel=True)
    async def unindex(self, request: Request, channel: ChannelId | None = None) -> Reply:
        return await self._managing.confirm_unindex(request, channel or request.place.channel_id)

    @action()
    async def delete_archive(self, request: Request, argument: str) -> Reply:
        return await self._managing.unindex(request, int(argument))

    @action()
    async def keep_archive(self, request: Request, argument: str) -> Reply:
        return Reply(self.say(request.locale, "kept"))

    @command(permission=MANAGE_SERVER)
    async def trust(self, request: Request, role: RoleId, trusted: bool = True) -> Reply:
        server = self.app.directory.servers.get(request.place.server_id or 0)
        if not (server and role in server.roles):
            return Reply(self.say(request.locale, "not_a_manager"))
        others = tuple(other for other in self.app.options.of(TRUSTED_ROLES, server.id) if other != role)
        await self.app.options.set(TRUSTED_ROLES, (*others, role) if trusted else others, request.person, server.id)
        name = escape(server.role_names[role])
        return Reply(self.say(request.locale, "trusted" if trusted else "untrusted", role=name))
