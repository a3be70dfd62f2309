"""Tells a person what they have set, and when it comes."""

from datetime import UTC

from bot.language.locales import moment
from bot.language.markdown import escape, excerpt
from bot.language.zones import zone_name
from bot.turn import Request
from cogs.schedules.book import Schedule
from cogs.schedules.forms import say


def confirmation(request: Request, schedule: Schedule) -> str:
    """It may have been set in private, so its text is repeated only there."""
    kind = "reminder" if schedule.is_reminder else "digest" if schedule.place.server_id else "question"
    what = f" “{escape(excerpt(schedule.text, '', 200))}”" if request.place.private else ""
    return say(request.locale, f"set.{kind}", number=schedule.id, what=what, when=state(request, schedule))


def state(request: Request, schedule: Schedule) -> str:
    locale, zone = request.locale, schedule.zone or request.now.tzinfo
    if schedule.paused:
        return say(locale, "paused", why=say(locale, f"reasons.{schedule.paused}"))
    if schedule.due_at is None:
        return say(locale, "needs_zone")
    when = f"{moment(locale, schedule.due_at.astimezone(zone))} {escape(zone_name(zone))}"
    where = f", <#{schedule.place.channel_id}>" if schedule.place.server_id else ""
    # The time after next shows how often, in any language.
    if then := schedule.rule.repeats and schedule.rule.next(schedule.due_at, schedule.created_at, zone or UTC):
        return say(locale, "repeating", when=when, then=moment(locale, then.astimezone(zone))) + where
    return say(locale, "once", when=when) + where
