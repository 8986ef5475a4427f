"""Headers: those sent for callers, plugins and settings, and those received."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote_from_bytes

from markfetch.errors import InvalidRequestError

_NAME = re.compile(r"[a-z0-9!#$%&'*+.^_`|~-]+")
# These describe the connection, not the request: a caller's value would misdirect or corrupt it.
_OURS = frozenset(["host", "content-length", "transfer-encoding", "upgrade", "proxy-authorization"])
# These come along with headers copied from a browser, and leaving them out changes nothing for the caller.
_IGNORED = frozenset(["connection", "keep-alive", "proxy-connection", "te", "accept-encoding"])
_PRINTABLE = bytes(range(32, 127))


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    checked = {name.strip().lower(): value.strip() for name, value in headers.items()}
    for name, value in checked.items():
        if not _NAME.fullmatch(name):
            raise InvalidRequestError("A header name is not valid.", "Write each header as `Name: value`.")
        if name in _OURS:
            raise InvalidRequestError(f"The {name} header cannot be set.", "Leave it out.")
        if not (value.isascii() and value.replace("\t", "").isprintable()):
            raise InvalidRequestError(f"The value of the {name} header must be printable ASCII on one line.")
    return {name: value for name, value in checked.items() if name not in _IGNORED}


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


def received_headers(raw: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """Repeated headers are joined with commas, except those that can hold only one value."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in raw:
        name = raw_name.decode("latin-1").lower()
        if name == "location":
            # Whatever its encoding, the server gets back the bytes that it sent.
            headers.setdefault(name, quote_from_bytes(raw_value, _PRINTABLE))
            continue
        value = raw_value.decode(errors="replace")
        headers[name] = f"{headers[name]}, {value}" if name in headers and name != "content-type" else value
    return headers
