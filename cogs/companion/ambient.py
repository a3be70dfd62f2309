"""Joins in unasked, or in shadow mode shows the moderators what it would have done."""

import asyncio
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import psycopg

from bot.access.scope import Person, Place
from bot.access.server import ADD_REACTIONS, MANAGE_MESSAGES, Server
from bot.answering.scene import Scene
from bot.app import App
from bot.cog import ChannelId, command, job, listener
from bot.contracts import Community, Gone, Hidden, Unavailable
from bot.language.locales import locale_of, nearest
from bot.language.secrets import is_private
from bot.messages import Said, Typing
from bot.models.chat import Chat
from bot.models.meter import charging
from bot.models.providers import ModelFailed, OverBudget
from bot.net.http import CouldNotRead
from bot.options import Located
from bot.storage.provenance import SourceGone
from bot.turn import Reply, Request
from cogs.companion import joining
from cogs.companion.chatting import Chatting
from cogs.companion.choices import AMBIENT, AMBIENT_COOLDOWN, CompanionSettings
from cogs.companion.floor import STALE, Burst, Floor
from cogs.companion.joining import Move
from cogs.companion.shadows import Shadows

log = logging.getLogger(__name__)

_TICK = 0.25  # seconds
_TALK = 15  # messages
_LONGEST_BURST = 2000


@dataclass
class Cost:
    tokens: int = 0
    dollars: float = 0


