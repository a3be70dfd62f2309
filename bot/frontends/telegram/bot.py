"""Runs Earshot on Telegram."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import Any

import telegram
from telegram.ext import ApplicationBuilder, TypeHandler

from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.errors import Problem
from bot.frontends.replying import Replies
from bot.frontends.telegram.conversations import Conversations
from bot.frontends.telegram.platform import TelegramAlone
from bot.frontends.telegram.posts import Posts, call
from bot.jobs import Jobs
from bot.language.locales import DEFAULT, LOCALES
from bot.turn import Reply, Request

log = logging.getLogger(__name__)

_WANTED = ["message", "edited_message", "callback_query"]
_SECONDS_A_POLL = 10


class TelegramBot:
    """Implements FrontEnd."""

    def __init__(self, app: App, replies: Replies) -> None:
        assert app.settings.telegram_token
        self._app, api = app, str(app.settings.telegram_api_url).rstrip("/")
        builder = ApplicationBuilder().token(app.settings.telegram_token.get_secret_value()).job_queue(None)
        self._client = builder.base_url(f"{api}/bot").base_file_url(f"{api}/file/bot").concurrent_updates(True).build()
        self._client.add_handler(TypeHandler(telegram.Update, self._take))
        self._posts = Posts(app, self._client.bot, replies.caught_up)
        self._conversations = Conversations(app, self._posts, replies)
        self._failed_at = float("-inf")
        self._registered: object = None
        app.couriers.append(self._deliver)
        if app.platform is None:
            app.platform = TelegramAlone(app)
            app.directory.apply("READY", {"user": {"id": 0}})  # there are no servers to wait for

    async def log_in(self) -> None:
        try:
            await self._client.initialize()
        except telegram.error.InvalidToken:
            raise Problem("Telegram rejected TELEGRAM_TOKEN. Get the bot's token from @BotFather.") from None
        except telegram.error.TelegramError:
            raise Problem("Cannot reach Telegram. Check the network and TELEGRAM_API_URL.") from None
        log.info("Connected to Telegram as @%s.", self._client.bot.username)

    async def listen(self) -> None:
        assert self._client.updater
        await self._client.start()
        await self._client.updater.start_polling(
            timeout=_SECONDS_A_POLL, allowed_updates=_WANTED, bootstrap_retries=-1, error_callback=self._poll_failed
        )
        await asyncio.Event().wait()

    def is_listening(self) -> bool:
        """The library tries a failed poll again within 30 s."""
        return self._client.running and asyncio.get_running_loop().time() - self._failed_at > 30 + _SECONDS_A_POLL

    def add_jobs(self, jobs: Jobs) -> None:
        jobs.every(1, self._posts.withdraw_due)
        jobs.every(1, self._register)

    async def hush(self) -> None:
        if self._client.updater and self._client.updater.running:
            with suppress(telegram.error.TelegramError):
                await self._client.updater.stop()
        while self._client.running and not self._client.update_queue.empty():
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.01)  # for the last that was taken to get under way

    async def close(self) -> None:
        await self.hush()
        if self._client.running:
            await self._client.stop()
        await self._client.shutdown()

    async def _take(self, update: telegram.Update, context: Any) -> None:
        try:
            await self._conversations.take(update)
        except (Hidden, Gone, Unavailable) as error:
            log.warning("A call to Telegram failed: %s", error)
        except Exception:
            log.exception("Could not follow an update from Telegram")

    def _poll_failed(self, error: telegram.error.TelegramError) -> None:
        self._failed_at = asyncio.get_running_loop().time()
        log.warning("Asking Telegram for updates failed, and will be tried again: %s", error)

    async def _deliver(self, request: Request, reply: Reply) -> bool:
        """False if it is for Discord."""
        users = self._app.telegram_users
        if request.place.server_id or (user_id := await users.reached_at(request.person.id)) is None:
            return False
        try:
            if (standing := await users.standing(user_id)) is None or standing.suspended:
                raise Hidden("they are suspended")
            await self._posts.start(request, user_id).finish(reply)
        except Hidden:
            if request.person.id > 0:  # a linked person can still be reached on Discord
                return False
            raise
        return True

    async def _register(self) -> None:
        """The menu has the commands that work in a private chat."""
        if self._registered is (declared := self._app.declared):
            return
        usable = [
            c
            for c in declared.commands.values()
            if c.cog.on_by_default and not (c.permission or c.operator or c.on_message)
        ]
        for locale in LOCALES:
            menu = [(command.name.replace(" ", "_"), command.describe(locale)) for command in usable]
            language = "" if locale == DEFAULT else locale[:2]
            await call(partial(self._client.bot.set_my_commands, menu, language_code=language))
        self._registered = declared
