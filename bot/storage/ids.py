"""Many ids as one query argument."""

import struct
from collections.abc import Iterable

import numpy as np
import psycopg
from psycopg.abc import AdaptContext
from psycopg.adapt import Dumper
from psycopg.pq import Format

# For messages. If Postgres 18 can see that the list is long, it skips through every channel's index entries instead.
BY_IDS = "id = ANY((SELECT %s::bigint[])::bigint[])"
_BIGINT = psycopg.adapters.types["int8"]
_ELEMENT = np.dtype([("size", ">i4"), ("id", ">i8")])


class Ids:
    """A `bigint[]`, packed once. psycopg takes a millisecond to pack a list of a thousand, for every query."""

    def __init__(self, ids: Iterable[int]) -> None:
        values = np.fromiter(ids, np.int64)
        elements = np.empty(len(values), _ELEMENT)
        elements["size"], elements["id"] = 8, values
        self.packed = struct.pack(">5i", 1, 0, _BIGINT.oid, len(values), 1) + elements.tobytes()


class _IdsDumper(Dumper):
    format = Format.BINARY

    def __init__(self, cls: type, context: AdaptContext | None = None) -> None:
        super().__init__(cls, context)
        self.oid = _BIGINT.array_oid  # on the class, it would make this the dumper for every bigint[]

    def dump(self, obj: Ids) -> bytes:
        return obj.packed


psycopg.adapters.register_dumper(Ids, _IdsDumper)
