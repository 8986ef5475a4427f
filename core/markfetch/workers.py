"""Worker processes for code that may crash or hang."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Workers:
    def call(self, function: Callable[..., T], *arguments: object, timeout: float) -> T:
        raise NotImplementedError
