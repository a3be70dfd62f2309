"""Where prices and rates are read. Each reading raises CouldNotRead."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Annotated
from xml.etree import ElementTree

from pydantic import AwareDatetime, BaseModel, Field, HttpUrl, SecretStr, TypeAdapter

from bot.cog import CogSettings
from bot.finance.contracts import Coin, Price, Stale
from bot.finance.nodes import Chainlink, Nodes
from bot.net.http import CouldNotRead, Http
from bot.net.service import Service
from bot.settings import read

_IDS = {"BTC": "bitcoin", "ETH": "ethereum"}
_STALE_PRICE = timedelta(minutes=30)
_STALE_DAY = timedelta(days=7)  # longer than any run of holidays
_DAILY_CACHE = 12  # times as long as a price is kept
_CLOSE = re.compile(r"(?m)^(\d{4}-\d\d-\d\d),([1-9]\d{0,8}(?:\.\d+)?)\r?$")  # a holiday's row has no figure
Positive = Annotated[Decimal, Field(gt=0, lt=10**12)]


class MarketSettings(CogSettings):
    enabled: bool = False
    coingecko_url: HttpUrl = HttpUrl("https://api.coingecko.com/api/v3")
    coingecko_key: SecretStr | None = None
    ecb_url: HttpUrl = HttpUrl("https://www.ecb.europa.eu/stats/eurofxref")
    fred_url: HttpUrl = HttpUrl("https://fred.stlouisfed.org")
    timeout_seconds: float = Field(8, gt=0)
    cache_seconds: float = Field(300, ge=0, le=900)


@dataclass(frozen=True)
class Rates:
    day: date
    per_euro: dict[str, Positive]

    def between(self, source: str, target: str) -> Decimal:
        return self.per_euro[target] / self.per_euro[source]


@dataclass(frozen=True)
class Close:
    day: date
    points: Decimal
    change: Decimal  # since the close before, as a fraction


class _Quote(BaseModel):
    usd: Positive
    last_updated_at: AwareDatetime


class Unpriced(CouldNotRead):
    """Every source of a price failed."""

    def __init__(self, failures: list[CouldNotRead]) -> None:
        super().__init__(failures[0].what, failures[0].reason, failures[0].status)
        self.failures = failures


class Sources:
    def __init__(self, http: Http, settings: MarketSettings) -> None:
        seconds, cache, key = settings.timeout_seconds, settings.cache_seconds, settings.coingecko_key
        headers = {"x-cg-demo-api-key": key.get_secret_value()} if key else {}
        self._gecko = Service(
            http, "CoinGecko", settings.coingecko_url, seconds=seconds, cache_seconds=cache, headers=headers
        )
        self._ecb = Service(http, "ECB", settings.ecb_url, seconds=seconds, cache_seconds=cache * _DAILY_CACHE)
        self._fred = Service(http, "FRED", settings.fred_url, seconds=seconds, cache_seconds=cache * _DAILY_CACHE)
        self._pricers = [self._coingecko]
        if url := (nodes := read(Nodes)).url("Ethereum"):
            self._pricers.append(Chainlink(http, url, nodes, seconds, cache / 5).price_of)

    async def price(self, coin: Coin) -> Price:
        failures = []
        for pricer in self._pricers:
            try:
                return await pricer(coin)
            except CouldNotRead as failure:
                failures.append(failure)
        raise Unpriced(failures)

    async def rates(self) -> Rates:
        answer = await self._ecb.get("eurofxref-daily.xml")
        try:
            cubes = [cube.attrib for cube in ElementTree.fromstring(answer.content).iterfind(".//{*}Cube")]
            [day] = [cube["time"] for cube in cubes if "time" in cube]
            per_euro = {cube["currency"]: cube["rate"] for cube in cubes if "currency" in cube}
            rates = TypeAdapter(Rates).validate_python(
                {"day": day, "per_euro": per_euro | {"EUR": 1, "USD": per_euro["USD"]}}
            )
        except (ElementTree.ParseError, ValueError, LookupError):
            raise answer.unexpected() from None
        _check_recent("ECB", rates.day)
        return rates

    async def sp500(self) -> Close:
        since = datetime.now(UTC).date() - 3 * _STALE_DAY
        answer = await self._fred.get("graph/fredgraph.csv", id="SP500", cosd=since.isoformat())
        rows = _CLOSE.findall(answer.content.decode("ascii", "replace"))
        try:
            (_, before), (day, last) = sorted(rows)[-2:]
            close = Close(date.fromisoformat(day), Decimal(last), Decimal(last) / Decimal(before) - 1)
        except ValueError:
            raise answer.unexpected() from None
        _check_recent("FRED", close.day)
        return close

    async def _coingecko(self, coin: Coin) -> Price:
        query = {"ids": ",".join(_IDS.values()), "vs_currencies": "usd", "include_last_updated_at": "true"}
        answer = await self._gecko.get("simple/price", **query)
        if (quote := answer.parsed(dict[str, _Quote]).get(_IDS[coin])) is None:
            raise answer.unexpected()
        if datetime.now(UTC) - quote.last_updated_at > _STALE_PRICE:
            raise Stale("CoinGecko")
        return Price(quote.usd, "CoinGecko", quote.last_updated_at)


def _check_recent(source: str, day: date) -> None:
    if datetime.now(UTC).date() - day > _STALE_DAY:
        raise Stale(source)
