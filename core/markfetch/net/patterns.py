"""Domain patterns, as used by `domain_overrides` and `Plugin.hosts`.

`x.com` and `.x.com` match the host and its subdomains. `amazon.*` has a wildcard. `x.com/docs/` needs that exact host
and that path prefix. Case and a leading `www.` are ignored, and only whole labels and whole path segments match.
"""

import posixpath
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from urllib.parse import unquote, urlsplit

from markfetch.net.addresses import literal

_FORM = re.compile(
    r"(?:https?://)?(?:\[(?P<ipv6>[0-9a-f.]*:[0-9a-f:.]+)\]|\.?(?P<name>[^\s/:@#,.]+(?:\.[^\s/:@#,.]+)*)\.?)"
    r"(?::(?P<port>\d{1,5}))?(?P<path>/[^\s?#]*)?"
)
_WILDCARD = re.compile(r"[*?\[]")
# A final `*` stands for a public suffix: `com`, `de`, `co.uk`. It must not swallow `amazon.example.org`.
_TWO_LABEL_SUFFIX = re.compile(r"(?:com?|org|net|gov|edu|ac|ne|or)\.[a-z]{2}")


@dataclass(frozen=True)
class _Pattern:
    labels: tuple[str, ...]
    port: int | None
    path: str
    """Empty if the pattern is for a whole domain."""

    @cached_property
    def longest_plain_label(self) -> str:
        return max((label for label in self.labels if not _WILDCARD.search(label)), key=len, default="")


def matches(pattern: str, url: str) -> bool:
    wanted = _parse(pattern)
    # Every fetch is tried against every site plugin's patterns, and this rules nearly all of them out.
    if wanted.longest_plain_label not in url.lower():
        return False
    parts = urlsplit(url)
    return (
        _host_matches(wanted, (parts.hostname or "").rstrip("."))
        and wanted.port in (None, parts.port or (80 if parts.scheme == "http" else 443))
        and (not wanted.path or path_after(pattern, parts.path) is not None)
    )


def path_after(pattern: str, path: str) -> str | None:
    """What follows the pattern's path prefix, with no leading slash; None if `path` is not under it."""
    prefix = _segments(_parse(pattern).path)
    # A server resolves `/docs/../admin` to a place outside `/docs/`.
    resolved = posixpath.normpath(f"/{unquote(path).lower()}")
    if _segments(resolved)[: len(prefix)] != prefix:
        return None
    return "".join(path.lstrip("/").split("/", len(prefix))[len(prefix) :])


def check_pattern(pattern: str) -> None:
    """Raises ValueError for a pattern that could never match."""
    _parse(pattern)


def has_wildcard(pattern: str) -> bool:
    return any(map(_WILDCARD.search, _parse(pattern).labels))


def specificity(pattern: str) -> tuple[int, ...]:
    """Sorts the most particular pattern last."""
    parsed = _parse(pattern)
    exact_labels = sum(not _WILDCARD.search(label) for label in parsed.labels)
    return len(parsed.path), exact_labels, not has_wildcard(pattern), len(parsed.labels), parsed.port is not None


@lru_cache(maxsize=4096)
def _parse(pattern: str) -> _Pattern:
    if not (form := _FORM.fullmatch(pattern.strip().lower())):
        raise ValueError(f"{pattern!r} is not a pattern such as example.com, example.* or example.com/docs/")
    labels = form["ipv6"].split() if form["ipv6"] else [_ascii(label) for label in form["name"].split(".")]
    path = unquote(form["path"] or "").lower().removesuffix("*")
    return _Pattern(_without_www(labels), int(form["port"]) if form["port"] else None, path)


def _ascii(label: str) -> str:
    if label.isascii():
        return label
    import idna

    return idna.encode(label, uts46=True).decode()


def _without_www(labels: list[str]) -> tuple[str, ...]:
    """`www.com` is a site of its own, and must not turn into all of `com`."""
    return tuple(labels[1:] if labels[0] == "www" and len(labels) > 2 else labels)


def _host_matches(pattern: _Pattern, host: str) -> bool:
    wanted, labels = pattern.labels, _without_www(host.split("."))
    readings = [labels, tuple(host.split("."))] if wanted[0] == "*" else [labels]
    if wanted[-1] == "*" and _TWO_LABEL_SUFFIX.fullmatch(suffix := ".".join(labels[-2:])):
        readings.append((*labels[:-2], suffix))
    for reading in readings:
        subdomains = len(reading) - len(wanted)
        fits = subdomains >= 0 and all(map(fnmatchcase, reading[subdomains:], wanted))
        # An address has no subdomains.
        if fits and (not subdomains or (not pattern.path and (wanted == ("*",) or literal(host) is None))):
            return bool(host)
    return False


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]
