"""Discord's permission rules, applied to what is known of one server."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from bot.access.life import Life
from bot.access.members import Crowd, Members
from bot.access.scope import Place
from bot.messages import Channel, Kind

ADMINISTRATOR = 1 << 3
MANAGE_CHANNELS = 1 << 4
MANAGE_SERVER = 1 << 5
ADD_REACTIONS = 1 << 6
VIEW_CHANNEL = 1 << 10
SEND_MESSAGES = 1 << 11
MANAGE_MESSAGES = 1 << 13
EMBED_LINKS = 1 << 14
ATTACH_FILES = 1 << 15
READ_HISTORY = 1 << 16
CONNECT = 1 << 20
MANAGE_ROLES = 1 << 28
MANAGE_THREADS = 1 << 34
SEND_IN_THREADS = 1 << 38
_KEPT_IN_TIMEOUT = (VIEW_CHANNEL, READ_HISTORY)


@dataclass(frozen=True, slots=True)
class Overwrite:
    id: int
    of_member: bool
    allow: int
    deny: int


@dataclass(frozen=True, slots=True)
class Gate:
    """What decides access to a channel, and to its threads."""

    overwrites: tuple[Overwrite, ...] = ()
    age_restricted: bool = False
    spoiler: bool = False


class Server:
    def __init__(self, server_id: int, bot_id: int) -> None:
        self.id, self.bot_id = server_id, bot_id
        self.owner_id = 0
        self.locale = ""
        self.life = Life()
        self.roles: dict[int, int] = {}  # their permissions
        self.role_names: dict[int, str] = {}
        self.bot_role: int | None = None
        self.members = Members()
        self.members_complete = False
        self.names: dict[int, str] = {}  # as people see them
        self.nicknames: dict[int, str] = {}
        self.channels: dict[int, Channel] = {}
        self.gates: dict[int, Gate] = {}  # threads have none, nor have channels hidden from the bot
        self.threads: defaultdict[int, set[int]] = defaultdict(set)  # public ones, by parent
        self.thread_members: dict[int, set[int]] = {}  # of private threads, where known
        self.thread_changes = Counter[int]()  # tells whether a fetched list has been overtaken
        self._known: dict[tuple[int | None, int], Crowd] = {}

    def changed(self) -> None:
        """To be called after any change to roles, gates or members."""
        self._known.clear()

    def scope(self, person_id: int, place: Place) -> set[int]:
        """The channels that the bot, the person and everyone who sees the place can all read."""
        if person_id not in self.members or self.bot_id not in self.members:
            return set()
        needed = self.members.crowd([person_id, self.bot_id])
        room_id = self._gate_of(place.channel_id) if place.server_id == self.id else None
        if not place.private:
            if room_id is None or (audience := self.audience(place.channel_id)) is None:
                return set()
            needed |= audience
        adult_room = room_id is not None and self.gates[room_id].age_restricted
        scope: set[int] = set()
        for channel_id in self._readable(needed):
            gate_id = self._gate_of(channel_id)
            assert gate_id is not None
            gate = self.gates[gate_id]
            if (adult_room or not gate.age_restricted) and (place.private or gate_id == room_id or not gate.spoiler):
                scope.add(channel_id)
                scope.update(self.threads.get(channel_id, ()))
        return scope

    def audience(self, channel_id: int) -> Crowd | None:
        """Everyone who might see a message sent there, or None if that is not known."""
        gate_id = self._gate_of(channel_id)
        if gate_id is None or not self.members_complete:
            return None
        viewers = self._holders(gate_id, VIEW_CHANNEL)
        if self.channels[channel_id].kind is not Kind.PRIVATE_THREAD:
            return viewers
        if channel_id not in self.thread_members:
            return None
        # Timed-out moderators count: the message will still be there when the timeout ends.
        return viewers & (self.members.crowd(self.thread_members[channel_id]) | self._holders(gate_id, MANAGE_THREADS))

    def can_read(self, member_id: int, channel_id: int) -> bool:
        return bool(self._readers(channel_id, self._timed_out()) & self.members.crowd([member_id]))

    def read_by_bot(self) -> set[int]:
        """Channels and private threads; public threads follow their parents."""
        return set(self._readable(bot)) if (bot := self.members.crowd([self.bot_id])) else set()

    def can(self, member_id: int, permission: int, channel_id: int | None = None) -> bool:
        """Whether they hold a permission in a channel that they can see or, with no channel, in the server."""
        if channel_id is None:
            holders = self._holders(None, permission) & ~self._timed_out()
        elif (gate_id := self._gate_of(channel_id)) is not None:
            holders = self._holders(gate_id, VIEW_CHANNEL) & self._active(gate_id, permission, self._timed_out())
        else:
            return False
        return bool(holders & self.members.crowd([member_id]))

    def can_post(self, member_id: int, channel_id: int) -> bool:
        """A thread needs a permission of its own, and a forum or a category takes no messages."""
        channel = self.channels.get(channel_id)
        if channel is None or not channel.kind.has_messages:
            return False
        return self.can(member_id, SEND_IN_THREADS if channel.kind.is_thread else SEND_MESSAGES, channel_id)

    def is_admin(self, member_id: int) -> bool:
        return self.can(member_id, ADMINISTRATOR)

    def _readable(self, needed: Crowd) -> Iterator[int]:
        timed_out = self._timed_out()
        for channel_id in (*self.gates, *self.thread_members):
            if self._readers(channel_id, timed_out) & needed == needed:
                yield channel_id

    def _readers(self, channel_id: int, timed_out: Crowd) -> Crowd:
        gate_id = self._gate_of(channel_id)
        if gate_id is None:
            return 0
        readers = self._holders(gate_id, VIEW_CHANNEL) & self._holders(gate_id, READ_HISTORY)
        kind = self.channels[channel_id].kind
        if kind is Kind.VOICE:
            return readers & self._active(gate_id, CONNECT, timed_out)
        if kind is Kind.PRIVATE_THREAD:
            if channel_id not in self.thread_members:
                return 0
            invited = self.members.crowd(self.thread_members[channel_id])
            return readers & (invited | self._active(gate_id, MANAGE_THREADS, timed_out))
        return readers

    def _gate_of(self, channel_id: int) -> int | None:
        channel = self.channels.get(channel_id)
        gate_id = channel and (channel.parent_id if channel.kind.is_thread else channel.id)
        return gate_id if gate_id in self.gates else None

    def _timed_out(self) -> Crowd:
        return self.members.timed_out() & ~self._holders(None, ADMINISTRATOR)

    def _active(self, gate_id: int, permission: int, timed_out: Crowd) -> Crowd:
        holders = self._holders(gate_id, permission)
        return holders & ~timed_out if timed_out and permission not in _KEPT_IN_TIMEOUT else holders

    def _holders(self, gate_id: int | None, permission: int) -> Crowd:
        key = gate_id, permission
        if key not in self._known:
            self._known[key] = self._by_role(permission) if gate_id is None else self._overwritten(gate_id, permission)
        return self._known[key]

    def _by_role(self, permission: int) -> Crowd:
        holders = self.members.crowd([self.owner_id])
        for role_id, permissions in self.roles.items():
            if permissions & (permission | ADMINISTRATOR):
                holders |= self.members.everyone if role_id == self.id else self.members.holding[role_id]
        return holders

    def _overwritten(self, gate_id: int, permission: int) -> Crowd:
        denied, allowed = [0, 0, 0], [0, 0, 0]  # for @everyone, then all roles together, then single members
        for overwrite in self.gates[gate_id].overwrites:
            if not (overwrite.allow | overwrite.deny) & permission:
                continue
            if overwrite.of_member:
                step, crowd = 2, self.members.crowd([overwrite.id])
            elif overwrite.id == self.id:
                step, crowd = 0, self.members.everyone
            else:
                step, crowd = 1, self.members.holding[overwrite.id] if overwrite.id in self.roles else 0
            (allowed if overwrite.allow & permission else denied)[step] |= crowd
        holders = self._holders(None, permission)
        for deny, allow in zip(denied, allowed, strict=True):
            if deny or allow:
                holders = holders & ~deny | allow
        return holders | self._holders(None, ADMINISTRATOR)
