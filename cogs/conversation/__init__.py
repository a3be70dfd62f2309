"""Follow-up questions, and asking again for another audience."""

from cogs.conversation.cog import Conversation

__all__ = ["Conversation"]
