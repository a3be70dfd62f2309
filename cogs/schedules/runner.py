"""Sends what has come due."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.access.scope import Place
from bot.access.server import MANAGE_SERVER
from bot.app import App
from bot.contracts import Gone, Hidden, Refused, Skills, Unavailable
from bot.finance.contracts import Markets
from bot.language.locales import moment
from bot.language.markdown import escape, excerpt
from bot.models.meter import charging
from bot.storage.database import AWAY
from bot.turn import Reply, Request
from cogs.schedules.book import Book, Schedule
from cogs.schedules.forms import say

log = logging.getLogger(__name__)

MOST_FAILURES = 3
_RETRY_AFTER = timedelta(seconds=30)
_LATE = timedelta(minutes=5)


class Runner:
    def __init__(self, app: App, book: Book, is_on: Callable[[Place], bool]) -> None:
        self._app, self._book, self._is_on = app, book, is_on

    async def run_due(self, *, reminders: bool) -> None:
        """After downtime each runs once, however many of its times were missed."""
        directory, at_the_terminal = self._app.directory, self._app.platform is None  # where the operator's own come
        while (self._app.couriers if at_the_terminal else directory.current) and (
            schedule := await self._book.claim(reminders=reminders, at_the_terminal=at_the_terminal)
        ):
            now = datetime.now(UTC)
            if not (reminders or at_the_terminal or directory.settled(schedule.place)):
                await self._book.update(schedule, not_before=now + timedelta(seconds=2))
                continue
            try:
                await self._run(schedule)
            except (Hidden, Gone):
                await self._book.update(schedule, paused="channel" if schedule.place.server_id else "dms", noted=False)
            except Exception as error:
                log.warning("Schedule %d failed: %s", schedule.id, error)
                is_an_outage = isinstance(error, (Unavailable, *AWAY)) and not isinstance(error, Refused)
                failures = schedule.failures + (not is_an_outage)  # which must not pause what people count on
                paused = "failures" if failures >= MOST_FAILURES else None
                again = now + _RETRY_AFTER * max(failures, 1)
                await self._book.update(schedule, failures=failures, paused=paused, noted=False, not_before=again)

    async def _run(self, schedule: Schedule) -> None:
        assert schedule.due_at
        request = await self._app.unprompted(schedule.owner, schedule.place, schedule.locale)
        if schedule.place.server_id and not may_post(self._app, request, schedule.place.channel_id):
            raise Hidden
        if self._app.gate.is_blocked(schedule.place) or not self._is_on(schedule.place):
            raise Hidden
        reply = _reminder(request, schedule) if schedule.is_reminder else await self._answer(request, schedule)
        if reply:
            await self._send(request, reply, f"s{schedule.id}.{int(schedule.due_at.timestamp())}")
        zone, now = request.own_zone or schedule.zone or UTC, datetime.now(UTC)
        # After a move to another zone, the same day's time must not come round again.
        after = max(now, schedule.due_at + timedelta(hours=12) * (schedule.rule.needs_zone and zone != schedule.zone))
        if schedule.rule.repeats and (due := schedule.rule.next(after, schedule.created_at, zone)):
            await self._book.update(
                schedule, zone=str(zone), due_at=due, ran_at=request.now, failures=0, not_before=now
            )
        else:
            await self._book.delete(schedule)

    async def _send(self, request: Request, reply: Reply, key: str) -> None:
        for markets in () if reply.outside else self._app.declared.implementing(Markets):  # a price has its own
            reply = await markets.in_their_currency(request, reply)
        if self._app.platform:
            await self._app.platform.deliver(request, reply, key)
        else:
            await self._app.deliver_elsewhere(request, reply)

    async def _answer(self, request: Request, schedule: Schedule) -> Reply | None:
        """None if there is no answer to send."""
        request = replace(request, text=schedule.text, since=schedule.ran_at or schedule.created_at)
        with charging("schedules", request.place.server_id, request.person.id):
            followed = [await cog.follow_skill(request) for cog in self._app.declared.implementing(Skills)]
            reply = next(filter(None, followed), None) or await self._app.answer(request)
        if not await self._app.may_show(request, reply):
            raise RuntimeError("its sources changed while it was answered")
        asked = escape(excerpt((await self._app.reader.read(request)).text, "", 200))
        heading = say(request.locale, "scheduled_answer", number=schedule.id, question=asked)
        # Their own tasks and notes have no message to cite. What waits for a button is no answer.
        is_their_own = any(followed) or (request.place.private and reply.records and not reply.buttons)
        is_answer = reply.citations or reply.outside or is_their_own
        return replace(reply, text=f"{heading}\n{reply.text}", buttons=()) if is_answer else None


def may_post(app: App, request: Request, channel_id: int) -> bool:
    """Whether they may have a digest posted there, when they set it and each time that it runs."""
    server, person_id = app.directory.servers.get(request.place.server_id or 0), request.person.id
    if server is None or not server.can(person_id, MANAGE_SERVER):
        return False
    return server.can_read(person_id, channel_id) and server.can_post(person_id, channel_id)


def _reminder(request: Request, schedule: Schedule) -> Reply:
    text = say(request.locale, "reminder", text=re.sub(r"\\(<[#@]\d+>)", r"\1", escape(schedule.text)))
    if schedule.due_at and request.now - schedule.due_at > _LATE:
        text += "\n" + say(
            request.locale, "late", when=moment(request.locale, schedule.due_at.astimezone(request.now.tzinfo))
        )
    return Reply(text)
