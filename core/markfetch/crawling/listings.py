"""The lists of pages that a site publishes: llms.txt and sitemaps."""

import asyncio
import html
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urljoin, urlsplit

from markfetch.crawling.scope import Scope
from markfetch.errors import InvalidRequestError, MarkfetchError, PolicyError, RateLimitError, TooLargeError
from markfetch.exchange import Request, Response
from markfetch.host import Host
from markfetch.net.urls import normalise
from markfetch.policy.robots import robots_for
from markfetch.reading.links import short_name
from markfetch.reading.structure import LINK, heading_text
from markfetch.state.memo import key_of

_LISTED = re.compile(rf"{LINK.pattern}(?::[ \t]*(.*))?")
_SITEMAP_LINE = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_SITEMAP_ROOT = re.compile(r"<([\w-]+:)?(urlset|sitemapindex)\b")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    url: str
    title: str = ""
    summary: str = ""


@dataclass(frozen=True)
class Listing:
    """What one file says."""

    entries: tuple[Entry, ...] = ()
    sitemaps: tuple[str, ...] = ()


class Listings:
    def __init__(self, host: Host, request: Request, scope: Scope, max_sitemaps: int) -> None:
        self._host = host
        self._request = request
        self._scope = scope
        self._max_sitemaps = max_sitemaps
        self.entries: list[Entry] = []
        self.sources: dict[str, None] = {}
        self.notes: list[str] = []

    async def gather(self, sitemap: str | None = None) -> None:
        """Fills `entries` as it goes, so that what was found stays if the time runs out."""
        folders = dict.fromkeys([self._scope.url, f"{self._scope.origin}/"])
        if sitemap is None:
            for folder in folders:
                if self._take("llms.txt", await self._read(f"{folder}llms.txt")):
                    break
        declared = [sitemap] if sitemap else await self._declared()
        waiting = self._by_promise(declared)
        guesses = [f"{folder}sitemap.xml" for folder in folders if not declared or folder != f"{self._scope.origin}/"]
        seen: set[str] = set()
        while waiting or (guesses and "sitemap" not in self.sources):
            if len(seen) >= self._max_sitemaps or len(self.entries) > self._host.settings.crawl.max_urls:
                if unread := len(set(waiting) - seen):
                    self.notes.append(f"{unread} more of the site's sitemaps were not read.")
                return
            if (url := (waiting or guesses).pop(0)) not in seen:
                seen.add(url)
                listing = await self._read(url)
                self._take("sitemap", listing)
                waiting = self._by_promise([*waiting, *listing.sitemaps])

    def _take(self, source: str, listing: Listing) -> bool:
        if listing.entries:
            self.entries += listing.entries
            self.sources[source] = None
        return bool(listing.entries)

    def _by_promise(self, sitemaps: list[str]) -> list[str]:
        """A large site splits its sitemap by area, so those that name the crawl's folder come first."""
        steps = [step for step in self._scope.folder.lower().split("/") if step]
        return sorted(sitemaps, key=lambda url: -sum(step in urlsplit(url).path.lower() for step in steps))

    async def _declared(self) -> list[str]:
        with suppress(MarkfetchError):
            robots = await robots_for(self._host, self._scope.url)
            return list(_addresses(self._scope.url, _SITEMAP_LINE.findall(robots.text)))
        return []

    async def _read(self, url: str) -> Listing:
        host, request = self._host, self._request

        async def download() -> Listing:
            response = await host.download(url, request)
            if 400 <= response.status < 500 and response.status != 429:
                return Listing()
            limit = host.settings.extract.max_response_bytes
            return await asyncio.to_thread(_parse, response.raise_for_status(), url, self._scope, limit)

        key = key_of("listing", url, self._scope, request.respect_robots, request.headers)
        ttl = 0 if request.fresh or request.headers else host.settings.cache.ttl(host.settings.cache.extract)
        try:
            return (await host.memo.get(key, Listing, download, ttl, lambda each: 300 * len(each.entries)))[0]
        except RateLimitError:
            raise
        except MarkfetchError as error:
            if not isinstance(error, PolicyError):
                self.notes.append(f"{url[:150]} was not read: {error.message}")
            return Listing()


def _parse(response: Response, asked: str, scope: Scope, limit: int) -> Listing:
    if response.body.startswith(b"\x1f\x8b"):
        response = replace(response, body=_gunzip(response.body, limit), headers={})
    text = response.text
    if root := _SITEMAP_ROOT.search(text, 0, 4096):
        # Not an XML parser: real sitemaps hold bare ampersands, and entities are no danger to a pattern.
        location = rf"<{re.escape(root[1] or '')}loc>\s*+(?:<!\[CDATA\[([^<\]]*+)|([^<]*+))"
        written = (raw or _unescape(plain) for raw, plain in re.findall(location, _COMMENT.sub("", text)))
        found = _addresses(response.url, written)
        if root[2] == "sitemapindex":
            return Listing(sitemaps=tuple(found))
        entries: Iterator[Entry] = map(Entry, found)
    elif text.lstrip().startswith("<"):  # Many sites answer any address with their home page.
        return Listing()
    elif asked.endswith("llms.txt"):
        entries = (
            Entry(url, short_name(heading_text(title)), summary[:300])
            for title, target, summary in _LISTED.findall(text)
            for url in _addresses(response.url, target.strip("<> ").split(' "')[:1])
        )
    else:
        entries = map(Entry, _addresses(response.url, re.findall(r"^https?://\S+", text, re.MULTILINE)))
    return Listing(tuple(Entry(url, each.title, each.summary) for each in entries if (url := scope.admit(each.url))))


def _unescape(text: str) -> str:
    """Only whole references: HTML's rules would turn `&copy=1` into a sign."""
    return re.sub(r"&#?\w{1,32};", lambda found: html.unescape(found[0]), text) if "&" in text else text


def _addresses(base: str, written: Iterator[str] | list[str]) -> Iterator[str]:
    for each in written:
        with suppress(InvalidRequestError, ValueError):
            if each := each.strip():
                yield normalise(each if each.startswith(("https://", "http://")) else urljoin(base, each))


def _gunzip(packed: bytes, limit: int) -> bytes:
    try:
        body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(packed, limit + 1)
    except zlib.error:
        raise MarkfetchError("It is not valid gzip.") from None
    if len(body) > limit:
        raise TooLargeError(f"It unpacks to more than {limit:,} bytes.")
    return body
