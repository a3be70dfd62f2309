"""Finds a GIF on GIPHY."""

import base64
import random
from collections import defaultdict, deque
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from bot.access.scope import Place
from bot.access.server import EMBED_LINKS
from bot.app import App
from bot.files import prompt
from bot.models.chat import Chat, Json
from bot.models.providers import ModelFailed
from bot.net.http import CouldNotRead
from bot.net.service import Service
from bot.turn import Request
from cogs.companion.choices import GIF_CHECK, GIFS, CompanionSettings

# All that may be sent to GIPHY besides the asker's own words.
REACTIONS = (
    *("applause", "celebrate", "confused", "congratulations", "dance", "excited", "facepalm", "good luck"),
    *("good morning", "good night", "happy birthday", "hello", "high five", "hug", "laughing", "mind blown"),
    *("nervous", "oops", "popcorn", "sad", "shrug", "surprised", "thank you", "thinking", "thumbs up", "tired"),
    *("waiting", "welcome"),
)
_RATINGS = ("g", "pg", "pg-13", "r")
_TOP = 8
_LONGEST_QUERY = 50  # GIPHY's limit
_MOST_LOOKS = 3


class Rendition(BaseModel):
    url: Annotated[str, Field(pattern=r"^https?://\S+$", max_length=2000)]


class Renditions(BaseModel):
    downsized: Rendition
    still: Rendition | None = Field(None, alias="480w_still")


class Gif(BaseModel):
    title: str = ""
    rating: str
    images: Renditions


class Results(BaseModel):
    data: list[Any]


class Gifs:
    def __init__(self, app: App, settings: CompanionSettings) -> None:
        self._app, self._key = app, settings.giphy_api_key
        self._giphy = Service(app.http, "GIPHY", settings.giphy_url)
        self._shown: defaultdict[int, deque[str]] = defaultdict(partial(deque, maxlen=_TOP))  # by channel

    def are_on(self, place: Place) -> bool:
        server = self._app.directory.servers.get(place.server_id or 0)
        can_show = server and server.can(server.bot_id, EMBED_LINKS, place.channel_id)
        return bool(self._key and can_show and self._app.options.get(GIFS, place) != "off")

    def was_shown(self, place: Place, url: str) -> bool:
        return url in self._shown.get(place.channel_id, ())

    async def find(self, request: Request, query: str) -> Gif | None:
        """One of the top results: at random among those not shown here lately. Raises CouldNotRead."""
        place, query = request.place, " ".join(query.split())[:_LONGEST_QUERY]
        if not (self._key and query and self.are_on(place)):
            return None
        rating, shown = self._app.options.get(GIFS, place), self._shown[place.channel_id]
        language = "en" if query in REACTIONS else request.locale[:2]
        search = {"api_key": self._key.get_secret_value(), "q": query, "rating": rating, "lang": language}
        found = []
        for result in (await self._giphy.get("gifs/search", limit=_TOP, **search)).parsed(Results).data[:_TOP]:
            with suppress(ValidationError):
                found.append(Gif.model_validate(result))
        found = [gif for gif in found if gif.rating in _RATINGS[: _RATINGS.index(rating) + 1]]
        random.shuffle(found)
        lateness = {url: position for position, url in enumerate(shown)}
        found.sort(key=lambda gif: lateness.get(gif.images.downsized.url, -1))
        for gif in found[:_MOST_LOOKS]:
            if not self._app.options.get(GIF_CHECK, place) or await self._looks_right(place, gif, query):
                shown.append(gif.images.downsized.url)
                return gif
        return None

    async def _looks_right(self, place: Place, gif: Gif, query: str) -> bool:
        """False also if nobody could look."""
        models = (self._app.models.extraction, self._app.chat(place))
        model: Chat | None = next((model for model in models if model and model.abilities.vision), None)
        if model and gif.images.still:
            with suppress(CouldNotRead, ModelFailed):
                still = await self._app.http.fetch(gif.images.still.url, most_bytes=2_000_000, seconds=5)
                url = f"data:{still.content_type};base64,{base64.b64encode(still.content).decode()}"
                parts: list[Json] = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": query}]
                verdict = await model.ask(prompt("companion_gif"), parts)
                return verdict.strip(" \n*").upper().startswith("YES")
        return False
