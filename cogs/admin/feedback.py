"""The "wrong" and "outdated" buttons, and the admins' report. Only ids are kept: words are read when it is made."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from bot.answering.citations import Citations
from bot.cog import Held, action, after, job
from bot.contracts import Recollection
from bot.language.markdown import escape, excerpt
from bot.messages import link_to
from bot.storage.people import OptedOut
from bot.turn import Button, Reply, Request
from cogs.admin.part import Part, admin_command

_DAYS = 30
_MOST_OF_EACH, _MOST_SOURCES = 15, 5
_VERDICTS = ("wrong", "outdated")

# An answer that was given in private is listed only for the sake of a message in scope that it cited.
_JUDGED = f"""
    SELECT request_id, channel_id, is_message, at, cited, array_agg(verdict)
    FROM answers JOIN verdicts ON id = answer_id
    WHERE channel_id = ANY(%(scope)s::bigint[]) OR channel_id IS NULL AND EXISTS (
        SELECT FROM messages m WHERE m.id = ANY(cited) AND m.channel_id = ANY(%(scope)s::bigint[])
    ) GROUP BY id ORDER BY count(*) DESC, id DESC LIMIT {_MOST_OF_EACH}
"""
_UNANSWERED = f"""
    SELECT request_id, channel_id, is_message, at FROM answers
    WHERE unanswered AND channel_id = ANY(%(scope)s::bigint[]) ORDER BY id DESC LIMIT {_MOST_OF_EACH}
"""


@dataclass(frozen=True)
class Answer:
    request_id: int
    channel_id: int | None  # None if it was given in private
    is_message: bool  # the question was one, rather than a command
    at: datetime
    cited: Sequence[int] = ()
    verdicts: Sequence[str] = ()


class Feedback(Part):
    holds = (
        Held("answers", "SELECT at, request_id FROM answers WHERE person_id = %(person)s"),
        Held("verdicts", "SELECT answer_id, verdict FROM verdicts WHERE person_id = %(person)s"),
    )

    @after
    async def offer_verdicts(self, request: Request, reply: Reply) -> Reply:
        public = not request.place.private
        is_answer = bool(reply.citations or (public and reply.outside))
        if request.alone or not reply.answers or not (is_answer or (public and reply.unanswered)):
            return reply
        with suppress(OptedOut):
            person_id, cited = await self.app.archive.people.id_of(request.person), [m.id for m in reply.citations]
            channel_id = request.place.channel_id if public else None
            answer_id = await self.app.db.value(
                "INSERT INTO answers (person_id, request_id, is_message, channel_id, cited, unanswered) "
                "VALUES (%s, %s, EXISTS (SELECT FROM answered WHERE message_id = %s), %s, %s, %s) RETURNING id",
                [person_id, request.id, request.id, channel_id, cited, reply.unanswered],
            )
            buttons = [
                Button(self.say(request.locale, f"verdicts.{name}"), "judge", f"{answer_id}:{name}", for_anyone=public)
                for name in _VERDICTS * is_answer
            ]
            return replace(reply, buttons=(*reply.buttons, *buttons))
        return reply

    @action(shown="privately")
    async def judge(self, request: Request, argument: str) -> Reply:
        answer_id, _, verdict = argument.partition(":")
        noted = await self.app.db.run(
            """
            INSERT INTO verdicts SELECT id, %(person)s, %(verdict)s FROM answers
            WHERE id = %(answer)s AND (person_id = %(person)s OR channel_id = %(channel)s) FOR KEY SHARE
            ON CONFLICT (answer_id, person_id) DO UPDATE SET verdict = excluded.verdict
            """,
            {
                "person": await self.app.archive.people.id_of(request.person),
                "verdict": verdict,
                "answer": int(answer_id),
                "channel": request.place.channel_id,
            },
        )
        return Reply(self.say(request.locale, "thanks" if noted else "too_old"))

    @admin_command
    async def admin_report(self, request: Request) -> Reply:
        locale, cite, lines = request.locale, Citations(), []
        for heading, query in (("judged", _JUDGED), ("unanswered", _UNANSWERED)):
            answers = [Answer(*row) for row in await self.app.db.rows(query, {"scope": request.scope.sql})]
            questions: dict[int, str] = {}
            for cog in self.app.declared.implementing(Recollection):
                questions |= await cog.asked_in_public(request.scope, [a.request_id for a in answers if a.channel_id])
            if answers:
                lines.append(self.say(locale, heading, days=_DAYS))
                lines += [await self._line(request, a, questions.get(a.request_id, ""), cite) for a in answers]
        return cite.reply(lines or [self.say(locale, "nothing_to_report", days=_DAYS)])

    async def _line(self, request: Request, answer: Answer, question: str, cite: Citations) -> str:
        locale, where = request.locale, self.say(request.locale, "in_private")
        if answer.channel_id:
            link = link_to(request.place.server_id, answer.channel_id, answer.request_id)
            where = f"<{link}>" if answer.is_message else f"<#{answer.channel_id}>"
        if question:
            [question] = await self.app.reader.with_channel_names(request.scope, [question])
            where = f"“{escape(excerpt(question, '', 120))}” {where}"
        given = Counter(answer.verdicts)
        counts = [f"{self.say(locale, f'verdicts.{name}')} × {given[name]}" for name in _VERDICTS if given[name]]
        sources = map(cite, await self.app.archive.messages(request.scope, answer.cited[:_MOST_SOURCES]))
        return " ".join([f"- {', '.join([request.day(answer.at), where, *counts])}", *sources])

    @job(seconds=3600)
    async def expire(self) -> None:
        await self.app.db.run(f"DELETE FROM answers WHERE at < now() - interval '{_DAYS} days'")
