"""Expected failures. Each says what happened and, in `hint`, what to do next."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from markfetch.document import Attempt
    from markfetch.exchange import Response


class MarkfetchError(Exception):
    """The base of every error that markfetch raises on purpose."""

    ends_cascade: ClassVar[bool] = False
    """Whether the next plugin must not be tried."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.attempts: tuple[Attempt, ...] = ()

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class SettingsError(MarkfetchError):
    """A bad value or unknown key in the settings."""

    ends_cascade = True


class InvalidRequestError(MarkfetchError):
    """The caller's arguments cannot work: a bad URL, an unknown engine, a selector that matches nothing."""

    ends_cascade = True


class PolicyError(MarkfetchError):
    """Refused by us: a private address, robots.txt, a compliance rule."""

    ends_cascade = True


class RateLimitError(PolicyError):
    """The wait for the site's turn is longer than the call may take."""

    def __init__(self, message: str, hint: str = "", retry_after: float = 0) -> None:
        super().__init__(message, hint)
        self.retry_after = retry_after


class TooLargeError(MarkfetchError):
    """The input is past a stated limit."""

    ends_cascade = True


class FetchError(MarkfetchError):
    """The exchange failed: DNS, TLS, a timeout, a body cut short."""


class StatusError(FetchError):
    """The server answered with an error status."""

    def __init__(self, message: str, hint: str, response: Response) -> None:
        super().__init__(message, hint)
        self.response = response


class BlockedError(FetchError):
    """A bot wall answered in place of the page."""

    def __init__(self, message: str, hint: str = "", reason: str = "") -> None:
        super().__init__(message, hint)
        self.reason = reason


class UnreadableError(MarkfetchError):
    """The bytes cannot be turned into text: binary, encrypted, damaged."""


class UnavailableError(MarkfetchError):
    """What the call needs is not installed, not configured or not reachable."""


def internal_error(crash: Exception) -> MarkfetchError:
    """Only its type is shown: its own text may quote a secret."""
    return MarkfetchError(f"Internal error ({type(crash).__name__}).", "See the log.")
