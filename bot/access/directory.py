"""Every server's channels, roles and members, kept current by Discord's raw events."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from bot.access.scope import Person, Place, Scope
from bot.access.server import Gate, Overwrite, Server
from bot.access.shards import Shards
from bot.messages import AccessChanged, Channel, ChannelDeleted, Event, Kind, storable

Raw = dict[str, Any]

_KINDS = {
    **dict.fromkeys((0, 5), Kind.TEXT),
    **dict.fromkeys((2, 13), Kind.VOICE),
    **dict.fromkeys((10, 11), Kind.THREAD),
    **dict.fromkeys((15, 16), Kind.FORUM),
    4: Kind.CATEGORY,
    12: Kind.PRIVATE_THREAD,
}
_OBFUSCATED = 1 << 17
_SPOILER = 1 << 21


class Directory:
    def __init__(self, shards: Shards | None = None) -> None:
        self.bot_id, self.shards = 0, shards or Shards()
        self.servers: dict[int, Server] = {}
        self._live: set[int] = set()  # shards whose events are being heard
        self._awaited: dict[int, set[int]] = {}  # by shard, servers that READY named, and that have yet to arrive
        self._homes: dict[int, int] = {}  # the server of each channel
        self._newer_than_list: dict[int, set[int]] = {}  # members whose events overtook the member list
        self._chunks: dict[int, dict[str | None, set[int]]] = {}

    def scope(self, person: Person, place: Place, admits: Callable[[Server], bool] = lambda server: True) -> Scope:
        servers = [s for s in self._servers_for(place) if person.id in s.members and self.hears(s.id) and admits(s)]
        return Scope(frozenset().union(*(server.scope(person.id, place) for server in servers)))

    def settled(self, place: Place) -> bool:
        """Whether everything is known that a scope for this place depends on."""
        heard = self.hears(place.server_id) if place.server_id else self.current
        arrived = place.server_id in self.servers or self.has_every_server
        return heard and arrived and all(server.members_complete for server in self._servers_for(place))

    @property
    def current(self) -> bool:
        """False while events may be going unheard."""
        return len(self._live) == len(self.shards.ids)

    def hears(self, server_id: int) -> bool:
        return self.shards.of(server_id) in self._live

    def disconnected(self, shard: int = 0) -> None:
        self._live.discard(shard)

    @property
    def has_every_server(self) -> bool:
        return len(self._awaited) == len(self.shards.ids) and not any(self._awaited.values())

    def _servers_for(self, place: Place) -> list[Server]:
        if place.server_id is None:
            return list(self.servers.values())
        return [self.servers[place.server_id]] if place.server_id in self.servers else []

    def server_of(self, channel_id: int) -> Server | None:
        server = self.servers.get(self._homes.get(channel_id, 0))
        return server if server and channel_id in server.channels else None

    def channel(self, channel_id: int) -> Channel | None:
        server = self.server_of(channel_id)
        return server.channels[channel_id] if server else None

    def apply(self, event: str, data: Raw, shard: int = 0) -> list[Event]:
        """Takes effect at once. Returns what follows from it for the archive."""
        if event == "READY":
            self.bot_id = int(data["user"]["id"])
            self._live.add(shard)
            self.servers = {id_: server for id_, server in self.servers.items() if self.shards.of(id_) != shard}
            self._awaited[shard] = {int(server["id"]) for server in data.get("guilds", ())}
        elif event == "RESUMED":
            self._live.add(shard)
        elif event == "GUILD_DELETE" or (event == "GUILD_CREATE" and data.get("unavailable")):
            self.servers.pop(int(data["id"]), None)
            self._arrived(int(data["id"]))
        elif event == "GUILD_CREATE":
            self._join(data)
            self._arrived(int(data["id"]))
            return [AccessChanged(int(data["id"]), after_gap=True)]
        elif event in ("CHANNEL_DELETE", "THREAD_DELETE"):
            self.remove_channel(int(data["id"]))
            return [ChannelDeleted(int(data["id"]))]
        elif server := self.servers.get(int(data.get("guild_id") or data.get("id") or 0)):
            concerned = _concerns_bot(self.bot_id, event, data)
            before = server.read_by_bot() if concerned else set()
            touched = self._change(server, event, data)
            flipped = before ^ server.read_by_bot() if concerned else set()
            # Discord stops reporting on a thread that the bot cannot see, so its list would go stale.
            for thread_id in before & flipped:
                server.thread_members.pop(thread_id, None)
            return [AccessChanged(server.id, channel, channel in flipped) for channel in sorted({*touched, *flipped})]
        return []

    def _arrived(self, server_id: int) -> None:
        self._awaited.get(self.shards.of(server_id), set()).discard(server_id)

    def _change(self, server: Server, event: str, data: Raw) -> list[int]:
        """Returns the channels that the event is about."""
        match event:
            case "GUILD_UPDATE":
                self._describe(server, data)
            case "GUILD_ROLE_CREATE" | "GUILD_ROLE_UPDATE":
                self._put_role(server, data["role"])
            case "GUILD_ROLE_DELETE":
                server.roles.pop(int(data["role_id"]), None)
                server.changed()
            case "GUILD_MEMBER_ADD" | "GUILD_MEMBER_UPDATE":
                self._newer_than_list.get(server.id, set()).add(int(data["user"]["id"]))
                self._put_member(server, data)
            case "GUILD_MEMBER_REMOVE":
                self._remove_member(server, int(data["user"]["id"]))
            case "GUILD_EMOJIS_UPDATE" | "VOICE_STATE_UPDATE":
                server.life.follow(data if "emojis" in data else {"voice_states": [data]})
            case "GUILD_MEMBERS_CHUNK":
                self._put_chunk(server, data)
            case "CHANNEL_CREATE" | "CHANNEL_UPDATE" | "THREAD_CREATE" | "THREAD_UPDATE" | "THREAD_LIST_SYNC":
                channels = [self.put_channel(server, channel) for channel in data.get("threads", [data])]
                return [channel.id for channel in channels if channel]
            case "THREAD_MEMBERS_UPDATE":
                members = server.thread_members.get(int(data["id"]), set())
                members.update(int(member["user_id"]) for member in data.get("added_members") or ())
                members.difference_update(map(int, data.get("removed_member_ids") or ()))
                server.thread_changes[int(data["id"])] += 1
                return [int(data["id"])]
        return []

    def put_channel(self, server: Server, data: Raw) -> Channel | None:
        channel_id, kind, flags = int(data["id"]), _KINDS.get(data["type"]), data.get("flags") or 0
        if kind is None:
            return None
        parent_id = int(data["parent_id"]) if data.get("parent_id") else None
        name = "" if flags & _OBFUSCATED else storable(data.get("name") or "")
        channel = server.channels[channel_id] = Channel(channel_id, server.id, name, kind, parent_id)
        self._homes[channel_id] = server.id
        server.life.follow_channel(data)
        if kind is Kind.THREAD and parent_id:
            server.threads[parent_id].add(channel_id)
        if not kind.is_thread:
            server.gates.pop(channel_id, None)
            if not flags & _OBFUSCATED and "permission_overwrites" in data:
                overwrites = tuple(map(_overwrite, data["permission_overwrites"]))
                server.gates[channel_id] = Gate(overwrites, bool(data.get("nsfw")), bool(flags & _SPOILER))
            server.changed()
        return channel

    def remove_channel(self, channel_id: int) -> None:
        if server := self.server_of(channel_id):
            channel = server.channels.pop(channel_id)
            del self._homes[channel_id]
            server.gates.pop(channel_id, None)
            server.life.forget_channel(channel_id)
            server.thread_members.pop(channel_id, None)
            server.threads.get(channel.parent_id or 0, set()).discard(channel_id)

    def _join(self, data: Raw) -> None:
        server = Server(int(data["id"]), self.bot_id)
        self._describe(server, data)
        for channel in (*data["channels"], *data.get("threads", ())):
            self.put_channel(server, channel)
        for member in data.get("members", ()):
            self._put_member(server, member)
        server.members_complete = len(server.members) == data.get("member_count")
        self._chunks[server.id] = {}
        if not server.members_complete:
            self._newer_than_list[server.id] = set()
        self.servers[server.id] = server

    def _describe(self, server: Server, data: Raw) -> None:
        server.owner_id, server.locale = int(data["owner_id"]), data.get("preferred_locale") or ""
        server.life.follow(data)
        if "roles" in data:
            server.roles.clear()
            for role in data["roles"]:
                self._put_role(server, role)
        server.changed()

    def _put_role(self, server: Server, role: Raw) -> None:
        role_id = int(role["id"])
        server.roles[role_id], server.role_names[role_id] = int(role["permissions"]), storable(role["name"])
        server.life.follow_role(role)
        if (role.get("tags") or {}).get("bot_id") == str(self.bot_id):
            server.bot_role = role_id
        server.changed()

    def _put_member(self, server: Server, member: Raw) -> None:
        member_id, until = int(member["user"]["id"]), member.get("communication_disabled_until")
        user = member["user"]
        server.names[member_id] = member.get("nick") or user.get("global_name") or user.get("username") or ""
        server.nicknames.pop(member_id, None)
        server.life.bots.update([member_id] if user.get("bot") else [])
        if member.get("nick"):
            server.nicknames[member_id] = member["nick"]
        if server.members.put(member_id, map(int, member["roles"]), datetime.fromisoformat(until) if until else None):
            server.changed()

    def _remove_member(self, server: Server, member_id: int) -> None:
        self._newer_than_list.get(server.id, set()).add(member_id)
        server.members.remove(member_id)
        server.names.pop(member_id, None)
        server.nicknames.pop(member_id, None)
        for members in server.thread_members.values():
            members.discard(member_id)
        server.changed()

    def _put_chunk(self, server: Server, chunk: Raw) -> None:
        if server.members_complete:
            return
        for member in chunk["members"]:
            if int(member["user"]["id"]) not in self._newer_than_list[server.id]:
                self._put_member(server, member)
        # Chunks are counted by request, as a second list may be cut differently from one that broke off.
        arrived = self._chunks[server.id].setdefault(chunk.get("nonce"), set())
        arrived.add(chunk["chunk_index"])
        if len(arrived) == chunk["chunk_count"]:
            server.members_complete = True
            del self._newer_than_list[server.id]


def _concerns_bot(bot_id: int, event: str, data: Raw) -> bool:
    """Whether an event could change which channels the bot can read."""
    if event.startswith("GUILD_MEMBER_"):
        return int(data["user"]["id"]) == bot_id
    return event.startswith(("CHANNEL_", "GUILD_ROLE_")) or event in ("GUILD_UPDATE", "THREAD_MEMBERS_UPDATE")


def _overwrite(data: Raw) -> Overwrite:
    return Overwrite(int(data["id"]), data["type"] == 1, int(data["allow"]), int(data["deny"]))
