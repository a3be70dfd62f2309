"""Earshot's core: whatever could leak or lose data if it were written twice."""

__version__ = "0.2.1"
