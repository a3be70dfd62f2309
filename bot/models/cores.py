"""Shares the processor between questions and background work. Questions go first."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from bot.models.encoder import CORES

T = TypeVar("T")


class Cores:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(2 * CORES, "model")
        self._background = asyncio.Semaphore(CORES)
        self._quiet = asyncio.Event()
        self._quiet.set()
        self._questions = 0

    @contextmanager
    def question(self) -> Iterator[None]:
        """Holds back background work for the length of the block."""
        self._questions += 1
        self._quiet.clear()
        try:
            yield
        finally:
            self._questions -= 1
            if not self._questions:
                self._quiet.set()

    async def now(self, work: Callable[[], T]) -> T:
        with self.question():
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def later(self, work: Callable[[], T]) -> T:
        async with self._background:
            await self._quiet.wait()
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
