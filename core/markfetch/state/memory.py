"""State within one process."""

import time
from collections import deque
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import NamedTuple, TypeVar

from cachetools import TLRUCache

T = TypeVar("T")

MAX_BUCKETS = 10_000
KEPT_PREFIX = "cooldown:"
"""Keys that start so are promises to a site, and not cache: neither a purge nor a flood of pages removes them."""


class _Entry(NamedTuple):
    value: object
    ttl: float
    size: int


class _Bucket(NamedTuple):
    turns: deque[float]
    window: float


class MemoryState:
    def __init__(self, max_entries: int, max_bytes: int) -> None:
        self._max_entries = max_entries
        self._values: TLRUCache[str, _Entry] = TLRUCache(
            max_bytes, lambda _key, entry, now: now + entry.ttl, getsizeof=lambda entry: entry.size
        )
        self._kept: TLRUCache[str, _Entry] = TLRUCache(MAX_BUCKETS, lambda _key, entry, now: now + entry.ttl)
        self._buckets: TLRUCache[str, _Bucket] = TLRUCache(MAX_BUCKETS, lambda _key, bucket, now: now + bucket.window)

    async def get(self, key: str, kind: type[T]) -> T | None:
        entry = (self._kept if key.startswith(KEPT_PREFIX) else self._values).get(key)
        return entry.value if entry and isinstance(entry.value, kind) else None

    async def set(self, key: str, value: object, ttl: float, size: int = 0) -> None:
        store = self._kept if key.startswith(KEPT_PREFIX) else self._values
        store.pop(key, None)  # The old value must go even when the new one cannot be kept.
        if store is self._kept or size <= store.maxsize:
            store[key] = _Entry(value, ttl, size)
        while len(self._values) > self._max_entries:
            self._values.popitem()

    async def purge(self) -> int:
        count = len(self._values)
        self._values.clear()
        return count

    async def take_turn(self, bucket: str, limit: int, window: float) -> float:
        now = time.monotonic()
        turns = self._buckets.get(bucket, _Bucket(deque(maxlen=limit), window)).turns
        if len(turns) >= limit and turns[0] + window > now:
            return turns[0] + window - now
        turns.append(now)
        self._buckets[bucket] = _Bucket(turns, window)
        return 0

    def exclusive(self, key: str) -> AbstractAsyncContextManager[object]:
        return nullcontext()
