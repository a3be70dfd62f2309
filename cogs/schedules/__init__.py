"""Reminders, and questions that are asked again and again."""

from cogs.schedules.cog import Schedules

__all__ = ["Schedules"]
