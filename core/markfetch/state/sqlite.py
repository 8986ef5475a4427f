"""A temporary SQLite file as the store that one machine's workers share."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from markfetch.errors import UnavailableError
from markfetch.settings import Settings

T = TypeVar("T")

# Noting every use would make each read a write, which only one worker can do at a time.
USE_PRECISION_SECONDS = 0.25

log = logging.getLogger(__name__)

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE cache (key TEXT PRIMARY KEY, expires REAL, used REAL, size INTEGER, value BLOB);
CREATE INDEX cache_by_use ON cache (used, size);
CREATE INDEX cache_by_expiry ON cache (expires);
CREATE TABLE turns (bucket TEXT, expires REAL);
CREATE INDEX turns_by_bucket ON turns (bucket, expires);
CREATE INDEX turns_by_expiry ON turns (expires);
CREATE TABLE leases (key TEXT PRIMARY KEY, holder TEXT, expires REAL);
"""


def create_file(path: Path) -> None:
    """Before the workers start. The file lasts only as long as they do."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_SCHEMA)


class SqliteStore:
    def __init__(self, settings: Settings, path: Path) -> None:
        self._cache = settings.cache
        self._database = sqlite3.connect(path, timeout=5, isolation_level="IMMEDIATE", check_same_thread=False)
        self._database.execute("PRAGMA synchronous = OFF")
        # A thread of its own: in the default pool, a look-up would queue behind extractions.
        self._thread = ThreadPoolExecutor(1, "markfetch-state")
        self._warn_at = 0.0

    async def read(self, key: str, first: int = 0) -> bytes:
        def work(database: sqlite3.Connection, now: float) -> bytes:
            rows = database.execute(
                "SELECT substr(value, 1, coalesce(?, size)), used FROM cache WHERE key = ? AND expires > ?",
                (first or None, key, now),
            ).fetchall()
            value, used = rows[0] if rows else (b"", None)
            if used is not None and used < now - USE_PRECISION_SECONDS:
                database.execute("UPDATE cache SET used = ? WHERE key = ?", (now, key))
            return bytes(value)

        return await self._transaction(work)

    async def write(self, key: str, value: bytes, ttl: float, *, kept: bool = False) -> None:
        def work(database: sqlite3.Connection, now: float) -> None:
            database.execute("DELETE FROM cache WHERE key = ? OR expires <= ?", (key, now))
            if len(value) > self._cache.max_bytes:
                return
            # A kept value has no time of use, which leaves it out of the limits and the purge.
            used = None if kept else now
            database.execute("INSERT INTO cache VALUES (?, ?, ?, ?, ?)", (key, now + ttl, used, len(value), value))
            [(count, size)] = database.execute("SELECT count(*), total(size) FROM cache WHERE used > 0")
            while count > self._cache.max_entries or size > self._cache.max_bytes:
                [(row, freed)] = database.execute("SELECT rowid, size FROM cache WHERE used > 0 ORDER BY used LIMIT 1")
                database.execute("DELETE FROM cache WHERE rowid = ?", (row,))
                count, size = count - 1, size - freed

        await self._transaction(work)

    async def purge(self) -> int:
        return await self._transaction(
            lambda database, now: database.execute("DELETE FROM cache WHERE used > 0 AND expires > ?", (now,)).rowcount
        )

    async def take_turn(self, bucket: str, limit: int, window: float) -> float:
        def work(database: sqlite3.Connection, now: float) -> float:
            database.execute("DELETE FROM turns WHERE expires <= ?", (now,))
            first = database.execute(
                "SELECT expires FROM turns WHERE bucket = ? ORDER BY expires DESC LIMIT 1 OFFSET ?", (bucket, limit - 1)
            ).fetchone()
            if first:
                return float(first[0]) - now
            database.execute("INSERT INTO turns VALUES (?, ?)", (bucket, now + window))
            return 0

        return await self._transaction(work)

    async def lease(self, key: str, holder: str, seconds: float) -> bool:
        def work(database: sqlite3.Connection, now: float) -> bool:
            database.execute("DELETE FROM leases WHERE expires <= ? OR (key = ? AND holder = ?)", (now, key, holder))
            return bool(
                database.execute("INSERT OR IGNORE INTO leases VALUES (?, ?, ?)", (key, holder, now + seconds)).rowcount
            )

        return await self._transaction(work)

    async def aclose(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._database.close)
        self._thread.shutdown()

    async def _transaction(self, work: Callable[[sqlite3.Connection, float], T]) -> T:
        def run() -> T:
            with self._database:
                return work(self._database, time.time())

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, run)
        except sqlite3.Error as error:
            if time.monotonic() >= self._warn_at:
                self._warn_at = time.monotonic() + 60
                log.warning("The workers' shared file failed, so each keeps its own cache and limits: %s", error)
            raise UnavailableError(
                f"The workers' shared file failed: {error}.", "Check the temporary folder."
            ) from None
