"""Streams DiscordChatExporter's JSON files into the archive."""

import asyncio
import codecs
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ijson

from bot.errors import Problem, first_line
from bot.frontends.seen import Raw, visible_text
from bot.messages import LAST_ID, Channel, Kind, Message, digest, storable
from bot.storage.archive import Archive

_BATCH = 5000
_LONGEST_TEXT = 100_000  # far beyond what Discord allows
_LONGEST_NAME = 200
_SPOKEN = {"Default", "Reply", "0", "19", "20", "23", "ChatInputCommand", "ContextMenuCommand"}
_KINDS = {
    "GuildVoiceChat": Kind.VOICE,
    "GuildStageVoice": Kind.VOICE,
    "GuildForum": Kind.FORUM,
    "GuildPublicThread": Kind.THREAD,
    "GuildNewsThread": Kind.THREAD,
    "GuildPrivateThread": Kind.PRIVATE_THREAD,
}
_MENTION = re.compile(r"<@!?(\d+)>")
_FAULTS = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # An export's own attachments may be JSON, and macOS leaves ._ files beside each real one.
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() == ".json" and not file.name.startswith("._") and not file.parent.name.endswith("_Files")
    ]
    if not found:
        raise Problem(f"{path}: there is no .json file in this folder. Export with the JSON format.")
    return found


@dataclass
class Outcome:
    read: int = 0
    new: int = 0
    channels: set[Channel] = field(default_factory=set)
    faults: list[Problem] = field(default_factory=list)


async def import_files(archive: Archive, files: list[Path], progress: Callable[[int], object]) -> Outcome:
    """A bad file is kept as far as its fault, and does not stop the others."""
    outcome, channels = Outcome(), list[Channel]()

    def everything() -> Iterator[Message]:
        for path in files:
            try:
                channel = _channel(path)
                for number, message in enumerate(_messages(path, channel)):
                    if number == 0:
                        channels.append(channel)
                    yield message
            except Problem as fault:
                outcome.faults.append(fault)

    async def store(batch: list[Message], wanted: set[int]) -> None:
        new = await archive.store([message for message in batch if message.channel_id in wanted])
        outcome.read, outcome.new = outcome.read + len(batch), outcome.new + new
        progress(len(batch))

    messages, existing, storing = everything(), set[int](), deque[asyncio.Task[None]]()
    try:
        while batch := await asyncio.to_thread(lambda: list(islice(messages, _BATCH))):
            existing |= await archive.put_channels(channels, live=False)  # less those that Discord has deleted
            outcome.channels.update(channels)
            channels.clear()
            storing.append(asyncio.create_task(store(batch, existing)))
            if len(storing) > 1:  # one batch is parsed while Postgres works on the last
                await storing.popleft()
        await asyncio.gather(*storing)
    finally:
        for task in storing:
            task.cancel()
    return outcome


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.peek(4)[:4])
            # Only `read` is passed on, as ijson would prefer a `readinto` that bypasses the decoding.
            yield SimpleNamespace(read=codecs.EncodedFile(file, "utf-8", encoding).read)
    except OSError as error:
        raise Problem(f"{path}: {error.strerror}.") from None
    except UnicodeError:
        raise Problem(f"{path}: it is not in a Unicode encoding. Save it as UTF-8, or export it again.") from None
    except ijson.JSONError as error:
        cause = "it ends too soon" if "premature EOF" in str(error) else first_line(error)
        raise Problem(f"{path}: not valid JSON ({cause}). Export it again with the JSON format.") from None


def _first(path: Path, key: str) -> Any:
    with _opened(path) as file:
        return next(ijson.items(file, key, buf_size=1024), None)


def _channel(path: Path) -> Channel:
    server, channel = _first(path, "guild"), _first(path, "channel")
    try:
        parent = _id(channel["categoryId"]) if channel.get("categoryId") else None
        kind = _KINDS.get(channel.get("type"), Kind.TEXT)
        return Channel(_id(channel["id"]), _id(server["id"]), storable(channel["name"]), kind, parent or None)
    except _FAULTS:
        raise Problem(f"{path}: not a DiscordChatExporter file, as it names no guild and channel.") from None


def _messages(path: Path, channel: Channel) -> Iterator[Message]:
    number = 0
    with _opened(path) as file:
        for number, data in enumerate(ijson.items(file, "messages.item", use_float=True), 1):
            try:
                message = _message(data, channel)
            except _FAULTS as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
                raise Problem(f"{path}: message {number} is not valid ({cause}). Export the channel again.") from None
            yield message
    if not number and _first(path, "messages") != []:
        raise Problem(f"{path}: not a DiscordChatExporter file, as it has no list of messages.")


def _message(data: Raw, channel: Channel) -> Message:
    author, kind, forward = data["author"], str(data.get("type", "Default")), data.get("forwardedMessage")
    text = ""
    if kind in _SPOKEN:  # the exporter makes up English text for system notices
        text = visible_text({**_as_api(data), "message_snapshots": forward and [{"message": _as_api(forward)}]})
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"it has over {_LONGEST_TEXT} characters")
    names = {str(user["id"]): storable(user.get("nickname") or user["name"]) for user in data.get("mentions") or ()}
    if "<@" in text:  # exported with --markdown false
        text = _MENTION.sub(lambda mention: "@" + names.get(mention[1], "unknown"), text)
    name, reference = storable(author.get("nickname") or author["name"]), (data.get("reference") or {}).get("messageId")
    if max(len(name), len(author["name"])) > _LONGEST_NAME:
        raise ValueError(f"its author's name has over {_LONGEST_NAME} characters")
    return Message(
        id=_id(data["id"]),
        channel_id=channel.id,
        server_id=channel.server_id,
        author_id=_id(author["id"]),
        author=name,
        sent_at=_time(data["timestamp"]),
        text=storable(text),
        fingerprint=digest(text),
        edited_at=_time(data["timestampEdited"]) if data.get("timestampEdited") else None,
        reply_to=_id(reference) if reference and kind in ("Reply", "19") else None,
        pinned=bool(data.get("isPinned")),
        forwarded=bool(forward),
        aliases=(storable(author["name"]),) if author["name"] != name else (),
        mentions=tuple((_id(id_), mentioned) for id_, mentioned in names.items()),
    )


def _as_api(data: Raw) -> Raw:
    return {
        "author": {"bot": (data.get("author") or {}).get("isBot")},
        "content": data["content"],
        "embeds": data.get("embeds"),
        "attachments": [{"filename": attachment["fileName"]} for attachment in data.get("attachments") or ()],
        "sticker_items": data.get("stickers"),
    }


def _id(value: Any) -> int:
    if isinstance(value, float) or not 0 <= int(value) <= LAST_ID:
        raise ValueError(f"{value} is not a Discord id")
    return int(value)


def _time(value: str) -> datetime:
    moment = datetime.fromisoformat(value)
    if moment.tzinfo is None:
        raise ValueError(f"the time {value} has no offset from UTC")
    return moment.astimezone(UTC)
