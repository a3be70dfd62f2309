"""The one HTTP client. An address that a person or a model chose may reach only the public internet."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import IO, Any

import aiohttp
from aiohttp.abc import AbstractResolver

from bot import __version__
from bot.messages import Attachment

USER_AGENT = f"Earshot/{__version__}"
_MOST_REDIRECTS = 5
_TRANSLATED = ip_network("64:ff9b::/96")
_PIECE = 1 << 16


class CouldNotRead(Exception):
    """`reason` is a key under `reasons` in the core's locales. Neither holds the address, which may hold a key."""

    def __init__(self, what: str, reason: str = "unreachable", status: int = 0) -> None:
        super().__init__(f"could not read {what} ({status or reason})")
        self.what, self.reason, self.status = what, reason, status


@dataclass(frozen=True)
class Fetched:
    url: str  # after redirects
    content_type: str
    content: bytes
    charset: str | None = None  # as its header names it, which may be anything


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged by that."""
    if isinstance(address, IPv6Address):
        inner = IPv4Address(int(address) & 0xFFFFFFFF) if address in _TRANSLATED else None
        if inner := inner or address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        return address.is_global and address in ip_network("2000::/3")
    return address.is_global and not address.is_multicast


class Http:
    def __init__(
        self, resolver: AbstractResolver | None = None, allows: Callable[[IPv4Address | IPv6Address], bool] = is_public
    ) -> None:
        self._resolver, self._allows = resolver, allows
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def fetch(self, url: str, *, most_bytes: int = 5_000_000, seconds: float = 15) -> Fetched:
        """For any address. Raises CouldNotRead."""
        async with self.request("GET", url, "the page", seconds, guarded=True) as response:
            if not response.ok:
                raise CouldNotRead("the page", "refused", response.status)
            content = await body(response, "the page", most_bytes)
            return Fetched(str(response.url), response.content_type, content, response.charset)

    async def download(self, attachment: Attachment, into: IO[bytes], *, most_bytes: int, seconds: float = 60) -> None:
        """Its address comes from the platform, never from a person. Raises CouldNotRead."""
        if attachment.size > most_bytes:
            raise CouldNotRead("the file", "too_large")
        if attachment.path:
            await asyncio.to_thread(into.write, await asyncio.to_thread(attachment.path.read_bytes))
            return
        async with self.request("GET", attachment.url, "the file", seconds) as response:
            if not response.ok:
                raise CouldNotRead("the file", "refused", response.status)
            async for piece in _pieces(response, "the file", most_bytes):
                into.write(piece)

    @asynccontextmanager
    async def request(
        self, method: str, url: str, what: str, seconds: float, *, guarded: bool = False, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Unless it is `guarded`, the address must be the operator's or the platform's, and no redirect is followed."""
        options |= {"allow_redirects": guarded, "max_redirects": _MOST_REDIRECTS}
        try:
            async with (
                asyncio.timeout(seconds),
                self._session(guarded).request(method, url, **options) as response,
            ):
                yield response
        except TimeoutError:
            raise CouldNotRead(what, "too_slow") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:  # the last, for an address that cannot be sent
            forbidden = getattr(error, "errno", None) == errno.EACCES
            raise CouldNotRead(what, "not_public" if forbidden else "unreachable") from None

    async def aclose(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _session(self, guarded: bool) -> aiohttp.ClientSession:
        if guarded not in self._sessions:
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    resolver=self._resolver, socket_factory=self._socket if guarded else None
                ),
                headers={"User-Agent": USER_AGENT},
                cookie_jar=aiohttp.DummyCookieJar(),  # one person's visit must not colour another's
            )
        return self._sessions[guarded]

    def _socket(self, target: aiohttp.AddrInfoType) -> socket.socket:
        """Is asked for every connection, with the address after resolving, so no name or redirect gets round it."""
        family, kind, protocol, _, address = target
        if not self._allows(ip_address(address[0])):
            raise PermissionError(errno.EACCES, "not a public address")
        return socket.socket(family, kind, protocol)


async def body(response: aiohttp.ClientResponse, what: str, most_bytes: int) -> bytes:
    return b"".join([piece async for piece in _pieces(response, what, most_bytes)])


async def _pieces(response: aiohttp.ClientResponse, what: str, most_bytes: int) -> AsyncIterator[bytes]:
    """The limit is on what comes out of any compression."""
    size = 0
    async for piece in response.content.iter_chunked(_PIECE):
        if (size := size + len(piece)) > most_bytes:
            raise CouldNotRead(what, "too_large")
        yield piece
