"""What the MCP cog offers: tokens for its server, people's keys for connected apps, and the operator's commands."""

import asyncio
import importlib
import logging
import secrets
import socket
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from bot.app import App
from bot.cog import Cog, Held, PersonId, action, after, claim, command, completion, intent, job, listener, toolbox
from bot.contracts import Gone, Hidden, Profile
from bot.language.locales import locale_of, nearest, say
from bot.language.orders import is_order
from bot.language.secrets import holds_a_key, key_starting, recognise_keys
from bot.language.terms import words
from bot.messages import Arrived, Message, Said
from bot.models.meter import current_tab
from bot.turn import Button, Refusal, Reply, Request, Usable
from cogs.mcp.apps import CYBERWEALTH, LONGEST_KEY, Apps, Connected
from cogs.mcp.calls import Calls
from cogs.mcp.managing import Managing
from cogs.mcp.settings import McpSettings
from cogs.mcp.tokens import MOST_TOKENS, TOKEN, Tokens

log = logging.getLogger(__name__)


class Mcp(Cog):
    Settings = McpSettings
    holds = (
        Held("tokens", "SELECT ending, issued_at, expires_at, used_at FROM mcp_tokens WHERE person_id = %(person)s"),
        Held("keys", "SELECT app_name, ending, saved_at FROM mcp_keys WHERE person_id = %(person)s"),
    )
    settings: McpSettings

    def __init__(self, app: App, name: str, settings: McpSettings) -> None:
        super().__init__(app, name, settings)
        recognise_keys(settings.key_prefixes)
        self._apps, self._tokens = Apps(app), Tokens(app, settings.token_days)
        self._calls = Calls(app, self._apps, settings, self.say)
        self._managing = Managing(app, self._apps, self._calls, self._tokens, self.say)
        self.port = settings.port  # if that is 0, the one that it is given
        self._cannot_listen = False
        self._warned, self._warnings = deque[int](maxlen=1000), deque[tuple[int, str]](maxlen=1000)

    def recipients(self, locale: str) -> list[str]:
        lines = [self.say(locale, "recipients.app", app=one.name) for one in self._apps.all() if one.tools]
        return lines + [self.say(locale, "recipients.clients")] * self.settings.serve

    # The server

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.settings.host, self.settings.host)
        return str(self.settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}/mcp")

    @property
    def _why_not_served(self) -> str:
        """A key in the locales. If another program has the port, a client would hand its token to that."""
        return "not_served" if not self.settings.serve else "not_listening" if self._cannot_listen else ""

    @job(seconds=0.5)
    async def serve(self) -> None:
        if not self.settings.serve:
            return
        host = self.settings.host
        module = await asyncio.to_thread(importlib.import_module, "cogs.mcp.server")
        try:
            listening = socket.create_server(
                (host, self.port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            if not self._cannot_listen:
                advice = "The MCP server cannot listen on %s:%s (%s). Free that port, or set MCP_HOST and MCP_PORT."
                log.warning(advice, host, self.port, error)
            self._cannot_listen = True
            return
        with listening:
            self._cannot_listen = False
            self.port = listening.getsockname()[1]
            await (await asyncio.to_thread(module.Server, self, self._tokens, self.url)).run(listening)

    @job(seconds=3600)
    async def expire_tokens(self) -> None:
        await self._tokens.expire()

    @command()
    async def token(self, request: Request) -> Reply:
        locale, issued = request.locale, await self._tokens.issued(request.person.id)
        lines = [self.say(locale, self._why_not_served or "about_tokens", url=self.url)]
        lines += [f"- {self._managing.describe(request, one)}" for one in issued]
        new = [Button(self.say(locale, "new_token"), "issue_token")] * (not self._why_not_served)
        old = [Button(self.say(locale, "revoke", ending=t.ending), "revoke_token", str(t.id), True) for t in issued]
        return Reply("\n".join(lines), buttons=(*new, *old))

    @action(shown="privately")
    async def issue_token(self, request: Request, argument: str) -> Reply:
        current_tab().personal = True
        if why := self._why_not_served:
            return Reply(self.say(request.locale, why))
        if (token := await self._tokens.issue(request.person, request.locale)) is None:
            return Reply(self.say(request.locale, "too_many_tokens", most=MOST_TOKENS))
        return Reply(self.say(request.locale, "your_token", token=token, url=self.url, days=self.settings.token_days))

    @action()
    async def revoke_token(self, request: Request, argument: str) -> Reply:
        ids = [one.id for one in await self._tokens.issued(request.person.id) if str(one.id) == argument]
        return Reply(self.say(request.locale, "revoked", count=await self._tokens.revoke(ids)))

    # Connected apps

    @job(seconds=3600)
    async def seal_addresses(self) -> None:
        await self._apps.seal_addresses()

    @toolbox
    async def connected_tools(self, request: Request) -> Sequence[Usable]:
        return await self._calls.offered(request)

    @command()
    async def connect(self, request: Request) -> Reply:
        self._refuse_outside_a_dm(request)
        locale, keys, lines, buttons = request.locale, await self._apps.keys(request.person), [], []
        for one in self._apps.all():
            if one.key_prefix:
                key = keys.get(one.id, "")
                lines.append(self.say(locale, "connected" if key else "not_connected", app=one.name, ending=key[-4:]))
                buttons.append(Button(self.say(locale, "enter_key", app=one.name), "enter_app_key", one.id))
                buttons += [Button(self.say(locale, "forget", app=one.name), "forget_app_key", one.id, True)] * bool(
                    key
                )
        return Reply(
            "\n".join([self.say(locale, "about_keys" if lines else "takes_no_keys"), *lines]), buttons=tuple(buttons)
        )

    @action(form=LONGEST_KEY)
    async def enter_app_key(self, request: Request, argument: str, typed: str) -> Reply:
        self._refuse_outside_a_dm(request)
        if (connected := self._apps.find(argument)) is None:
            return await self.connect(request)
        return await self._save_key(request, connected, typed, "key_saved")

    @action()
    async def forget_app_key(self, request: Request, argument: str) -> Reply:
        count = await self._apps.forget_keys(request.person, argument)
        # In a channel, not even whether there was one is told.
        return Reply(self.say(request.locale, "key_forgotten" if count or not request.place.private else "no_key"))

    @intent(personal=True)
    async def disconnect_app(self, request: Request) -> Reply | None:
        said, takers = set(words(request.text)), [one for one in self._apps.all() if one.key_prefix]
        named = [one for one in takers if said.issuperset(words(one.name))]
        if not (named or (takers and said.intersection(words(" ".join(self.say.everywhere("key_words")))))):
            return None
        if not is_order(request.text, self.say.everywhere("forgetting")):
            return Reply(self.say(request.locale, "how_to_forget"))
        if len(meant := named or takers) > 1:
            return await self.connect(request)
        return await self.forget_app_key(request, meant[0].id)

    @claim
    async def key_given(self, request: Request) -> Reply | None:
        if not holds_a_key(request.text):
            return None
        if TOKEN.search(request.text):
            await self._tokens.revoke_in(request.text)
            return Reply(self.say(request.locale, "token_given_away"))
        for connected in self._apps.all():
            if connected.key_in(request.text) and request.place.private:
                self._refuse_outside_a_dm(request)
                return await self._save_key(request, connected, request.text, "key_saved_from_message")
        return Reply(say(request.locale, "withheld")) if self._holds_an_apps_key(request.text) else None

    @after
    async def offer_to_forget_keys(self, request: Request, reply: Reply) -> Reply:
        """Beside the offer to forget all of someone's facts. In a channel, whether they have a key is not told."""
        profiles = {cog.name for cog in self.app.declared.implementing(Profile)}
        if current_tab().feature not in profiles or not any(b.dangerous and b.argument == "all" for b in reply.buttons):
            return reply
        takes_keys = any(one.key_prefix for one in self._apps.all())
        if not takes_keys or (request.place.private and not await self._apps.keys(request.person)):
            return reply
        button = Button(self.say(request.locale, "forget_all"), "forget_app_keys", dangerous=True)
        text = f"{reply.text}\n{self.say(request.locale, 'keys_are_apart')}"
        return replace(reply, text=text, buttons=(*reply.buttons, button))

    @action(shown="privately")
    async def forget_app_keys(self, request: Request, argument: str) -> Reply:
        """It leaves the offer in place, so that the facts can be forgotten too."""
        await self._apps.forget_keys(request.person)
        return Reply(self.say(request.locale, "keys_forgotten"))

    @listener
    async def keys_pasted(self, event: Arrived | Said) -> None:
        """`Arrived` comes even from where the cog is switched off, and a key pasted there works all the same."""
        for message in event.messages if isinstance(event, Arrived) else [event.message] * event.edited:
            await self._notice_a_key(message)

    async def _notice_a_key(self, message: Message) -> None:
        if message.by_program or message.id in self._warned or not holds_a_key(text := message.text or message.unkept):
            return
        is_ours = await self._tokens.revoke_in(text) or TOKEN.search(text)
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
        return bool(key_starting(CYBERWEALTH, text)) or any(one.key_in(text) for one in self._apps.all())

    def _refuse_outside_a_dm(self, request: Request) -> None:
        if request.place.server_id is not None or not request.place.private:
            raise Refusal(self.say(request.locale, "only_in_dms"))

    async def _save_key(self, request: Request, connected: Connected, text: str, done: str) -> Reply:
        current_tab().personal = True
        if not ((key := connected.key_in(text)) and connected.is_whole(key)):
            return Reply(self.say(request.locale, "not_a_key", app=connected.name, prefix=connected.key_prefix))
        await self._apps.save_key(request.person, connected, key)
        return Reply(self.say(request.locale, done, app=connected.name, ending=key[-4:]))

    # The operator's

    @command(group="mcp", operator=True)
    async def mcp_add(
        self,
        request: Request,
        called: str,
        url: str,
        preset: Literal["cyberwealth"] | None = None,
        issuer: str = "",
        client_id: str = "",
        audience: str = "",
        scope: str = "",
        key_prefix: str = "",
        personal_tools: str = "",
    ) -> Reply:
        if preset:
            key_prefix, personal_tools = key_prefix or CYBERWEALTH, personal_tools or "my_"
        oauth = {"issuer": issuer, "client_id": client_id, "audience": audience, "scope": scope}
        keys = {"key_prefix": key_prefix, "personal_tools": personal_tools}
        new = Connected.model_validate(
            {"id": secrets.token_hex(12), "name": called.lower(), "url": url, **oauth, **keys}
        )
        return await self._managing.add(request, new)

    @action(operator=True, form=4000)
    async def set_app_secret(self, request: Request, argument: str, typed: str) -> Reply:
        return await self._managing.set_secret(request, argument, typed)

    @command(group="mcp", operator=True)
    async def mcp_remove(self, request: Request, app: str) -> Reply:
        return await self._managing.remove(request, app)

    @command(group="mcp", operator=True)
    async def mcp_list(self, request: Request) -> Reply:
        return await self._managing.overview(request)

    @command(group="mcp", operator=True)
    async def mcp_tools(self, request: Request, app: str) -> Reply:
        return await self._managing.tools(request, app)

    @command(group="mcp", operator=True)
    async def mcp_allow(self, request: Request, app: str, tool: str, read_only: bool = False) -> Reply:
        return await self._managing.allow(request, app, tool, read_only=read_only)

    @command(group="mcp", operator=True)
    async def mcp_deny(self, request: Request, app: str, tool: str) -> Reply:
        return await self._managing.deny(request, app, tool)

    @command(group="mcp", operator=True)
    async def mcp_tokens(self, request: Request, person: PersonId | None = None) -> Reply:
        return await self._managing.issued(request, person)

    @command(group="mcp", operator=True)
    async def mcp_revoke(self, request: Request, number: int | None = None, person: PersonId | None = None) -> Reply:
        return await self._managing.revoke(request, number, person)

    @completion("app")
    async def app_names(self, request: Request) -> Sequence[str]:
        return [one.name for one in self._apps.all()]
