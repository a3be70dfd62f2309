"""The browser's way through a link: whose it is, on to the identity service, and back."""

import secrets
from contextlib import suppress
from html import escape

from aiohttp import web

from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.language import markdown
from bot.language.locales import Texts, nearest
from bot.net.http import CouldNotRead
from bot.turn import could_not_read
from cogs.accounts.provider import Provider
from cogs.accounts.records import MINUTES, Records

_COOKIE = "earshot_sign_in"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # the address holds a secret
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
}
_PAGE = """<!doctype html>
<html lang="{locale}"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Earshot</title><p>{text}</p>{more}</html>"""


class Pages:
    """A cookie ties each step to the browser that took the one before, so none can be skipped or passed on."""

    def __init__(self, app: App, provider: Provider, records: Records, texts: Texts, base: str) -> None:
        self._app, self._provider, self._records, self._say, self._base = app, provider, records, texts, base

    async def landing(self, visit: web.Request) -> web.Response:
        """It uses nothing up, as link scanners open it too. Its name warns whoever was sent another's link."""
        code = visit.query.get("code", "")
        if not (waiting := await self._records.waiting("link", code)):
            return self._expired(visit)
        text = self._say(waiting.locale, "pages.confirm", service=self._provider.name, name=waiting.name)
        url, label = escape(f"{self._base}/sign-in?code={code}"), self._say(waiting.locale, "pages.go")
        onward = f'<p><a href="{url}">{label}</a></p>'
        return self._remembering(_page(waiting.locale, text, more=onward), code)

    async def sign_in(self, visit: web.Request) -> web.Response:
        code, attempt = visit.query.get("code", ""), self._records.attempt(secrets.token_urlsafe(32))
        if visit.cookies.get(_COOKIE) != code or not (waiting := await self._records.waiting("link", code)):
            return self._expired(visit)
        try:
            url = await self._provider.sign_in_url(attempt)
        except CouldNotRead as failure:
            return self._failed(waiting.locale, failure)
        if not await self._records.follow(code, attempt):
            return self._expired(visit)
        return self._remembering(web.Response(status=303, headers={**_HEADERS, "Location": url}), attempt.state)

    async def callback(self, visit: web.Request) -> web.Response:
        state, service = visit.query.get("state", ""), self._provider.name
        is_the_same_browser = visit.cookies.get(_COOKIE) == state
        if not (is_the_same_browser and (who := await self._records.waiting("state", state, using_up=True))):
            return self._expired(visit)
        if not (code := visit.query.get("code")):
            return _page(who.locale, self._say(who.locale, "pages.declined"), 400)
        try:
            identity = await self._provider.identify(self._records.attempt(state), code)
        except CouldNotRead as failure:
            return self._failed(who.locale, failure)
        outcome = await self._records.link(who.person_id, identity)
        if outcome == "linked" and self._app.platform:
            with suppress(Hidden, Gone, Unavailable):
                notice = self._say(who.locale, "now_linked", service=markdown.escape(service))
                await self._app.platform.tell(who.account_id, notice)
        text = self._say(who.locale, f"pages.{outcome}", service=service)
        return _page(who.locale, text, 200 if outcome == "linked" else 403)

    def _remembering(self, response: web.Response, secret: str) -> web.Response:
        secure = self._base.startswith("https:")
        response.set_cookie(_COOKIE, secret, max_age=60 * MINUTES, httponly=True, secure=secure, samesite="Lax")
        return response

    def _expired(self, visit: web.Request) -> web.Response:
        locale = nearest(visit.headers.get("Accept-Language", ""))
        return _page(locale, self._say(locale, "pages.expired"), 410)

    def _failed(self, locale: str, failure: CouldNotRead) -> web.Response:
        return _page(locale, self._say(locale, "pages.failed", why=could_not_read(locale, failure)), 502)


def _page(locale: str, text: str, status: int = 200, more: str = "") -> web.Response:
    body = _PAGE.format(locale=locale, text=escape(text), more=more)
    return web.Response(text=body, status=status, content_type="text/html", headers=_HEADERS)
