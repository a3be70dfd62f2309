"""Puts the core together, and hands the cogs requests and events."""

import asyncio
import gc
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from bot import metrics
from bot.access.directory import Directory
from bot.access.scope import OPERATOR, Person, Place, Scope
from bot.access.server import Server
from bot.access.shards import Shards
from bot.answering.answerer import Answerer
from bot.answering.reading import Reading
from bot.answering.router import Router
from bot.answering.tools import Tools
from bot.answering.writer import Writer
from bot.contracts import Memory, Platform
from bot.declarations import Declaration, Declared, Guarded
from bot.errors import Problem
from bot.gate import Gate
from bot.language.locales import say
from bot.language.question import QuestionReader
from bot.language.secrets import is_private, must_be_withheld
from bot.language.speakers import Speakers
from bot.loading import cog_kinds, load
from bot.messages import Arrived, ChannelDeleted, Deleted, Erased, Event, Message, Renamed, Said, Typing, VoiceChanged
from bot.models import Models
from bot.models.chat import Chat
from bot.models.meter import Meter, charging, current_tab
from bot.net.http import CouldNotRead, Http
from bot.options import MODEL, Located, Options
from bot.settings import Settings
from bot.storage.archive import Archive
from bot.storage.backups import Backups
from bot.storage.database import AWAY, Database, open_database
from bot.storage.peers import Peers
from bot.storage.people import OptedOut
from bot.storage.provenance import Provenance, SourceGone
from bot.storage.retention import Retention
from bot.storage.sealing import Seal
from bot.storage.telegram_users import TelegramUsers
from bot.turn import Courier, Refusal, Reply, Request, could_not_read

log = logging.getLogger(__name__)

LONGEST_QUESTION = 4000  # as long as a Discord message can be
Handler = Callable[[Request], Awaitable[Reply]]
D = TypeVar("D", bound=Declaration)


