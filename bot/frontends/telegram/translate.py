"""Telegram's messages, as the parts of a request."""

import telegram

from bot.contracts import Gone, Hidden, Unavailable
from bot.frontends.replying import passed_on
from bot.frontends.telegram.posts import insist
from bot.language.locales import say
from bot.language.secrets import must_be_withheld
from bot.messages import Attachment, digest, first_id_at, storable
from bot.net.http import CouldNotRead
from bot.turn import Passage, Refusal, could_not_read

_MOST_BYTES = 20 << 20  # that the Bot API hands over


def id_of(message: telegram.Message) -> int:
    """Like one of Discord's, it starts with its time. An edit has the same."""
    return first_id_at(message.date) + digest(f"{message.chat_id} {message.message_id}") % (1000 << 22)


def is_passed_on(message: telegram.Message) -> bool:
    return bool(message.forward_origin or message.via_bot)


def own_words(message: telegram.Message) -> str:
    return "" if is_passed_on(message) else _text(message)


def forwarded(message: telegram.Message, locale: str) -> tuple[Passage, ...]:
    """What they pass on or reply to. Raises Refusal."""
    others = [message, *_replied_to(message)] if is_passed_on(message) else _replied_to(message)
    texts = list(map(_text, others))
    if any(map(must_be_withheld, texts)):
        raise Refusal(say(locale, "withheld"))
    return passed_on(texts, locale)


async def attachments(message: telegram.Message, locale: str) -> tuple[Attachment, ...]:
    """Its own, and those of the message that it replies to. Raises Refusal."""
    found = []
    for held in (message, *_replied_to(message)):
        file = held.voice or held.audio or held.video or held.video_note or held.document or (held.photo or [None])[-1]
        if file is None:
            continue
        if (file.file_size or 0) > _MOST_BYTES:
            raise Refusal(say(locale, "telegram.too_large", megabytes=_MOST_BYTES >> 20))
        try:
            url = (await insist(file.get_file)).file_path or ""
        except (Hidden, Gone, Unavailable):
            raise Refusal(could_not_read(locale, CouldNotRead("the file"))) from None
        name = storable(getattr(file, "file_name", None) or url.rpartition("/")[2].replace(".oga", ".ogg"))
        kind = getattr(file, "mime_type", None) or (
            "image/jpeg" if held.photo else "video/mp4" if held.video_note else ""
        )
        is_speaking = bool(held.voice) and held is message and not is_passed_on(message)
        found.append(Attachment(digest(file.file_unique_id) % 2**63, name, file.file_size or 0, url, kind, is_speaking))
    return tuple(found)


def _text(message: telegram.Message) -> str:
    return storable(message.text or message.caption or "").strip()


def _replied_to(message: telegram.Message) -> list[telegram.Message]:
    """The bot's own posts are never evidence."""
    other = message.reply_to_message
    return [other] if other and not (other.from_user and other.from_user.is_bot) else []
