"""Makes a backend's results fit to show: web addresses only, each page once, and texts within their caps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from markfetch.escaping import one_line
from markfetch.net.urls import is_hash_route, without_tracking
from markfetch.searching import SearchResult

MAX_TITLE_CHARS = 200
MAX_URL_CHARS = 2000


def merged(results: Iterable[SearchResult]) -> list[SearchResult]:
    """A duplicate keeps the first one's place and the longer snippet."""
    pages: dict[object, SearchResult] = {}
    for result in results:
        if not (url := _web_address(result.url)):
            continue
        title = cut_at_word(one_line(result.title), MAX_TITLE_CHARS)
        result = replace(result, url=url, title=title, snippet=one_line(result.snippet))
        if first := pages.get(key := _identity(url)):
            result = SearchResult(
                first.title or result.title,
                url if url.startswith("https:") and first.url.startswith("http:") else first.url,
                max(first.snippet, result.snippet, key=len),
                {**result.extra, **first.extra},
            )
        pages[key] = result
    return list(pages.values())


def within_caps(snippets: Sequence[str], each: int, total: int) -> list[str]:
    """The total is shared evenly, so that the last result is described as well as the first."""
    lengths = sorted(min(len(snippet), each) for snippet in snippets)
    for index, length in enumerate(lengths):
        if length > (share := total // (len(lengths) - index)):
            each = share
            break
        total -= length
    return [cut_at_word(snippet, each) for snippet in snippets]


def cut_at_word(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    if limit < 2:
        return ""
    space = text.rfind(" ", limit * 2 // 3, limit)
    return text[: space if space > 0 else limit - 1].rstrip(" ,;:.…") + "…"


def _web_address(url: str) -> str | None:
    try:
        parts = urlsplit(url := url.strip())
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or len(url) > MAX_URL_CHARS:
        return None
    return parts._replace(query=without_tracking(parts.query)).geturl()


def _identity(url: str) -> object:
    parts = urlsplit(url)
    route = parts.fragment if is_hash_route(parts.fragment) else ""
    host = parts.netloc.lower().removeprefix("www.")
    return host, unquote(parts.path).rstrip("/"), tuple(sorted(parts.query.split("&"))), route
