"""Finds the facts in what a person says of themselves, and the kinds that a question names."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from bot.language.locales import LOCALES
from bot.language.secrets import EMAIL
from bot.language.terms import fold_in_place
from cogs.facts.values import WALLET, Kind, parse, say

_WORD = re.compile(r"(?<![\w@./+-])[a-z]{4,}(?![\w@/]|\.\w)")
_WALLETS = "wallets"


@dataclass(frozen=True)
class Statement:
    kind: Kind
    value: str | None  # None: what they gave is not valid


def _either(key: str) -> str:
    return "|".join(sorted(map(fold_in_place, say.everywhere(key)), key=len, reverse=True))


@cache
def _labels() -> re.Pattern[str]:
    """Matches where each fact begins: "my phone is", "phone:", "call me"."""
    own, joint = _either("my"), _either("is")
    # With no "my", a label must begin its clause, or "Ana's email is" would count.
    begins = rf"(?:^|(?<=[,;.:\n])|(?<=[,;.:] )|(?:{_either('joining')}) +)"
    forms = []
    for kind in (*(kind for kind in Kind if not kind.is_wallet), _WALLETS):
        noun = rf"(?:{_either(f'nouns.{kind}')})\b"
        joined = rf"(?:{joint})(?: +|(?<=[:=]))"
        labelled = rf"(?:{own}) +{noun} *(?:{joined})?|{begins}{noun} *(?:{joined}|(?=[+(\d]|\S+@))"
        forms.append(rf"(?P<{kind}>{labelled}|(?:{_either(f'phrases.{kind}')}) +)")
    return re.compile(rf"(?<![\w@./-])(?:{'|'.join(forms)})")


@cache
def _spellings() -> set[str]:
    nouns = [noun for locale in LOCALES for names in say.get(locale, "nouns").values() for noun in names]
    return set(re.findall("[a-z]{4,}", fold_in_place(" ".join(nouns)).replace("-?", "").replace(" ?", "")))


def _respelled(text: str) -> tuple[str, str]:
    """The text with mistyped labels mended, as it was typed and folded."""
    for found in reversed(list(_WORD.finditer(folded := fold_in_place(text)))):
        is_label = re.search(rf"\b(?:{_either('my')}) +$", folded[: found.start()]) or folded[found.end() :][:1] == ":"
        if is_label and found[0] not in _spellings():
            for spelling in get_close_matches(found[0], _spellings(), 1, 0.75):
                text = text[: found.start()] + spelling + text[found.end() :]
    return text, fold_in_place(text)


def statements(text: str, locale: str) -> list[Statement]:
    typed, folded = _respelled(text)
    labels, found = list(_labels().finditer(folded)), []
    ends = [label.start() for label in labels[1:]] + [len(typed)]
    trailing = re.compile(rf"(?:[\s,;.!]|\b(?:{_either('joining')})\b)*$")
    said = []
    for label, end in zip(labels, ends, strict=False):
        cut = trailing.search(folded, max(label.end(), end - 60), end)
        said.append((label, typed[label.end() : cut.start() if cut else end].strip()))
    # A language that is given in the same breath decides how a date is read.
    locale = (
        next((parse(Kind.LANGUAGE, v, locale) for label, v in said if label.lastgroup == Kind.LANGUAGE), None) or locale
    )
    for label, value in said:
        if label.lastgroup == _WALLETS and not WALLET.search(typed) and value[:2] in ("0x", "bc"):
            found.append(Statement(_chain(value), None))
        elif label.lastgroup != _WALLETS and value and not WALLET.match(value):
            found.append(_statement(Kind(label.lastgroup or ""), value, locale))
    if any(label.lastgroup in (_WALLETS, Kind.ADDRESS) for label in labels) or _WALLETS in _named(folded):
        found += [Statement(_chain(one), parse(_chain(one), one, locale)) for one in WALLET.findall(typed)]
    return list(dict.fromkeys(found))


def _statement(kind: Kind, value: str, locale: str) -> Statement:
    """People say "my address is" of an e-mail, "call me" with a number, and "I live in" of a time zone's city."""
    others = {Kind.ADDRESS: Kind.EMAIL, Kind.PREFERRED_NAME: Kind.PHONE, Kind.PHONE: Kind.EMAIL}
    if kind in others and (other := parse(others[kind], re.sub(r"^(?:at|on|no) ", "", value), locale)):
        return Statement(others[kind], other)
    return Statement(kind, parse(kind, value, locale))


def _chain(address: str) -> Kind:
    return Kind.ETHEREUM if address.startswith("0x") else Kind.BITCOIN


def _named(folded: str) -> list[str]:
    names = [*(kind for kind in Kind if not kind.is_wallet), _WALLETS]
    spans = [(m.span(), name) for name in names for m in re.finditer(rf"\b(?:{_either(f'nouns.{name}')})s?\b", folded)]
    # "E-mail address" and "wallet address" do not name the home address too.
    return [
        name
        for (start, end), name in spans
        if not any(first <= start and end <= last and (first, last) != (start, end) for (first, last), _ in spans)
    ]


def kinds_named(text: str) -> list[Kind]:
    folded = re.sub(EMAIL, " email ", _respelled(text)[1])
    kinds = [Kind(name) for name in _named(folded) if name != _WALLETS]
    kinds += [
        kind for kind in Kind if not kind.is_wallet and re.search(rf"\b(?:{_either(f'questions.{kind}')})\b", folded)
    ]
    if _WALLETS in _named(folded) or WALLET.search(text):
        chains = {Kind.ETHEREUM: r"\b(?:eth|0x)", Kind.BITCOIN: r"\b(?:btc|bitcoin|bc1)"}
        kinds += [kind for kind, pattern in chains.items() if re.search(pattern, folded)] or chains
    return list(dict.fromkeys(kinds))
