"""What levels offer to admins."""

import asyncio
import io

from bot.access.scope import Place
from bot.access.server import MANAGE_ROLES, MANAGE_SERVER, Server
from bot.app import App
from bot.cog import ChannelId, Cog, CogSettings, PersonId, RoleId, command
from bot.language.markdown import escape
from bot.messages import Attachment, storable
from bot.turn import Refusal, Reply, Request
from cogs.levels.board import Board
from cogs.levels.importing import MOST_BYTES, MOST_MEMBERS, BadFile, read_totals
from cogs.levels.rewards import Kind, Rewards, obstacle_for, obstacle_for_bot
from cogs.levels.rules import ANNOUNCE, ANNOUNCE_IN, MOST_XP, TOP_LEVEL, level_of
from cogs.levels.wording import name_of, number


class Managing(Cog):
    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._board, self._rewards = Board(app), Rewards(app, self.say)

    @command(group="level")
    async def level_rewards(self, request: Request) -> Reply:
        server, locale, lines = self._server(request), request.locale, []
        for reward in await self._rewards.of([server.id]):
            if (obstacle := reward.obstacle(server)) != "deleted":
                role = escape(server.role_names[reward.role_id])
                lines.append(self.say(locale, f"reward_line.{reward.kind}", threshold=reward.threshold, role=role))
                if obstacle:
                    why = self._rewards.explain(locale, server, reward.role_id, obstacle)
                    lines[-1] += " " + self.say(locale, "paused", why=why)
        return Reply("\n".join([self.say(locale, "rewards" if lines else "no_rewards"), *lines]))

    @command(group="level", permission=MANAGE_ROLES)
    async def level_reward(
        self, request: Request, role: RoleId, level: int | None = None, prestige: int | None = None
    ) -> Reply:
        server, locale, threshold = self._server(request), request.locale, level or prestige or 0
        if (level is None) == (prestige is None) or not 1 <= threshold <= TOP_LEVEL:
            return Reply(self.say(locale, "level_or_prestige", top=TOP_LEVEL))
        self._must_outrank(request, role)
        if obstacle := obstacle_for_bot(server, role):
            return Reply(self._rewards.explain(locale, server, role, obstacle))
        kind: Kind = "level" if level else "prestige"
        await self._rewards.put(server.id, role, kind, threshold, request.person)
        return Reply(self.say(locale, f"reward_set.{kind}", threshold=threshold, role=escape(server.role_names[role])))

    @command(group="level", permission=MANAGE_ROLES)
    async def level_unreward(self, request: Request, role: RoleId) -> Reply:
        self._must_outrank(request, role)
        removed = await self._rewards.remove(self._server(request).id, role, request.person)
        return Reply(self.say(request.locale, "reward_removed" if removed else "not_a_reward"))

    @command(group="level", permission=MANAGE_SERVER)
    async def level_announce(self, request: Request, enabled: bool, channel: ChannelId | None = None) -> Reply:
        server = self._server(request)
        if channel and not (server.can_read(request.person.id, channel) and self._may_post(server, channel)):
            return Reply(self.say(request.locale, "cannot_announce"))
        await self.app.options.set(ANNOUNCE, enabled, request.person, server.id)
        await self.app.options.set(ANNOUNCE_IN, channel, request.person, server.id)
        key = "not_announcing" if not enabled else "announcing_in" if channel else "announcing"
        return Reply(self.say(request.locale, key, channel=f"<#{channel}>"))

    @command(group="level", permission=MANAGE_SERVER)
    async def level_set(self, request: Request, member: PersonId, xp: int) -> Reply:
        server, locale = self._server(request), request.locale
        if not 0 <= xp <= MOST_XP:
            return Reply(self.say(locale, "xp_range", most=number(locale, MOST_XP)))
        await self._must_outrank_rewards(request)
        is_known = _is_a_person(server, member) or await self._board.standing(server.id, member)
        if not (is_known and (person_id := (await self.app.archive.people.ids([member])).get(member))):
            return Reply(self.say(locale, "cannot_earn"))
        await self._board.put(server.id, member, person_id, xp)
        await self._rewards.check([(server.id, member)])
        await self.app.options.audit(request.person, server.id, 0, "level_set", xp)
        name = name_of(server, member, locale)
        return Reply(self.say(locale, "xp_set", name=name, xp=number(locale, xp), level=level_of(xp)))

    @command(group="level", permission=MANAGE_SERVER)
    async def level_import(self, request: Request, file: Attachment) -> Reply:
        server, locale = self._server(request), request.locale
        await self._must_outrank_rewards(request)
        await self.app.http.download(file, content := io.BytesIO(), most_bytes=MOST_BYTES)
        try:
            totals = await asyncio.to_thread(read_totals, content.getvalue())
        except BadFile as bad:
            found = {"where": self.say(locale, bad.unit, number=bad.number), "value": escape(storable(bad.value))}
            limits = {"most_xp": number(locale, MOST_XP), "most_members": number(locale, MOST_MEMBERS)}
            why = self.say(locale, f"bad_file.{bad.reason}", **found, **limits)
            return Reply(self.say(locale, "not_imported", why=why))
        here = await asyncio.to_thread(lambda: {id_: xp for id_, xp in totals.items() if _is_a_person(server, id_)})
        raised = await self._board.raise_to(server.id, here)
        await self._rewards.check_everyone(server.id)
        await self.app.options.audit(request.person, server.id, 0, "level_import", raised)
        counts = {"raised": raised, "unchanged": len(here) - raised, "absent": len(totals) - len(here)}
        lines = [self.say(locale, f"imported.{key}", total=number(locale, n)) for key, n in counts.items() if n]
        return Reply("\n".join(lines))

    def _server(self, request: Request) -> Server:
        server = self.app.directory.servers.get(request.place.server_id or 0)
        if server is None or not server.members_complete:
            raise Refusal(self.say(request.locale, "not_settled"))
        return server

    def _may_post(self, server: Server, channel_id: int) -> bool:
        is_blocked = self.app.gate.is_blocked(Place(server.id, channel_id, private=False))
        return not is_blocked and server.can_post(server.bot_id, channel_id)

    def _must_outrank(self, request: Request, role_id: int, obstacle: str = "your_order") -> None:
        server = self._server(request)
        if role_id in server.roles and obstacle_for(server, request.person.id, role_id):
            raise Refusal(self._rewards.explain(request.locale, server, role_id, obstacle))

    async def _must_outrank_rewards(self, request: Request) -> None:
        """Whoever can give XP can give every role that it earns."""
        for reward in await self._rewards.of([self._server(request).id]):
            self._must_outrank(request, reward.role_id, "your_xp")


def _is_a_person(server: Server, account_id: int) -> bool:
    return account_id in server.members and account_id not in server.life.bots
