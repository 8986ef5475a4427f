"""Failures of an exchange, put in words that name the cause."""

import ssl

from markfetch.errors import FetchError


class RedirectLoopError(FetchError):
    pass


class AnswerError(FetchError):
    """The answer to one request was late, cut short or garbled. Others to the same site may do better."""


class NotListeningError(FetchError):
    """Nothing at this host and port takes the connection, or it does not speak TLS."""

    def __init__(self, message: str, hint: str, host: str) -> None:
        super().__init__(message, hint)
        self.host = host


def tls_failure(host: str, error: OSError) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = getattr(error, "verify_message", None) or str(error)
        return FetchError(
            f"The TLS certificate of {host} is not trusted: {cause.rstrip('.')}.",
            "For a corporate proxy or a private authority, set network.ca_file to its certificate.",
        )
    cause = getattr(error, "reason", None) or "the connection was closed"
    return NotListeningError(
        f"The TLS handshake with {host} failed: {cause}.", "If the site has no HTTPS, use http://.", host
    )
