"""What is remembered between calls: cached values, rate limits and snapshots."""

from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from markfetch.errors import SettingsError
from markfetch.installing import install_command
from markfetch.settings import Settings
from markfetch.state.memory import MemoryState
from markfetch.state.snapshots import Snapshots

if TYPE_CHECKING:
    from markfetch.state.redis import RedisStore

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


def open_state(settings: Settings, workers_file: Path | None = None) -> State:
    """Redis if it is configured, then the file that this machine's workers share, then memory.

    Each stands in for the one before it while that is unreachable.
    """

    def memory() -> MemoryState:
        return MemoryState(settings.cache.max_entries, settings.cache.max_bytes)

    state: State = memory()
    if not (workers_file or settings.state.redis_url):
        return state
    from markfetch.state.shared import SharedState

    if workers_file:
        from markfetch.state.sqlite import SqliteStore

        state = SharedState(SqliteStore(settings, workers_file), memory(), state)
    if settings.state.redis_url:
        state = SharedState(_open_redis(settings), memory(), state)
    return state


def open_snapshots(settings: Settings) -> Snapshots:
    if settings.state.redis_url:
        store = _open_redis(settings)
        from markfetch.state.snapshots_redis import RedisSnapshots

        return RedisSnapshots(store, settings.snapshots)
    from markfetch.state.snapshots_sqlite import SqliteSnapshots

    return SqliteSnapshots(settings.snapshots)


def _open_redis(settings: Settings) -> "RedisStore":
    """Nothing connects until it is used."""
    if find_spec("redis") is None:
        raise SettingsError(
            "state.redis_url is set, but the Redis client is not installed.",
            f"Run: {install_command('markfetch[redis]')}",
        )
    from markfetch.state.redis import RedisStore

    return RedisStore(settings)
