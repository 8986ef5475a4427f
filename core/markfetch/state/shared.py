"""State that several processes share, kept in a store as versioned JSON."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from markfetch.errors import UnavailableError
from markfetch.state import State
from markfetch.state.memory import KEPT_PREFIX, MemoryState
from markfetch.version import __version__

T = TypeVar("T")

FORMAT = 1
STAMP_BYTES = 16
LEASE_SECONDS = 5.0
# The store and the fallback note each turn a moment apart.
CLOCK_SLACK_SECONDS = 1
# How long a decoded value is kept beside the store. Its stamp is checked on each use, so this only frees memory.
COPY_SECONDS = 600

log = logging.getLogger(__name__)


class Store(Protocol):
    """Bytes with a time to live. Each method raises UnavailableError if the store cannot be reached."""

    async def read(self, key: str, first: int = 0) -> bytes:
        """The value, or just its `first` bytes. Empty if there is none."""

    async def write(self, key: str, value: bytes, ttl: float, *, kept: bool = False) -> None:
        """Past the cache's limits, the values least recently used make room. One that is `kept` only expires."""

    async def purge(self) -> int: ...

    async def take_turn(self, bucket: str, limit: int, window: float) -> float: ...

    async def lease(self, key: str, holder: str, seconds: float) -> bool:
        """Take or renew a lock, unless another holder has it. Zero seconds releases it."""

    async def aclose(self) -> None: ...


@dataclass(frozen=True)
class _Copy:
    stamp: bytes
    value: object


class SharedState:
    """While the store is unreachable, `fallback` stands in for it."""

    def __init__(self, store: Store, copies: MemoryState, fallback: State) -> None:
        self.store = store
        # Decoded values keep what they have worked out: parsed robots.txt rules, a document's index.
        self._copies = copies
        self._fallback = fallback
        self._fallback_holds_until = 0.0
        self._codecs: dict[type, TypeAdapter[Any]] = {}

    async def get(self, key: str, kind: type[T]) -> T | None:
        copy = await self._copies.get(key, _Copy)
        try:
            if copy and await self.store.read(_versioned(key), STAMP_BYTES) == copy.stamp:
                return copy.value if isinstance(copy.value, kind) else None
            stored = await self.store.read(_versioned(key))
        except UnavailableError:
            return await self._fallback.get(key, kind)
        if not stored:
            # A store that is full still answers, but what it refused is in the fallback.
            return await self._fallback.get(key, kind) if time.monotonic() < self._fallback_holds_until else None
        try:
            value: T = self._codec(kind).validate_json(stored[STAMP_BYTES:])[0]
        except ValidationError:
            log.warning("A stored %s cannot be read, so it will be made again.", kind.__name__)
            return None
        await self._copies.set(key, _Copy(stored[:STAMP_BYTES], value), COPY_SECONDS, 2 * len(stored))
        return value

    async def set(self, key: str, value: object, ttl: float, size: int = 0) -> None:
        stamp = secrets.token_hex(STAMP_BYTES // 2).encode()
        try:
            encoded = self._codec(type(value)).dump_json((value,))
        except ValueError:  # Half of a surrogate pair, which JSON in UTF-8 cannot hold.
            log.warning("A %s cannot be written as JSON, so it is not cached.", type(value).__name__)
            return
        try:
            await self.store.write(_versioned(key), stamp + encoded, ttl, kept=key.startswith(KEPT_PREFIX))
        except UnavailableError:
            await self._fallback.set(key, value, ttl, size)
            self._fallback_holds_until = max(self._fallback_holds_until, time.monotonic() + ttl)
        else:
            await self._copies.set(key, _Copy(stamp, value), min(ttl, COPY_SECONDS), size)

    async def purge(self) -> int:
        """Raises if the store is unreachable, because its values would come back with it."""
        await self._copies.purge()
        return await self._fallback.purge() + await self.store.purge()

    async def take_turn(self, bucket: str, limit: int, window: float) -> float:
        try:
            if wait := await self.store.take_turn(bucket, limit, window):
                return wait
        except UnavailableError:
            return await self._fallback.take_turn(bucket, limit, window)
        # Counted here as well, so that neither losing the store nor getting it back empty allows a second burst.
        wait = await self._fallback.take_turn(bucket, limit, window)
        return wait if wait > CLOCK_SLACK_SECONDS else 0

    @asynccontextmanager
    async def exclusive(self, key: str) -> AsyncIterator[None]:
        """A short lease that is renewed, so a holder that dies delays the others by seconds only."""
        holder = secrets.token_hex(8)
        pause = 0.01
        with suppress(UnavailableError):
            while not await self.store.lease(key, holder, LEASE_SECONDS):  # noqa: ASYNC110  (another process has it)
                await asyncio.sleep(pause := min(1.5 * pause, 0.2))
        renewing = asyncio.create_task(self._renew(key, holder))
        try:
            yield
        finally:
            renewing.cancel()
            with suppress(UnavailableError):
                await self.store.lease(key, holder, 0)

    async def aclose(self) -> None:
        await self.store.aclose()
        if isinstance(self._fallback, SharedState):
            await self._fallback.aclose()

    async def _renew(self, key: str, holder: str) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 3)
            with suppress(UnavailableError):
                await self.store.lease(key, holder, LEASE_SECONDS)

    def _codec(self, kind: type) -> TypeAdapter[Any]:
        if kind not in self._codecs:
            # A dataclass takes no configuration of its own, but inherits that of a tuple around it.
            config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")
            self._codecs[kind] = TypeAdapter(tuple[kind], config=config)  # type: ignore[valid-type]
        return self._codecs[kind]


def _versioned(key: str) -> str:
    """During a rolling upgrade, releases share rate limits and snapshots but not each other's cached values."""
    return f"{FORMAT}:{__version__}:{key}"
