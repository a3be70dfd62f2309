"""Finds the facts in what a person says of themselves, and the kinds that a question names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from bot.language.locales import LOCALES
from bot.language.secrets import EMAIL, PHONE, WALLET
from bot.language.terms import fold_in_place
from cogs.facts.values import Kind, parse, say

_WORD = re.compile(r"(?<![\w@./+-])[a-z]{4,}(?![\w@/]|\.\w)")
_WALLETS = "wallets"  # one label for both chains, as an address shows its own
_LABELLED = (*(kind for kind in Kind if not kind.is_wallet), _WALLETS)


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
    for kind in _LABELLED:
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
    # "ana@example.com is my email" is turned the usual way round.
    turned = re.sub(rf"({EMAIL}|{PHONE}|{WALLET}) (?:is|é o|é a|é) ((?:my|meu|minha) [\w-]+)", r"\2: \1", text)
    said, found = list(_said(*_respelled(turned))), []
    # A language that is given in the same breath decides how a date is read.
    languages = [value for name, value in said if name == Kind.LANGUAGE]
    if languages and (language := parse(Kind.LANGUAGE, languages[0], locale)):
        locale = language
    for name, value in said:
        wallets = re.findall(WALLET, value) if name in (_WALLETS, Kind.ADDRESS) else []
        found += [Statement(_chain(wallet), parse(_chain(wallet), wallet, locale)) for wallet in wallets]
        if name == _WALLETS and not wallets and value[:2] in ("0x", "bc"):
            found.append(Statement(_chain(value), None))
        elif name != _WALLETS and not wallets:
            found.append(_statement(Kind(name), value, locale))
    return list(dict.fromkeys(found))


def _said(typed: str, folded: str) -> Iterator[tuple[str, str]]:
    """Each label that is not denied, with its value: up to the next label or clause."""
    labels = list(_labels().finditer(folded))
    ending = re.compile(rf"\b(?:{_either('clauses')})\b|$")
    trailing, denial = re.compile(rf"(?:[\s,;.!]|\b(?:{_either('joining')})\b)*$"), rf"(?:{_either('denials')})"
    for label, limit in zip(labels, [*(label.start() for label in labels[1:]), len(typed)], strict=False):
        end = clause.start() if (clause := ending.search(folded, label.end(), limit)) else limit
        end = cut.start() if (cut := trailing.search(folded, max(label.end(), end - 60), end)) else end
        value = typed[label.end() : end].strip()
        before, after = folded[max(0, label.start() - 20) : label.start()], folded[label.end() : end]
        if value and not (re.search(rf"\b{denial} +$", before) or re.match(rf"{denial}\b", after)):
            yield label.lastgroup or "", value


def _statement(kind: Kind, value: str, locale: str) -> Statement:
    """People say "my address is" of an e-mail, "call me" with a number, and "I live in" of a time zone's city."""
    others = {Kind.ADDRESS: Kind.EMAIL, Kind.PREFERRED_NAME: Kind.PHONE, Kind.PHONE: Kind.EMAIL}
    if kind in others and (other := parse(others[kind], re.sub(r"^(?:at|on|no) ", "", value), locale)):
        return Statement(others[kind], other)
    return Statement(kind, parse(kind, value, locale))


def _chain(address: str) -> Kind:
    return Kind.ETHEREUM if address.startswith("0x") else Kind.BITCOIN


def _named(folded: str) -> list[str]:
    spans = [
        (m.span(), name) for name in _LABELLED for m in re.finditer(rf"\b(?:{_either(f'nouns.{name}')})s?\b", folded)
    ]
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
    if _WALLETS in _named(folded) or re.search(WALLET, text):
        chains = {Kind.ETHEREUM: r"\b(?:eth|0x)", Kind.BITCOIN: r"\b(?:btc|bitcoin|bc1)"}
        kinds += [kind for kind, pattern in chains.items() if re.search(pattern, folded)] or chains
    return list(dict.fromkeys(kinds))
