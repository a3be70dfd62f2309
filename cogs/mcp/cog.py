"""The MCP cog, put together from its parts."""

from collections.abc import Sequence

from bot.cog import Held, toolbox
from bot.turn import Request, Usable
from cogs.mcp.managing import Managing
from cogs.mcp.pasted import Pasted
from cogs.mcp.serving import Serving


class Mcp(Managing, Pasted, Serving):
    holds = (
        Held("tokens", "SELECT ending, issued_at, expires_at, used_at FROM mcp_tokens WHERE person_id = %(person)s"),
        Held("keys", "SELECT app_name, ending, saved_at FROM mcp_keys WHERE person_id = %(person)s"),
    )

    def recipients(self, locale: str) -> list[str]:
        lines = [self.say(locale, "recipients.app", app=one.name) for one in self.apps.all() if one.tools]
        return lines + [self.say(locale, "recipients.clients")] * self.settings.serve

    @toolbox
    async def connected_tools(self, request: Request) -> Sequence[Usable]:
        return await self.calls.offered(request)
