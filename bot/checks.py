"""What `/admin doctor` and `earshot doctor` look at. A check that fails says how to mend it."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from bot.errors import Problem
from bot.language.locales import moment, say
from bot.models.chat import Chat
from bot.models.providers import ModelFailed, OverBudget
from bot.storage.peers import running_shards
from bot.turn import Request

if TYPE_CHECKING:
    from bot.app import App

_LEAST_FREE = 1 << 30
_SECONDS_FOR_A_MODEL = 20  # the search models get longer, as they may have to be downloaded
_Text = Callable[..., str]


@dataclass(frozen=True)
class Check:
    passed: bool
    text: str  # plain


@runtime_checkable
class Examinable(Protocol):
    """A cog with checks of its own."""

    async def checks(self, locale: str, admin: Request | None) -> list[Check]:
        """For an admin, those of their server that their scope allows. With None, all, for the operator."""


async def examine(app: "App", locale: str, admin: Request | None) -> list[Check]:
    """An admin is told whether the operator's things work, and nothing of what or where they are."""
    text = partial(_text, locale, admin is None)
    checks = [Check(True, text("database", version=await app.db.value("SHOW server_version")))]
    if admin is None:
        checks += await _machine(app, text)
    checks += await _models(app, text, admin)
    for cog in app.declared.implementing(Examinable):
        checks += await cog.checks(locale, admin)
    return [*checks, _last_backup(app, text, locale)]


async def _machine(app: "App", text: _Text) -> list[Check]:
    free = shutil.disk_usage(app.settings.data_dir if app.settings.data_dir.is_dir() else "/").free
    has_room = free > _LEAST_FREE
    checks = [Check(has_room, text("disk" if has_room else "disk_full", gigabytes=free >> 30))]
    if (running := await running_shards(app.db)) and (absent := set(range(app.settings.shard_count)) - running):
        checks.append(Check(False, text("shards", ids=", ".join(map(str, sorted(absent))))))
    return checks


async def _models(app: "App", text: _Text, admin: Request | None) -> list[Check]:
    async def tried(name: str, call: Awaitable[object], seconds: float | None = _SECONDS_FOR_A_MODEL) -> Check:
        try:
            await asyncio.wait_for(call, seconds)
        except TimeoutError:
            return Check(False, text("model_fails", name=name, why=f"> {_SECONDS_FOR_A_MODEL} s"))
        except (ModelFailed, Problem) as failure:
            key = "budget" if isinstance(failure, OverBudget) else "model_fails"
            return Check(False, text(key, name=name, why=failure))
        return Check(True, text("model", name=name))

    models = app.models
    in_use = [app.chat(admin.place)] if admin else [*models.allowed.values(), models.extraction]
    chats = {chat.name: chat for chat in in_use if chat}
    checks = await asyncio.gather(
        *(tried(name, greet(chat)) for name, chat in chats.items()),
        tried(text("search"), asyncio.gather(models.warm_up(), models.embedder.question("Hello")), seconds=None),
    )
    return checks if chats else [Check(True, text("no_model")), *checks]


async def greet(chat: Chat) -> None:
    """The smallest call that shows that a model works. Raises ModelFailed."""
    await chat.complete([{"role": "user", "content": "Reply with the word OK."}], (), lambda text: None)


def _last_backup(app: "App", text: _Text, locale: str) -> Check:
    hours, last = app.settings.backup_every_hours, max(app.backups.made(), default=None)
    if last is None:
        return Check(False, text("no_backup"))
    is_fresh = not hours or (datetime.now(UTC) - last).total_seconds() < (hours + 2) * 3600
    key = "backup" if is_fresh else "old_backup"
    return Check(is_fresh, text(key, when=moment(locale, last), advice=app.backups.key_advice))


def _text(locale: str, for_operator: bool, key: str, **values: object) -> str:
    table = "checks_for_admins" if not for_operator and key in say.get(locale, "checks_for_admins") else "checks"
    return say(locale, f"{table}.{key}", **values)
