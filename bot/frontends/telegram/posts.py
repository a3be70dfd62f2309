"""Shows a reply in Telegram: split to fit, edited as it grows, and withdrawn if it loses a source."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

import telegram
from telegram import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions

from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.frontends.replying import Drafts
from bot.frontends.telegram.html import html
from bot.language.locales import say
from bot.language.markdown import escape, split
from bot.messages import digest
from bot.recent import Recent
from bot.turn import Button, Reply, Request

T = TypeVar("T")
Send = Callable[[dict[str, Any]], Awaitable[int]]
_PART = 4000  # of Telegram's 4,096
_BUTTON_BYTES = 64
_MOST_LONG_BUTTONS = 10_000
_PAUSES = (0.5, 1, 2, 4, 8, 16, 30, 60, 60, 60, 60)  # seconds
_WITHDRAWAL = "telegram_post"
_QUIET: dict[str, Any] = {"parse_mode": "HTML", "link_preview_options": LinkPreviewOptions(is_disabled=True)}


async def call(method: Callable[[], Awaitable[T]]) -> T:
    """Waits out a rate limit. Raises Hidden, Gone or Unavailable, less the error's words, which can hold the token."""
    while True:
        try:
            return await method()
        except telegram.error.RetryAfter as limit:
            wait = limit.retry_after
            await asyncio.sleep(wait.total_seconds() if isinstance(wait, timedelta) else wait)
        except telegram.error.Forbidden:
            raise Hidden("they have blocked the bot") from None
        except telegram.error.BadRequest:
            raise Gone("Telegram refused it") from None
        except telegram.error.TelegramError as error:
            raise Unavailable(f"Telegram: {type(error).__name__}") from None


async def insist(method: Callable[[], Awaitable[T]]) -> T:
    """Like `call`, through an outage of five minutes. It is for what is safe to repeat, and to show that late."""
    for pause in _PAUSES:
        with suppress(Unavailable):
            return await call(method)
        await asyncio.sleep(pause)
    return await call(method)


class Posts:
    def __init__(self, app: App, bot: telegram.Bot, caught_up: Callable[[], Awaitable[None]]) -> None:
        self._app, self._bot, self._caught_up = app, bot, caught_up
        self._long_buttons = Recent[str, str](_MOST_LONG_BUTTONS)

    def start(self, request: Request, chat_id: int, instead_of: int | None = None) -> Drafts:
        parts: list[tuple[int, Any]] = [(instead_of, None)] if instead_of else []
        watched: int | None = None
        is_unsure = False

        async def send(body: dict[str, Any]) -> int:
            """Telegram takes no key for a message, so after one that may have arrived, no other is sent."""
            nonlocal is_unsure
            if is_unsure:
                raise Unavailable("Telegram failed during a draft")
            try:
                return (await call(partial(self._bot.send_message, chat_id, **body, **_QUIET))).message_id
            except Unavailable:
                is_unsure = True
                raise

        async def show(reply: Reply) -> None:
            nonlocal watched
            files: list[int] = []
            try:
                await self._show(chat_id, parts, await self._bodies(request, reply), send)
                for file in reply.files:
                    sent = await call(partial(self._bot.send_document, chat_id, file.content, filename=file.name))
                    files.append(sent.message_id)
            finally:
                where = {"chat": chat_id, "messages": [*(id_ for id_, _ in parts), *files], "locale": request.locale}
                quoted = (*reply.citations, *reply.context) if parts else ()
                watched = await self._app.provenance.when_gone(quoted, _WITHDRAWAL, where, instead_of=watched)

        return Drafts(self._app, request, self._caught_up, show)

    def pressed(self, data: str) -> tuple[str, str]:
        """A button's action and argument."""
        action, _, argument = self._long_buttons.get(data, data).partition(":")
        return action, argument

    async def withdraw_due(self) -> None:
        await self._app.provenance.clean_up(_WITHDRAWAL, self._withdraw)

    async def _bodies(self, request: Request, reply: Reply) -> list[dict[str, Any]]:
        [text] = await self._app.reader.with_channel_names(request.scope, [reply.text], escape)
        bodies: list[dict[str, Any]] = [
            {"text": html(part)} for part in split(f"{text}\n{reply.picture}".strip(), _PART) or ["…"]
        ]
        if buttons := list(map(self._button, reply.buttons[:24])):
            bodies[-1]["reply_markup"] = InlineKeyboardMarkup(
                [buttons[at : at + 2] for at in range(0, len(buttons), 2)]
            )
        return bodies

    async def _show(self, chat_id: int, parts: list[tuple[int, Any]], bodies: list[dict[str, Any]], send: Send) -> None:
        for position, body in enumerate(bodies):
            if position == len(parts):
                parts.append((await send(body), body))
            elif body != parts[position][1]:
                with suppress(Gone):  # as when it would read the same
                    await self._edit(chat_id, parts[position][0], **body)
                parts[position] = parts[position][0], body
        while len(parts) > len(bodies):
            await call(partial(self._bot.delete_message, chat_id, parts.pop()[0]))

    async def _edit(self, chat_id: int, message_id: int, **body: Any) -> None:
        await call(partial(self._bot.edit_message_text, chat_id=chat_id, message_id=message_id, **body, **_QUIET))

    def _button(self, button: Button) -> InlineKeyboardButton:
        data = whole = f"{button.action}:{button.argument}"
        if len(whole.encode()) > _BUTTON_BYTES:  # such a one lasts until a restart
            self._long_buttons[data := f"{digest(whole):x}"] = whole
        return InlineKeyboardButton(button.label, callback_data=data)

    async def _withdraw(self, where: dict[str, Any]) -> None:
        """A bot can delete a message for two days only, and edit its text at any time."""
        for message_id in where["messages"]:
            with suppress(Hidden, Gone):
                try:
                    await self._edit(where["chat"], message_id, text=html(say(where["locale"], "withdrawn")))
                except Gone:  # a file
                    await call(partial(self._bot.delete_message, where["chat"], message_id))
