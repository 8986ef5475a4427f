"""Several workers on one port."""

import multiprocessing
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any, cast

from uvicorn.config import STARTUP_FAILURE, Config
from uvicorn.supervisors import Multiprocess

from markfetch.doors.http.sockets import listen
from markfetch.errors import UnavailableError

START_WITHIN = 120


class _OwnListener:
    """Becomes a new socket on the same port in each worker that it is sent to.

    From one shared socket, the first worker to wake takes a whole burst of clients, and keeps them while the others
    idle. Linux deals connections out among separate sockets.
    """

    def __init__(self, shared: socket.socket) -> None:
        self._address = shared.getsockname()[:2]
        shared.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return listen, (*self._address, True)


class Supervisor(Multiprocess):
    def __init__(self, config: Config, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        super().__init__(
            config, [cast("socket.socket", _OwnListener(listener)) if sys.platform == "linux" else listener]
        )
        self._listener = listener
        self._on_ready = on_ready
        self._failed = False

    def run(self) -> None:
        super().run()
        if self._failed or any(worker.exitcode == STARTUP_FAILURE for worker in self.processes):
            raise UnavailableError("A worker failed to start.", "The log above says why.")

    def init_processes(self) -> None:
        super().init_processes()
        ready = all(worker.wait_until_ready(START_WITHIN) for worker in self.processes)
        self._failed = not ready and not self.signal_queue
        if ready:
            self._on_ready()
        else:
            self.should_exit.set()

    def terminate_all(self) -> None:
        super().terminate_all()
        # Or else new connections would wait in its queue until the last worker had finished.
        self._listener.close()

    def keep_subprocess_alive(self) -> None:
        from prometheus_client.multiprocess import mark_process_dead

        before = {worker.pid for worker in self.processes}
        super().keep_subprocess_alive()
        for pid in before - {worker.pid for worker in self.processes}:
            mark_process_dead(pid)  # type: ignore[no-untyped-call]


def stop_with_supervisor() -> None:
    """For a worker to call. Left behind by a supervisor that was killed, it would hold the port."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
