"""Snapshots in one SQLite file, which several processes may share."""

import asyncio
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from markfetch.errors import UnavailableError
from markfetch.settings.reading import SnapshotsSettings
from markfetch.state.snapshots import Snapshot

T = TypeVar("T")

FORMAT = 1
FILE_NAME = "snapshots.sqlite3"
LOCK_WAIT_SECONDS = 5
PRUNE_EVERY_SECONDS = 3600

_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS snapshots (
    owner TEXT NOT NULL, key TEXT NOT NULL, taken_at REAL NOT NULL, method TEXT NOT NULL, text BLOB NOT NULL,
    PRIMARY KEY (owner, key)
);
CREATE INDEX IF NOT EXISTS snapshots_by_age ON snapshots (taken_at);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class _Write(NamedTuple):
    owner: str
    key: str
    snapshot: Snapshot
    replace: bool
    optional: bool


class SqliteSnapshots:
    def __init__(self, settings: SnapshotsSettings) -> None:
        self._path = Path(os.path.expanduser(settings.dir)) / FILE_NAME  # noqa: PTH111  (Path's raises with no home)
        self._max_age = settings.max_age_days * 86400
        self._max_bytes = settings.max_bytes
        # One thread owns the connection, and does the work in the order that it was asked for.
        self._thread = ThreadPoolExecutor(1, "markfetch-snapshots")
        self._connection: sqlite3.Connection | None = None
        self._pruned_at = 0.0
        self._waiting: list[_Write] = []
        self._waiting_lock = threading.Lock()
        self._next_commit: Future[list[_Write]] = Future()

    async def get(self, owner: str, key: str) -> Snapshot | None:
        def read(database: sqlite3.Connection) -> Snapshot | None:
            row = self._current(database, "text, taken_at, method", owner, key)
            return Snapshot(zlib.decompress(row[0]).decode(errors="surrogatepass"), row[1], row[2]) if row else None

        return await asyncio.wrap_future(self._thread.submit(self._guarded, read))

    async def put(
        self, owner: str, key: str, snapshot: Snapshot, *, replace: bool = True, optional: bool = False
    ) -> None:
        """A commit costs far more than a row, so those that arrive while the disk is busy share the next one."""
        with self._waiting_lock:
            if not self._waiting:
                self._next_commit = self._thread.submit(self._commit_waiting)
            self._waiting.append(write := _Write(owner, key, snapshot, replace, optional))
            commit = self._next_commit
        if write in await asyncio.shield(asyncio.wrap_future(commit)):
            raise UnavailableError(
                f"{self._path} has reached {self._max_bytes:,} bytes, so only web_diff adds pages to it.",
                "The limit is snapshots.max_bytes.",
            )

    async def aclose(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._disconnect))
        self._thread.shutdown()

    def _current(self, database: sqlite3.Connection, columns: str, owner: str, key: str) -> sqlite3.Row | None:
        query = f"SELECT {columns} FROM snapshots WHERE owner = ? AND key = ? AND taken_at >= ?"
        return next(iter(database.execute(query, (owner, key, time.time() - self._max_age)).fetchall()), None)

    def _commit_waiting(self) -> list[_Write]:
        with self._waiting_lock:
            writes, self._waiting = self._waiting, []
        return self._guarded(partial(self._write, writes))

    def _write(self, writes: list[_Write], database: sqlite3.Connection) -> list[_Write]:
        """Returns those for which there is no room."""

        def is_new(write: _Write) -> bool:
            return not self._current(database, "1", write.owner, write.key)

        if not (writes := [write for write in writes if write.replace or is_new(write)]):
            return []
        if (now := time.time()) > self._pruned_at + PRUNE_EVERY_SECONDS:
            database.execute("DELETE FROM snapshots WHERE taken_at < ?", (now - self._max_age,))
            self._pruned_at = now
        is_full = _size(database) >= self._max_bytes
        refused = [write for write in writes if is_full and write.optional and is_new(write)]
        rows = [
            (owner, key, snapshot.taken_at, snapshot.method, _packed(snapshot.text), replace, now - self._max_age)
            for owner, key, snapshot, replace, _ in (write for write in writes if write not in refused)
        ]
        with database:
            database.execute("BEGIN IMMEDIATE")
            # Another process may have written since the check above, so the statement decides again.
            database.executemany(
                "INSERT INTO snapshots VALUES (?, ?, ?, ?, ?) ON CONFLICT (owner, key) DO UPDATE SET"
                " taken_at = excluded.taken_at, method = excluded.method, text = excluded.text WHERE ? OR taken_at < ?",
                rows,
            )
        return refused

    def _guarded(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return work(self._connection or self._connect())
        except (sqlite3.Error, OSError, zlib.error) as error:
            self._disconnect()
            damaged = type(error) in (sqlite3.DatabaseError, zlib.error)
            raise UnavailableError(
                f"The snapshots in {self._path} cannot be used: {getattr(error, 'strerror', None) or error}.",
                "Delete the file to start again." if damaged else "Set SNAPSHOT_DIR to a writable folder with room.",
            ) from None

    def _connect(self) -> sqlite3.Connection:
        if not self._path.exists():
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._path.touch(0o600)  # SQLite gives its journal the same permissions.
        # The default rollback journal, unlike WAL, works on network folders and can be read from a read-only disk.
        self._connection = database = sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        [(found,)] = database.execute("PRAGMA user_version")
        if found > FORMAT:
            self._disconnect()
            raise UnavailableError(
                f"{self._path} is in snapshot format {found}, and this markfetch reads format {FORMAT}.",
                "Upgrade markfetch, or set SNAPSHOT_DIR to another folder.",
            )
        if not found:
            database.executescript(_SCHEMA)
        return database

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _size(database: sqlite3.Connection) -> int:
    [(size,)] = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return int(size)


def _packed(text: str) -> bytes:
    return zlib.compress(text.encode(errors="surrogatepass"), 1)
