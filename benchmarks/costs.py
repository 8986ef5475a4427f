"""What a piece of work costs: time on the clock, and the CPU time of a process with its children."""

import time
from collections.abc import Awaitable
from typing import NamedTuple, TypeVar

import psutil

T = TypeVar("T")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def cpu_seconds(process: psutil.Process | None = None) -> float:
    """This process by default, and its children, living or ended. The clock ticks every 10 ms: only sums are exact."""
    process = process or psutil.Process()
    return float(sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True))))


async def timed(process: psutil.Process, work: Awaitable[T]) -> tuple[T, Cost]:
    cpu, started = cpu_seconds(process), time.perf_counter()
    result = await work
    return result, Cost(time.perf_counter() - started, cpu_seconds(process) - cpu)