class Ambient(Chatting):
    def __init__(self, app: App, name: str, settings: CompanionSettings) -> None:
        super().__init__(app, name, settings)
        self._floors: dict[int, Floor] = {}
        self._shadows = Shadows(app, self.say)

    @listener
    async def overhear(self, event: Said) -> None:
        message, now = event.message, time.time()
        is_news = not (event.edited or message.by_program) and message.sent_at.timestamp() > now - STALE
        if is_news and self._mode(message) != "off" and (server := self.app.directory.servers.get(message.server_id)):
            if message.channel_id not in self._floors:
                self._floors[message.channel_id] = Floor(self.settings.pause_seconds)
            name = re.escape(server.names.get(server.bot_id) or "Earshot")
            names_bot = bool(re.search(rf"(?i)(?<!\w){name}(?!\w)", message.text))
            self._floors[message.channel_id].hear(message, now, names_bot=names_bot)

    @listener
    async def wait_for(self, event: Typing) -> None:
        if event.account_id != self.app.directory.bot_id and (floor := self._floors.get(event.channel_id)):
            floor.typing(event.account_id, time.time())

    @job(seconds=_TICK, every_shard=True)
    async def join_in(self) -> None:
        """Goes on for as long as any look does, so that a slow model in one channel holds up no other."""
        looks: dict[int, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                now = time.time()
                self._floors = {id_: floor for id_, floor in self._floors.items() if not floor.is_idle(now)}
                for id_, floor in self._floors.items():
                    if id_ not in looks and (burst := floor.take(now)):
                        looks[id_] = group.create_task(self._try(id_, floor, burst))
                if not looks:
                    return
                await asyncio.sleep(_TICK)
                looks = {id_: look for id_, look in looks.items() if not look.done()}

    @command(permission=MANAGE_MESSAGES)
    async def shadow(self, request: Request, channel: ChannelId | None = None) -> Reply:
        return await self._shadows.review(request, request.scope.narrowed({channel}) if channel else request.scope)

    @job(seconds=3600)
    async def expire_shadows(self) -> None:
        await self._shadows.expire()

    def _mode(self, where: Located) -> str:
        mode = self.app.options.get(AMBIENT, where)
        is_able = mode != "off" and self.app.models.extraction and self.is_on(where)
        return mode if is_able and not self.app.gate.is_blocked(where) else "off"

    async def _try(self, channel_id: int, floor: Floor, burst: Burst) -> None:
        """Nobody is waiting, so a failure is silence."""
        try:
            if server := self.app.directory.server_of(channel_id):
                await self._consider(server, Place(server.id, channel_id, private=False), floor, burst)
        except (SourceGone, OverBudget):
            return
        except (ModelFailed, Hidden, Gone, Unavailable, psycopg.OperationalError) as error:
            log.warning("Ambient mode let a message in channel %s pass: %s", channel_id, error)
        except Exception:  # or the other channels' looks would be cancelled
            log.exception("Ambient mode failed in channel %s", channel_id)

    async def _consider(self, server: Server, place: Place, floor: Floor, burst: Burst) -> None:
        app, mode, cost = self.app, self._mode(place), Cost()
        if mode == "off" or (mode == "on" and not server.can_post(server.bot_id, place.channel_id)):
            return
        if not (app.models.extraction and (heard := await self._overheard(server, place, burst))):
            return
        request, scene = heard
        with self._paying(cost, server, app.models.extraction):
            move = await joining.pick(app, app.models.extraction, request, scene, gifs=self.gifs.are_on(place))
            if move.action == "gif" and mode == "on":
                move = await self._with_gif(request, move)
        if move.action == "reply" and floor.last_id == burst.last_id:
            reply = await self._write(server, request, scene, cost)
            move = replace(move, reply=reply) if reply else replace(move, action="silence")
        if move.action in ("reply", "gif") and floor.last_id != burst.last_id:  # the talk has moved on
            move = replace(move, action="silence")
        if move.action != "silence":
            floor.spoke(burst, time.time(), app.options.get(AMBIENT_COOLDOWN, place))
        move = replace(move, reply=self.dressed(request, move.reply))
        if mode == "shadow":
            await self._shadows.keep(request, move, cost.tokens, cost.dollars)
        elif move.action != "silence" and await app.may_show(request, move.reply) and self._mode(place) == "on":
            await self._make(server, request, move)

    async def _overheard(self, server: Server, place: Place, burst: Burst) -> tuple[Request, Scene] | None:
        """The burst as if it were put to the bot. None if they opted out or deleted it, or may not use the bot."""
        person = Person(burst.author_id, server.names.get(burst.author_id, ""))
        scope = await self.app.scope(person, place)
        talk = await self.surroundings.latest(scope, place.channel_id, burst.last_id + 1, _TALK)
        said = [m for m in talk if m.id >= burst.first_id and m.author_id == person.id and not m.forwarded]
        text = "\n".join(message.text for message in said)[-_LONGEST_BURST:]
        if not text.strip() or is_private(text):
            return None
        request = await self.app.unprompted(person, place, locale_of(text, nearest(server.locale)))
        request = replace(request, text=text, id=said[-1].id)
        return request, await self.surroundings.scene(request, talk)

    async def _write(self, server: Server, request: Request, scene: Scene, cost: Cost) -> Reply | None:
        if (chat := self.app.chat(request.place)) is None:
            return None
        pictures = await self.surroundings.pictures(request, scene.talk)
        passages = [scene, *pictures, *await self.summaries.passages(request, [request.place.channel_id])]
        with self._paying(cost, server, chat):
            return await joining.write(self.app, chat, request, passages, self.manner)

    async def _with_gif(self, request: Request, move: Move) -> Move:
        with suppress(CouldNotRead):
            if gif := await self.gifs.find(request, move.choice):
                return replace(move, reply=replace(move.reply, picture=gif.images.downsized.url))
        return replace(move, action="reply")

    async def _make(self, server: Server, request: Request, move: Move) -> None:
        platform, channel_id = self.app.platform, request.place.channel_id
        if platform and move.action != "react":
            await platform.deliver(request, move.reply, f"a{request.id}")
        elif isinstance(platform, Community) and server.can(server.bot_id, ADD_REACTIONS, channel_id):
            await platform.react(channel_id, request.id, re.sub(r"^<a?:|>$", "", move.choice))

    @contextmanager
    def _paying(self, cost: Cost, server: Server, model: Chat) -> Iterator[None]:
        """The server pays, as the person asked for nothing."""
        with charging(self.name, server.id) as tab:
            yield
        tokens, price = tab.tokens_in + tab.tokens_out, model.price(tab.tokens_in, tab.tokens_out)
        cost.tokens += tokens
        cost.dollars += tokens * self.app.settings.unpriced_dollars_per_million / 1e6 if price is None else price
