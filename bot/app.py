"""Puts the core together, loads the cogs, and hands them requests and events."""

import asyncio
import gc
import importlib
import logging
import pkgutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime

from bot.access.directory import Directory
from bot.access.scope import Person, Place, Scope
from bot.answering.answerer import Answerer
from bot.answering.reading import Reading
from bot.answering.router import Router
from bot.cog import Cog, Declared
from bot.contracts import Memory, Platform
from bot.errors import Problem
from bot.jobs import Jobs
from bot.language.locales import say
from bot.language.question import QuestionReader
from bot.language.secrets import is_private, must_be_withheld
from bot.messages import ChannelDeleted, Deleted, Event, Renamed
from bot.models import Models
from bot.settings import Settings, read
from bot.storage.archive import Archive
from bot.storage.database import Database, open_database
from bot.storage.provenance import Provenance, SourceGone
from bot.storage.sealing import Seal
from bot.turn import Reply, Request

log = logging.getLogger(__name__)

LONGEST_QUESTION = 4000  # as long as a Discord message can be


class App:
    def __init__(self, settings: Settings, db: Database, models: Models) -> None:
        self.settings, self.db, self.models = settings, db, models
        self.directory = Directory()
        self.platform: Platform | None = None  # set by a front end that has one
        self.archive = Archive(db)
        self.provenance = Provenance(db, self.archive)
        self.reader = QuestionReader(self.archive, self.directory)
        self.answerer = Answerer(self)
        self.reading = Reading(self)
        self.seal = Seal(settings)
        self.declared = Declared()
        self._load_cogs()
        self.router = Router(models.local, list(self.declared.intents.values()))
        memory = next((cog for cog in self.declared.cogs if isinstance(cog, Memory)), None)
        if memory is None:
            raise Problem("Earshot cannot run without its archive. Remove CORPUS_ENABLED=false.")
        self.memory: Memory = memory

    async def warm_up(self) -> None:
        """Fetches and loads the local models now, so that no question waits for them."""
        await self.models.warm_up()
        await self.router.prepare()
        gc.freeze()  # otherwise each full collection walks every imported module, and stalls the event loop

    async def ask(self, request: Request) -> tuple[str, Reply]:
        """Answers something asked in words. Also names the cog that did."""
        if len(request.text) > LONGEST_QUESTION:
            return "corpus", Reply(say(request.locale, "too_long", limit=LONGEST_QUESTION))
        for claim in () if request.repeated else self.declared.claims:
            if reply := await claim.handler(request):
                return claim.cog.name, reply
        question = "" if is_private(request.text) else request.text
        intent = await self.router.route(request.text) if request.text or not request.quoted else None
        if intent and intent.personal:
            question = ""  # even if the intent declines, its words may hold something private
        if intent and not (intent.personal and request.repeated) and (reply := await intent.handler(request)):
            return intent.cog.name, replace(reply, answers=question if reply.citations else "")
        if must_be_withheld(request.text):  # it must reach no model
            return "corpus", Reply(say(request.locale, "withheld"))
        return "corpus", replace(await self.memory.answer(request), answers=question)

    async def answer(self, request: Request) -> Reply:
        return (await self.ask(request))[1]

    async def respond(self, request: Request, handler: Callable[[Request], Awaitable[Reply]]) -> Reply:
        """Every front end's way to a reply: one that may still be shown, or an apology."""
        try:
            for _ in range(2):
                prepared = await self.prepare(request)
                reply = await handler(prepared)
                if await self.may_show(prepared, reply):
                    for after in self.declared.afters:
                        reply = await after.handler(prepared, reply)
                    return reply
                request = replace(request, scope=await request.rescope())
            return Reply(say(prepared.locale, "changed"))
        except Exception:
            log.exception("A request failed")
            return Reply(say(request.locale, "failed"))

    async def prepare(self, request: Request) -> Request:
        for before in self.declared.befores:
            request = await before.handler(request)
        return request

    async def unprompted(self, person: Person, place: Place, locale: str) -> Request:
        """A request on behalf of someone who is not there, with their access at this moment."""

        async def rescope() -> Scope:
            return self.directory.scope(person, place)

        now = datetime.now(self.settings.answer_timezone)
        return await self.prepare(
            Request(person, place, await rescope(), rescope, locale, now, repeated=True, alone=True)
        )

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

    async def handle(self, event: Event) -> None:
        """Safe to repeat."""
        match event:
            case Deleted():
                await self.archive.forget(event.channel_id, event.message_ids)
            case ChannelDeleted():
                await self.archive.forget_channel(event.channel_id)
            case Renamed():
                await self.archive.people.rename(event)
        for listener in self.declared.listeners:
            if isinstance(event, listener.event):
                await listener.handler(event)

    def jobs(self) -> Jobs:
        """The background work, to be entered by a front end that stays up."""
        jobs = Jobs()
        jobs.every(2, self.db.keep_running)
        for job in self.declared.jobs:
            jobs.every(job.seconds, job.handler)
        return jobs

    def _load_cogs(self) -> None:
        for found in pkgutil.iter_modules(importlib.import_module("cogs").__path__):
            module = importlib.import_module(f"cogs.{found.name}")
            [cog] = [kind for kind in Cog.__subclasses__() if kind in vars(module).values()]
            settings = read(cog.Settings, f"{found.name}_")
            if settings.enabled:
                self.declared.add(cog(self, found.name, settings))


@asynccontextmanager
async def open_app(settings: Settings, schema: str | None = None) -> AsyncIterator[App]:
    models = await asyncio.to_thread(Models.of, settings)
    async with open_database(settings, schema) as db:
        yield App(settings, db, models)
