"""A workbook's numbers, with what their formats add to their meaning: "$12.5", "15%", "01310-100"."""

import re
from functools import cache
from itertools import takewhile

_DIGIT = "\0"
_PART = re.compile(
    r"""(?P<digits> (?i:general) | [0\#?][0\#?.,]*(?:[Ee][+-]0+)? | \.[0\#?]+ )
    | "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*]
    | \[[^]]*] | [_*]. | @  # a colour, a condition, padding or the place for text
    | (?P<bare>.)""",
    re.VERBOSE,
)


def formatted(number: float, number_format: str) -> str:
    """Every digit is kept and none is grouped, whatever the format says, so that a search finds it."""
    before, mask, after, is_percentage = _layout(number_format)
    digits = f"{abs(number) * (100 if is_percentage else 1):.15g}"
    if digits.isdecimal() and mask:
        digits = digits.zfill(mask.count(_DIGIT))
        spare = len(digits) - mask.count(_DIGIT)
        rest = iter(digits[spare:])
        digits = digits[:spare] + re.sub(_DIGIT, lambda _: next(rest), mask)
    return "-" * (number < 0) + f"{before}{digits}{after}".strip()


@cache
def _layout(number_format: str) -> tuple[str, str, str, bool]:
    """The text before the digits, their mask if they are a code, the text after, and whether it is a percentage."""
    parts = list(takewhile(lambda part: part["bare"] != ";", _PART.finditer(number_format)))  # for positive numbers
    places = [part["digits"] for part in parts if part["digits"]]
    if not places or places[-1].endswith(","):  # shown in thousands, so its "k" would be wrong
        return "", "", "", False
    picture = "".join(_DIGIT * len(part[0]) if part["digits"] else "".join(part.groups("")) for part in parts)
    first, last = picture.index(_DIGIT), picture.rindex(_DIGIT) + 1
    mask = picture[first:last] if set("".join(places)) == {"0"} else ""
    return picture[:first], mask, picture[last:], any(part["bare"] == "%" for part in parts)
