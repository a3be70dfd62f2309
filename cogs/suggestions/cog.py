"""What suggestions offer."""

import re
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, get_args

from bot.access.scope import DM, Person
from bot.access.server import MANAGE_SERVER
from bot.cog import Cog, Held, action, command, intent, job, listener
from bot.contracts import Gone, Hidden
from bot.language.markdown import escape, excerpt
from bot.language.secrets import EMAIL, PHONE, is_private
from bot.language.terms import words
from bot.messages import Deleted, Said, digest, retracted
from bot.storage.people import OptedOut
from bot.turn import Button, Refusal, Reply, Request

Status = Literal["new", "triaged", "planned", "done", "declined", "duplicate"]
LONGEST, MOST_A_DAY = 1000, 5
_MOST_LISTED = 20
_NEWS = "suggestion"
_CONTACT = re.compile(rf"{EMAIL}|(?!\d{{4}}-\d\d-\d\d\b)(?=[+(]|\d+[ .()-]{{1,2}}\d)(?<![\d-]){PHONE}")
# A person sees their own; whoever triages in a place sees all that were made there.
_VISIBLE = "(a.id = %(account)s AND %(server)s IN (0, server_id) OR server_id = %(server)s AND %(triages)s)"


class Suggestions(Cog):
    tidies_up_when_off = True
    holds = (
        Held("suggestions", "SELECT id, text, status, made_at FROM suggestions WHERE person_id = %(person)s"),
        Held("offers", "SELECT text FROM suggestion_offers WHERE person_id = %(person)s"),
    )

    @command()
    async def suggest(self, request: Request, idea: str, notify: bool = False) -> Reply:
        db, locale, text = self.app.db, request.locale, " ".join(idea.split())
        if not words(text) or len(text) > LONGEST:
            return Reply(self.say(locale, "length", limit=LONGEST))
        if _is_personal(text):
            return Reply(self.say(locale, "personal"))
        person_id = await self.app.archive.people.id_of(request.person)
        key = [person_id, request.place.server_id or 0, digest(" ".join(words(text)))]
        async with db.transaction():
            await self.app.archive.people.lock(person_id)
            same = (
                "UPDATE suggestions SET notify = notify OR %s WHERE (person_id, server_id, fingerprint) = (%s, %s, %s)"
            )
            if number := await db.value(f"{same} RETURNING id", [notify, *key]):
                return Reply(self.say(locale, "already", number=number))
            today = "SELECT count(*) FROM suggestions WHERE person_id = %s AND made_at > now() - interval '1 day'"
            if await db.value(today, [person_id]) >= MOST_A_DAY:
                return Reply(self.say(locale, "too_many", count=MOST_A_DAY))
            number = await db.value(
                "INSERT INTO suggestions (person_id, server_id, fingerprint, text, notify, locale) "
                "VALUES (%s, %s, %s, %s, %s, %s) RETURNING id",
                [*key, text, notify, locale],
            )
        buttons = [Button(self.say(locale, "tell_me"), "follow_suggestion", str(number))] * (not notify)
        recorded = "recorded" if request.place.server_id else "recorded_for_operator"
        return Reply(self.say(locale, recorded, number=number), buttons=tuple(buttons))

    @command()
    async def suggestions(self, request: Request, status: Status | None = None, number: int | None = None) -> Reply:
        locale, here, triages = request.locale, request.place.server_id or 0, self._triages(request)
        rows = await self.app.db.rows(
            f"""
            SELECT s.id, a.id, server_id, text, status FROM suggestions s JOIN accounts a USING (person_id)
            WHERE {_VISIBLE} AND coalesce(status = %(status)s, true) AND coalesce(s.id = %(number)s, true)
            ORDER BY status <> 'new', s.id DESC LIMIT {_MOST_LISTED + 1}
            """,
            {"account": request.person.id, "server": here, "triages": triages, "status": status, "number": number},
        )
        lines, buttons = [], []
        for id_, author, server_id, text, now in rows[:_MOST_LISTED]:
            shown = escape(text if number else excerpt(text, "", 120))
            by = "" if author == request.person.id else f", <@{author}>"
            lines.append(f"- **{id_}** ({self.say(locale, f'choices.{now}')}{by}): {shown}")
            if number and triages and server_id == here:
                others = [other for other in get_args(Status) if other != now]
                buttons = [Button(self.say(locale, f"choices.{s}"), "triage", f"{id_}:{s}") for s in others]
        lines += [self.say(locale, "more")] * (len(rows) > _MOST_LISTED)
        lines += [self.say(locale, "how_to_triage")] * bool(triages and rows and not number)
        return Reply("\n".join(lines) or self.say(locale, "none"), buttons=tuple(buttons))

    @action()
    async def triage(self, request: Request, argument: str) -> Reply:
        number, _, status = argument.partition(":")
        if not (self._triages(request) and status in get_args(Status)):
            raise Refusal(self.say(request.locale, "not_an_admin"))
        server_id = request.place.server_id or 0
        async with self.app.db.transaction():
            change = (
                "UPDATE suggestions SET status = %s WHERE id = %s AND server_id = %s AND status <> %s RETURNING notify"
            )
            for notify in await self.app.db.column(change, [status, int(number), server_id, status]):
                await self.app.options.audit(request.person, server_id, 0, f"suggestion {int(number)}: {status}")
                if notify:
                    news = {"number": int(number), "status": status, "key": secrets.token_hex(8)}
                    await self.app.provenance.after(None, _NEWS, news)
        return await self.suggestions(request, number=int(number))

    @action(shown="privately")
    async def follow_suggestion(self, request: Request, argument: str) -> Reply:
        query = "UPDATE suggestions SET notify = true WHERE person_id = %s AND id = %s"
        found = await self.app.db.run(query, [await self.app.archive.people.id_of(request.person), int(argument)])
        return Reply(self.say(request.locale, "following" if found else "none"))

    @intent()
    async def would_like_a_feature(self, request: Request) -> Reply | None:
        if request.repeated or len(request.text) > LONGEST or _is_personal(request.text):
            return None
        with suppress(OptedOut):
            offer = await self.app.db.value(
                "INSERT INTO suggestion_offers (person_id, request_id, text) VALUES (%s, %s, %s) RETURNING id",
                [await self.app.archive.people.id_of(request.person), request.id, request.text],
            )
            buttons = [
                Button(self.say(request.locale, name), name, str(offer)) for name in ("record_idea", "answer_it")
            ]
            return Reply(self.say(request.locale, "offer"), buttons=tuple(buttons))
        return None

    @action()
    async def record_idea(self, request: Request, argument: str) -> Reply:
        return await self.suggest(request, await self._offered(request, int(argument)))

    @action()
    async def answer_it(self, request: Request, argument: str) -> Reply:
        text = await self._offered(request, int(argument))
        return await self.app.answer(replace(request, text=text, repeated=True))

    @listener
    async def offer_gone(self, event: Deleted | Said) -> None:
        if ids := list(retracted(event)):
            await self.app.db.run("DELETE FROM suggestion_offers WHERE request_id = ANY(%s::bigint[])", [ids])

    @job(seconds=1)
    async def send_news(self) -> None:
        """Takes the clean-up queue's retries, so one that fails holds up no other."""
        if self.app.platform:
            await self.app.provenance.clean_up(_NEWS, self._tell)

    async def _tell(self, news: dict[str, Any]) -> None:
        assert self.app.platform
        query = "SELECT a.id, text, locale FROM suggestions s JOIN accounts a USING (person_id) WHERE s.id = %s"
        for account_id, text, locale in await self.app.db.rows(query, [news["number"]]):
            request = await self.app.unprompted(Person(account_id, ""), DM, locale)
            now, idea = self.say(request.locale, f"choices.{news['status']}"), escape(excerpt(text, "", 200))
            reply = Reply(self.say(request.locale, "news", number=news["number"], status=now, idea=idea))
            with suppress(Hidden, Gone):  # their DMs are closed
                await self.app.platform.deliver(request, reply, news["key"])

    @job(seconds=60)
    async def expire_offers(self) -> None:
        await self.app.db.run("DELETE FROM suggestion_offers WHERE made_at < now() - interval '1 hour'")

    async def _offered(self, request: Request, offer: int) -> str:
        query = "SELECT text FROM suggestion_offers o JOIN accounts a USING (person_id) WHERE o.id = %s AND a.id = %s"
        if (text := await self.app.db.value(query, [offer, request.person.id])) is None:
            raise Refusal(self.say(request.locale, "expired"))
        return str(text)

    def _triages(self, request: Request) -> bool:
        if request.place.server_id is None:
            return self.app.gate.is_operator(request.person)
        return self.app.gate.has_permission(request, MANAGE_SERVER)


def _is_personal(text: str) -> bool:
    return is_private(text) or bool(_CONTACT.search(text))
