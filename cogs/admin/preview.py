"""What someone could learn in a place, and why. The verdict is the real scope's; only the reason is worked out here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bot.access.scope import Person, Place
from bot.access.server import CONNECT, READ_HISTORY, VIEW_CHANNEL, Server
from bot.app import App
from bot.messages import Channel, Kind

_STAND_IN = -1


@dataclass(frozen=True)
class Verdict:
    channel_id: int
    usable: bool
    why: str
    permission: int = VIEW_CHANNEL
    whose: str = ""  # the overwrite, as a mention


@contextmanager
def standing_in(server: Server, member_id: int | None, role_id: int | None) -> Iterator[int]:
    """The member or else, for a block that must not await, one who has only that role."""
    if member_id is not None and member_id in server.members:
        yield member_id
        return
    server.members.put(_STAND_IN, [role_id] if role_id and role_id != server.id else [], None)
    server.changed()
    try:
        yield _STAND_IN
    finally:
        server.members.remove(_STAND_IN)
        server.changed()


def verdicts(app: App, server: Server, member_id: int, place: Place, channels: list[Channel]) -> list[Verdict]:
    """Public threads are left out, as they follow their channels."""
    person, found = Person(member_id, ""), []
    scope, in_private = app.own_scope(person, place), app.own_scope(person, replace(place, private=True))
    for channel in sorted((c for c in channels if c.kind is not Kind.THREAD), key=lambda channel: channel.name):
        gate_id = (channel.parent_id or 0) if channel.kind.is_thread else channel.id
        needed = [VIEW_CHANNEL, READ_HISTORY, *[CONNECT] * (channel.kind is Kind.VOICE)]
        lacking = next((p for p in needed if not server.can(member_id, p, gate_id)), None)
        if channel.id in scope or lacking:
            permission, outcome = lacking or VIEW_CHANNEL, "denies" if lacking else "allows"
            decider, whose = _decider(server, member_id, gate_id, permission)
            found.append(Verdict(channel.id, not lacking, f"{decider}_{outcome}", permission, whose))
            continue
        reasons = {
            "not_in_thread": not server.can_read(member_id, channel.id),
            "no_role": not app.gate.has_a_role(server, member_id, place),
            "age_restricted": server.gates[gate_id].age_restricted and channel.id not in in_private,
            "spoiler": server.gates[gate_id].spoiler,
        }
        found.append(Verdict(channel.id, False, next((why for why, holds in reasons.items() if holds), "room")))
    return found


def _decider(server: Server, member_id: int, gate_id: int, permission: int) -> tuple[str, str]:
    """The last word is the member's overwrite, then their roles' with allowing first, then @everyone's."""
    if server.is_admin(member_id):
        return "administrator", ""
    relevant = [o for o in server.gates[gate_id].overwrites if (o.allow | o.deny) & permission]
    roles = server.members.roles_of(member_id)
    in_order = [
        *(f"<@{o.id}>" for o in relevant if o.of_member and o.id == member_id),
        *(f"<@&{o.id}>" for o in sorted(relevant, key=lambda o: not o.allow & permission) if o.id in roles),
        *("@everyone" for o in relevant if o.id == server.id),
    ]
    return ("overwrite", in_order[0]) if in_order else ("roles", "")
