"""Failures of an exchange, put in words that name the cause."""

import ssl

from markfetch.errors import FetchError


class RedirectLoopError(FetchError):
    pass


def tls_failure(host: str, error: ssl.SSLError) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return FetchError(
            f"The TLS certificate of {host} is not trusted: {(error.verify_message or str(error)).rstrip('.')}.",
            "Behind a corporate proxy, set network.ca_file to its certificate.",
        )
    return FetchError(
        f"The TLS handshake with {host} failed: {error.reason}.", "If the site has no HTTPS, use http://."
    )
