"""What the parts of the MCP cog share."""

from bot.app import App
from bot.cog import Cog
from cogs.mcp.apps import Apps
from cogs.mcp.calls import Calls
from cogs.mcp.settings import McpSettings
from cogs.mcp.tokens import Tokens


class Part(Cog):
    Settings = McpSettings
    settings: McpSettings

    def __init__(self, app: App, name: str, settings: McpSettings) -> None:
        super().__init__(app, name, settings)
        self.apps, self.tokens = Apps(app), Tokens(app, settings.token_days)
        self.calls = Calls(app, self.apps, settings, self.say)
