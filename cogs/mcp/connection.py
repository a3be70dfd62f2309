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
                for t in page.tools:
                    tool = Tool(name=t.name, description=t.description or "", parameters=t.input_schema)
                    # Postgres cannot hold a NUL.
                    found.append(Tool.model_validate_json(tool.model_dump_json().replace("\\u0000", "\\u0020")))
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
        name, posted, room = self.name, list[httpx2.Response](), _MOST_BYTES

        def count(size: int) -> None:
            nonlocal room
            if (room := room - size) < 0:
                if not deadline.expired():
                    deadline.reschedule(0)  # the SDK would take an error for a broken stream, and try again
                raise httpx2.ReadError("too large")

        async def note(response: httpx2.Response) -> None:
            posted.extend([response] if response.request.method == "POST" else [])  # the SDK's errors tell no status
            response.headers.pop("Content-Encoding", None)  # none was asked for, and a little could unpack to a lot
            response.stream = _Counted(response.stream, count)

        await self.pace.wait()
        headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
        headers |= {"Authorization": f"Bearer {self.bearer}"} if self.bearer else {}
        http = httpx2.AsyncClient(
            headers=headers, timeout=None, verify=_TLS, trust_env=False, event_hooks={"response": [note]}
        )
        deadline = asyncio.timeout(self.seconds)
        transport = streamable_http_client(self.url, http_client=http)
        try:
            async with deadline, http, Client(transport, validate_tool_results=False) as client:
                yield client
        except TimeoutError:
            raise CouldNotRead(name, "too_large" if room < 0 else "too_slow") from None
        except Exception:  # of many kinds, in nested groups
            if room < 0:
                raise CouldNotRead(name, "too_large") from None
            if not posted:
                raise CouldNotRead(name) from None
            if (status := posted[-1].status_code) == 429:
                raise self.pace.limited(posted[-1].headers.get("Retry-After", "")) from None
            raise (
                CouldNotRead(name, "refused", status) if status >= 300 else CouldNotRead(name, "unexpected")
            ) from None
