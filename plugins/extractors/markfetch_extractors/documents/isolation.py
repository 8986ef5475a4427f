"""Runs a converter in a worker process, and the errors that converters share."""

from collections.abc import Callable
from typing import Any, TypeVar

from markfetch import TooLargeError, UnreadableError

T = TypeVar("T")


class HopelessError(UnreadableError):
    """No other extractor can do better with this file."""

    ends_cascade = True


def encrypted(kind: str) -> HopelessError:
    return HopelessError(f"This {kind} is encrypted and needs a password.", "Use a copy saved without one.")


def damaged(kind: str, cause: object) -> UnreadableError:
    return UnreadableError(
        f"This {kind} is damaged or truncated ({str(cause)[:200].rstrip('.')}).",
        "Download it again, or look for another copy.",
    )


def convert(isolated: Callable[..., Any], converter: Callable[..., T], *arguments: object) -> T:
    try:
        result: T = isolated(converter, *arguments)
    except TimeoutError as error:
        # The fall-backs are slower, and a second deadline would outlast the caller's patience.
        raise TooLargeError(f"Converting this file took too long: {error}.", "The limit is extract.timeout.") from error
    return result
