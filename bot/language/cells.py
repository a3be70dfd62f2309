"""Keeps a spreadsheet program from running the text in a CSV file."""

import regex

# Which separator a program will use depends on its language, so a cell may start after any of them.
_START = r'(?:\A\ufeff?|[,;\t\r\n])"? *+'
_END = r'(?= *+"?(?:[,;\t\r\n]|\Z))'
_AMOUNT = r"[+-](?:(?:R?\$|[€£]) ?)?[\d.,]*\d(?:[eE][+-]?\d+| ?%| \p{L}+)?"
_PHONE = r"\+\d(?:[ .()-]{0,2}\d){6,14}"
_HANDLE = r"@\w[\w .]*+"
# Where the comma is decimal, what looks like the next cell goes on with this one: -1,5+CALL(...).
_GOES_ON = r"(?:,[\d*/&^<>%eE ][^,;\t\r\n|(]{0,200}+){1,50}(?:\||(?<=\w)\()"
_FORMULA = regex.compile(
    rf"({_START})(?=[=+@＝＋＠－-])(?!(?:{_AMOUNT}|{_PHONE}|{_HANDLE}|-++|\+){_END}(?!{_GOES_ON}))"
    r'|(\A\ufeff?"?)(?=(?i:sep)=[^,;\t])'  # with which a file tells Excel of yet another separator
)


def without_formulas(table: str) -> str:
    """A cell that starts like a formula gets an apostrophe, unless it is an amount, a phone number or a handle."""
    return _FORMULA.sub(r"\g<0>'", table, concurrent=True)
