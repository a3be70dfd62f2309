"""The archive's part of the doctor's checks: the bot's permissions in each chosen channel, and how far it has read."""

from collections.abc import Iterator

from bot.access.scope import Scope
from bot.access.server import ATTACH_FILES, CONNECT, READ_HISTORY, SEND_IN_THREADS, SEND_MESSAGES, VIEW_CHANNEL, Server
from bot.app import App
from bot.checks import Check
from bot.language.locales import Texts, day, listing
from bot.language.locales import say as core
from bot.messages import Channel, Kind
from bot.turn import Request
from cogs.corpus.choices import Rules
from cogs.corpus.coverage import Coverage, coverage

_MOST_BEHIND = 10  # channels that are named as still being read


async def checks(app: App, rules: Rules, say: Texts, locale: str, admin: Request | None) -> list[Check]:
    """For an admin's server, as far as they may see it, or with no admin for the operator."""
    servers = [s for s in app.directory.servers.values() if admin is None or s.id == admin.place.server_id]
    chosen = [(server, channel) for server in servers for channel in _chosen(server, rules, admin)]
    found = list(_permissions(chosen, say, locale, name_servers=admin is None))
    if admin is None and servers:
        found += [Check(False, say(locale, "checks.unseen", channel=id_)) for id_ in await _unseen(app, rules)]
    readable = {channel.id for server, channel in chosen if server.can_read(server.bot_id, channel.id)}
    scope = admin.scope if admin else Scope((await app.archive.everything()).channels | readable)
    return [*found, *_progress(await coverage(app, scope, rules), say, locale)]


def _permissions(
    chosen: list[tuple[Server, Channel]], say: Texts, locale: str, *, name_servers: bool
) -> Iterator[Check]:
    permitted = 0
    for server, channel in chosen:
        if lacking := [core(locale, f"permissions.{permission}") for permission in _lacking(server, channel)]:
            where = f"#{channel.name or channel.id}" + (f" ({server.life.name})" if name_servers else "")
            yield Check(False, say(locale, "checks.lacks", channel=where, permissions=listing(locale, lacking)))
        else:
            permitted += 1
    if permitted:
        yield Check(True, say(locale, "checks.permitted", count=permitted))


async def _unseen(app: App, rules: Rules) -> list[int]:
    """Chosen, and not listed by Discord: hidden from the bot, unless it is a thread that has been archived."""
    held = await app.archive.channels(await app.archive.everything())
    threads = {id_ for id_, channel in held.items() if channel.kind.is_thread}
    chosen = [id_ for id_, choice in rules.choices.items() if choice.archived]
    return [id_ for id_ in chosen if app.directory.channel(id_) is None and id_ not in threads]


def _progress(covered: list[Coverage], say: Texts, locale: str) -> Iterator[Check]:
    behind = [(entry.name, entry.read_back_to) for entry in covered if entry.read_back_to]
    for name, reached in behind[:_MOST_BEHIND]:
        plain = name.replace("\\", "")  # a check is not Markdown
        yield Check(True, say(locale, "checks.reading", channel=plain, date=day(locale, reached.date())))
    figures = {
        "all": len(covered),
        "complete": len(covered) - len(behind),
        "messages": sum(c.messages for c in covered),
    }
    yield Check(bool(covered), say(locale, "checks.archive" if covered else "checks.empty", **figures))


def _chosen(server: Server, rules: Rules, admin: Request | None) -> Iterator[Channel]:
    for channel in server.channels.values():
        is_room = not channel.kind.is_thread and channel.kind is not Kind.CATEGORY
        is_shown = (
            not admin or server.is_admin(admin.person.id) or server.can(admin.person.id, VIEW_CHANNEL, channel.id)
        )
        if is_room and is_shown and rules.cover(channel.id, server.channels):
            yield channel


def _lacking(server: Server, channel: Channel) -> list[int]:
    if not server.can(server.bot_id, VIEW_CHANNEL, channel.id):
        return [VIEW_CHANNEL]
    needed = [READ_HISTORY, SEND_MESSAGES, CONNECT if channel.kind is Kind.VOICE else SEND_IN_THREADS, ATTACH_FILES]
    return [permission for permission in needed if not server.can(server.bot_id, permission, channel.id)]
