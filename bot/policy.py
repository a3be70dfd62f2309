"""What this installation keeps, for how long and who receives it, from its configuration and its cogs."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

from bot.cog import Held
from bot.language.locales import Texts, day, say
from bot.models.embedding import RemoteEmbedder
from bot.options import RETENTION_DAYS
from bot.settings import read

if TYPE_CHECKING:
    from bot.app import App

_CORE = (
    Held("usage", "SELECT at, feature, model, tool, tokens_in, tokens_out FROM usage WHERE person_id = %(person)s"),
    Held("audit", "SELECT at, server_id, what FROM audit WHERE person_id = %(person)s"),
    Held("approvals", "SELECT tool, asked_at FROM approvals WHERE person_id = %(person)s"),
)
_texts = cache(Texts)


def holdings(app: "App", locale: str) -> Iterator[tuple[str, Held, str, str]]:
    """Of every cog, switched on or not: its name, what it holds, what that is called and how long it is kept."""
    for name, kind in sorted(app.declared.kinds.items(), key=lambda entry: entry[0] != "corpus"):
        text, settings = _texts(f"cogs.{name}"), read(kind.Settings, f"{name}_") if kind.holds else ()
        values = {key: f"{value:g}" for key, value in settings if isinstance(value, int | float)}
        for held in kind.holds:
            yield name, held, text(locale, f"holds.{held.kind}.name"), text(locale, f"holds.{held.kind}.kept", **values)
    for held in _CORE:
        yield "core", held, say(locale, f"holds.{held.kind}.name"), say(locale, f"holds.{held.kind}.kept")


def recipients(app: "App", locale: str) -> list[str]:
    """A line for each service that is sent people's text."""
    models, lines = app.models, []
    if providers := models.providers:
        fallbacks = app.settings.chat_fallback_models
        chats, readers = list(models.allowed), [models.extraction.name] if models.extraction else []
        roles = {
            "chat": chats and [*chats, *fallbacks],
            "reading" if app.reading.is_on else "summaries": readers and [*readers, *fallbacks],
            "embedding": [models.embedder.name] if isinstance(models.embedder, RemoteEmbedder) else [],
        }
        for role, names in roles.items():
            if who := ", ".join(dict.fromkeys(map(providers.recipient, names))):
                lines.append(say(locale, f"policy.recipients.{role}", who=who))
    lines += [line for cog in app.declared.cogs for line in cog.recipients(locale)]
    return lines or [say(locale, "policy.recipients.none")]


def survivors(app: "App", locale: str) -> list[str]:
    """What a deletion leaves."""
    backups = "backups" if app.settings.backup_every_hours else "manual_backups"
    return [*say.lines(locale, "policy.survives"), say(locale, f"policy.{backups}", days=app.settings.backup_keep_days)]


def policy_of(app: "App", locale: str, server_id: int | None = None) -> str:
    """In Markdown. With a server, it leaves out what others have chosen."""
    loaded = {"core", *(cog.name for cog in app.declared.cogs)}
    chosen = app.options.chosen(RETENTION_DAYS)
    periods = sorted({days for (server, _), days in chosen.items() if days and server_id in (None, server)})
    lists = {
        "held": [f"{name}: {kept}" for cog, _, name, kept in holdings(app, locale) if cog in loaded],
        "recipients": recipients(app, locale),
        "survivors": survivors(app, locale),
    }
    return say(
        locale,
        "policy.text",
        date=day(locale, datetime.now(UTC).date()),
        contact=app.settings.operator_contact or say(locale, "policy.no_contact"),
        retention=say(locale, "policy.periods" if periods else "policy.no_periods", days=", ".join(map(str, periods))),
        **{name: "\n".join(f"- {line}" for line in lines) for name, lines in lists.items()},
    )
