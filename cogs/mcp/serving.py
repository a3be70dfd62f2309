"""Runs the MCP server, and issues and revokes its tokens."""

import asyncio
import importlib
import logging
import socket

from bot.app import App
from bot.cog import PersonId, action, command, job
from bot.models.meter import current_tab
from bot.turn import Button, Reply, Request
from cogs.mcp.part import Part
from cogs.mcp.settings import McpSettings
from cogs.mcp.tokens import MOST_TOKENS, Issued

log = logging.getLogger(__name__)

_MOST_LISTED = 100


class Serving(Part):
    def __init__(self, app: App, name: str, settings: McpSettings) -> None:
        super().__init__(app, name, settings)
        self.port = settings.port  # if that is 0, the one that it is given
        self._cannot_listen = False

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
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        module = await asyncio.to_thread(importlib.import_module, "cogs.mcp.server")
        try:
            listening = socket.create_server((host, self.port), family=family)
        except OSError as error:
            if not self._cannot_listen:
                advice = "The MCP server cannot listen on %s:%s (%s). Free that port, or set MCP_HOST and MCP_PORT."
                log.warning(advice, host, self.port, error)
            self._cannot_listen = True
            return
        with listening:
            self._cannot_listen = False
            self.port = listening.getsockname()[1]
            server = await asyncio.to_thread(module.Server, self, self.tokens, self.url)
            await server.run(listening)

    @job(seconds=3600)
    async def expire_tokens(self) -> None:
        await self.tokens.expire()

    @command()
    async def token(self, request: Request) -> Reply:
        locale, issued = request.locale, await self.tokens.issued(request.person.id)
        lines = [self.say(locale, self._why_not_served or "about_tokens", url=self.url)]
        lines += [f"- {self._describe(request, one)}" for one in issued]
        new = [Button(self.say(locale, "new_token"), "issue_token")] * (not self._why_not_served)
        old = [Button(self.say(locale, "revoke", ending=t.ending), "revoke_token", str(t.id), True) for t in issued]
        return Reply("\n".join(lines), buttons=(*new, *old))

    @action(shown="privately")
    async def issue_token(self, request: Request, argument: str) -> Reply:
        current_tab().personal = True
        if why := self._why_not_served:
            return Reply(self.say(request.locale, why))
        if (token := await self.tokens.issue(request.person, request.locale)) is None:
            return Reply(self.say(request.locale, "too_many_tokens", most=MOST_TOKENS))
        return Reply(self.say(request.locale, "your_token", token=token, url=self.url, days=self.settings.token_days))

    @action()
    async def revoke_token(self, request: Request, argument: str) -> Reply:
        ids = [one.id for one in await self.tokens.issued(request.person.id) if str(one.id) == argument]
        return Reply(self.say(request.locale, "revoked", count=await self.tokens.revoke(ids)))

    @command(group="mcp", operator=True)
    async def mcp_tokens(self, request: Request, person: PersonId | None = None) -> Reply:
        issued = await self.tokens.issued(person)
        lines = [f"- `#{one.id}` <@{one.account_id}> {self._describe(request, one)}" for one in issued[-_MOST_LISTED:]]
        return Reply("\n".join([self.say(request.locale, "issued", count=len(issued)), *lines]))

    @command(group="mcp", operator=True)
    async def mcp_revoke(self, request: Request, number: int | None = None, person: PersonId | None = None) -> Reply:
        if number is None and person is None:
            return Reply(self.say(request.locale, "revoke_which"))
        ids = [one.id for one in await self.tokens.issued(person) if number in (None, one.id)]
        await self.tokens.revoke(ids)
        await self.app.options.audit(request.person, 0, 0, "mcp_revoke", ids)
        return Reply(self.say(request.locale, "revoked", count=len(ids)))

    def _describe(self, request: Request, token: Issued) -> str:
        used = request.day(token.used_at) if token.used_at else self.say(request.locale, "never")
        return self.say(request.locale, "token", ending=token.ending, until=request.day(token.expires_at), used=used)
