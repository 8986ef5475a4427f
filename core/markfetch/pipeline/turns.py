"""Threads take turns at converting HTML.

Python runs one at a time anyway. Left to compete, they hand over at each call into numpy or the parser, which can
double the CPU time of a page.
"""

import threading
from collections.abc import Callable
from typing import TypeVar

from markfetch.exchange import Response

T = TypeVar("T")

PATIENCE = 0.25
"""Seconds. After this a thread goes ahead, so that a huge page or a slow plugin does not hold up the rest."""

_turn = threading.RLock()


def in_turn(work: Callable[[Response], T], response: Response) -> T:
    """Other formats mostly wait for a worker process, so they need no turn."""
    has_turn = response.is_html and _turn.acquire(timeout=PATIENCE)
    try:
        return work(response)
    finally:
        if has_turn:
            _turn.release()
