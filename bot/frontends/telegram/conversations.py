"""Turns private messages and button presses into requests, and posts the replies."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import telegram

from bot.access.scope import Person, Place
from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.declarations import Action
from bot.frontends.replying import Call, Replies
from bot.frontends.telegram import translate
from bot.frontends.telegram.posts import Posts, call, insist
from bot.frontends.typed import TypedCommand
from bot.language.locales import locale_of, nearest, say
from bot.messages import Deleted, first_id_at, storable
from bot.storage.database import patiently
from bot.turn import Refusal, Reply, Request

_SECONDS_FOR_AN_ALBUM = 1


class Conversations:
    def __init__(self, app: App, posts: Posts, replies: Replies) -> None:
        self._app, self._posts, self._replies = app, posts, replies
        self._forms: dict[int, tuple[int, Action, str]] = {}  # by user: the message that asks, and what for
        self._albums: dict[tuple[int, str], list[telegram.Message]] = {}

    async def take(self, update: telegram.Update) -> None:
        chat, user = update.effective_chat, update.effective_user
        if not (chat and user) or user.is_bot:
            return
        locale = nearest(user.language_code or "")
        async with self._replies.under_way(locale, lambda sorry: call(partial(chat.send_message, sorry))):
            if chat.type != chat.PRIVATE:
                if update.message and (update.message.text or "").startswith("/"):
                    await call(partial(chat.send_message, say(locale, "telegram.private_only")))
            elif update.callback_query:
                await self._on_press(user, update.callback_query)
            elif edited := update.edited_message:
                await patiently(partial(self._on_edit, user, edited))
            elif update.message and await self._replies.is_first(translate.id_of(update.message)):
                await self._on_message(user, update.message)

    async def _on_edit(self, user: telegram.User, edited: telegram.Message) -> None:
        if edited.edit_date and await self._app.telegram_users.standing(user.id):
            await self._app.handle(Deleted(-user.id, (translate.id_of(edited),)))  # it may be remembered

    async def _with_its_album(self, message: telegram.Message) -> list[telegram.Message]:
        """Each file of an album is an update of its own. The first waits for the rest, and its caption leads."""
        if message.media_group_id is None:
            return [message]
        album = self._albums.setdefault(key := (message.chat_id, message.media_group_id), [])
        album.append(message)
        if len(album) > 1:
            return []
        await asyncio.sleep(_SECONDS_FOR_AN_ALBUM)
        return sorted(self._albums.pop(key), key=lambda part: (not part.caption, part.message_id))

    async def _on_message(self, user: telegram.User, message: telegram.Message) -> None:
        if not (parts := await self._with_its_album(message)):
            return
        message = parts[0]
        request = await self._request(user, translate.id_of(message), translate.own_words(message))
        try:
            is_suspended = await self._is_suspended(user, request)
            with suppress(Hidden, Gone, Unavailable):
                await call(partial(message.chat.send_action, "typing"))
            if not is_suspended:
                files = {file: None for part in parts for file in await translate.attachments(part, request.locale)}
                request = replace(
                    request, attachments=(*files,), forwarded=translate.forwarded(message, request.locale)
                )
            asked = await self._call(user, message, request)
            self._check_suspension(request, asked, is_suspended)
        except Refusal as refusal:
            await self._posts.start(request, user.id).finish(Reply(str(refusal)))
        else:
            await self._reply(user, replace(request, text=asked.text), asked)

    async def _call(self, user: telegram.User, message: telegram.Message, request: Request) -> Call:
        text, form = request.text, self._forms.get(user.id)
        if form and text and message.reply_to_message and message.reply_to_message.message_id == form[0]:
            _, action, argument = self._forms.pop(user.id)
            with suppress(Hidden, Gone, Unavailable):
                await call(message.delete)  # it may hold a key
            return replace(Call.action(action, argument, text[: action.form], was_private=True), replaces=False)
        if not text.startswith("/"):
            return Call(self._app.answer, text=text)
        name, _, rest = text.partition(" ")
        line = {"/start": "/help", "/link": f"/telegram link {rest}"}.get(name, text)
        return await TypedCommand(self._app, request).read(line)

    async def _on_press(self, user: telegram.User, press: telegram.CallbackQuery) -> None:
        with suppress(Hidden, Gone, Unavailable):
            await call(press.answer)
        request = await self._request(user, first_id_at(datetime.now(UTC)), "")
        name, argument = self._posts.pressed(press.data or "")
        action = self._app.declared.actions.get(name) if _is_on_its_message(press) else None
        asked = Call.action(action, argument, "", was_private=True) if action else Call.saying("unknown_command")
        try:
            self._check_suspension(request, asked, await self._is_suspended(user, request))
        except Refusal as refusal:
            await self._posts.start(request, user.id).finish(Reply(str(refusal)))
            return
        if action and action.form:
            text = "\n".join(action.form_text(request.locale, part) for part in ("title", "label"))
            sent = await call(partial(user.send_message, text, reply_markup=telegram.ForceReply()))
            self._forms[user.id] = sent.message_id, action, argument
        else:
            instead_of = press.message.message_id if press.message and asked.replaces else None
            await self._reply(user, request, asked, instead_of)

    async def _reply(self, user: telegram.User, request: Request, asked: Call, instead_of: int | None = None) -> None:
        post = self._posts.start(request, user.id, instead_of)
        reply = await self._replies.to(replace(request, draft=post.draft), asked)
        try:
            await post.finish(reply)
        except Unavailable:
            await insist(partial(user.send_message, say(request.locale, "telegram.unsure")))

    async def _is_suspended(self, user: telegram.User, request: Request) -> bool:
        """Raises Refusal for someone who has not been let in."""
        standing = await self._app.telegram_users.standing(
            user.id, enrol=self._app.settings.telegram_enrolment == "open"
        )
        if standing is None:
            raise Refusal(say(request.locale, "telegram.not_admitted", id=user.id))
        return standing.suspended

    def _check_suspension(self, request: Request, asked: Call, is_suspended: bool) -> None:
        """They can still see and delete their data. Raises Refusal."""
        if is_suspended and not (asked.via and asked.via.cog.always_answers and not asked.via.operator):
            raise Refusal(self._app.settings.telegram_suspended_message or say(request.locale, "telegram.suspended"))

    async def _request(self, user: telegram.User, request_id: int, text: str) -> Request:
        """A linked person acts as their Discord account. Anyone else is in no server, and so has an empty scope."""
        await self._replies.caught_up()
        person = Person(await self._app.telegram_users.acting_as(user.id), storable(user.full_name))
        place, locale = Place(None, -user.id, private=True), locale_of(text, nearest(user.language_code or ""))
        if person.id > 0:
            await self._replies.settled(place)
        return replace(await self._app.request(person, place, locale, text), id=request_id)


def _is_on_its_message(press: telegram.CallbackQuery) -> bool:
    """A client can send any data, so it must be that of a button which the bot put on this very message."""
    markup = press.message.reply_markup if isinstance(press.message, telegram.Message) else None
    return markup is not None and any(key.callback_data == press.data for row in markup.inline_keyboard for key in row)
