"""What people asked of each other."""

from cogs.asks.cog import Asks

__all__ = ["Asks"]
