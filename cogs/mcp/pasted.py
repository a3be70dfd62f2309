"""Notices a token or an app's key in a message. The token is revoked; a key is saved in a DM, or else warned of."""

from collections import deque
from contextlib import suppress

from bot.app import App
from bot.cog import claim, job, listener
from bot.contracts import Gone, Hidden
from bot.language.locales import locale_of, nearest, say
from bot.language.secrets import holds_a_key, key_starting, recognise_keys
from bot.messages import Arrived, Message, Said
from bot.turn import Reply, Request
from cogs.mcp.apps import CYBERWEALTH
from cogs.mcp.keys import Keys
from cogs.mcp.settings import McpSettings
from cogs.mcp.tokens import TOKEN


class Pasted(Keys):
    def __init__(self, app: App, name: str, settings: McpSettings) -> None:
        super().__init__(app, name, settings)
        recognise_keys(settings.key_prefixes)
        self._warned = deque[int](maxlen=1000)  # of these messages, so that an edit does not warn again
        self._warnings = deque[tuple[int, str]](maxlen=1000)  # yet to be sent, each with its account

    @claim
    async def key_given(self, request: Request) -> Reply | None:
        if not holds_a_key(request.text):
            return None
        if TOKEN.search(request.text):
            await self.tokens.revoke_in(request.text)
            return Reply(self.say(request.locale, "token_given_away"))
        for connected in self.apps.all():
            if connected.key_in(request.text) and request.place.private:
                self.refuse_outside_a_dm(request)
                return await self.save_key(request, connected, request.text, "key_saved_from_message")
        return Reply(say(request.locale, "withheld")) if self._holds_an_apps_key(request.text) else None

    @listener
    async def keys_pasted(self, event: Arrived | Said) -> None:
        """`Arrived` comes even from where the cog is switched off, and a key pasted there works all the same."""
        for message in event.messages if isinstance(event, Arrived) else [event.message] * event.edited:
            await self._notice_a_key(message)

    async def _notice_a_key(self, message: Message) -> None:
        if message.by_program or message.id in self._warned or not holds_a_key(text := message.text or message.unkept):
            return
        is_ours = await self.tokens.revoke_in(text) or TOKEN.search(text)
        if is_ours or self._holds_an_apps_key(text):
            server = self.app.directory.servers.get(message.server_id)
            locale = locale_of(text, nearest(server.locale if server else ""))
            notice = self.say(locale, "token_pasted" if is_ours else "key_pasted", link=message.url)
            self._warned.append(message.id)
            self._warnings.append((message.author_id, notice))

    @job(seconds=0.5, every_shard=True)
    async def warn_of_keys(self) -> None:
        while self._warnings and self.app.platform:
            with suppress(Hidden, Gone):  # they take no DMs; one that is Unavailable is tried again
                await self.app.platform.tell(*self._warnings[0])
            self._warnings.popleft()

    def _holds_an_apps_key(self, text: str) -> bool:
        return bool(key_starting(CYBERWEALTH, text)) or any(one.key_in(text) for one in self.apps.all())
