"""What people tell the bot about themselves."""

from cogs.facts.cog import Facts

__all__ = ["Facts"]
