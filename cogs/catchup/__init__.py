"""Digests of what someone missed."""

from cogs.catchup.cog import CatchUp

__all__ = ["CatchUp"]
