"""The archive: choosing channels, keeping them current, and answering from them."""

from cogs.corpus.cog import Corpus

__all__ = ["Corpus"]
