"""Domain patterns, as used by `domain_overrides` and `Plugin.hosts`.

`x.com` and `.x.com` match the host and its subdomains. `amazon.*` has a wildcard. `x.com/docs/` needs that exact host
and that path prefix. Case and a leading `www.` are ignored, and only whole labels match.
"""

import re
from functools import lru_cache
from urllib.parse import urlsplit

# A final wildcard stands for a public suffix: `com`, `de`, `co.uk`. It must not swallow `amazon.example.org`.
_SUFFIX = r"(?:(?:com?|org|net|gov|edu|ac|ne|or)\.[a-z]{2}|[^.]+)"


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> tuple[re.Pattern[str], str]:
    host, slash, path = pattern.strip().partition("/")
    labels = host.lower().strip(".").removeprefix("www.").encode("idna").decode().split(".")
    parts = [re.escape(label).replace(r"\*", "[^.]*").replace(r"\?", "[^.]") for label in labels]
    if labels[-1] == "*":
        parts[-1] = _SUFFIX
    subdomains = r"(?:www\.)?" if slash else r"(?:.+\.)?"
    return re.compile(subdomains + r"\.".join(parts)), (slash + path).lower()


def matches(pattern: str, url: str) -> bool:
    host, path = _compile(pattern)
    parts = urlsplit(url)
    return bool(host.fullmatch((parts.hostname or "").rstrip("."))) and (parts.path or "/").lower().startswith(path)


def has_wildcard(pattern: str) -> bool:
    return any(mark in pattern.partition("/")[0] for mark in "*?")


def specificity(pattern: str) -> tuple[int, bool, int]:
    """Sorts the most particular pattern last."""
    host, _, path = pattern.partition("/")
    return len(path), not has_wildcard(pattern), len(host.strip("."))
