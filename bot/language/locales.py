"""Fixed text in each language. The core and every cog keep theirs in a `locales` folder of TOML files."""

import re
import tomllib
from datetime import date, datetime
from functools import cache
from importlib.resources import files
from typing import Any

from babel.dates import format_date, format_datetime
from babel.lists import format_list

DEFAULT = "en"
LOCALES = (DEFAULT, "pt-BR")


class Texts:
    def __init__(self, package: str) -> None:
        folder = files(package) / "locales"
        self.tables: dict[str, dict[str, Any]] = {locale: {} for locale in LOCALES}
        for file in folder.iterdir():  # `en.toml`, and perhaps `en.examples.toml`
            if (locale := file.name.partition(".")[0]) in LOCALES and file.name.endswith(".toml"):
                self.tables[locale].update(tomllib.loads(file.read_text("utf-8")))

    def get(self, locale: str, key: str) -> Any:
        found: Any = self.tables[locale]
        for part in key.split("."):
            found = found[part]
        return found

    def lines(self, locale: str, key: str) -> list[str]:
        """A list, which may be written as one string with an entry on each line."""
        found = self.get(locale, key)
        return list(found.strip().splitlines() if isinstance(found, str) else found)

    def everywhere(self, key: str) -> list[str]:
        """A list's entries in every language."""
        return [entry for locale in LOCALES for entry in self.lines(locale, key)]

    def __call__(self, locale: str, key: str, /, **values: object) -> str:
        text = self.get(locale, key)
        if isinstance(text, dict):
            count = values["count"]
            text = text.get("zero" if count == 0 else "one" if count == 1 else "other", text["other"])
        return str(text).format(**values)


say = Texts("bot.language")


@cache
def function_words(locale: str) -> frozenset[str]:
    return frozenset(say(locale, "words.function").split())


@cache
def _telling_words(locale: str) -> frozenset[str]:
    return function_words(locale).union(say(locale, "words.telling").split())


def nearest(tag: str) -> str:
    """Our locale for one of Discord's, or for LANG."""
    return next((locale for locale in LOCALES if tag[:2] == locale[:2]), DEFAULT)


def locale_of(text: str, otherwise: str) -> str:
    """By counting common words, which on short chat beats statistical detectors."""
    text = re.sub(r"://\S+|(?<=\w)\.com\b", "", text)  # "com" is a word of Portuguese
    words = re.findall(r"\w+", text.lower())
    accented = len(re.findall("[ãõçêô]", text.lower()))

    def evidence(locale: str) -> tuple[int, bool]:
        known = sum(word in _telling_words(locale) for word in words)
        return known + accented * (locale == "pt-BR"), locale == otherwise

    return max(LOCALES, key=evidence)


def day(locale: str, when: date) -> str:
    return format_date(when, "d MMM y", locale=locale.replace("-", "_"))


def moment(locale: str, when: datetime) -> str:
    return format_datetime(when, "EEE d MMM y, HH:mm", locale=locale.replace("-", "_"))


def listing(locale: str, items: list[str]) -> str:
    return format_list(items, locale=locale.replace("-", "_"))
