"""Recognises messages that must never be kept: those with a key, or with their author's own contact details."""

import re
from collections.abc import Iterable

from bot.language.locales import say
from bot.language.terms import fold

EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
PHONE = r"(?<![\w.])\+?\(?\d(?:[ .()-]{0,2}\d){6,14}(?!\w)"
WALLET = r"\b(?:0x[0-9a-zA-Z]{20,70}|(?i:bc1[a-z0-9]{20,80})|[13][a-zA-Z0-9]{25,34})\b"

_MIXED = r"(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[a-zA-Z])"  # which a placeholder such as YOUR_KEY_HERE is not
_KEY = re.compile(
    rf"""
    (?<![\w-])
        (?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|hf_|gsk_|xai-|npm_|pypi-|whsec_|AIza|SG\.)
        {_MIXED}[\w-]{{20,}}
    | earshot_[0-9a-f]{{32}}  # the bot's own, for MCP
    | \b(?:AKIA|ASIA)[A-Z0-9]{{16}}\b
    | ://[^\s:/@]{{1,64}}:(?!(?i:pass|pwd|secret)|[<$*{{x])[^\s/@]{{6,64}}@  # a password in a URL
    | -----BEGIN[ A-Z]{{0,20}}PRIVATE\ KEY
    | (?<![\w-])eyJ[\w-]{{10,}}\.[\w-]{{10,}}\.[\w-]{{10,}}  # JWT
    | (?<![\w-])[MNO][\w-]{{22,27}}\.[\w-]{{6}}\.[\w-]{{27,}}  # Discord
    | \b\d{{8,10}}:AA[\w-]{{33}}  # Telegram
    | (?:discord(?:app)?\.com/api/webhooks/\d+|hooks\.slack\.com/services/\w+/\w+)/[\w-]{{20,}}
    | (?i:(?:api[ _-]?key|secret(?:[ _-]?(?:access[ _-]?)?key)?|private[ _-]?key|token|chave(?:\ d[ae]\ api)?)
        ["']?\ ?(?:[:=]|\bis\b|é)|bearer)\ ?["'`]?(?!0x[0-9a-fA-F]{{40}}\b){_MIXED}[\w+/-]{{20,}}
    """,
    re.VERBOSE,
)
# Nearly every message fails a quick look for these, which keeps imports fast.
_KEY_SIGN = re.compile(r"[\w+-]{20}|[\w+/-]{40}|://[^/@]{1,130}@", re.ASCII)
_NUMBER = re.compile(r"[0-9](?:[ .()-]{0,2}[0-9]){6}")
_EMAIL_SIGN = re.compile(r"@(?<=\w@)\w")
_ADDRESS_SIGNS = say.everywhere("address_signs")
_STREET = (
    r"(?:\d{1,5}[a-z]?,? [a-z]{2,} [a-z]{2,}|(?:n?[ao] )?(?:rua|r\.|av|alameda|travessa|estrada|praca)[a-z ,.]{3,60}\d)"
)
_OWN_DETAILS = re.compile(
    "|".join(fold(form) for form in say.everywhere("own_details"))
    .replace("<gap>", rf"(?:\W{{1,3}}(?:{'|'.join(map(fold, say.everywhere('connectors')))})\b){{0,4}}\W{{0,3}}?")
    .replace("<email>", EMAIL)
    .replace("<phone>", rf"(?!\d{{4}}-\d\d-\d\d\b){PHONE}")
    .replace("<street>", _STREET)
)


_app_prefixes: tuple[str, ...] = ()


def recognise_keys(prefixes: Iterable[str]) -> None:
    """Names, for this process, how the keys of the operator's other connected apps start."""
    global _app_prefixes
    _app_prefixes = tuple(prefixes)


def recognised_prefixes() -> tuple[str, ...]:
    """Those given to `recognise_keys`, for a child process to do the same."""
    return _app_prefixes


def key_starting(prefix: str, text: str) -> str | None:
    """The first word of the text that has this prefix and is long enough to be a key, or a telling part of one."""
    found = re.search(rf"(?<![^\W_]){re.escape(prefix)}[\w+/=-]{{12,}}(?:\.[\w+/=-]+)*", text, re.ASCII)
    return found[0] if found else None


def holds_a_key(text: str) -> bool:
    if "cwk_" in text:  # a connected app's key, whole or not
        return True
    if _app_prefixes and any(prefix in text and key_starting(prefix, text) for prefix in _app_prefixes):
        return True
    long_words = " ".join([word for word in text.split() if len(word) >= 20])
    return bool(((long_words and _KEY_SIGN.search(long_words)) or "PRIVATE KEY" in text) and _KEY.search(text))


def must_be_withheld(text: str) -> bool:
    if holds_a_key(text):
        return True
    lower = text.lower()
    has_detail = _EMAIL_SIGN.search(text) or _NUMBER.search(text) or any(map(lower.__contains__, _ADDRESS_SIGNS))
    return bool(has_detail and _OWN_DETAILS.search(fold(text)))


def is_private(text: str) -> bool:
    """Also true of a wallet or one's own birth date. The archive may hold those; the bot's notes may not."""
    dates = "|".join(map(fold, say.everywhere("own_dates")))
    return must_be_withheld(text) or bool(
        re.search(WALLET, text) or re.search(rf"\b(?:{dates})\b.{{0,30}}\d", fold(text))
    )
