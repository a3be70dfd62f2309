"""Finds messages by their meaning: a scan of short signatures, then the true distance for the nearest."""

from functools import cache
from hashlib import shake_128

import numpy as np
from pgvector import HalfVector

from bot.models.encoder import Floats
from bot.storage.database import Database
from cogs.corpus.search.among import Among
from cogs.corpus.search.effort import Effort

_BITS = 768


@cache
def _planes(dimensions: int) -> Floats:
    """Fixed, evenly spread planes. Signatures are stored, so these may never change."""
    noise = np.frombuffer(shake_128(b"earshot").digest(_BITS * dimensions), np.uint8).reshape(_BITS, dimensions)
    left, _, right = np.linalg.svd(noise - 127.5, full_matrices=False)
    return np.asarray(left @ right, np.float32)


def signatures(vectors: Floats) -> list[bytes]:
    """Which side of each plane each vector is on, as a Postgres `bit` in binary form."""
    sides = np.packbits(vectors @ _planes(vectors.shape[1]).T > 0, axis=1)
    return [_BITS.to_bytes(4) + row.tobytes() for row in sides]


def half(vector: Floats) -> bytes:
    """As a Postgres `halfvec` in binary form."""
    return bytes(HalfVector(vector).to_binary())


class Meaning:
    def __init__(self, db: Database, effort: Effort) -> None:
        self._db, self._effort = db, effort

    async def nearest(self, among: Among, vector: Floats, count: int, archived: int) -> list[int]:
        """`archived` counts the messages in scope."""
        # The graph loses results when a filter rejects most of what it visits, so a narrow search scans instead.
        scan = among.authors or among.period or archived <= self._effort.scanned
        distance = f"(signature <~> %(signature)s::bit({_BITS}))" + " + 0" * bool(scan)  # no index orders by a sum
        where = among.where(
            "message_id", by_channel=bool(scan) and not among.authors and archived <= self._effort.scanned
        )
        query = f"""
            SELECT message_id FROM vectors WHERE message_id = ANY(ARRAY(
                SELECT message_id FROM vectors WHERE {where} ORDER BY {distance} LIMIT %(rescored)s
            )) AND vector_dims(embedding) = %(dimensions)s  -- a remote model may once have given another size
            ORDER BY embedding <#> %(vector)b::real[]::halfvec, message_id DESC LIMIT %(count)s
        """
        [signature] = signatures(vector[None])
        arguments = {
            "signature": f"x{signature[4:].hex()}",
            "vector": vector.tolist(),
            "dimensions": len(vector),
            "rescored": self._effort.rescored,
        }
        return await self._db.column(query, {**among.arguments, **arguments, "count": count})
