"""A time limit that can be stopped while its owner waits for something with a budget of its own."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager


class Stopwatch:
    def __init__(self, seconds: float) -> None:
        self._left = seconds
        self._limit: asyncio.Timeout | None = None
        self._pauses = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Raises TimeoutError when the seconds are used up."""
        self._loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(self._left) as self._limit:
                yield
        finally:
            self._limit = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Pauses may overlap. One on another event loop, such as a browser's, does nothing."""
        if self._limit is None or asyncio.get_running_loop() is not self._loop:
            yield
            return
        if not self._limit.expired() and (due := self._limit.when()) is not None:
            self._left = due - self._loop.time()
            self._limit.reschedule(None)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if self._limit and not self._pauses and not self._limit.expired():
                self._limit.reschedule(self._loop.time() + self._left)
