"""Writes figures for a locale, and says where they came from."""

from datetime import datetime
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

from babel.numbers import format_currency, format_decimal, format_scientific

from bot.language.locales import say
from bot.turn import Request

_TOO_LONG = Decimal(10) ** 15


def quantity(locale: str, value: Decimal, digits: int = 6) -> str:
    """To so many significant digits, though never rounding whole units away."""
    tag = locale.replace("-", "_")
    if value.is_infinite():
        return "∞"
    if value and not 1 / _TOO_LONG < abs(value) < _TOO_LONG:
        return format_scientific(value, "0.##E0", tag, decimal_quantization=True)
    rounded = Context(max(digits, value.adjusted() + 1), ROUND_HALF_UP).normalize(value)
    return format_decimal(rounded, locale=tag, decimal_quantization=False)


def health_factor(locale: str, value: Decimal) -> str:
    """Rounded down, so that one just short of a limit never shows as on it."""
    return quantity(locale, Context(4, ROUND_DOWN).plus(value))


def money(locale: str, value: Decimal, currency: str = "USD") -> str:
    if abs(value) >= _TOO_LONG:
        return f"{quantity(locale, value)} {currency}"
    return format_currency(value, currency, locale=locale.replace("-", "_"))


def from_outside(request: Request, source: str, when: datetime | str) -> str:
    """The line that says where figures came from, and how fresh they are."""
    when = request.moment(when) if isinstance(when, datetime) else when
    return f"-# {say(request.locale, 'from_outside', label=source)} · {when}"
