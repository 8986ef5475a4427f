"""Caching with single flight: identical requests share one piece of work."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal, TypeVar

from markfetch.state import State

T = TypeVar("T")

CacheUse = Literal["hit", "miss", "bypass", "disabled"]


def key_of(kind: str, *parts: object) -> str:
    return f"{kind}:{sha256(ascii(parts).encode()).hexdigest()}"


@dataclass
class _Flight:
    task: asyncio.Task[Any]
    waiters: int = 0


class Memo:
    def __init__(self, state: State) -> None:
        self._state = state
        self._flights: dict[str, _Flight] = {}

    async def get(
        self, key: str, kind: type[T], produce: Callable[[], Awaitable[T]], ttl: float, size: Callable[[T], int]
    ) -> tuple[T, CacheUse]:
        """A failure is never kept. The work is cancelled when its last waiter is."""
        if ttl and (value := await self._state.get(key, kind)) is not None:
            return value, "hit"

        async def fill() -> tuple[T, CacheUse]:
            if not ttl:
                return await produce(), "disabled"
            async with self._state.exclusive(key):
                if (value := await self._state.get(key, kind)) is not None:
                    return value, "hit"
                value = await produce()
                await self._state.set(key, value, ttl, size(value))
                return value, "miss"

        flight = self._flights.get(key) or self._flights.setdefault(key, _Flight(asyncio.create_task(fill())))
        flight.waiters += 1
        try:
            result: tuple[T, CacheUse] = await asyncio.shield(flight.task)
            return result
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                del self._flights[key]
                flight.task.cancel()

    async def aclose(self) -> None:
        tasks = [flight.task for flight in self._flights.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
