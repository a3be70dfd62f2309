"""What the archive holds of a scope's channels, and how far back."""

from dataclasses import dataclass
from datetime import datetime

from bot.access.scope import Scope
from bot.app import App
from bot.language.markdown import escape
from bot.messages import time_of
from cogs.corpus.choices import Rules


@dataclass
class Coverage:
    """A channel, with its threads."""

    name: str
    growing: bool
    messages: int = 0
    since: datetime | None = None  # its oldest message
    read_back_to: datetime | None = None  # while there is more of its history to read

    @property
    def complete(self) -> bool:
        return self.read_back_to is None


async def coverage(app: App, scope: Scope, rules: Rules) -> list[Coverage]:
    """The largest first."""
    rows = await app.db.rows(
        """
        SELECT id, coalesce(messages, 0), oldest, (
            SELECT sent_at FROM messages WHERE channel_id = channels.id AND text <> '' ORDER BY channel_id, id LIMIT 1
        ) FROM channels LEFT JOIN corpus_sizes size ON size.channel_id = id
        LEFT JOIN corpus_progress progress ON progress.channel_id = id
        WHERE id = ANY(%s::bigint[])
        """,
        [scope.sql],
    )
    channels, found = await app.reader.channel_names(scope), dict[int, Coverage]()
    held = {id_: details for id_, *details in rows}
    for channel in channels.values():
        messages, oldest, since = held.get(channel.id, (0, None, None))
        server = app.directory.server_of(channel.id)
        growing = rules.cover(channel.id, server.channels if server else channels)
        if not (messages or (growing and channel.kind.has_messages)):
            continue
        room = channels.get(channel.parent_id or 0, channel) if channel.kind.is_thread else channel
        entry = found.setdefault(room.id, Coverage(f"#{escape(room.name)}", growing))
        entry.messages += messages
        entry.growing |= growing
        entry.since = min(filter(None, (entry.since, since)), default=None)
        if growing and oldest != 0:
            reached = time_of(oldest) if oldest else datetime.now(app.settings.answer_timezone)
            entry.read_back_to = max(entry.read_back_to or reached, reached)
    return sorted(found.values(), key=lambda entry: (-entry.messages, entry.name))
