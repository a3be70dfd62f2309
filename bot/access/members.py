"""A server's members, as bit sets: one bit a member, so that a rule is applied to everyone at once."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

Crowd = int  # a set of members


class Members:
    def __init__(self) -> None:
        self.everyone: Crowd = 0
        self.holding: defaultdict[int, Crowd] = defaultdict(int)
        self._position: dict[int, int] = {}
        self._vacant: list[int] = []  # positions, so that the sets do not grow with everyone who has ever joined
        self._roles: dict[int, tuple[int, ...]] = {}
        self._timeouts: dict[int, datetime] = {}

    def __contains__(self, member_id: int) -> bool:
        return member_id in self._roles

    def __len__(self) -> int:
        return len(self._roles)

    def crowd(self, member_ids: Iterable[int]) -> Crowd:
        crowd = 0
        for member_id in member_ids:
            if member_id in self._roles:
                crowd |= 1 << self._position[member_id]
        return crowd

    def roles_of(self, member_id: int) -> tuple[int, ...]:
        return self._roles.get(member_id, ())

    def timed_out(self) -> Crowd:
        """Asked afresh each time, because no event marks the end of a timeout."""
        now = datetime.now(UTC)
        self._timeouts = {member_id: until for member_id, until in self._timeouts.items() if until > now}
        return self.crowd(self._timeouts)

    def put(self, member_id: int, roles: Iterable[int], timeout: datetime | None) -> bool:
        """Whether their roles, or their being here, is news."""
        held = tuple(sorted(roles))
        changed = self._roles.get(member_id) != held
        if changed:
            self.remove(member_id)
            position = self._position[member_id] = self._vacant.pop() if self._vacant else len(self._position)
            bit = 1 << position
            self._roles[member_id] = held
            self.everyone |= bit
            for role in held:
                self.holding[role] |= bit
        self._timeouts.pop(member_id, None)
        if timeout:
            self._timeouts[member_id] = timeout
        return changed

    def remove(self, member_id: int) -> None:
        if bit := self.crowd([member_id]):
            self.everyone ^= bit
            self._vacant.append(self._position.pop(member_id))
            for role in self._roles.pop(member_id):
                self.holding[role] &= ~bit
