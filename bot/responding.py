"""A request's path: the gate, the cogs' hooks, the route, and a last check of what the reply drew on."""

import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from bot import metrics
from bot.access.scope import Place
from bot.declarations import Declaration, Guarded
from bot.language.locales import say
from bot.language.secrets import is_private, must_be_withheld
from bot.language.speakers import Speakers
from bot.models.meter import charging, current_tab
from bot.net.http import CouldNotRead
from bot.storage.database import AWAY
from bot.storage.people import OptedOut
from bot.storage.provenance import SourceGone
from bot.turn import Refusal, Reply, Request, could_not_read

if TYPE_CHECKING:
    from bot.app import App

log = logging.getLogger(__name__)

LONGEST_QUESTION = 4000  # as long as a Discord message can be
Handler = Callable[[Request], Awaitable[Reply]]
D = TypeVar("D", bound=Declaration)


class Responder:
    def __init__(self, app: "App") -> None:
        self._app, self.speakers = app, Speakers()

    async def respond(self, request: Request, handler: Handler, via: Guarded | None = None) -> Reply:
        """Every front end's way to a reply: one that may still be shown, or the reason why there is none."""
        began, outcome, request = time.monotonic(), "failed", self._in_their_language(request, via)
        with charging(via.cog.name if via else "corpus", request.place.server_id, request.person.id) as tab:
            try:
                self._app.gate.admit(request, via)
                for is_a_retry in (False, True):
                    if is_a_retry:
                        request = replace(request, scope=await request.rescope())
                    prepared = await self.prepare(request)
                    request = replace(request, locale=prepared.locale)  # for the reason, if there is no reply
                    if reply := await self._attempt(prepared, handler):
                        outcome = "answered"
                        return reply
                outcome = "changed"
                return Reply(say(request.locale, "changed"))
            except (Refusal, OptedOut) as refusal:
                outcome = "refused"
                return Reply(str(refusal) if isinstance(refusal, Refusal) else say(request.locale, "opted_out"))
            except Exception as error:
                return Reply(apology(request.locale, error))
            finally:
                metrics.REQUESTS.labels(tab.feature, outcome).observe(time.monotonic() - began)

    async def answer(self, request: Request) -> Reply:
        """To something asked in words. Leaves the name of the cog that answered on the tab."""
        return replace(await self._route(request), continues=request.earlier.continues)

    async def prepare(self, request: Request) -> Request:
        for before in _on(self._app.declared.befores, request.place):
            request = await before.handler(request)
        return request

    async def may_show(self, request: Request, reply: Reply) -> bool:
        """False if a source has been deleted, edited or closed to the room since it was read."""
        if not (reply.sources or reply.records):
            return True
        provenance = self._app.provenance
        try:
            await provenance.hold(reply.sources)
        except SourceGone:
            return False
        scope = await request.rescope()
        if reply.records and await provenance.readable(scope, request.person, reply.records) != set(reply.records):
            return False
        return all(source.channel_id in scope for source in reply.sources)

    def _in_their_language(self, request: Request, via: Guarded | None) -> Request:
        if via:  # a command or a button comes with the language of the person's app
            self.speakers.note(request.person.id, request.locale)
        elif not request.alone:
            return replace(request, locale=self.speakers.locale(request.person.id, request.text, request.locale))
        return request

    async def _attempt(self, request: Request, handler: Handler) -> Reply | None:
        """None if its sources changed meanwhile."""
        try:
            reply = await handler(request)
        except SourceGone:
            return None
        if not await self.may_show(request, reply):
            return None
        erasures = self._app.archive.erasures
        if reply.answers and (current_tab().confidential or await erasures.came_after(request.person.id, request.id)):
            reply = replace(reply, answers="")
        if reply.continues:  # a button may have asked someone else's question again
            request = replace(request, earlier=replace(request.earlier, continues=reply.continues))
        for after in _on(self._app.declared.afters, request.place):
            reply = await after.handler(request, reply)
        return reply

    async def _route(self, request: Request) -> Reply:
        """To a cog that is waiting for these words, else to an intent, else to the archive."""
        app, tab = self._app, current_tab()
        if len(request.text) > LONGEST_QUESTION:
            return Reply(say(request.locale, "too_long", limit=LONGEST_QUESTION))
        for claim in () if request.repeated else _on(app.declared.claims, request.place):
            tab.feature = claim.cog.name
            if reply := await claim.handler(request):
                return reply
        only_points = not request.text and (request.quoted or request.attachments or request.forwarded)
        intent = None if only_points else await app.router.route(request.text)
        is_personal = intent is not None and intent.personal
        # Even if a personal intent declines, its words may hold something private.
        remembered = "" if is_personal or is_private(request.text) else request.text
        if intent and intent.cog.is_on(request.place) and not (is_personal and request.repeated):
            tab.feature = intent.cog.name
            if reply := await intent.handler(request):
                return replace(reply, answers=remembered if reply.citations or reply.outside else "")
        return await self._ordinary(request, remembered)

    async def _ordinary(self, request: Request, remembered: str) -> Reply:
        tab = current_tab()
        tab.feature = "corpus"
        if must_be_withheld(request.text):  # it must reach no model
            return Reply(say(request.locale, "withheld"))
        reply = await self._app.memory.answer(request)
        if reply.unanswered and remembered:
            for fallback in _on(self._app.declared.fallbacks, request.place):
                if found := await fallback.handler(request):
                    tab.feature = fallback.cog.name
                    return replace(found, text=f"{reply.text}\n{found.text}", answers=remembered, unanswered=True)
        return replace(reply, answers=remembered)


def apology(locale: str, error: Exception) -> str:
    """Logs a failure, and says what the person is to be told of it."""
    if isinstance(error, CouldNotRead):
        return could_not_read(locale, error)
    if isinstance(error, AWAY):
        log.warning("A request was turned away by the database: %s", error)
        return say(locale, "database_away")
    log.error("A request failed", exc_info=error)
    return say(locale, "failed")


def _on(declarations: list[D], place: Place) -> list[D]:
    return [declaration for declaration in declarations if declaration.cog.is_on(place)]
