"""Which messages a search may return."""

from dataclasses import dataclass
from typing import Any

from bot.access.scope import Scope
from bot.language.periods import Period, ids_in

# `+ 0` makes it a mere filter. Otherwise Postgres weighs every channel of the scope, which takes longer than the query.
IN_SCOPE = "channel_id + 0 = ANY(%(scope)s::bigint[])"
_BY_AUTHOR = "author_id = ANY(%(authors)s::bigint[])"


@dataclass(frozen=True)
class Among:
    scope: Scope
    authors: frozenset[int] = frozenset()  # empty: anyone
    period: Period | None = None

    @property
    def ids(self) -> tuple[int, int]:
        return ids_in(self.period)

    @property
    def arguments(self) -> dict[str, Any]:
        first, last = self.ids
        return {"scope": self.scope.sql, "authors": list(self.authors), "first": first, "last": last}

    def where(self, id_column: str, by_author: str = _BY_AUTHOR, *, by_channel: bool = False) -> str:
        """A condition that takes `arguments`. With `by_channel`, an index on the channel may be used."""
        conditions = ["channel_id = ANY(%(scope)s::bigint[])" if by_channel else IN_SCOPE]
        if self.period:
            conditions.append(f"{id_column} BETWEEN %(first)s::bigint AND %(last)s::bigint")
        if self.authors:
            conditions.append(by_author)
        return " AND ".join(conditions)
