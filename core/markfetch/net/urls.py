"""URLs as people type them, and their parts."""

import re
from urllib.parse import urlsplit

from markfetch.errors import InvalidRequestError

MAX_LENGTH = 8192
_DEFAULT_PORTS = {"http": 80, "https": 443}
# A colon followed by digits is a port, as in `localhost:8000`.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))[/\\]*", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_](?:[a-z0-9_.-]{0,252})|[0-9a-f:.]+")
_HINT = "Give a full address, such as https://example.com/page."


def normalise(typed: str) -> str:
    """An absolute http(s) URL with an ASCII host, or InvalidRequestError."""
    text = re.sub(r"[\t\r\n]", "", typed).strip(" \u00a0\u200b\ufeff\u3000")
    if text[:1] + text[-1:] in ("<>", '""', "''"):
        text = text[1:-1].strip()
    if len(text) > MAX_LENGTH:
        raise InvalidRequestError(f"The URL is longer than {MAX_LENGTH:,} characters.")
    named = _SCHEME.match(text)
    scheme = named[1].lower() if named else "https"
    if scheme not in _DEFAULT_PORTS:
        raise InvalidRequestError(f"Only http and https URLs can be fetched, not {scheme}:.", _HINT)
    rest = text[named.end() :].lstrip() if named else text.removeprefix("//")
    # Browsers end the host at a backslash; reading it any other way would fetch a different site.
    rest = re.sub(r"^[^?#]*", lambda start: start[0].replace("\\", "/"), rest, count=1)
    try:
        parts = urlsplit(f"{scheme}://{rest}")
        host, port = _ascii_host((parts.hostname or "").rstrip()), parts.port
        text.encode()
    except ValueError:
        host = ""
    if not _HOST.fullmatch(host) or re.search(r"[\x00-\x1f\x7f]", text):
        raise InvalidRequestError("This is not a valid URL.", _HINT)
    if parts.username or parts.password:
        raise InvalidRequestError("The URL holds a user name or password.", "Send an Authorization header instead.")
    netloc = (f"[{host}]" if ":" in host else host) + ("" if port in (None, _DEFAULT_PORTS[scheme]) else f":{port}")
    return parts._replace(netloc=netloc, path=parts.path or "/").geturl().replace(" ", "%20")


def _ascii_host(host: str) -> str:
    if host.isascii():
        return host
    import idna

    return idna.encode(host, uts46=True).decode()


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def without_fragment(url: str) -> str:
    """A hash route (`#/x`, `#!/x`) names a page of its own, so it stays."""
    page, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else page
