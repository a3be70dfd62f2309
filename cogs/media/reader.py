"""Downloads a file and reads it, within the limits of the place where it was posted."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO

from bot.app import App
from bot.messages import Attachment
from bot.models.encoder import CORES
from bot.net.http import CouldNotRead
from bot.options import Located
from cogs.media.child import parse
from cogs.media.kinds import AUDIO, IMAGES, MEGABYTE, PDF, VIDEO, Format, MediaSettings
from cogs.media.parsers.parts import transcript
from cogs.media.parsers.protocol import Contents, Note, Order, Unreadable
from cogs.media.speech import Speech

# A larger PDF would cost a model more than searching its text does, or be refused.
_WHOLE_PDF_BYTES, _WHOLE_PDF_PAGES = 4 * MEGABYTE, 30
_OCR_MEGABYTES = 2048
_PATIENCE = 10  # how many times longer a file may take when nobody is waiting for it
_SECONDS_TO_DOWNLOAD = 120

Download = Callable[[IO[bytes], int], Awaitable[None]]  # into a file, of at most so many bytes


@dataclass(frozen=True)
class Purpose:
    vision: bool = False
    pdf: bool = False
    background: bool = False
    quick: bool = False  # without OCR
    author_id: int = 0  # whose minutes it uses in the background


class Reader:
    def __init__(self, app: App, settings: MediaSettings) -> None:
        self._app, self._settings, self._speech = app, settings, Speech(app, settings)
        self._turns = asyncio.Semaphore(max(2, CORES))

    async def attachment(self, file: Attachment, format_: Format, where: Located, purpose: Purpose) -> Contents:
        """Raises Unreadable and CouldNotRead."""

        async def download(into: IO[bytes], most: int) -> None:
            await self._app.http.download(file, into, most_bytes=most, seconds=_SECONDS_TO_DOWNLOAD)

        return await self._read(download, format_, where, purpose, file.seconds or 0)

    async def link(self, url: str, format_: Format, where: Located, purpose: Purpose) -> Contents:
        """Likewise."""

        async def download(into: IO[bytes], most: int) -> None:
            fetched = await self._app.http.fetch(url, most_bytes=most)
            if fetched.content_type == "text/html":  # a viewer, or a place to sign in
                raise Unreadable("a_page")
            await asyncio.to_thread(into.write, fetched.content)

        return await self._read(download, format_, where, purpose)

    async def _read(
        self, download: Download, format_: Format, where: Located, purpose: Purpose, seconds: float = 0
    ) -> Contents:
        kind, options = format_.kind, self._app.options
        order, megabytes = self._order(format_, where, purpose), options.get(kind.megabytes, where)
        try:
            if order.most_seconds and seconds > order.most_seconds + 1:
                raise Unreadable("too_long")
            async with nullcontext() if purpose.background else self._turns:
                contents = await self._parse(download, int(megabytes * MEGABYTE), order, purpose.pdf and format_ is PDF)
                await self._hear(contents, order, purpose)
        except (CouldNotRead, Unreadable) as failure:
            if failure.reason == "too_large":
                raise Unreadable("too_large", limit=f"{megabytes:g}", option=kind.megabytes.name) from None
            if failure.reason == "too_long" and kind.minutes:
                raise Unreadable("too_long", limit=f"{order.most_seconds / 60:g}", option=kind.minutes.name) from None
            raise
        if kind is VIDEO and not (order.sound and (order.pictures or order.ocr)):
            contents.notes.add("unseen" if order.sound else "unheard")
        return contents

    async def _parse(self, download: Download, most_bytes: int, order: Order, whole_pdf: bool) -> Contents:
        # The file has no name on the disk, so not even a crash leaves it behind.
        with tempfile.TemporaryFile() as file:
            await download(file, most_bytes)
            if not (size := file.tell()):
                raise Unreadable("empty")
            contents = await parse(file, order, self._settings.seconds * (_PATIENCE if order.background else 1))
            if whole_pdf and _may_go_whole(contents, size):
                file.seek(0)
                contents.pdf = file.read()
                contents.notes.discard("scanned")
        return contents

    def _order(self, format_: Format, where: Located, purpose: Purpose) -> Order:
        """Raises Unreadable if nothing could come of it."""
        kind, options, settings = format_.kind, self._app.options, self._settings
        if options.get(kind.use, where) == "off":
            raise Unreadable("switched_off", option=kind.use.name)
        pictures = purpose.vision and kind in (IMAGES, VIDEO)
        ocr = settings.ocr and not (pictures or purpose.quick) and (format_ is PDF or kind in (IMAGES, VIDEO))
        sound = settings.hears and kind in (AUDIO, VIDEO)
        if kind in (IMAGES, AUDIO, VIDEO) and not (pictures or ocr or sound):
            raise Unreadable(f"no_{kind.name}")
        seconds = 60 * options.get(kind.minutes, where) if kind.minutes else 0
        megabytes = settings.memory_mb + _OCR_MEGABYTES * ocr
        return Order(format_.parser, ocr, pictures, sound, seconds, megabytes=megabytes, background=purpose.background)

    async def _hear(self, contents: Contents, order: Order, purpose: Purpose) -> None:
        sound, contents.sound = contents.sound, None
        if sound is None:
            return
        try:
            contents.spoken = await self._speech.transcribe(sound, order, purpose.author_id)
        except Unreadable as failure:
            if purpose.background or not (contents.parts or contents.pictures):
                raise
            contents.notes.add("no_minutes" if failure.reason == "no_minutes" else "not_transcribed")
        for found in transcript(contents.spoken):
            if isinstance(found, Note):
                contents.notes.add(found.reason)
            else:
                contents.parts.append(found)


def _may_go_whole(contents: Contents, size: int) -> bool:
    """Not with a key in it, nor with pages that went unchecked for one."""
    fits = size <= _WHOLE_PDF_BYTES and contents.pages <= _WHOLE_PDF_PAGES
    return fits and contents.notes.isdisjoint({"withheld", "cut_short"})
