"""Serves one folder to whoever holds its link. A file leaves as escaped text, a plain picture or a download."""

import asyncio
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from urllib.parse import quote
from weakref import WeakValueDictionary

from aiohttp import web

from bot.access.scope import DM, OPERATOR, Person
from bot.app import App
from bot.language.locales import nearest
from bot.storage.provenance import SourceGone
from cogs.sandbox import formats, views
from cogs.sandbox.links import Link, Links
from cogs.sandbox.settings import SandboxSettings
from cogs.sandbox.workspace import Entry, Workspace

_STYLE = b64encode(sha256(views.STYLE.encode()).digest()).decode()
_HEADERS = {
    "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{_STYLE}'; img-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; sandbox allow-same-origin allow-downloads",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",  # the address is the key
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_AT_ONCE, _SECONDS_TO_SEND, _PIECE = 4, 300, 1 << 18


class Page:
    def __init__(self, app: App, settings: SandboxSettings, links: Links) -> None:
        self._app, self._settings, self._links = app, settings, links
        # By account, as each response holds a file in memory.
        self._turns: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if not (link := await self._links.find(request.match_info["token"])):
            return _html(views.notice(nearest(request.headers.get("Accept-Language", "")), "no_link"), 404)
        person = Person(link.account_id, "")
        async with self._turns.setdefault(link.account_id, asyncio.Semaphore(_AT_ONCE)):
            # As its owner may read at this moment, not when the link was made.
            is_operator = person.id == OPERATOR.id
            scope = await (self._app.archive.everything() if is_operator else self._app.scope(person, DM))
            workspace = Workspace(self._app, self._settings, person, scope, link.locale, {})
            entries = await workspace.entries(link.folder)
            how = next((how for how in ("view", "download", "picture") if how in request.query), None)
            if how is None:
                return _html(await asyncio.to_thread(views.listing, link, entries))
            wanted = f"{link.folder}/" * bool(link.folder) + request.query[how]
            for entry in (entry for entry in entries if entry.path == wanted):
                with suppress(SourceGone):
                    return await _file(request, link, workspace, entry, how)
            return _html(views.notice(link.locale, "no_file"), 404)


async def _file(request: web.Request, link: Link, workspace: Workspace, entry: Entry, how: str) -> web.StreamResponse:
    content = await workspace.content(entry)
    picture = formats.picture_type(content)
    if how == "view":
        texts = {} if picture else await workspace.texts(entry)
        return _html(await asyncio.to_thread(views.preview, link, entry, texts, is_picture=bool(picture)))
    name = quote(entry.path.rpartition("/")[2], safe="")
    kind = {"Content-Type": "application/octet-stream", "Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    response = web.StreamResponse(
        headers=_HEADERS | ({"Content-Type": picture} if picture and how == "picture" else kind)
    )
    response.content_length = len(content)
    try:
        async with asyncio.timeout(_SECONDS_TO_SEND):
            await response.prepare(request)
            for at in range(0, len(content) * (request.method == "GET"), _PIECE):
                await response.write(content[at : at + _PIECE])
    except (TimeoutError, ConnectionError):
        response.force_close()
    return response


def _html(text: str, status: int = 200) -> web.Response:
    return web.Response(text=text, status=status, content_type="text/html", headers=_HEADERS)
