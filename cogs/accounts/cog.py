"""What accounts offer. Every reply is private, and nothing is sent before its owner has seen it and agreed."""

import json
import re

from aiohttp import web

from bot.app import App
from bot.cog import Cog, Held, action, command, job, page
from bot.errors import Problem
from bot.language.markdown import escape
from bot.language.secrets import EMAIL
from bot.models.meter import current_tab
from bot.net.http import CouldNotRead
from bot.net.oauth import is_confidential
from bot.turn import Button, Refusal, Reply, Request, could_not_read
from cogs.accounts.pages import Pages
from cogs.accounts.provider import AccountsSettings, Provider, Unconfirmed
from cogs.accounts.records import MINUTES, Records

_LONGEST_EMAIL, _LONGEST_NAME = 254, 100


class Accounts(Cog):
    Settings = AccountsSettings
    holds = (
        Held("offers", "SELECT details FROM account_offers WHERE person_id = %(person)s", ("details",)),
        Held("requests", "SELECT at FROM account_requests WHERE account_id = %(account)s"),
        Held("consents", "SELECT consented_at FROM account_consents WHERE person_id = %(person)s"),
        Held("sign_ins", "SELECT name, expires_at FROM account_sign_ins WHERE person_id = %(person)s", ("name",)),
        Held("links", "SELECT subject, linked_at FROM account_links WHERE person_id = %(person)s", ("subject",)),
    )

    def __init__(self, app: App, name: str, settings: AccountsSettings) -> None:
        super().__init__(app, name, settings)
        self._base = f"{str(app.settings.public_url).rstrip('/')}/account"
        self._provider, self._records = Provider(app.http, settings, f"{self._base}/callback"), Records(app)
        if not is_confidential(self._base):
            raise Problem("The accounts cog needs PUBLIC_URL: the https:// address at which browsers reach WEB_PORT.")
        self._pages = Pages(app, self._provider, self._records, self.say, self._base)

    def recipients(self, locale: str) -> list[str]:
        return [self.say(locale, "recipient", service=self._provider.name)]

    @command(group="account")
    async def account_create(self, request: Request, email: str, full_name: str = "") -> Reply:
        current_tab().personal = True
        email, name = email.strip(), " ".join(full_name.split())
        if len(email) > _LONGEST_EMAIL or not re.fullmatch(EMAIL, email):
            return self._reply(request, "not_an_email")
        if len(name) > _LONGEST_NAME or not name.isprintable() or "`" in name:  # or it could not be shown as it is
            return self._reply(request, "not_a_name", most=_LONGEST_NAME)
        await self._refuse_if_linked(request)
        await self._refuse_if_too_soon(request)
        details = {"email": email, **({"name": name} if name else {}), "locale": request.locale}
        offer = str(await self._records.offer(request.person, details))
        shown = json.dumps(details, ensure_ascii=False, indent=1)
        agree, cancel = self.say(request.locale, "agree"), self.say(request.locale, "cancel")
        buttons = Button(agree, "send_account", offer), Button(cancel, "cancel_account", offer)
        return Reply(self._text(request, "offer", host=self._provider.host, details=shown), buttons=buttons)

    @action()
    async def send_account(self, request: Request, argument: str) -> Reply:
        current_tab().personal = True
        if (details := await self._records.take_offer(request.person, argument)) is None:
            return self._reply(request, "offer_expired")
        if (counted := await self._records.count_request(request.person)) is None:
            await self._refuse_if_too_soon(request)
            return self._reply(request, "offer_expired")
        try:
            await self._provider.provision(details)
        except CouldNotRead as failure:
            why = could_not_read(request.locale, failure)
            if not isinstance(failure, Unconfirmed):
                await self._records.uncount_request(counted)
                return self._reply(request, "name_refused" if failure.status == 422 else "not_created", why=why)
            reply = self._reply(request, "may_be_created", why=why)
        else:
            reply = self._reply(request, "accepted")
        await self._records.consent(request.person, details["email"])
        return reply

    @action()
    async def cancel_account(self, request: Request, argument: str) -> Reply:
        was_waiting = await self._records.take_offer(request.person, argument)
        return self._reply(request, "cancelled" if was_waiting else "offer_expired")

    @command(group="account")
    async def account_link(self, request: Request) -> Reply:
        current_tab().personal = True
        await self._refuse_if_linked(request)
        if not await self._records.has_consented(request.person):
            return self._reply(request, "create_first")
        code = await self._records.invite(request.person, request.locale)
        return self._reply(request, "your_link", url=f"{self._base}/link?code={code}", minutes=MINUTES)

    @command(group="account")
    async def account_unlink(self, request: Request) -> Reply:
        return self._reply(request, "unlinked" if await self._records.unlink(request.person) else "not_linked")

    @page("/account/link")
    async def landing(self, visit: web.Request) -> web.Response:
        return await self._pages.landing(visit)

    @page("/account/sign-in")
    async def sign_in(self, visit: web.Request) -> web.Response:
        return await self._pages.sign_in(visit)

    @page("/account/callback")
    async def callback(self, visit: web.Request) -> web.Response:
        return await self._pages.callback(visit)

    @job(seconds=60)
    async def expire(self) -> None:
        await self._records.expire()

    async def _refuse_if_linked(self, request: Request) -> None:
        if at := await self._records.linked_at(request.person):
            raise Refusal(self._text(request, "already_linked", date=request.day(at)))

    async def _refuse_if_too_soon(self, request: Request) -> None:
        if at := await self._records.not_before(request.person):
            raise Refusal(self._text(request, "too_soon", when=request.moment(at)))

    def _reply(self, request: Request, key: str, **values: object) -> Reply:
        return Reply(self._text(request, key, **values))

    def _text(self, request: Request, key: str, **values: object) -> str:
        return self.say(request.locale, key, service=escape(self._provider.name), **values)
