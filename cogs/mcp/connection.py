"""One connection to an MCP server, with one credential. The SDK is slow to import, so this is imported in a thread."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import EmbeddedResource, TextContent, TextResourceContents

from bot.net.http import USER_AGENT, CouldNotRead
from bot.net.service import Pace
from cogs.mcp.apps import Tool

_MOST_PAGES, _MOST_BYTES = 10, 4_000_000
_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")  # in JSON, unless its backslash is itself escaped
_TLS = httpx2.create_ssl_context()  # takes too long to make for each call

logging.getLogger("mcp.client").setLevel(logging.CRITICAL)  # the person is told, and the fault is another server's


@dataclass
class _Counted(httpx2.AsyncByteStream):
    stream: Any
    count: Callable[[int], None]

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self.stream:
            self.count(len(piece))
            yield piece

    async def aclose(self) -> None:
        await self.stream.aclose()


class _Traffic:
    """Watches one connection's responses, as the SDK puts no bound on their size and its errors tell no status."""

    def __init__(self, seconds: float) -> None:
        self.deadline, self.room = asyncio.timeout(seconds), _MOST_BYTES
        self.last_answer: httpx2.Response | None = None

    async def note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.last_answer = response
        response.headers.pop("Content-Encoding", None)  # none was asked for, and a little could unpack to a lot
        response.stream = _Counted(response.stream, self._count)

    def _count(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            if not self.deadline.expired():
                self.deadline.reschedule(0)  # the SDK would take an error for a broken stream, and try again
            raise httpx2.ReadError("too large")


@dataclass(frozen=True)
class Connection:
    name: str
    pace: Pace
    seconds: float
    url: str = field(repr=False)
    bearer: str | None = field(repr=False)

    async def tools(self) -> list[Tool]:
        """What a server says of its own tools being read-only is not believed."""
        found, cursor = list[Tool](), None
        async with self._open() as client:
            for _ in range(_MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                found += [
                    _storable(Tool(name=t.name, description=t.description or "", parameters=t.input_schema))
                    for t in page.tools
                ]
                if not (cursor := page.next_cursor):
                    break
        return found

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The result's text, and whether it tells of an error."""
        async with self._open() as client:
            result = await client.call_tool(tool, arguments)
        parts = [part.resource if isinstance(part, EmbeddedResource) else part for part in result.content]
        text = "\n".join(part.text for part in parts if isinstance(part, TextContent | TextResourceContents))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        # A server may repeat the credential, or its own address, in what it says.
        in_the_address = re.findall(r"[^/?&=#]{16,}", httpx2.URL(self.url).raw_path.decode())
        for secret in filter(None, (self.bearer, *in_the_address)):
            text = text.replace(secret, "[secret]")
        return text, bool(result.is_error)

    @asynccontextmanager
    async def _open(self) -> AsyncIterator[Client]:
        """Raises CouldNotRead. The SDK follows no redirect to another origin, so the credential goes only here."""
        await self.pace.wait()
        traffic, headers = _Traffic(self.seconds), {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
        if self.bearer:
            headers["Authorization"] = f"Bearer {self.bearer}"
        http = httpx2.AsyncClient(
            headers=headers, timeout=None, verify=_TLS, trust_env=False, event_hooks={"response": [traffic.note]}
        )
        transport = streamable_http_client(self.url, http_client=http)
        try:
            async with traffic.deadline, http, Client(transport, validate_tool_results=False) as client:
                yield client
        except Exception as error:  # of many kinds, in nested groups
            raise self._failure(error, traffic) from None

    def _failure(self, error: Exception, traffic: _Traffic) -> CouldNotRead:
        if traffic.room < 0:
            return CouldNotRead(self.name, "too_large")
        if isinstance(error, TimeoutError):
            return CouldNotRead(self.name, "too_slow")
        if (answer := traffic.last_answer) is None:
            return CouldNotRead(self.name)
        if answer.status_code == 429:
            return self.pace.limited(answer.headers.get("Retry-After", ""))
        if answer.status_code >= 300:
            return CouldNotRead(self.name, "refused", answer.status_code)
        return CouldNotRead(self.name, "unexpected")


def _storable(tool: Tool) -> Tool:
    """Postgres cannot hold a NUL, so each becomes a space."""
    return Tool.model_validate_json(_NUL.sub(r"\1 ", tool.model_dump_json()))
