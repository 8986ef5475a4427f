"""Caching with single flight: identical requests share one piece of work."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal, TypeVar

from markfetch.errors import MarkfetchError, RateLimitError, UnavailableError
from markfetch.state import State

T = TypeVar("T")

CacheUse = Literal["hit", "miss", "bypass", "disabled"]

# A failure this close to the deadline is put down to the deadline.
LAST_SECONDS = 2


def key_of(kind: str, *parts: object) -> str:
    return f"{kind}:{sha256(ascii(parts).encode()).hexdigest()}"


@dataclass(eq=False)
class _Flight:
    task: asyncio.Task[Any]
    deadline: float | None
    waiters: int = 0

    def lacked_time(self, error: MarkfetchError, deadline: float | None) -> bool:
        """Whether a caller with this deadline of its own might do better than the one who started the work."""
        if self.deadline is None or deadline is None or deadline <= self.deadline:
            return False
        return isinstance(error, RateLimitError) or time.monotonic() > self.deadline - LAST_SECONDS


class Memo:
    def __init__(self, state: State) -> None:
        self._state = state
        self._flights: dict[object, _Flight] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    async def get(
        self,
        key: str,
        kind: type[T],
        produce: Callable[[], Awaitable[T]],
        ttl: float,
        size: Callable[[T], int],
        *,
        fresh: bool = False,
        timeout: float | None = None,
        deadline: float | None = None,
        keep: Callable[[T], bool] = lambda _value: True,
    ) -> tuple[T, CacheUse]:
        """A failure is never kept, nor what `keep` refuses. The work is cancelled when its last waiter is.

        `timeout` and `deadline` are those that `produce` works to. No caller fails for another's lack of time.
        `fresh` does the work again, and replaces what is cached.
        """

        async def produce_and_keep() -> T:
            value = await produce()
            if ttl and keep(value):
                await self._state.set(key, value, ttl, size(value))
            return value

        if fresh:
            return await produce_and_keep(), "bypass"
        if ttl and (value := await self._state.get(key, kind)) is not None:
            return value, "hit"

        async def fill() -> tuple[T, CacheUse]:
            if not ttl:
                return await produce(), "disabled"
            async with self._state.exclusive(key):
                if (value := await self._state.get(key, kind)) is not None:
                    return value, "hit"
                return await produce_and_keep(), "miss"

        route = (key, timeout, deadline is None)
        while True:
            flight = self._flights.get(route)
            if flight is None or flight.task.done():
                flight = self._flights[route] = _Flight(asyncio.create_task(fill()), deadline)
                self._tasks.add(flight.task)
                flight.task.add_done_callback(self._landed)
            try:
                result: tuple[T, CacheUse] = await self._wait(route, flight)
                return result
            except MarkfetchError as error:
                if not flight.lacked_time(error, deadline):
                    raise

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _wait(self, route: object, flight: _Flight) -> Any:
        flight.waiters += 1
        try:
            await asyncio.wait([flight.task])  # Unlike a plain await, it does not pass a cancellation on.
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                flight.task.cancel()
                if self._flights.get(route) is flight:
                    del self._flights[route]
        if flight.task.cancelled():
            raise UnavailableError("markfetch was closed before the page arrived.")
        return flight.task.result()

    def _landed(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # Marks it as seen, in case every waiter has left.
