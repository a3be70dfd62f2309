"""Time zones, as people name them."""

import re
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bot.language.locales import LOCALES, say
from bot.language.terms import STOP_WORDS, words

_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?(\d\d?)(?::?00)?")


@cache
def _names() -> dict[tuple[str, ...], str]:
    zones = sorted(
        (zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/")), reverse=True
    )
    names = {name: zone for zone in zones for name in (zone, zone.rpartition("/")[2])}
    for locale in LOCALES:
        names |= {name: zone for zone, known_as in say.get(locale, "zones.names").items() for name in known_as}
    return {_key(name): zone for name, zone in names.items()}


def _key(name: str) -> tuple[str, ...]:
    fillers = set(words(" ".join(say.everywhere("zones.fillers"))))
    return tuple(word for word in words(name) if word not in fillers and word not in STOP_WORDS)


def zone_named(text: str) -> ZoneInfo | None:
    """For a text that is only a zone: "Europe/Lisbon", "São Paulo time", "PST" or "UTC-3"."""
    if (offset := _OFFSET.fullmatch(text.lower().replace("−", "-").strip(" ."))) and int(offset[2]) <= 12:
        return ZoneInfo(f"Etc/GMT{-int(offset[1] + offset[2]):+}")  # these names have the sign reversed
    name = _names().get(_key(text)) or _names().get(_key(text.partition(",")[0]))
    return ZoneInfo(name) if name else None


def zone_name(zone: object) -> str:
    name = str(zone)
    return f"UTC{-int(name.removeprefix('Etc/GMT')):+}" if name.startswith("Etc/GMT") else name
