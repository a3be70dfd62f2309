"""What the bot can do, and its replies to words that ask nothing."""

from cogs.help.cog import Help

__all__ = ["Help"]
