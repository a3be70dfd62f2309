"""Puts the core together, and is the cogs' and the front ends' way to each of its parts."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial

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
from bot.declarations import Declared
from bot.errors import Problem
from bot.gate import Gate
from bot.language.question import QuestionReader
from bot.loading import cog_kinds, load
from bot.messages import Arrived, ChannelDeleted, Deleted, Erased, Event, Message, Renamed, Said, Typing, VoiceChanged
from bot.models import Models
from bot.models.chat import Chat
from bot.models.meter import Meter
from bot.net.http import Http
from bot.options import MODEL, Located, Options
from bot.responding import Responder
from bot.settings import Settings
from bot.storage.archive import Archive
from bot.storage.backups import Backups
from bot.storage.database import AWAY, Database, open_database
from bot.storage.peers import Peers
from bot.storage.provenance import Provenance
from bot.storage.retention import Retention
from bot.storage.sealing import Seal
from bot.storage.telegram_users import TelegramUsers
from bot.turn import Courier, Reply, Request

log = logging.getLogger(__name__)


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
        self.seal = Seal(settings)
        self.reader = QuestionReader(self.archive, self.directory)
        self.gate, self.answerer, self.tools, self.reading = Gate(self), Answerer(self), Tools(self), Reading(self)
        self._responder = responder = Responder(self)
        self.respond, self.answer = responder.respond, responder.answer
        self.prepare, self.may_show = responder.prepare, responder.may_show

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
        self.models.rehearse_soon()
        gc.freeze()  # otherwise each full collection walks every imported module, and stalls the event loop
        gc.collect()  # of nothing; the next would otherwise wait for garbage to reach a quarter of what was frozen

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

    async def request(self, person: Person, place: Place, locale: str, text: str = "") -> Request:
        """With their access at this moment."""
        rescope, now = partial(self.scope, person, place), datetime.now(self.settings.answer_timezone)
        return Request(person, place, await rescope(), rescope, locale, now, text)

    async def unprompted(self, person: Person, place: Place, locale: str) -> Request:
        """A request on behalf of someone who is not there."""
        return await self.prepare(replace(await self.request(person, place, locale), repeated=True, alone=True))

    async def deliver_elsewhere(self, request: Request, reply: Reply) -> bool:
        """Whether a front end other than Discord has taken it."""
        for courier in self.couriers:
            if await courier(request, reply):
                return True
        return False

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
                self._responder.speakers.forget(event.account_id)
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


@asynccontextmanager
async def open_app(settings: Settings, schema: str | None = None) -> AsyncIterator[App]:
    Models.import_ahead(settings)
    async with open_database(settings, schema) as db:
        app = App(settings, db)
        async with aclosing(app.http), aclosing(app.meter):
            await app.load(settings)
            yield app
