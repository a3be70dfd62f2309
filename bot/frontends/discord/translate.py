"""Discord's raw messages, as Earshot's."""

import logging
import re
from datetime import UTC, datetime

from bot.access.directory import Raw
from bot.access.server import Server
from bot.frontends.seen import visible_text
from bot.messages import Attachment, Message, digest, storable

log = logging.getLogger(__name__)

_CITATION = re.compile(r"\[\[\d+\]\]\(<https://discord\.com/channels/")
_SPOKEN = (0, 19, 20, 23)  # a plain message, a reply, and the results of commands; the rest are system notices
_REPLY = 19
_VOICE_MESSAGE = 1 << 13
_MARKUP = re.compile(r"<@([!&]?)(\d{1,19})>|<a?(:\w{1,32}:)\d+>|<t:(-\d{1,10}|\d{1,11})(?::\w)?>")


def names_of(user: Raw, server: Server | None) -> tuple[str, ...]:
    """The name that people see comes first."""
    nickname = server.nicknames.get(int(user["id"])) if server else None
    names = nickname, user.get("global_name"), user.get("username")
    return tuple(dict.fromkeys(storable(name) for name in names if name)) or ("unknown",)


def is_spoken(data: Raw) -> bool:
    return data.get("type", 0) in _SPOKEN


def is_by_a_person(data: Raw) -> bool:
    return is_spoken(data) and not data["author"].get("bot") and not data.get("webhook_id")


def calls(server: Server | None, bot_id: int) -> re.Pattern[str]:
    """Matches a mention of the bot, or of its role, which autocomplete offers under the same name."""
    return re.compile(rf"<@!?{bot_id}>" + (f"|<@&{server.bot_role}>" if server and server.bot_role else ""))


def is_for_bot(data: Raw, server: Server) -> bool:
    replied_to = (data.get("referenced_message") or {}).get("author") or {}
    called = calls(server, server.bot_id).search(data.get("content") or "")
    return is_by_a_person(data) and bool(called or (reply_to(data) and replied_to.get("id") == str(server.bot_id)))


def reply_to(data: Raw) -> int | None:
    reference = data.get("message_reference") or {}
    is_reply = data.get("type") == _REPLY and not reference.get("type")
    return int(reference["message_id"]) if is_reply and reference.get("message_id") else None


def follows(data: Raw, bot_id: int) -> int | None:
    """For a reply to one of the bot's answers, the id of the message or interaction that it answered."""
    answer = data.get("referenced_message") or {}
    if (answer.get("author") or {}).get("id") != str(bot_id):
        return None
    interaction, reference = answer.get("interaction_metadata") or {}, answer.get("message_reference") or {}
    asked = interaction.get("id") or reference.get("message_id")
    return int(asked) if asked else None


def mentions(data: Raw, server: Server | None) -> dict[int, str]:
    holders = [data, *_forwards(data)]
    return {int(user["id"]): names_of(user, server)[0] for held in holders for user in held.get("mentions") or ()}


def message(data: Raw, server: Server) -> Message:
    """System notices, the bot's posts and questions put to it are not evidence, so they get no text."""
    author_id = int(data["author"]["id"])
    name, *aliases = names_of(data["author"], server)
    is_evidence = is_spoken(data) and author_id != server.bot_id and not is_for_bot(data, server)
    try:
        written = visible_text(data) if is_evidence else ""
        text = storable(readable(written, mentions(data, server), server))
    except Exception:  # one odd message must not hold up its page, nor keep its old words
        log.exception("Could not read message %s, so it is kept without text", data["id"])
        written = text = ""
    if data.get("message_snapshots") and _CITATION.search(written):  # one of the bot's answers, passed on
        written = text = ""
    return Message(
        id=int(data["id"]),
        channel_id=int(data["channel_id"]),
        server_id=server.id,
        author_id=author_id,
        author=name,
        sent_at=datetime.fromisoformat(data["timestamp"]),
        text=text,
        fingerprint=digest(written),
        edited_at=datetime.fromisoformat(data["edited_timestamp"]) if data.get("edited_timestamp") else None,
        reply_to=reply_to(data),
        pinned=bool(data.get("pinned")),
        forwarded=bool(data.get("message_snapshots")),
        aliases=tuple(aliases),
        mentions=tuple(mentions(data, server).items()) if text else (),
        attachments=attachments(data),
        unkept="" if is_evidence or not is_spoken(data) else own_words(data, server, server.bot_id),
        by_program=not is_by_a_person(data),
    )


def own_words(data: Raw, server: Server | None, bot_id: int) -> str:
    """What was typed, less any call to the bot."""
    return storable(calls(server, bot_id).sub("", data.get("content") or "")).strip(" ,:\n")


def forwarded(data: Raw) -> list[str]:
    """The text of what it forwards, or of the forward that it replies to."""
    holders = data, data.get("referenced_message") or {}
    return [storable(visible_text(forward)) for held in holders for forward in _forwards(held)]


def _forwards(data: Raw) -> list[Raw]:
    return [snapshot["message"] for snapshot in data.get("message_snapshots") or ()]


def attachments(data: Raw) -> tuple[Attachment, ...]:
    holders = [data, *_forwards(data)]
    is_voice = bool((data.get("flags") or 0) & _VOICE_MESSAGE)
    return tuple(attachment(file, is_voice) for held in holders for file in held.get("attachments") or ())


def attachment(file: Raw, is_voice: bool = False) -> Attachment:
    return Attachment(
        id=int(file.get("id", 0)),
        name=storable(file["filename"]),
        size=file.get("size", 0),
        url=file.get("url", ""),
        content_type=file.get("content_type") or "",
        is_voice=is_voice,
        seconds=file.get("duration_secs"),
    )


def readable(text: str, people: dict[int, str], server: Server) -> str:
    def shown(markup: re.Match[str]) -> str:
        kind, mentioned, emoji, seconds = markup.groups()
        if seconds:
            return f"{datetime.fromtimestamp(int(seconds), UTC):%Y-%m-%d %H:%M} UTC"
        if mentioned:
            names = server.role_names if kind == "&" else people
            return "@" + (names.get(int(mentioned)) or server.names.get(int(mentioned)) or "unknown")
        return emoji

    return _MARKUP.sub(shown, text)
