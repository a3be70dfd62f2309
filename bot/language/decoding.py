"""Text files, however they were saved."""

import charset_normalizer

# With every code page to choose from, a short Portuguese file passes for Czech or Turkish.
_LIKELY = ("utf_8", "utf_16", "utf_32", "cp1252")


def text_of(content: bytes, *more_encodings: str) -> str | None:
    """Without its byte-order mark. None if it is in none of the encodings."""
    best = charset_normalizer.from_bytes(content, cp_isolation=[*_LIKELY, *more_encodings], threshold=100).best()
    return None if best is None else str(best).removeprefix("\ufeff")
