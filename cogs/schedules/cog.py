"""What schedules offer."""

from dataclasses import replace
from datetime import UTC, datetime, time
from typing import Literal
from zoneinfo import ZoneInfo

from bot.access.scope import DM, Place
from bot.app import App
from bot.cog import ChannelId, Cog, CogSettings, Held, action, after, claim, command, intent, job, listener
from bot.contracts import Profile, Skills
from bot.language.markdown import escape, excerpt
from bot.language.terms import term_ids
from bot.language.zones import zone_named
from bot.messages import Erased
from bot.turn import Button, Reply, Request
from cogs.schedules import wording
from cogs.schedules.book import Book, Schedule
from cogs.schedules.rule import Rule
from cogs.schedules.runner import Runner, may_post
from cogs.schedules.showing import confirmation, state
from cogs.schedules.untimed import Untimed

MOST_EACH = 25
LONGEST_TEXT = 500
_HOUR = 3600


class Schedules(Cog):
    holds = (
        Held(
            "schedules",
            "SELECT id, text, rule, zone, due_at, channel_id FROM schedules WHERE person_id = %(person)s ORDER BY id",
            ("text",),
        ),
    )

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._book, self._untimed = Book(app), Untimed()
        self._runner = Runner(app, self._book, self.is_on)

    @intent(personal=True)
    async def remind_me(self, request: Request) -> Reply | None:
        if len(request.text) > 2 * LONGEST_TEXT:
            return Reply(self.say(request.locale, "too_long", limit=LONGEST_TEXT))
        worded = wording.read(request.text, request.locale)
        if worded.is_question:
            return None
        if worded.is_for_another:
            return Reply(self.say(request.locale, "only_yourself"))
        return await self._remind(request, worded.rule, worded.rest or self.say(request.locale, "no_text"))

    @claim
    async def time_given(self, request: Request) -> Reply | None:
        """In answer to "When should I remind you?"."""
        if (text := self._untimed.text(request)) is None or len(request.text) > 100:
            return None
        worded = wording.read_alone(request.text, request.locale)
        return await self._remind(request, worded.rule, text) if worded.rule and not worded.rest else None

    @claim
    async def surely_a_reminder(self, request: Request) -> Reply | None:
        """What it is to be about may look to the router like anything: "remind me at 5 that my phone is…"."""
        opening = request.text[:LONGEST_TEXT]
        if wording.says_remind_me(opening[:60]) and wording.read(opening, request.locale).is_beside:
            return await self.remind_me(request)
        return None

    @claim
    async def surely_a_skill(self, request: Request) -> Reply | None:
        """As in "run my weekly review skill every Friday at 5", where the skill's name may look like anything."""
        if request.place.server_id or len(request.text) > LONGEST_TEXT:
            return None
        worded = wording.read(request.text, request.locale)
        for cog in self.app.declared.implementing(Skills):
            if worded.rule and await cog.names_a_skill(replace(request, text=worded.rest)):
                return await self._set(request, worded.rule, worded.rest, is_reminder=False)
        return None

    @intent(personal=True)
    async def ask_regularly(self, request: Request) -> Reply | None:
        worded = wording.read(request.text[: 2 * LONGEST_TEXT], request.locale)
        if not (worded.rule and worded.rule.repeats and worded.rest):
            return None
        return await self._set(request, worded.rule, worded.rest, is_reminder=False)

    @intent(personal=True)
    async def what_is_scheduled(self, request: Request) -> Reply:
        """With a button to delete each, which also serves "cancel my reminder"."""
        if request.place.private:
            return await self.schedule_list(request)
        return Reply(self.say(request.locale, "ask_privately"))

    @command()
    async def remind(self, request: Request, when: str, what: str) -> Reply:
        return await self._remind(request, wording.read_alone(when[:LONGEST_TEXT], request.locale).rule, what)

    @command(group="schedule")
    async def schedule_create(
        self,
        request: Request,
        question: str,
        every: Literal["hour", "day", "week"],
        at: str = "",
        channel: ChannelId | None = None,
    ) -> Reply:
        if (rule := _regularly(request, every, at)) is None:
            return Reply(self.say(request.locale, "which_time"))
        if channel and not may_post(self.app, request, channel):
            return Reply(self.say(request.locale, "not_a_manager"))
        place = Place(request.place.server_id, channel, private=False) if channel else DM
        return await self._set(request, rule, question, is_reminder=False, place=place)

    @command(group="schedule")
    async def schedule_list(self, request: Request) -> Reply:
        schedules = await self._theirs(request)
        if not schedules:
            return Reply(self.say(request.locale, "none"))
        lines = [f"- **{s.id}**: {escape(excerpt(s.text, '', 80))} ({state(request, s)})" for s in schedules]
        buttons = [
            Button(self.say(request.locale, "delete", number=s.id), "delete_schedule", str(s.id)) for s in schedules
        ]
        return Reply("\n".join([self.say(request.locale, "heading"), *lines]), buttons=tuple(buttons))

    @command(group="schedule")
    async def schedule_delete(self, request: Request, number: int) -> Reply:
        found = [schedule for schedule in await self._theirs(request) if schedule.id == number]
        for schedule in found:
            await self._book.delete(schedule)
        return Reply(self.say(request.locale, "deleted" if found else "no_such", number=number))

    @command(group="schedule")
    async def schedule_resume(self, request: Request, number: int) -> Reply:
        found = [schedule for schedule in await self._theirs(request) if schedule.id == number]
        for schedule in found:
            await self._book.update(schedule, paused=None, failures=0, not_before=request.now)
        return Reply(self.say(request.locale, "resumed" if found else "no_such", number=number))

    @action(shown="privately")
    async def delete_schedule(self, request: Request, argument: str) -> Reply:
        return await self.schedule_delete(request, int(argument))

    @claim
    async def zone_given(self, request: Request) -> Reply | None:
        if len(request.text) > 60 or not await self._waiting(request) or not (zone := zone_named(request.text)):
            return None
        for profile in self.app.declared.implementing(Profile):
            await profile.save_zone(request.person, zone)
        return Reply("\n".join(await self._start_waiting(request, zone)))

    @after
    async def add_news(self, request: Request, reply: Reply) -> Reply:
        """Of a pause, and of what could start because the person has just given their zone in some other way."""
        if request.alone:  # nobody would read it
            return reply
        schedules, lines = await self._book.of(request.person), []
        any_waits = any(schedule.due_at is None for schedule in schedules)
        if any_waits and (zone := (await self.app.prepare(request)).own_zone):
            lines += await self._start_waiting(request, zone)
        elif any_waits and reply.unanswered:  # they may have named a small town
            lines.append(self.say(request.locale, "still_needs_zone"))
        for schedule in (schedule for schedule in schedules if schedule.paused and not schedule.noted):
            await self._book.update(schedule, noted=True)
            why = self.say(request.locale, f"reasons.{schedule.paused}")
            lines.append(self.say(request.locale, "was_paused", number=schedule.id, why=why))
        return replace(reply, text="\n".join([reply.text, *lines]))

    @job(seconds=1, every_shard=True)
    async def send_reminders(self) -> None:
        await self._runner.run_due(reminders=True)

    @job(seconds=1, every_shard=True)
    async def ask_questions(self) -> None:
        """Apart from reminders, so that a slow model makes none of those late."""
        await self._runner.run_due(reminders=False)

    @job(seconds=3600)
    async def expire(self) -> None:
        await self._book.expire()

    @job(seconds=30, every_shard=True)
    async def expire_untimed(self) -> None:
        self._untimed.expire()

    @listener
    async def erased(self, event: Erased) -> None:
        self._untimed.drop(event.account_id)

    async def _remind(self, request: Request, rule: Rule | None, text: str) -> Reply:
        if rule is None:
            self._untimed.hold(request, text)
            return Reply(self.say(request.locale, "when"))
        self._untimed.drop(request.person.id)
        return await self._set(request, rule, text, is_reminder=True)

    async def _set(self, request: Request, rule: Rule, text: str, *, is_reminder: bool, place: Place = DM) -> Reply:
        locale, held = request.locale, await self._book.of(request.person)
        zone = request.own_zone
        if not self.app.declared.implementing(Profile):  # then nothing else keeps it
            zone = next((schedule.zone for schedule in held[::-1] if schedule.zone), None)
        schedule = Schedule(request.person, place, is_reminder, text, locale, rule, zone, datetime.now(UTC))
        problems = {
            "not_here": not (self.app.platform or self.app.couriers),
            "too_long": len(text) > LONGEST_TEXT,
            "too_many": len(held) >= MOST_EACH,
            "too_often": rule.repeats and (rule.seconds or _HOUR) < (300 if is_reminder else _HOUR),
            "no_question": not is_reminder and not term_ids(text),
        }
        if problem := next((name for name, holds in problems.items() if holds), None):
            return Reply(self.say(locale, problem, limit=LONGEST_TEXT, count=MOST_EACH))
        if rule.needs_zone and zone is None:
            await self._book.add(schedule)
            return Reply(self.say(locale, "which_zone"))
        schedule = replace(schedule, due_at=rule.next(schedule.created_at, schedule.created_at, zone or UTC))
        if schedule.due_at is None:
            if is_reminder:
                self._untimed.hold(request, text)
            return Reply(self.say(locale, "past"))
        return Reply(confirmation(request, replace(schedule, id=await self._book.add(schedule))))

    async def _waiting(self, request: Request) -> list[Schedule]:
        return [schedule for schedule in await self._book.of(request.person) if schedule.due_at is None]

    async def _start_waiting(self, request: Request, zone: ZoneInfo) -> list[str]:
        lines = []
        for schedule in await self._waiting(request):
            if due := schedule.rule.next(request.now, schedule.created_at, zone):
                await self._book.update(schedule, zone=zone.key, due_at=due)
                lines.append(confirmation(request, replace(schedule, zone=zone, due_at=due)))
            else:
                await self._book.delete(schedule)
                if schedule.is_reminder and request.place.private:
                    self._untimed.hold(request, schedule.text)
                lines.append(self.say(request.locale, "past"))
        return lines

    async def _theirs(self, request: Request) -> list[Schedule]:
        """Their own, and the digests of this server that they could have set."""
        digests = await self._book.in_server(request.place.server_id or 0)
        managed = [digest for digest in digests if may_post(self.app, request, digest.place.channel_id)]
        return [*await self._book.of(request.person), *(s for s in managed if s.owner.id != request.person.id)]


def _regularly(request: Request, every: str, at: str) -> Rule | None:
    """None unless `at` is empty, or is a time of day, perhaps with weekdays, that goes with `every`."""
    if every == "hour":
        return None if at else Rule(repeats=True, seconds=_HOUR)
    at = f"{at}:00" if at.strip().isdecimal() else at
    rule = wording.read(at[:LONGEST_TEXT], request.locale).rule if at else Rule(clock=time(9))
    if rule is None or not rule.needs_zone or rule.day or rule.days_ahead is not None:
        return None
    if every == "week":
        return Rule(repeats=True, clock=rule.clock, weekdays=rule.weekdays or (request.now.weekday(),))
    return None if len(rule.weekdays) == 1 else Rule(repeats=True, clock=rule.clock, weekdays=rule.weekdays)
