"""Worker processes for code that may crash or hang.

They are plain subprocesses: `multiprocessing` would run the user's main script again on Windows and macOS.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from markfetch.errors import TooLargeError, UnavailableError, UnreadableError
from markfetch.workers.child import IDLE_SECONDS, OUT_OF_MEMORY, receive, send

T = TypeVar("T")

MEMORY_BYTES = 2 * 1024**3
# Allocators keep what a long job took, so its worker is replaced; beside such a job a new start costs little.
_LONG_JOB_SECONDS = 5
# The parent's import path comes first, because it may be how markfetch itself was found.
_START = "import sys; sys.path[:] = sys.argv[2:]; from markfetch.workers.child import serve; serve(int(sys.argv[1]))"


class _Worker:
    def __init__(self, memory: int) -> None:
        # Its own session or hidden console keeps it clear of the user's Ctrl-C.
        apart: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NO_WINDOW}
        self.path = list(sys.path)
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(memory), *map(str, self.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                **apart,
            )
        except OSError as error:
            raise UnavailableError(f"A worker process could not be started: {error}.") from error
        self.used = time.monotonic()
        self.end = weakref.finalize(self, _end, self.process, os.getpid())

    @property
    def usable(self) -> bool:
        # Well short of the time after which it leaves by itself, so that no job meets a worker on its way out.
        fresh = time.monotonic() - self.used < IDLE_SECONDS - 30
        return fresh and self.path == sys.path and self.process.poll() is None

    def exchange(self, job: bytes, timeout: float) -> bytes | None:
        """The answer, or None if the worker died. Pipes have no portable timeout, so a timer ends the process."""
        assert self.process.stdin and self.process.stdout
        timer = threading.Timer(timeout, self.process.kill)
        timer.daemon = True
        timer.start()
        try:
            send(self.process.stdin, job)
            return receive(self.process.stdout)
        except OSError:
            return None
        finally:
            timer.cancel()
            self.used = time.monotonic()


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


class Workers:
    """A pool that starts its processes on first need and keeps them for the next call."""

    def __init__(self, size: int | None = None, memory: int = MEMORY_BYTES) -> None:
        self._size = size or min(4, max(2, os.cpu_count() or 2))
        self._memory = memory
        self._begin()

    def _begin(self) -> None:
        self._owner = os.getpid()
        self._turns = threading.Semaphore(self._size)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    def call(self, function: Callable[..., T], *arguments: object, timeout: float) -> T:
        """What the function returns or raises. Past `timeout` seconds, TimeoutError."""
        if getattr(function, "__module__", None) == "__main__":
            raise TypeError("an isolated function must be in an importable module, not in the main script")
        job = pickle.dumps((function, arguments, timeout), pickle.HIGHEST_PROTOCOL)
        if self._owner != os.getpid():  # After a fork, the pipes are still the parent's.
            self._begin()
        if not self._turns.acquire(timeout=timeout):
            raise UnavailableError("Every worker process is busy.", "Try again shortly.")
        try:
            succeeded, value = pickle.loads(self._run(job, timeout))
        finally:
            self._turns.release()
        if not succeeded:
            raise value
        return cast("T", value)

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
            for worker in self._busy:
                worker.process.kill()
        for worker in idle:
            worker.end()

    def _run(self, job: bytes, timeout: float) -> bytes:
        worker, answer = self._take(), None
        started = time.monotonic()
        try:
            if (answer := worker.exchange(job, timeout)) is not None:
                return answer
        finally:
            keep = answer is not None and time.monotonic() - started < min(timeout, _LONG_JOB_SECONDS)
            with self._lock:
                self._busy.discard(worker)
                if keep:
                    self._idle.append(worker)
            if not keep:
                worker.end()
        # Timers can fire a clock tick early.
        if worker.used - started >= timeout - 0.02:
            raise TimeoutError(f"no answer in {timeout:g} seconds")
        cap = f"{self._memory // 1024**2:,} MB"
        if worker.process.returncode == OUT_OF_MEMORY:
            raise TooLargeError(f"The conversion needs more than the {cap} of memory that it may use.")
        raise UnreadableError(f"The converter crashed on this input, or needed more than {cap} of memory.")

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).usable:
                    break
                worker.end()
            else:
                worker = _Worker(self._memory)
            self._busy.add(worker)
            return worker
