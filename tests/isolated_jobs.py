"""Functions for the tests to run in a worker."""

import ctypes
import os
import sys
import time
from pathlib import Path

from markfetch import UnreadableError


class TwoPartError(Exception):
    """Cannot be unpickled."""

    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def chatter():
    print("noise")
    os.write(1, b"more noise")
    return sys.stdin.read()


def refuse():
    raise UnreadableError("No.", "Try another.")


def fail_oddly():
    raise TwoPartError("two", "parts")


def crash(*_):
    os.abort()


def hoard(size):
    kept = b"x" * size
    time.sleep(1)  # Where memory is watched rather than capped, this gives the watcher its turn.
    return len(kept)


def wait(started, hold_interpreter=False):
    Path(started).write_text(str(os.getpid()), encoding="utf-8")
    (ctypes.PyDLL(None).sleep if hold_interpreter else time.sleep)(120)
