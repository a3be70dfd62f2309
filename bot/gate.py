"""Who may use the bot, where and how often."""

import time
from collections import OrderedDict, deque
from typing import TYPE_CHECKING

from bot.access.scope import OPERATOR, Person
from bot.access.server import MANAGE_SERVER, Server
from bot.declarations import Command, Guarded
from bot.language.locales import say
from bot.options import ALLOWED_ROLES, BLOCKED, RATE, Located
from bot.turn import Refusal, Request

if TYPE_CHECKING:
    from bot.app import App


class Gate:
    def __init__(self, app: "App") -> None:
        self._app = app
        self._recent: OrderedDict[int, deque[float]] = OrderedDict()  # the least recently seen come first

    def admit(self, request: Request, via: Guarded | None, *, counts: bool = True) -> None:
        """Raises Refusal. `via` is the command or button, unless it was asked in words."""
        if reason := self._why_not(request, via, counts):
            permission = say(request.locale, f"permissions.{via.permission}") if via and via.permission else ""
            raise Refusal(say(request.locale, f"refused.{reason}", permission=permission, cog=via and via.cog.name))

    def is_operator(self, person: Person) -> bool:
        return person == OPERATOR or person.id in self._app.settings.operator_ids

    def has_permission(self, request: Request, permission: int) -> bool:
        """In the whole of the request's server. False while changes to its roles may be going unheard."""
        directory = self._app.directory
        server = directory.servers.get(request.place.server_id or 0)
        return bool(server and directory.hears(server.id) and server.can(request.person.id, permission))

    def is_blocked(self, where: Located) -> bool:
        return self._app.options.get(BLOCKED, where)

    def has_a_role(self, server: Server, person_id: int, where: Located | None = None) -> bool:
        """One of those that may use the bot, if the admins have named any. They themselves always may."""
        options = self._app.options
        allowed = options.get(ALLOWED_ROLES, where) if where else options.of(ALLOWED_ROLES, server.id)
        held = (server.id, *server.members.roles_of(person_id))
        return not allowed or not set(allowed).isdisjoint(held) or server.can(person_id, MANAGE_SERVER)

    def _why_not(self, request: Request, via: Guarded | None, counts: bool) -> str | None:
        person, place = request.person, request.place
        server = self._app.directory.servers.get(place.server_id or 0)
        if via and via.operator and not self.is_operator(person):
            return "not_the_operator"
        if via and via.permission and not (isinstance(via, Command) and via.per_channel):
            if place.server_id is None:
                return "not_in_a_server"
            if not self.has_permission(request, via.permission):
                return "no_permission"
        if via and not via.cog.is_on(place):
            return "switched_off" if place.server_id else "not_in_a_server"
        if person == OPERATOR or (via and (via.cog.always_answers or via.permission)):
            return None
        if self.is_blocked(place):
            return "blocked"
        if server and not self.has_a_role(server, person.id, place):
            return "no_role"
        return "too_fast" if counts and not self._is_in_time(request) else None

    def _is_in_time(self, request: Request) -> bool:
        now, most = time.monotonic(), self._app.settings.requests_per_minute
        while self._recent and next(iter(self._recent.values()))[-1] < now - 60:
            self._recent.popitem(last=False)
        times = self._recent.get(request.person.id, deque())
        while times and times[0] < now - 60:
            times.popleft()
        if len(times) >= min(most, self._app.options.get(RATE, request.place) or most):
            return False
        times.append(now)
        self._recent[request.person.id] = times
        self._recent.move_to_end(request.person.id)
        return True
