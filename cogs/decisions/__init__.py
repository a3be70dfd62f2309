"""What the team settled, and how it changed."""

from cogs.decisions.cog import Decisions

__all__ = ["Decisions"]
