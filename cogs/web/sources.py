"""The places that can be searched. Each raises CouldNotRead rather than pass a failure off as no results."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field, HttpUrl, SecretStr

from bot.cog import CogSettings
from bot.language.locales import LOCALES
from bot.language.terms import STOP_WORDS, words
from bot.net.cache import Cache
from bot.net.http import USER_AGENT, CouldNotRead, Http
from bot.net.service import Pace, Service

_MOST_ARTICLES = 3


class WebSettings(CogSettings):
    enabled: bool = False
    unasked: bool = True
    serpapi_key: SecretStr | None = None
    serpapi_url: HttpUrl = HttpUrl("https://serpapi.com")
    searxng_url: HttpUrl | None = None
    duckduckgo: bool = True
    duckduckgo_url: HttpUrl = HttpUrl("https://html.duckduckgo.com/html/")
    wikipedia_url: str = Field("https://{language}.wikipedia.org/w/api.php", pattern=r"^https?://\S+$")
    timeout_seconds: float = Field(10, gt=0, le=60)
    cache_seconds: float = Field(300, ge=0)

    def service(self, http: Http, name: str, url: object, headers: dict[str, str] | None = None) -> Service:
        return Service(http, name, url, seconds=self.timeout_seconds, cache_seconds=self.cache_seconds, headers=headers)


@dataclass(frozen=True)
class Page:
    title: str
    url: str
    text: str
    read_at: datetime


class Source(Protocol):
    name: str

    async def search(self, query: str, locale: str) -> list[Page]: ...


def engine(http: Http, settings: WebSettings) -> Source | None:
    """The one that the operator has set up, or else the one that needs no key."""
    if settings.serpapi_key:
        return SerpApi(settings.service(http, SerpApi.name, settings.serpapi_url), settings.serpapi_key)
    if settings.searxng_url:
        return SearXng(settings.service(http, SearXng.name, settings.searxng_url))
    return DuckDuckGo(settings) if settings.duckduckgo else None


class _Shape(BaseModel, defer_build=True):
    """Of a service's JSON."""


class _Article(_Shape):
    index: int
    title: str
    fullurl: str
    extract: str = ""


class _Articles(_Shape):
    pages: list[_Article] = []


class _WikipediaAnswer(_Shape):
    query: _Articles = Field(default_factory=_Articles)  # is left out when nothing matches
    error: None = None  # a failure comes with status 200


class Wikipedia:
    name = "Wikipedia"

    def __init__(self, http: Http, settings: WebSettings, contact: str) -> None:
        # Wikimedia asks a client to say who runs it.
        agent = {"User-Agent": f"{USER_AGENT} ({' '.join(contact.split()) or 'a Discord bot'})"}
        self._editions = {
            locale: settings.service(http, self.name, settings.wikipedia_url.replace("{language}", locale[:2]), agent)
            for locale in LOCALES
        }

    async def search(self, query: str, locale: str) -> list[Page]:
        """The introductions of the best articles. It wants every word to occur, so a question's are thinned."""
        telling = [word.strip('?!,"') for word in query.split() if not STOP_WORDS.issuperset(words(word))]
        answer = await self._editions[locale].get(
            action="query",
            generator="search",
            gsrsearch=" ".join(telling) or query,
            gsrlimit=_MOST_ARTICLES,
            prop="extracts|info",
            exintro=1,
            explaintext=1,
            inprop="url",
            format="json",
            formatversion=2,
        )
        articles = sorted(answer.parsed(_WikipediaAnswer).query.pages, key=attrgetter("index"))
        return [Page(article.title, article.fullurl, article.extract, answer.read_at) for article in articles]


class _Organic(_Shape):
    title: str = ""
    link: str = ""
    snippet: str = ""


class _Metadata(_Shape):
    status: Literal["Success"]  # which an empty search is, though it has an `error`


class _SerpApiAnswer(_Shape):
    search_metadata: _Metadata
    organic_results: list[_Organic] = []


@dataclass(frozen=True)
class SerpApi:
    service: Service
    key: SecretStr
    name = "SerpApi"

    async def search(self, query: str, locale: str) -> list[Page]:
        answer = await self.service.get(
            "search.json", engine="google", q=query, hl=locale[:2], safe="active", api_key=self.key.get_secret_value()
        )
        found = answer.parsed(_SerpApiAnswer)
        return [Page(hit.title, hit.link, hit.snippet, answer.read_at) for hit in found.organic_results]


class _Hit(_Shape):
    title: str = ""
    url: str | None = None
    content: str | None = None


class _SearXngAnswer(_Shape):
    results: list[_Hit]
    unresponsive_engines: list[Any] = []


@dataclass(frozen=True)
class SearXng:
    service: Service
    name = "SearXNG"

    async def search(self, query: str, locale: str) -> list[Page]:
        answer = await self.service.get("search", q=query, format="json", language=locale, safesearch=1)
        found = answer.parsed(_SearXngAnswer)
        if found.unresponsive_engines and not found.results:
            raise answer.unexpected()
        return [Page(hit.title, hit.url or "", hit.content or "", answer.read_at) for hit in found.results]


class DuckDuckGo:
    """One engine of ddgs. Left to choose, ddgs would send the query to several that the privacy policy cannot name."""

    name = "DuckDuckGo"

    def __init__(self, settings: WebSettings) -> None:
        self._url, self._seconds = str(settings.duckduckgo_url), settings.timeout_seconds
        self._cache, self._pace = Cache[list[Page]](settings.cache_seconds), Pace(self.name)

    async def search(self, query: str, locale: str) -> list[Page]:
        await self._pace.wait()
        return await self._cache.get((query, locale), lambda: asyncio.to_thread(self._search, query, locale))

    def _search(self, query: str, locale: str) -> list[Page]:
        from ddgs.engines.duckduckgo import Duckduckgo
        from ddgs.exceptions import DDGSException, TimeoutException

        scraper = Duckduckgo(timeout=max(1, round(self._seconds)))
        payload = scraper.build_payload(query, "br-pt" if locale == "pt-BR" else "us-en", "moderate", None)
        try:
            response = scraper.http_client.get(self._url, params=payload)
        except DDGSException as error:
            reason = "too_slow" if isinstance(error, TimeoutException) else "unreachable"
            raise CouldNotRead(self.name, reason) from None
        if response.status_code in (202, 429):  # 202 is its page that asks for a human
            raise self._pace.limited()
        if response.status_code != 200:
            raise CouldNotRead(self.name, "refused", response.status_code)
        if not response.text.strip():
            raise CouldNotRead(self.name, "unexpected")
        hits = scraper.post_extract_results(scraper.extract_results(response.text))
        return [Page(hit.title, hit.href, hit.body, datetime.now(UTC)) for hit in hits]
