"""Settings for a process that is markfetch's own. The library leaves these to the program that imports it."""

import atexit
import gc
import os
import sys

_M_ARENA_MAX = -8


def tune_process() -> None:
    # httpx imports its own command line, and rich with it, when it can: a third of its import time.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # numpy would start a spinning thread for each core, and our products are too small to share out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make objects that last, and extraction ones that counting frees, so the collector need seldom look.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":
        import ctypes

        # glibc gives each thread a heap, and each heap stays as large as the largest page that it has seen.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)
