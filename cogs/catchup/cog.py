"""What catching up offers."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import get_args

from bot.access.scope import Scope
from bot.answering.citations import Citations
from bot.app import App
from bot.cog import ChannelId, Cog, CogSettings, command, intent, job
from bot.contracts import Log, Point, Section
from bot.language.locales import moment
from bot.language.markdown import escape, quoted_line
from bot.language.periods import Period
from bot.language.question import Question
from bot.language.terms import term_ids
from bot.messages import Message, first_id_at
from bot.storage.archive import COLUMNS, message_from
from bot.turn import Reply, Request
from cogs.catchup.busiest import most_answered
from cogs.catchup.summaries import Summaries

MOST_MESSAGES = 20_000
_IN_A_SECTION = 6
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}
_JUST_BACK = timedelta(minutes=10)  # "morning, all" does not mean that they have caught up
_LONGEST_AWAY = timedelta(days=14)
_MILLISECOND = timedelta(milliseconds=1)


class CatchUp(Cog):
    holds = ()  # its summaries go with the messages that they sum up

    def __init__(self, app: App, name: str, settings: CogSettings) -> None:
        super().__init__(app, name, settings)
        self._summaries = Summaries(app)

    @intent()
    async def what_did_i_miss(self, request: Request) -> Reply | None:
        question = await self.app.reader.read(request, about_talk=True)
        topic = question.without(self.say.everywhere("asking"))
        if question.channels is None and (named := await self.app.reader.channels_called(request.scope, topic)):
            question = replace(question, channels=named)
        elif term_ids(topic) and set(self.say.everywhere("about_a_topic")) & set(question.text.lower().split()):
            return None  # a question about one thing is for the search
        return await self._digest(request, question)

    @command()
    async def catchup(self, request: Request, channel: ChannelId | None = None, period: str = "") -> Reply:
        length = re.sub(r"(?i)^(\d+) ?([hdw])$", lambda short: f"{short[1]} {_UNITS[short[2].lower()]}", period.strip())
        for wording in (period, *(form.format(period=length) for form in self.say.everywhere("trailing"))):
            text = f"<#{channel}> {wording}" if channel else wording
            question = await self.app.reader.read(replace(request, text=text), about_talk=True)
            if question.period or not period:
                return await self._digest(request, question)
        return Reply(self.say(request.locale, "which_period"))

    @job(seconds=3600)
    async def expire(self) -> None:
        await self._summaries.expire()

    async def _digest(self, request: Request, question: Question) -> Reply:
        if question.unknown_channel:
            return Reply(self.say(request.locale, "which_channel"))
        scope = question.within(request.scope)
        period = question.period or Period(await self._away_since(request, scope), request.now)
        found, locale = await self._latest(request, scope, period), request.locale
        start = moment(locale, period.start.astimezone(request.now.tzinfo))
        end = moment(locale, min(period.end, request.now).astimezone(request.now.tzinfo))
        if not (messages := found[:MOST_MESSAGES]):
            return Reply(self.say(locale, "quiet", start=start, end=end))
        lines = [self.say(locale, "heading", count=len(messages), start=start, end=end)]
        if len(found) > MOST_MESSAGES:
            lines.append(self.say(locale, "too_many", count=MOST_MESSAGES))
        logs = [cog for cog in self.app.declared.implementing(Log) if cog.is_on(request.place)]
        points, left = [point for cog in logs for point in await cog.points(request, scope, period)], messages
        if self.app.models.extraction:
            summed = await self._summaries.of(request.scope, messages)
            points, left = points + _further(summed.points, points, messages), summed.left
            if left:
                lines.append(self.say(locale, "unsummarised", count=len(left)))
        return await self._write(request, lines, points, left or ([] if points else messages))

    async def _latest(self, request: Request, scope: Scope, period: Period) -> list[Message]:
        """Newest first, and one more than a digest covers if there are too many."""
        end = period.end + _MILLISECOND if period.end == request.now else period.end  # with what was said just now
        rows = await self.app.db.rows(
            f"SELECT {COLUMNS} FROM messages WHERE channel_id = ANY(%s::bigint[]) AND id >= %s AND id <= %s "
            f"AND text <> '' ORDER BY id DESC LIMIT {MOST_MESSAGES + 1}",
            [scope.sql, first_id_at(period.start), first_id_at(end)],
        )
        return [message_from(row) for row in rows]

    async def _away_since(self, request: Request, scope: Scope) -> datetime:
        if request.since:
            return request.since
        spoke: datetime | None = await self.app.db.value(
            "SELECT sent_at FROM messages WHERE author_id = %s AND channel_id = ANY(%s::bigint[]) AND id < %s "
            "AND text <> '' ORDER BY author_id DESC, id DESC LIMIT 1",
            [request.person.id, scope.sql, first_id_at(request.now - _JUST_BACK)],
        )
        if spoke:
            return max(spoke + _MILLISECOND, request.now - _LONGEST_AWAY)
        return datetime.combine(request.now - timedelta(days=1), time(), request.now.tzinfo)

    async def _write(self, request: Request, lines: list[str], points: list[Point], unread: list[Message]) -> Reply:
        locale, cite, reader = request.locale, Citations(), self.app.reader
        names = await reader.channel_names(
            request.scope.narrowed({m.channel_id for m in (*unread, *(p.message for p in points))})
        )

        async def line(message: Message, text: str, record: int | None = None, note: str = "") -> str:
            [text] = await reader.with_channel_names(request.scope, [text])
            where = ", ".join(filter(None, (f"#{escape(names[message.channel_id].name)}", note)))
            return f"- {quoted_line(text, '', 200)} ({where}) {cite(message, record)}"

        for section in get_args(Section):
            found = sorted((p for p in points if p.section == section), key=lambda p: (-p.weight, -p.message.id))
            if found:
                shown = sorted(found[:_IN_A_SECTION], key=lambda point: point.message.id)
                lines += ["", f"**{self.say(locale, f'sections.{section}')}**"]
                lines += [await line(point.message, point.text, point.record) for point in shown]
                lines += [self.say(locale, "more", count=len(found) - len(shown))] * (len(found) > len(shown))
        if busiest := most_answered(unread, _IN_A_SECTION):
            lines += ["", f"**{self.say(locale, 'sections.busiest')}**"]
            for message, count in busiest:
                text = message.text if message.forwarded else f"{message.author}: {message.text}"
                lines.append(await line(message, text, note=self.say(locale, "answers", count=count)))
        return cite.reply(lines)


def _further(summed: list[Point], logged: list[Point], messages: list[Message]) -> list[Point]:
    """The summaries' points, once each, less those that a log has and the questions that have had a reply."""
    known, answered = {point.message.id for point in logged}, {message.reply_to for message in messages}
    fresh = {(point.message.id, point.section): point for point in summed if point.message.id not in known}
    return [point for point in fresh.values() if not (point.section == "question" and point.message.id in answered)]
