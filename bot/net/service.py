"""An outside service at an address that the operator chose, with a timeout, a cache and its rate limit."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from bot.net.cache import Cache
from bot.net.http import CouldNotRead, Http, body

T = TypeVar("T")
_MOST_BYTES = 10_000_000
_WORTH_WAITING, _USUAL_PAUSE, _LONGEST_PAUSE = 2, 30, 3600  # seconds


@dataclass(frozen=True)
class Answer:
    service: str
    content: bytes
    read_at: datetime  # earlier than now, if it came from the cache
    discard: Callable[[], None] = field(default=lambda: None, compare=False, repr=False)  # takes it out of the cache

    def parsed(self, kind: type[T]) -> T:
        """As JSON of this shape. Raises CouldNotRead."""
        try:
            return TypeAdapter(kind).validate_json(self.content)
        except ValidationError:
            raise self.unexpected() from None

    def unexpected(self) -> CouldNotRead:
        """The failure to raise. Some services report one with status 200, which must not stay in the cache."""
        self.discard()
        return CouldNotRead(self.service, "unexpected")


class Pace:
    """Leaves a service alone for as long as it has asked."""

    def __init__(self, name: str) -> None:
        self._name, self._quiet_until = name, 0.0

    async def wait(self) -> None:
        """Raises CouldNotRead, if that would take long."""
        if (wait := self._quiet_until - time.monotonic()) > _WORTH_WAITING:
            raise CouldNotRead(self._name, "rate_limited", 429)
        await asyncio.sleep(wait)

    def limited(self, retry_after: str = "") -> CouldNotRead:
        """Notes a refusal with its Retry-After header, and returns the failure to raise."""
        seconds = int(retry_after) if re.fullmatch(r"[0-9]{1,9}", retry_after) else _USUAL_PAUSE
        self._quiet_until = time.monotonic() + min(seconds, _LONGEST_PAUSE)
        return CouldNotRead(self._name, "rate_limited", 429)


class Service:
    def __init__(
        self,
        http: Http,
        name: str,
        base_url: object,
        *,
        seconds: float = 10,
        cache_seconds: float = 300,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._http, self.name, self._base = http, name, str(base_url)
        self._seconds, self._headers = seconds, dict(headers or {})
        self._cache, self._pace = Cache[Answer](cache_seconds), Pace(name)

    async def get(self, path: str = "", **query: Any) -> Answer:
        """Equal calls share one request for the length of the cache. A failure is not kept. Raises CouldNotRead."""
        key = repr((path, sorted(query.items())))
        answer = await self._cache.get(key, lambda: self.send("GET", path, params=query))
        return replace(answer, discard=lambda: self._cache.drop(key))

    async def send(self, method: str, path: str = "", **options: Any) -> Answer:
        """With aiohttp's options, and no cache. Raises CouldNotRead, whose `status` tells a refusal's."""
        url = f"{self._base.rstrip('/')}/{path.lstrip('/')}" if path else self._base
        options["headers"] = {**self._headers, **options.get("headers", {})}
        for _ in range(2):
            await self._pace.wait()
            async with self._http.request(method, url, self.name, self._seconds, **options) as response:
                if response.status == 429:
                    failure = self._pace.limited(response.headers.get("Retry-After", ""))
                    continue
                if response.status >= 300:
                    raise CouldNotRead(self.name, "refused", response.status)
                return Answer(self.name, await body(response, self.name, _MOST_BYTES), datetime.now(UTC))
        raise failure
