"""What is remembered between calls: cached values and rate limits."""

from contextlib import AbstractAsyncContextManager
from typing import Protocol, TypeVar

from markfetch.settings import Settings
from markfetch.state.memory import MemoryState

T = TypeVar("T")


class State(Protocol):
    """Values are frozen dataclasses, so a shared store can keep them as JSON."""

    async def get(self, key: str, kind: type[T]) -> T | None: ...

    async def set(self, key: str, value: object, ttl: float, size: int = 0) -> None:
        """`size` is about how many bytes the value takes."""

    async def purge(self) -> int:
        """Forget every cached value, but no rate limit. Returns how many there were."""

    async def take_turn(self, bucket: str, limit: int, window: float) -> float:
        """Count one request and return 0, if fewer than `limit` fall in the window; or else the seconds to wait."""

    def exclusive(self, key: str) -> AbstractAsyncContextManager[object]:
        """Held while a value is produced, so that other processes wait for it."""


def open_state(settings: Settings) -> State:
    return MemoryState(settings.cache.max_entries, settings.cache.max_bytes)
