"""Decides who has earned XP, and writes it in batches."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import zip_longest

from bot.access.scope import Place
from bot.access.server import Server
from bot.app import App
from bot.messages import Message, first_id_at
from bot.options import Located
from cogs.levels.board import Board, Earning, Source, Standing
from cogs.levels.rewards import Rewards
from cogs.levels.rules import COOLDOWN, LONGEST_COOLDOWN, MESSAGE_XP, MIN_LENGTH, VOICE_SECONDS, VOICE_XP, level_of

Member = tuple[int, int]  # a server and an account
Risen = tuple[Standing, int]  # and the channel in which they rose
_A_SECOND = 1000 << 22  # as a difference of ids
_LONGEST_GAP = 5  # seconds between two looks at the voice channels; nobody is paid for more


class Earnings:
    """Each way of earning returns those who gained a level by it, with the channel."""

    def __init__(self, app: App, board: Board, rewards: Rewards, is_on: Callable[[Located], bool]) -> None:
        self._app, self._board, self._rewards, self._is_on = app, board, rewards, is_on
        self._last: dict[Member, int] = {}  # spares the database, which has the last word on cooldowns
        self._heard: dict[Member, float] = {}  # seconds in voice that are not yet paid for
        self._looked = time.monotonic()

    async def by_messages(self, messages: Sequence[Message]) -> list[Risen]:
        """Safe to repeat after a failure."""
        earned = defaultdict[Member, list[Earning]](list)
        for message in messages:
            member = message.server_id, message.author_id
            last = earned[member][-1].at if member in earned else self._last.get(member, 0)
            if earning := self._worth(message, last):
                earned[member].append(earning)
        risen = []
        for one_each in zip_longest(*earned.values()):
            risen += await self._write("message", list(filter(None, one_each)))
        self._last.update((member, own[-1].at) for member, own in earned.items())
        return risen

    async def by_voice(self) -> list[Risen]:
        """For the time since the last call. What cannot be written is paid by the next."""
        now, options, directory = time.monotonic(), self._app.options, self._app.directory
        passed, self._looked = min(now - self._looked, _LONGEST_GAP), now
        before, self._heard = self._heard, {}
        earnings, left = [], {}
        for server in (server for server in directory.servers.values() if directory.hears(server.id)):
            for channel_id, accounts in _in_company(server):
                place = Place(server.id, channel_id, private=False)
                xp, seconds = options.get(VOICE_XP, place), options.get(VOICE_SECONDS, place)
                if not (xp and self._may_earn(place)):
                    continue
                for member in ((server.id, account_id) for account_id in accounts):
                    self._heard[member] = before.get(member, 0) + passed
                    awards, left[member] = divmod(self._heard[member], seconds)
                    if awards:
                        earnings.append(Earning(*member, channel_id, xp * int(awards), _now()))
        risen = await self._write("voice", earnings) if earnings else []
        self._heard = {member: left[member] for member in self._heard}
        return risen

    def forget(self, account_id: int) -> None:
        for server_id in self._app.directory.servers:
            self._last.pop((server_id, account_id), None)
            self._heard.pop((server_id, account_id), None)

    def drop_old_cooldowns(self) -> None:
        oldest = _now() - LONGEST_COOLDOWN * _A_SECOND
        self._last = {member: at for member, at in self._last.items() if at > oldest}

    def _worth(self, message: Message, last: int) -> Earning | None:
        """`last` is the id of its author's last message to have earned."""
        if message.by_program or message.forwarded or not self._may_earn(message):
            return None
        options, length = self._app.options, len("".join((message.text or message.unkept).split()))
        xp, cooldown = options.get(MESSAGE_XP, message), options.get(COOLDOWN, message) * _A_SECOND
        if not xp or length < options.get(MIN_LENGTH, message) or message.id - cooldown <= last:
            return None
        return Earning(message.server_id, message.author_id, message.channel_id, xp, message.id, cooldown)

    def _may_earn(self, where: Located) -> bool:
        return self._is_on(where) and not self._app.gate.is_blocked(where)

    async def _write(self, source: Source, earnings: list[Earning]) -> list[Risen]:
        by_member, risen = {(earning.server_id, earning.account_id): earning for earning in earnings}, []
        for standing in await self._board.credit(source, earnings):
            earning = by_member[standing.server_id, standing.account_id]
            if standing.level > level_of(standing.xp - earning.xp):
                risen.append((standing, earning.channel_id))
        await self._rewards.check(list(by_member))
        return risen


def _in_company(server: Server) -> Iterator[tuple[int, list[int]]]:
    """The voice channels in which at least two people can hear, with those people."""
    life, listening = server.life, defaultdict(list)
    for account_id, voice in life.voices.items():
        is_a_person = account_id in server.members and account_id not in life.bots
        if is_a_person and not voice.deafened and voice.channel_id != life.afk_channel_id:
            listening[voice.channel_id].append(account_id)
    return ((channel_id, accounts) for channel_id, accounts in listening.items() if len(accounts) > 1)


def _now() -> int:
    return first_id_at(datetime.now(UTC))
