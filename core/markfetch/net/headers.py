"""Request headers from callers, plugins and settings."""

import re
from collections.abc import Mapping

from markfetch.errors import InvalidRequestError

_NAME = re.compile(r"[a-z0-9!#$%&'*+.^_`|~-]+")
# These describe the connection, not the request: a caller's value would misdirect or corrupt it.
_OURS = frozenset(
    [
        "host",
        "content-length",
        "transfer-encoding",
        "connection",
        "upgrade",
        "te",
        "accept-encoding",
        "proxy-authorization",
    ]
)


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    checked = {name.strip().lower(): value.strip() for name, value in headers.items()}
    for name, value in checked.items():
        if not _NAME.fullmatch(name):
            raise InvalidRequestError("A header name is not valid.", "Write each header as `Name: value`.")
        if name in _OURS:
            raise InvalidRequestError(f"The {name} header cannot be set.", "Leave it out.")
        if not (value.isascii() and value.replace("\t", "").isprintable()):
            raise InvalidRequestError(f"The value of the {name} header must be printable ASCII on one line.")
    return checked


def merge_headers(*layers: Mapping[str, str]) -> dict[str, str]:
    """Later layers win, except that cookies add up."""
    merged: dict[str, str] = {}
    cookies: dict[str, str] = {}
    for layer in layers:
        for name, value in layer.items():
            if name.lower() == "cookie":
                cookies |= {pair.partition("=")[0].strip(): pair.strip() for pair in value.split(";") if pair.strip()}
            else:
                merged[name.lower()] = value
    return merged | ({"cookie": "; ".join(cookies.values())} if cookies else {})