class App:
    declared: Declared
    router: Router
    memory: Memory
    writer: Writer

    def __init__(self, settings: Settings, db: Database) -> None:
        self.settings, self.db, self.models, self.http = settings, db, Models.on_this_machine(), Http()
        self.directory = Directory(Shards(settings.shard_count, settings.shard_ids or (*range(settings.shard_count),)))
        self.platform: Platform | None = None  # set by a front end that has one
        self.peers: Peers | None = None  # likewise
        self.couriers: list[Courier] = []  # likewise
        self.orders: asyncio.Queue[str] = asyncio.Queue()  # "reload", "reloaded" or "restart", for `Running`
        self.telegram_users = TelegramUsers(db)
        self.archive = Archive(db)
        self.options = Options(db, self.archive.people, self.directory)
        self.provenance = Provenance(db, self.archive)
        self.retention = Retention(db, self.options, self.directory)
        self.meter = Meter(db, self.archive.people, self.options, settings)
        self.seal, self._speakers = Seal(settings), Speakers()
        self.reader = QuestionReader(self.archive, self.directory)
        self.gate, self.answerer, self.tools, self.reading = Gate(self), Answerer(self), Tools(self), Reading(self)

    async def load(self, settings: Settings, *, afresh: bool = False) -> None:
        """Takes up settings, models, prompts and cogs: all of them or, if one fails, none."""
        await self.options.refresh()
        models = await asyncio.to_thread(self.models.configured, settings, self.meter, self.options)
        kinds, before = await asyncio.to_thread(cog_kinds, afresh=afresh), (self.settings, self.models)
        self.settings, self.models = settings, models
        try:
            declared = load(self, kinds)
            if not declared.implementing(Memory):
                raise Problem("Earshot cannot run without its archive. Remove CORPUS_ENABLED=false.")
        except Exception:
            self.settings, self.models = before
            raise
        self.declared, [self.memory], self.meter.settings = declared, declared.implementing(Memory), settings
        self.router, self.writer = Router(models.local, declared), Writer(self)

    async def warm_up(self) -> None:
        """Fetches and loads the local models now, so that no question waits for them."""
        await self.models.warm_up()
        await self.router.prepare()
        gc.freeze()  # otherwise each full collection walks every imported module, and stalls the event loop

    @property
    def backups(self) -> Backups:
        return Backups(self.db, self.settings, self.seal)

    def chat(self, where: Located) -> Chat | None:
        """The model that the admins chose there, while the operator still allows it, or else the default."""
        return self.models.allowed.get(self.options.get(MODEL, where), self.models.chat)

    def own_scope(self, person: Person, place: Place) -> Scope:
        """On the servers of this process's shards."""

        def admits(server: Server) -> bool:
            return self.gate.has_a_role(server, person.id, place if place.server_id else None)

        return self.directory.scope(person, place, admits)

    async def scope(self, person: Person, place: Place) -> Scope:
        if person == OPERATOR:  # at the terminal
            return await self.archive.everything()
        elsewhere = self.peers and place.is_dm and await self.peers.scope(person.id)
        own = self.own_scope(person, place)
        return Scope(own.channels | elsewhere.channels) if elsewhere and elsewhere.channels else own

    async def ask(self, request: Request) -> tuple[str, Reply]:
        """Answers something asked in words. Also names the cog that did."""
        tab = current_tab()
        if len(request.text) > LONGEST_QUESTION:
            return "corpus", Reply(say(request.locale, "too_long", limit=LONGEST_QUESTION))
        for claim in () if request.repeated else _on(self.declared.claims, request):
            tab.feature = claim.cog.name
            if reply := await claim.handler(request):
                return tab.feature, reply
        question = "" if is_private(request.text) else request.text
        points = request.quoted or request.attachments or request.forwarded
        intent = await self.router.route(request.text) if request.text or not points else None
        if intent and intent.personal:
            question = ""  # even if the intent declines, its words may hold something private
        if intent and intent.cog.is_on(request.place) and not (intent.personal and request.repeated):
            tab.feature = intent.cog.name
            if reply := await intent.handler(request):
                return tab.feature, replace(reply, answers=question if reply.citations or reply.outside else "")
        tab.feature = "corpus"
        if must_be_withheld(request.text):  # it must reach no model
            return "corpus", Reply(say(request.locale, "withheld"))
        reply = await self.memory.answer(request)
        for fallback in _on(self.declared.fallbacks, request) if reply.unanswered and question else ():
            if found := await fallback.handler(request):
                tab.feature = fallback.cog.name
                return tab.feature, replace(
                    found, text=f"{reply.text}\n{found.text}", answers=question, unanswered=True
                )
        return "corpus", replace(reply, answers=question)

    async def answer(self, request: Request) -> Reply:
        return replace((await self.ask(request))[1], continues=request.earlier.continues)

    async def respond(self, request: Request, handler: Handler, via: Guarded | None = None) -> Reply:
        """Every front end's way to a reply: one that may still be shown, or the reason why there is none."""
        began, outcome = time.monotonic(), "refused"
        if via:  # a command or a button comes with the language of the person's app
            self._speakers.note(request.person.id, request.locale)
        elif not request.alone:
            request = replace(request, locale=self._speakers.locale(request.person.id, request.text, request.locale))
        with charging(via.cog.name if via else "corpus", request.place.server_id, request.person.id) as tab:
            try:
                self.gate.admit(request, via)
                for _ in range(2):
                    request = replace(request, scope=await request.rescope()) if outcome == "changed" else request
                    prepared, outcome = await self.prepare(request), "changed"
                    request = replace(request, locale=prepared.locale)
                    if reply := await self._attempt(prepared, handler):
                        outcome = "answered"
                        return reply
                return Reply(say(request.locale, "changed"))
            except Refusal as refusal:
                outcome = "refused"
                return Reply(str(refusal))
            except OptedOut:
                outcome = "refused"
                return Reply(say(request.locale, "opted_out"))
            except CouldNotRead as failure:
                outcome = "failed"
                return Reply(could_not_read(request.locale, failure))
            except AWAY as error:
                log.warning("A request was turned away by the database: %s", error)
                outcome = "failed"
                return Reply(say(request.locale, "database_away"))
            except Exception:
                log.exception("A request failed")
                outcome = "failed"
                return Reply(say(request.locale, "failed"))
            finally:
                metrics.REQUESTS.labels(tab.feature, outcome).observe(time.monotonic() - began)

    async def _attempt(self, request: Request, handler: Handler) -> Reply | None:
        """None if its sources changed meanwhile."""
        try:
            reply = await handler(request)
        except SourceGone:
            return None
        if not await self.may_show(request, reply):
            return None
        if reply.answers and (current_tab().confidential or await self._has_erased_since(request)):
            reply = replace(reply, answers="")
        if reply.continues:  # a button may have asked someone else's question again
            request = replace(request, earlier=replace(request.earlier, continues=reply.continues))
        for after in _on(self.declared.afters, request):
            reply = await after.handler(request, reply)
        return reply

    async def _has_erased_since(self, request: Request) -> bool:
        return 0 < request.id < (await self.archive.erasures.floors([request.person.id])).get(request.person.id, 0)

    async def prepare(self, request: Request) -> Request:
        for before in _on(self.declared.befores, request):
            request = await before.handler(request)
        return request

    async def unprompted(self, person: Person, place: Place, locale: str) -> Request:
        """A request on behalf of someone who is not there, with their access at this moment."""

        async def rescope() -> Scope:
            return await self.scope(person, place)

        now = datetime.now(self.settings.answer_timezone)
        return await self.prepare(
            Request(person, place, await rescope(), rescope, locale, now, repeated=True, alone=True)
        )

    async def deliver_elsewhere(self, request: Request, reply: Reply) -> bool:
        """Whether a front end other than Discord has taken it."""
        for courier in self.couriers:
            if await courier(request, reply):
                return True
        return False

    async def may_show(self, request: Request, reply: Reply) -> bool:
        """False if a source has been deleted, edited or closed to the room since it was read."""
        if not (reply.sources or reply.records):
            return True
        try:
            await self.provenance.hold(reply.sources)
        except SourceGone:
            return False
        scope = await request.rescope()
        if reply.records and await self.provenance.readable(scope, request.person, reply.records) != set(reply.records):
            return False
        return all(source.channel_id in scope for source in reply.sources)

    async def hear(self, messages: Sequence[Message]) -> None:
        """New ones. Storing many costs little more than storing one."""
        await self.handle(Arrived(tuple(messages)))
        for message in messages:
            await self.handle(Said(message))

    async def handle(self, event: Event) -> None:
        """Safe to repeat. Where a cog is switched off it hears of nothing new, and still of edits and deletions."""
        where: Located | None = None
        match event:
            case Deleted():
                await self.archive.forget(event.channel_id, event.message_ids)
            case ChannelDeleted():
                await self.archive.forget_channel(event.channel_id)
            case Erased():
                self._speakers.forget(event.account_id)
            case Renamed():
                await self.archive.people.rename(event)
            case Said(edited=False):
                where = event.message
            case Typing() | VoiceChanged():
                where = event
        for listener in self.declared.listeners:
            if isinstance(event, listener.event) and (where is None or listener.cog.is_on(where)):
                try:
                    await listener.handler(event)
                except AWAY:
                    raise
                except Exception:
                    log.exception("The %s cog could not follow an event", listener.cog.name)


def _on(declarations: list[D], request: Request) -> list[D]:
    return [declaration for declaration in declarations if declaration.cog.is_on(request.place)]


@asynccontextmanager
async def open_app(settings: Settings, schema: str | None = None) -> AsyncIterator[App]:
    async with open_database(settings, schema) as db:
        app = App(settings, db)
        async with aclosing(app.http):
            await app.load(settings)
            yield app
