"""Reads the files of archived messages in the background, newest first.

A file's address expires, so the queue holds message ids and each message is fetched again. Files that need OCR or
transcribing have a lane of their own, so that a document never waits behind a recording.
"""

import logging
import re
from collections.abc import Callable
from enum import IntEnum

from bot.access.scope import Place
from bot.app import App
from bot.contracts import Gone, Hidden, Platform, Unavailable
from bot.messages import Attachment, Message, digest
from bot.models.meter import charging, this_month
from bot.net.http import CouldNotRead
from bot.options import Located, Option
from bot.storage.provenance import SourceGone
from cogs.media.kinds import AUDIO, IMAGES, KINDS, OPTIONS, VIDEO, Format, Kind, MediaSettings, format_of
from cogs.media.parsers.protocol import Unreadable
from cogs.media.reader import Purpose, Reader
from cogs.media.shelf import Shelf

log = logging.getLogger(__name__)

FILE_LINE = re.compile(r"^\[file\] (.+)", re.MULTILINE)
_MOST_ATTEMPTS = 8
_PASSING = "not_transcribed"
_A_MATTER_OF_RULES = "too_large", "too_long", "no_minutes", "over_budget", "not_installed"

# A claim lapses, so work that a crash cuts short comes due again.
_CLAIM = """
    UPDATE media_queue SET attempts = attempts + 1,
        not_before = clock_timestamp() + CASE WHEN slow THEN interval '1 hour' ELSE interval '10 minutes' END
    FROM messages WHERE id = message_id AND id = (
        SELECT message_id FROM media_queue WHERE slow = %s AND not_before <= now() AND server_id = ANY(%s::bigint[])
        ORDER BY 1 DESC LIMIT 1 FOR UPDATE SKIP LOCKED
    ) RETURNING id, messages.server_id, channel_id, text, attempts, not_before
"""
_REQUEUE = """
    INSERT INTO media_queue SELECT id, server_id FROM messages WHERE id = ANY(%s::bigint[]) AND text <> '' FOR KEY SHARE
    ON CONFLICT (message_id) DO UPDATE SET (slow, attempts, not_before) = (false, 0, clock_timestamp())
"""


class Next(IntEnum):
    """What becomes of a message. Of its files', the highest holds."""

    DONE = 0
    PUT_ASIDE = 1
    RETRY = 2
    SLOW_LANE = 3


