"""Locales, search terms, Markdown, and the periods, people and channels named in text."""
