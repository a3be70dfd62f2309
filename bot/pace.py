"""Keeping to a service's rate limit."""

import asyncio
import math
import time


class Pace:
    """Spreads calls evenly, after a burst of so many seconds' worth."""

    def __init__(self, calls_a_second: float, burst_seconds: float) -> None:
        self._gap, self._burst, self._next = 1 / calls_a_second, burst_seconds, -math.inf

    async def turn(self, patience: float = math.inf) -> None:
        """Raises TimeoutError at once, and takes no turn, if it is more than `patience` seconds away."""
        now = time.monotonic()
        turn = max(self._next, now - self._burst)
        if turn - now > patience:
            raise TimeoutError
        self._next = turn + self._gap
        await asyncio.sleep(turn - now)