class Backlog:
    def __init__(self, app: App, settings: MediaSettings, switch: Option[bool], reader: Reader, shelf: Shelf) -> None:
        self._app, self._db, self._settings, self._switch = app, app.db, settings, switch
        self._reader, self._shelf = reader, shelf
        self._rules: dict[int, int] = {}  # by server, as last followed

    async def read(self, *, slow: bool) -> None:
        """Returns when nothing is due."""
        directory = self._app.directory
        while (platform := self._app.platform) and (
            claimed := await self._db.rows(_CLAIM, [slow, list(filter(directory.hears, self._rules))])
        ):
            [(message_id, server_id, channel_id, text, attempts, claim)] = claimed
            rules, place = self._rules_of()(server_id), Place(server_id, channel_id, private=False)
            formats = [format_ for name in FILE_LINE.findall(text) if (format_ := format_of(name))]
            if any(self._is_readable(format_.kind, place) for format_ in formats):
                next_ = await self._message(platform, place, message_id, slow)
            else:
                next_ = Next.PUT_ASIDE if formats else Next.DONE
            if next_ is Next.RETRY and attempts >= _MOST_ATTEMPTS:
                next_ = Next.PUT_ASIDE
            # If it was edited meanwhile, it has been queued afresh.
            query = f"{_statement(next_, rules, attempts)} WHERE (message_id, not_before) = (%s, %s)"
            await self._db.run(query, [message_id, claim])
            if rules != self._rules_of()(server_id):
                self._rules[server_id] = 0  # so that `follow_rules` takes it up again

    async def edited(self, message: Message) -> None:
        """A program can swap a file for another of the same name, which leaves the message's text as it was."""
        held, ids = await self._shelf.notes(message.id), {file.id for file in message.attachments}
        if held.keys() != ids:
            await self._shelf.keep_only(message.id, ids)
            await self._db.run(_REQUEUE, [[message.id]])

    async def follow_rules(self) -> None:
        """When a switch or a limit changes, deletes what is no longer wanted and takes up what was put aside."""
        directory, rules_of = self._app.directory, self._rules_of()
        for server_id in list(filter(directory.hears, directory.servers)):
            if self._rules.get(server_id) == (rules := rules_of(server_id)):
                continue
            held = """
                SELECT DISTINCT id, parent_id, f.kind FROM media_files f JOIN channels ON id = channel_id
                WHERE server_id = %s
            """
            for channel_id, parent_id, kind in await self._db.rows(held, [server_id]):
                known = channel_id if directory.channel(channel_id) else parent_id  # an archived thread may not be
                if not self._is_wanted(KINDS[kind], Place(server_id, known or channel_id, private=False)):
                    async with self._db.transaction():
                        await self._db.run(_REQUEUE, [await self._shelf.drop_kind(channel_id, kind)])
            aside = (
                "UPDATE media_queue SET not_before = now() WHERE not_before IS NULL AND server_id = %s AND rules <> %s"
            )
            await self._db.run(aside, [server_id, rules])
            self._rules[server_id] = rules

    def _rules_of(self) -> Callable[[int], int]:
        """Gives a hash of all that decides which of a server's files are read. Each month brings new minutes."""
        chosen: dict[int, list[str]] = {}
        for option in (self._switch, *OPTIONS):
            for (server_id, channel_id), value in self._app.options.chosen(option).items():
                chosen.setdefault(server_id, []).append(f"{option.name} {channel_id} {value}")
        common = f"{self._settings!r} {this_month()}"
        return lambda server_id: digest(f"{common} {sorted(chosen.get(server_id, ()))}")

    def _is_wanted(self, kind: Kind, where: Located) -> bool:
        return self._app.options.get(self._switch, where) and self._app.options.get(kind.use, where) == "search"

    def _is_readable(self, kind: Kind, where: Located) -> bool:
        ocr, hears = self._settings.ocr, self._settings.hears
        return self._is_wanted(kind, where) and {IMAGES: ocr, AUDIO: hears, VIDEO: ocr or hears}.get(kind, True)

    async def _message(self, platform: Platform, place: Place, message_id: int, slow: bool) -> Next:
        server = self._app.directory.server_of(place.channel_id)
        if not (server and server.can_read(server.bot_id, place.channel_id)):
            return Next.RETRY  # without asking: Discord bans a bot that earns too many refusals
        try:
            message = await platform.message(place.channel_id, message_id)
            if message is None:
                return Next.DONE
            await self._shelf.keep_only(message.id, [file.id for file in message.attachments])
            held = await self._shelf.notes(message.id)
            files = [(file, format_) for file in message.attachments if (format_ := format_of(file.name))]
            with charging("media", message.server_id):
                return max([Next.DONE, *[await self._file(message, *one, held.get(one[0].id), slow) for one in files]])
        except (Hidden, Gone, Unavailable, SourceGone):
            return Next.RETRY

    async def _file(
        self, message: Message, file: Attachment, format_: Format, notes: list[str] | None, slow: bool
    ) -> Next:
        """`notes` are those of the text that is held already, if any."""
        if notes is not None and "scanned" not in notes:
            return Next.DONE
        if not self._is_readable(format_.kind, message):
            return Next.PUT_ASIDE
        if not slow and format_.kind in (IMAGES, AUDIO, VIDEO):
            return Next.SLOW_LANE
        if notes is None or (slow and self._settings.ocr):
            purpose = Purpose(background=True, quick=not slow, author_id=message.author_id)
            try:
                await self._app.provenance.hold([message])
                contents = await self._reader.attachment(file, format_, message, purpose)
            except (CouldNotRead, Unreadable) as failure:
                log.info("A file of message %d was not read: %s", message.id, failure.reason)
                if isinstance(failure, CouldNotRead) or failure.reason == _PASSING:
                    return Next.RETRY
                return Next.PUT_ASIDE if failure.reason in _A_MATTER_OF_RULES else Next.DONE
            await self._shelf.put(message, file, format_, contents)
            if "scanned" not in contents.notes:
                return Next.DONE
        return Next.SLOW_LANE if self._settings.ocr and not slow else Next.PUT_ASIDE


def _statement(next_: Next, rules: int, attempts: int) -> str:
    if next_ is Next.DONE:
        return "DELETE FROM media_queue"
    changes = {
        Next.PUT_ASIDE: f"(slow, attempts, not_before, rules) = (false, 0, NULL, {rules})",
        Next.RETRY: f"not_before = now() + 4 ^ {min(attempts - 1, 9)} * interval '2 seconds'",
        Next.SLOW_LANE: "(slow, attempts, not_before) = (true, 0, now())",
    }
    return f"UPDATE media_queue SET {changes[next_]}"
