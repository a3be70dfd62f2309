"""Messages and channels, and what can happen to them."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from hashlib import blake2b
from pathlib import Path

_EPOCH = datetime(2015, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
LAST_ID = 2**63 - 1


def first_id_at(moment: datetime) -> int:
    """Discord's ids start with their time, so a period is a range of ids."""
    return min(max(0, (moment - _EPOCH) // _MILLISECOND << 22), LAST_ID)


def time_of(snowflake: int) -> datetime:
    return _EPOCH + (snowflake >> 22) * _MILLISECOND


def link_to(server_id: int | None, channel_id: int, message_id: int) -> str:
    return f"https://discord.com/channels/{server_id or '@me'}/{channel_id}/{message_id}"


def digest(text: str) -> int:
    """A hash that fits a bigint."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def storable(text: str) -> str:
    """JSON can carry NULs and halves of surrogate pairs; Postgres cannot."""
    return text.replace("\0", "").encode(errors="replace").decode()


class Kind(StrEnum):
    TEXT = "text"
    VOICE = "voice"
    FORUM = "forum"
    CATEGORY = "category"
    THREAD = "thread"
    PRIVATE_THREAD = "private_thread"

    @property
    def is_thread(self) -> bool:
        return self in (Kind.THREAD, Kind.PRIVATE_THREAD)

    @property
    def has_messages(self) -> bool:
        return self not in (Kind.FORUM, Kind.CATEGORY)


@dataclass(frozen=True, slots=True)
class Channel:
    id: int
    server_id: int  # 0 for an imported DM
    name: str
    kind: Kind = Kind.TEXT
    parent_id: int | None = None


@dataclass(frozen=True, slots=True)
class Attachment:
    id: int
    name: str
    size: int
    url: str = field(repr=False)  # for `Http.download`; it expires, and may hold a key
    content_type: str = ""
    is_voice: bool = False  # a voice message, rather than a file that holds sound
    seconds: float | None = None
    path: Path | None = None  # instead of `url`, in the terminal


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    channel_id: int
    server_id: int
    author_id: int
    author: str
    sent_at: datetime
    text: str  # what people see; channels stay as <#id> until read under a scope
    fingerprint: int  # of the text as written, so that renaming a mentioned person is not an edit
    edited_at: datetime | None = None
    reply_to: int | None = None
    pinned: bool = False
    forwarded: bool = False  # the author passed these words on, and did not write them
    aliases: tuple[str, ...] = ()  # the author's other names
    mentions: tuple[tuple[int, str], ...] = ()  # accounts, and what the text calls them
    # Only a message that has just come from the platform has the rest.
    attachments: tuple[Attachment, ...] = field(default=(), compare=False)
    unkept: str = field(default="", compare=False)  # the words of the bot's own post, or of a question put to it
    by_program: bool = field(default=False, compare=False)  # a bot, a webhook or a system notice

    @property
    def url(self) -> str:
        return link_to(self.server_id, self.channel_id, self.id)

    def answers(self, other: "Message") -> bool:
        """It replies to it, or is in the thread that it began."""
        return other.id in (self.reply_to, self.channel_id)


@dataclass(frozen=True)
class Arrived:
    """New messages, together, for the archive. Each is then `Said`."""

    messages: tuple[Message, ...]


@dataclass(frozen=True)
class Said:
    """A message was posted, or now reads like this."""

    message: Message
    edited: bool = False


@dataclass(frozen=True)
class Deleted:
    channel_id: int
    message_ids: tuple[int, ...]


def retracted(event: Deleted | Said) -> tuple[int, ...]:
    """The messages whose earlier words no longer stand. A pin or a link's preview is an update, and no edit."""
    if isinstance(event, Deleted):
        return event.message_ids
    return (event.message.id,) if event.message.edited_at else ()


@dataclass(frozen=True)
class Reacted:
    message_id: int
    account_id: int
    emoji: str
    added: bool


@dataclass(frozen=True)
class ChannelDeleted:
    channel_id: int


@dataclass(frozen=True)
class AccessChanged:
    """A channel appeared or changed, or the bot gained or lost the right to read it."""

    server_id: int
    channel_id: int | None = None  # None: any of the server's channels
    after_gap: bool = False  # events may have been missed


@dataclass(frozen=True)
class Imported:
    """An export was read, which may be out of date."""

    channels: tuple[Channel, ...]


@dataclass(frozen=True)
class Renamed:
    server_id: int
    account_id: int
    names: tuple[str, ...]


@dataclass(frozen=True)
class Typing:
    server_id: int
    channel_id: int
    account_id: int


@dataclass(frozen=True)
class VoiceChanged:
    """Someone joined, left, moved or was deafened. `Server.life.voices` has where everyone now is."""

    server_id: int
    channel_id: int  # 0 once they have left
    account_id: int


@dataclass(frozen=True)
class Erased:
    """A person's rows have gone by cascade. This is for what a cog keeps of them in memory."""

    account_id: int


Event = (
    Arrived
    | Said
    | Deleted
    | Reacted
    | ChannelDeleted
    | AccessChanged
    | Imported
    | Renamed
    | Typing
    | VoiceChanged
    | Erased
)
