"""URLs as people type them, and their parts."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from markfetch.errors import InvalidRequestError
from markfetch.net.addresses import literal

MAX_LENGTH = 8192
_DEFAULT_PORTS = {"http": 80, "https": 443}
# A colon followed by digits is a port, as in `localhost:8000`. `https//` has only lost its colon.
_SCHEME = re.compile(r"(https?(?=//)|[a-z][a-z0-9+.-]*(?=:(?!\d+(?:[/?#]|$)))):?[/\\]*", re.IGNORECASE)
_NAME = re.compile(r"(?=.{1,254}$)(?:[a-z0-9_-]{1,63}\.)*(?!(?:\d+|0x[0-9a-f]*)\.?$)[a-z0-9_-]{1,63}\.?")
_LOGIN = re.compile(r"[^/?#]*@")
_TRACKING = re.compile(r"(?:utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id)=")
_PADDING = " \u00a0\u200b\u200e\u200f\u202a\u202c\ufeff\u3000"
_HINT = "Give a full address, such as https://example.com/page."


@lru_cache(maxsize=64)  # Each layer of a call asks again.
def normalise(typed: str) -> str:
    """An absolute http(s) URL with an ASCII host, or InvalidRequestError."""
    text = _unwrapped(typed)
    if len(text) > MAX_LENGTH:
        raise InvalidRequestError(f"The URL is longer than {MAX_LENGTH:,} characters.")
    named = _SCHEME.match(text)
    scheme = named[1].lower() if named else "https"
    if scheme not in _DEFAULT_PORTS:
        raise InvalidRequestError(f"Only http and https URLs can be fetched, not {scheme[:20]}:.", _HINT)
    rest = text[named.end() :].lstrip() if named else text.removeprefix("//")
    # Browsers end the host at a backslash; reading it any other way would fetch a different site.
    rest = re.sub(r"^[^?#]*", lambda start: start[0].replace("\\", "/"), rest, count=1)
    if _LOGIN.match(rest):
        raise InvalidRequestError(
            "The URL holds a user name or password.", "Leave it out, and pass an Authorization header in `headers`."
        )
    try:
        parts = urlsplit(f"{scheme}://{rest}")
        host, port = _canonical_host((parts.hostname or "").rstrip()), parts.port
        text.encode()
        if port == 0 or re.search(r"[\x00-\x1f\x7f]", text):
            raise ValueError(text)
    except ValueError:
        raise InvalidRequestError("This is not a valid URL.", _HINT) from None
    netloc = host if port in (None, _DEFAULT_PORTS[scheme]) else f"{host}:{port}"
    url = parts._replace(netloc=netloc, path=_without_dot_segments(parts.path or "/")).geturl()
    return url.replace(" ", "%20")


def lacks_scheme(typed: str) -> bool:
    """Whether `normalise` has to guess at https."""
    return not _SCHEME.match(_unwrapped(typed))


def _unwrapped(typed: str) -> str:
    text = re.sub(r"[\t\r\n]", "", typed).strip(_PADDING)
    return text[1:-1].strip(_PADDING) if text[:1] + text[-1:] in ("<>", '""', "''", "``", "“”") else text


def _canonical_host(host: str) -> str:
    """One spelling for each host, so that the guard, the cache and the rate limit all see the same."""
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode()
    if "%" not in host and (address := literal(host)):
        return f"[{address}]" if address.version == 6 else str(address)
    if not _NAME.fullmatch(host):
        raise ValueError(host)
    return host


def _without_dot_segments(path: str) -> str:
    """robots.txt and domain overrides must judge the path that the server will see."""
    if "/." not in path and "/%2" not in path:
        return path
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if (plain := unquote(segment)) == "..":
            del kept[-1:]
        elif plain != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if plain in (".", "..") else kept)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def may_share_credentials(given_for: str, url: str) -> bool:
    """The same origin, or the same host after its move from http to https."""
    first, second = origin(given_for), origin(url)
    return second in (first, first.replace("http:", "https:", 1))


def site_of(url: str) -> str:
    """The name by which a site is known, and under which its requests are counted."""
    return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.")


def is_hash_route(fragment: str) -> bool:
    """`#/x` and `#!/x` name a page of their own."""
    return fragment.startswith(("/", "!"))


def without_fragment(url: str) -> str:
    """A hash route stays."""
    page, _, fragment = url.partition("#")
    return url if is_hash_route(fragment) else page


def without_tracking(query: str) -> str:
    return "&".join(pair for pair in query.split("&") if not _TRACKING.match(pair))
