"""What linking offers. The front end itself is in `bot/frontends/telegram/`."""

import base64
import hashlib
import os
import re
import secrets
from contextlib import suppress

from pydantic import Field

from bot.access.scope import OPERATOR, Place
from bot.cog import Cog, CogSettings, Held, action, before, command, job
from bot.contracts import Gone, Hidden, Unavailable
from bot.language.markdown import escape
from bot.turn import Button, Reply, Request

_MINUTES = 10


class TelegramSettings(CogSettings):
    enabled: bool = Field(default_factory=lambda: bool(os.environ.get("TELEGRAM_TOKEN")))


class Telegram(Cog):
    Settings = TelegramSettings
    holds = (
        Held("link", "SELECT telegram_id FROM telegram_links WHERE person_id = %(person)s"),
        Held("code", "SELECT expires_at FROM telegram_codes WHERE person_id = %(person)s"),
        Held(
            "standing",
            "SELECT tier, suspended FROM telegram_users WHERE id = -%(account)s::bigint "
            "OR id = (SELECT telegram_id FROM telegram_links WHERE person_id = %(person)s)",
        ),
    )
    switchable = False

    def recipients(self, locale: str) -> list[str]:
        return [self.say(locale, "recipient")]

    @command(group="telegram")
    async def telegram_link(self, request: Request, code: str = "") -> Reply:
        """On Discord it gives a code, and on Telegram it takes one."""
        db, locale = self.app.db, request.locale
        if _is_telegram(request.place):
            query = "SELECT name FROM telegram_codes WHERE hash = %s AND expires_at > now()"
            if (name := await db.value(query, [_hashed(code)])) is None:
                return Reply(self.say(locale, "bad_code" if code else "how_to_link"))
            button = Button(self.say(locale, "it_is_mine"), "link_accounts", re.sub(r"\W", "", code))
            return Reply(self.say(locale, "confirm", name=escape(name)), buttons=(button,))
        if request.person == OPERATOR:
            return Reply(self.say(locale, "how_to_link"))
        code = base64.b32encode(secrets.token_bytes(10)).decode()
        person_id = await self.app.archive.people.id_of(request.person)
        async with db.transaction():
            await db.run("DELETE FROM telegram_codes WHERE person_id = %s", [person_id])
            await db.run(
                f"INSERT INTO telegram_codes VALUES (%s, %s, %s, now() + interval '{_MINUTES} minutes')",
                [person_id, _hashed(code), f"{request.person.name} ({request.person.id})"],
            )
        return Reply(self.say(locale, "code", code=code, minutes=_MINUTES))

    @action()
    async def link_accounts(self, request: Request, argument: str) -> Reply:
        app, locale, user_id = self.app, request.locale, -request.place.channel_id
        async with app.db.transaction():
            query = "DELETE FROM telegram_codes WHERE hash = %s AND expires_at > now() RETURNING person_id"
            if not _is_telegram(request.place) or (person_id := await app.db.value(query, [_hashed(argument)])) is None:
                return Reply(self.say(locale, "bad_code"))
            stayed = await app.telegram_users.link(user_id, person_id)
        if app.platform:
            notice = self.say(locale, "notice", name=escape(request.person.name))
            with suppress(Hidden, Gone, Unavailable):
                await app.platform.tell(await app.telegram_users.acting_as(user_id), notice)
        linked = self.say(locale, "linked")
        return Reply(f"{linked} {self.say(locale, 'stayed', count=stayed)}" if stayed else linked)

    @command(group="telegram")
    async def telegram_unlink(self, request: Request) -> Reply:
        query = "DELETE FROM telegram_links l USING accounts a WHERE a.person_id = l.person_id AND a.id = %s"
        was_linked = await self.app.db.run(query, [request.person.id])
        return Reply(self.say(request.locale, "unlinked" if was_linked else "not_linked"))

    @before
    async def note_where(self, request: Request) -> Request:
        """Reminders and alerts go to wherever a linked person last spoke to the bot."""
        if not request.alone and request.person.id > 0:
            await self.app.db.run(
                "UPDATE telegram_links l SET is_latest = %(here)s FROM accounts a "
                "WHERE a.person_id = l.person_id AND a.id = %(account)s AND is_latest <> %(here)s",
                {"here": _is_telegram(request.place), "account": request.person.id},
            )
        return request

    @job(seconds=600)
    async def expire_codes(self) -> None:
        await self.app.db.run("DELETE FROM telegram_codes WHERE expires_at < now()")


def _is_telegram(place: Place) -> bool:
    return place.channel_id < 0


def _hashed(code: str) -> bytes:
    return hashlib.sha256(re.sub(r"\W", "", code).upper().encode()).digest()
