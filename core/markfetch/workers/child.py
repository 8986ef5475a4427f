"""The inside of a worker process: it takes pickled calls from its parent, one at a time."""

import faulthandler
import os
import pickle
import sys
import threading
import time
from queue import Empty, SimpleQueue
from typing import IO, NoReturn

IDLE_SECONDS = 300
OUT_OF_MEMORY = 86
"""The exit status of a worker that reached its cap."""


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None once the other side has gone."""
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if size and len(message) == size else None


def serve(memory: int) -> NoReturn:
    # Private copies of the pipes: a library that prints or reads must not reach them.
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, jobs), daemon=True).start()
    _cap_memory(memory)
    try:
        while True:
            send(answers, _answer(jobs.get(timeout=IDLE_SECONDS)))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except (Empty, OSError):
        os._exit(0)


def _listen(calls: IO[bytes], jobs: "SimpleQueue[bytes]") -> None:
    """The pipe closes however the parent ends, and this thread sees it even in the middle of a job."""
    try:
        while job := receive(calls):
            jobs.put(job)
            del job
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    finally:
        os._exit(0)


def _answer(job: bytes) -> bytes:
    try:
        function, arguments, timeout = pickle.loads(job)
        del job
        # Ends an orphan that is stuck in native code, where no Python thread can run.
        faulthandler.dump_traceback_later(timeout + 1, exit=True, file=1)
        return pickle.dumps((True, function(*arguments)), pickle.HIGHEST_PROTOCOL)
    except MemoryError:
        raise
    except BaseException as error:  # A Rust panic is not an Exception.
        return _failure(error)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _failure(error: BaseException) -> bytes:
    try:
        answer = pickle.dumps((False, error))
        if isinstance(pickle.loads(answer)[1], Exception):
            return answer
    except Exception:  # Not every library's errors survive pickling.
        pass
    return pickle.dumps((False, RuntimeError(f"{type(error).__name__}: {error}")))


def _cap_memory(limit: int) -> None:
    if sys.platform == "win32":
        _join_limited_job(limit)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "darwin":
            threading.Thread(target=_watch_memory, args=(limit,), daemon=True).start()
        elif not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] < limit:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


if sys.platform == "win32":

    def _join_limited_job(limit: int) -> None:
        import ctypes
        from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p

        class Basic(ctypes.Structure):  # JOBOBJECT_BASIC_LIMIT_INFORMATION
            _fields_ = (
                ("times", c_int64 * 2),
                ("flags", c_uint32),
                ("working_set", c_size_t * 2),
                ("processes", c_uint32),
                ("affinity", c_size_t),
                ("classes", c_uint32 * 2),
            )

        class Extended(ctypes.Structure):  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
            _fields_ = (("basic", Basic), ("io", c_uint64 * 6), ("process_memory", c_size_t), ("rest", c_size_t * 3))

        limit_process_memory, extended_information, this_process = 0x100, 9, c_void_p(-1)
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = c_void_p
        job = c_void_p(kernel.CreateJobObjectW(None, None))
        limits = Extended(basic=Basic(flags=limit_process_memory), process_memory=limit)
        kernel.SetInformationJobObject(job, extended_information, ctypes.byref(limits), ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, this_process)

else:

    def _watch_memory(limit: int) -> None:
        """macOS enforces no memory limit, so the worker watches its own peak, which is in bytes there."""
        import resource

        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < limit:
            time.sleep(0.2)
        os._exit(OUT_OF_MEMORY)
