"""An OAuth issuer that the operator chose: its endpoints, and the bot's own tokens from it."""

import asyncio
import time
from base64 import b64encode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Annotated, TypeVar
from urllib.parse import quote_plus, urlsplit

from pydantic import AfterValidator, BaseModel, Field

from bot.net.http import CouldNotRead, Http
from bot.net.service import Service

T = TypeVar("T")
_SECONDS_TO_SPARE = 30


def is_confidential(url: str) -> bool:
    """Whether a secret may be sent there: over https, or within this machine."""
    try:
        address = urlsplit(url)
        if address.scheme == "https":
            return bool(address.hostname)
        host = address.hostname or ""
        return address.scheme == "http" and (host == "localhost" or ip_address(host).is_loopback)
    except ValueError:
        return False


def _confidential(url: str) -> str:
    if not is_confidential(url):
        raise ValueError("it must be an https:// address")
    return url


Https = Annotated[str, AfterValidator(_confidential)]


class Endpoints(BaseModel, defer_build=True):
    issuer: str
    token_endpoint: Https
    authorization_endpoint: Https | None = None
    jwks_uri: Https | None = None
    userinfo_endpoint: Https | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class Grant(BaseModel, defer_build=True):
    access_token: str = Field(pattern=r"^[!-~]+$", repr=False)
    expires_in: float = 300
    id_token: str = Field("", repr=False)


@dataclass(frozen=True)
class Client:
    id: str
    secret: str = field(repr=False)


class Issuer:
    """Each method raises CouldNotRead."""

    def __init__(self, http: Http, name: str, url: str, seconds: float = 10) -> None:
        self._http, self.name, self._url, self._seconds = http, name, url.rstrip("/"), seconds
        self._discovery = Service(http, name, url, seconds=seconds, cache_seconds=3600)
        self._services: dict[str, Service] = {}

    async def endpoints(self) -> Endpoints:
        answer = await self._discovery.get(".well-known/openid-configuration")
        if (found := answer.parsed(Endpoints)).issuer.rstrip("/") != self._url:
            raise answer.unexpected()
        return found

    def at(self, endpoint: str | None) -> Service:
        if endpoint is None:
            raise CouldNotRead(self.name, "unexpected")
        return self._services.setdefault(endpoint, Service(self._http, self.name, endpoint, seconds=self._seconds))

    async def grant(self, client: Client, **form: str) -> Grant:
        """Fields that are empty are left out."""
        endpoints, form, headers = await self.endpoints(), {name: value for name, value in form.items() if value}, {}
        if "client_secret_basic" in endpoints.token_endpoint_auth_methods_supported:
            pair = f"{quote_plus(client.id)}:{quote_plus(client.secret)}"
            headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
        else:
            form |= {"client_id": client.id, "client_secret": client.secret}
        return (await self.at(endpoints.token_endpoint).send("POST", data=form, headers=headers)).parsed(Grant)


class ServiceToken:
    """From a `client_credentials` grant, and kept until it is about to expire."""

    def __init__(self, issuer: Issuer, client: Client, scope: str = "", audience: str = "") -> None:
        self._issuer, self._client, self._asking = issuer, client, {"scope": scope, "audience": audience}
        self._token, self._until, self._renewing = "", 0.0, asyncio.Lock()

    async def using(self, call: Callable[[str], Awaitable[T]]) -> T:
        """Gives the call a token and, if that is refused with 401, a fresh one, once."""
        token = await self._get()
        try:
            return await call(token)
        except CouldNotRead as failure:
            if failure.status != 401:
                raise
        return await call(await self._get(refused=token))

    async def _get(self, refused: str = "") -> str:
        async with self._renewing:
            if self._token == refused or time.monotonic() >= self._until:
                grant = await self._issuer.grant(self._client, grant_type="client_credentials", **self._asking)
                self._token, self._until = grant.access_token, time.monotonic() + grant.expires_in - _SECONDS_TO_SPARE
            return self._token
