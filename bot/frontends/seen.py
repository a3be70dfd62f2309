"""What people see of a message besides its content, written as text. Live messages and exports share this."""

from collections.abc import Iterator
from typing import Any

Raw = dict[str, Any]


def visible_text(message: Raw) -> str:
    """Takes a message in the shape of Discord's API."""
    content = message.get("content") or ""
    lines, by_program = [content], bool(message.get("webhook_id") or (message.get("author") or {}).get("bot"))
    for embed in message.get("embeds") or ():
        if not _is_preview(embed, content, by_program):
            lines += _embed(embed)
    lines += _components(message.get("components") or ())
    if poll := message.get("poll"):
        answers = [answer["poll_media"].get("text") or "" for answer in poll["answers"]]
        lines.append(f"[poll] {poll['question'].get('text') or ''} ({' / '.join(answers)})")
    lines += [f"[file] {attachment['filename']}" for attachment in message.get("attachments") or ()]
    lines += [f"[sticker] {sticker['name']}" for sticker in message.get("sticker_items") or ()]
    lines += [visible_text(snapshot["message"]) for snapshot in message.get("message_snapshots") or ()]
    return "\n".join(filter(None, lines))


def _is_preview(embed: Raw, content: str, by_program: bool) -> bool:
    """A link's preview is the linked site's words, not the author's."""
    if embed.get("type") in ("image", "video", "gifv", "article", "link"):
        return True
    return not by_program and bool(embed.get("url")) and embed["url"].rstrip("/") in content


def _embed(embed: Raw) -> Iterator[str]:
    yield (embed.get("author") or {}).get("name") or ""
    yield from (embed.get(part) or "" for part in ("title", "description"))
    yield from (f"{field['name']}: {field['value']}" for field in embed.get("fields") or ())
    yield (embed.get("footer") or {}).get("text") or ""
    yield embed.get("url") or ""


def _components(components: Any) -> Iterator[str]:
    for component in components:
        yield component.get("content") or ""
        yield from _components(component.get("components") or ())
