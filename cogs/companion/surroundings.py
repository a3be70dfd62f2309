"""The latest talk in a channel, archived or not, and the pictures in it."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from bot.access.scope import Scope
from bot.answering.citations import CITED_LINK
from bot.answering.extraction import size
from bot.answering.scene import Scene
from bot.app import App
from bot.contracts import Gone, Hidden, Unavailable
from bot.files import prompt
from bot.language.secrets import is_private
from bot.messages import Message
from bot.net.http import CouldNotRead
from bot.turn import Passage, Request
from cogs.companion.choices import RECENT_PICTURES

_MOST_CHARACTERS = 6000
_MOST_EMOJIS = 60
_PICTURES_AMONG = 6  # of the latest messages
_PICTURE_BYTES = 3_500_000  # under providers' 5 MB once it is in base64
_SIGNATURES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff", "image/webp": b"RIFF"}


class Surroundings:
    def __init__(self, app: App) -> None:
        self._app, self._background, self._heading = app, prompt("companion_background"), prompt("companion_talk")

    async def latest(self, scope: Scope, channel_id: int, before: int, count: int, quoted: int = 0) -> list[Message]:
        """Oldest first, with the bot's posts and the questions put to it. Empty if Discord cannot be asked.

        `quoted` is the message that was replied to, which is included however old it is.
        """
        app, channel = self._app, self._app.directory.channel(channel_id)
        if not ((count or quoted) and app.platform and channel and channel_id in scope):
            return []
        try:
            page = await app.platform.history(channel_id, before or None)
            known = next((message for message in page if message.id == quoted), None)
            extra = known or (await app.platform.message(channel_id, quoted) if quoted else None)
        except (Hidden, Gone, Unavailable):
            return []
        spoken = list(islice(filter(_is_speech, page), count))
        spoken = [extra, *(m for m in spoken if m != extra)] if extra and _is_speech(extra) else spoken
        held = {message.id for message in await app.archive.messages(scope, [message.id for message in spoken])}
        borrowed = await app.archive.borrow([message for message in spoken if message.id not in held], channel)
        # A copy that differs from the stored one could never be shown, and would take every answer down with it.
        query = "SELECT id, fingerprint FROM messages WHERE id = ANY(%s::bigint[]) AND channel_id = %s"
        usable = set(await app.db.rows(query, [[*held, *(message.id for message in borrowed)], channel_id]))
        talk, room = list[Message](), _MOST_CHARACTERS
        for message in (message for message in spoken if (message.id, message.fingerprint) in usable):
            if (room := room - size(message) - min(len(message.unkept), 500)) < 0:
                break
            talk.append(_without_claims(message))
        return sorted(talk, key=lambda message: message.id)

    async def scene(self, request: Request, talk: Sequence[Message]) -> Scene:
        directory, place = self._app.directory, request.place
        server = directory.servers[place.server_id or 0]
        readable = await self._app.reader.channel_names(request.scope.narrowed({place.channel_id}))
        channel = readable.get(place.channel_id)
        background = self._background.format(
            name=" ".join(server.names.get(directory.bot_id, "Earshot").split()),
            server=" ".join(server.life.name.split()),
            channel=" ".join(channel.name.split()) if channel else "unknown",
            emojis=" ".join(f":{name}:" for name in list(server.life.emojis)[:_MOST_EMOJIS]) or "none",
        )
        return Scene(self._heading * bool(talk), background, talk=tuple(talk))

    async def pictures(self, request: Request, talk: Sequence[Message]) -> list[Passage]:
        """The newest few, for a model that can see. Those in the reply chain are the media cog's."""
        chat, quoted = self._app.chat(request.place), {message_id for _, message_id in request.quoted}
        if not (chat and chat.abilities.vision):
            return []
        for message in reversed(talk):
            if message.id in quoted and message.reply_to:
                quoted.add(message.reply_to)
        posted = [
            (message, file)
            for message in talk[::-1][:_PICTURES_AMONG]
            for file in message.attachments
            if message.text and message.id not in quoted and not file.name.startswith("SPOILER_")
            if file.content_type in _SIGNATURES and file.size <= _PICTURE_BYTES
        ]
        passages = []
        for message, file in posted[: self._app.options.get(RECENT_PICTURES, request.place)]:
            with suppress(CouldNotRead):
                await self._app.http.download(file, into := io.BytesIO(), most_bytes=_PICTURE_BYTES, seconds=5)
                if (content := into.getvalue()).startswith(_SIGNATURES[file.content_type]):
                    label = f"{file.name}, {message.author}"
                    passages.append(
                        Passage(label, "", message=message, content=content, content_type=file.content_type)
                    )
        return passages


def _is_speech(message: Message) -> bool:
    return bool(message.text or (message.unkept and not is_private(message.unkept)))


def _without_claims(message: Message) -> Message:
    """What the bot said of the server must come from its sources again, as they may have gone since."""
    if message.by_program and CITED_LINK.search(message.unkept):
        return replace(message, unkept="(an answer with citations)")
    return message
