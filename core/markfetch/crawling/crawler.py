"""Reads a site's pages within limits, and says where it stopped."""

import asyncio
import logging
import math
import re
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from markfetch.crawling.frontier import Frontier, SitePage
from markfetch.crawling.listings import Entry, Listings
from markfetch.crawling.scope import Scope, identity, is_document
from markfetch.document import Document
from markfetch.errors import FetchError, MarkfetchError, RateLimitError, StatusError, internal_error
from markfetch.exchange import Request, Response
from markfetch.host import Host
from markfetch.net.urls import may_share_credentials, normalise
from markfetch.policy.overrides import respects_robots
from markfetch.policy.robots import TOKEN, Robots, robots_for
from markfetch.reading.links import Link, in_html, in_markdown, short_name

CONVERSION_GRACE = 1
_OUT_OF_TIME = "At the time limit."
# Link texts that point the way, and name nothing.
_SIGNPOST = re.compile(
    r"\W*+(?:next|prev(?:ious)?|up|back|(?:click )?here|(?:read |learn )?more)?(?: page)?\W*", re.IGNORECASE
)
_SITEMAP = re.compile(r"\.xml(?:\.gz)?$|sitemap[^/]*\.txt$")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    pages: int
    depth: int
    sitemaps: int
    deadline: float | None


@dataclass(frozen=True)
class Visit:
    page: SitePage
    document: Document | None = None
    error: MarkfetchError | None = None
    found: tuple[str, ...] = ()
    """The addresses first seen on it. With these, a later crawl can go on without reading it again."""


class Crawler:
    """Call `begin`, then iterate over `visits`."""

    frontier: Frontier

    def __init__(self, host: Host, request: Request, limits: Limits, *, query: str = "", convert: bool = True) -> None:
        """Without `convert`, pages are read for their links and titles only."""
        self._host = host
        self._request = replace(request, deadline=limits.deadline)
        self.limits = limits
        self._query = query
        self._convert = convert
        self._first: Response | None = None
        self._delay = self._free_at = 0.0
        self._tried = 0
        self._halt = ""
        self.read: set[str] = set()
        self.failed: list[Visit] = []
        self._passed: set[str] = set()
        self.sources: dict[str, None] = {}
        self.notes: list[str] = []

    async def begin(self) -> None:
        """Reads the first page and the site's lists. Raises if there is nothing to go on from."""
        asked, missing = normalise(self._request.url), None
        sitemap = asked if _SITEMAP.search(urlsplit(asked).path) else None
        try:
            async with asyncio.timeout(self._seconds_left()):
                if not sitemap and not asked.endswith("/llms.txt"):
                    try:
                        self._first, _ = await self._host.response(self._request)
                    except StatusError as error:  # A folder may have no page of its own.
                        missing = error
                scope = Scope.around(asked, self._first.url if self._first else asked)
                if not may_share_credentials(asked, scope.url):
                    self._request = replace(self._request, headers={})
                robots = await self._robots(scope)
        except TimeoutError:
            raise FetchError("The time ran out before the first page came.", "Try again later.") from None
        self._delay = float(robots.rules.crawl_delay(TOKEN) or 0) if robots.text else 0
        self._free_at = time.monotonic() + self._delay
        self.frontier = Frontier(scope, robots, self.limits.depth, self._host.settings.crawl.max_urls, self._query)
        if self._first:
            self.frontier.mark_read(SitePage(self._first.url))
        if self.limits.depth:
            await self._read_listings(scope, sitemap)
        if not self.frontier.pages:
            raise missing or FetchError(
                " ".join([f"No pages under {scope.url} are listed there.", *self.notes, self._halt]).strip(),
                "Start from one of the site's pages.",
            )

    def restore(self, earlier: Iterable[tuple[SitePage, Iterable[str]]]) -> None:
        """Counts the pages that an earlier crawl has read, and takes up the addresses that it found on them."""
        for page, found in earlier:
            if self.frontier.scope.admit(page.url) and not self.frontier.is_taken(page.url):
                self._tried += 1
                self.read.add(identity(page.url))
                self.frontier.mark_read(page)
                self.frontier.add(map(Entry, found), page.depth + 1)

    async def visits(self) -> AsyncGenerator[Visit]:
        """Several pages are in flight, but they are taken in order, so that a crawl is repeatable."""
        batch = self._host.settings.batch
        width = 1 if self._delay else min(batch.per_domain, batch.concurrency)
        flying: deque[tuple[SitePage, asyncio.Task[Response]]] = deque()
        try:
            if self._first:
                self._tried += 1
                if visit := await self._visit(SitePage(self._first.url), self._first):
                    yield visit
            while True:
                while not self._halt and len(flying) < width and self._tried < self.limits.pages:
                    if (page := self.frontier.take()) is None:
                        break
                    if self._seconds_left() == 0:
                        self._halt = _OUT_OF_TIME
                        break
                    if not self._convert and is_document(page.url):
                        self._passed.add(identity(page.url))
                        continue
                    self._tried += 1
                    flying.append((page, asyncio.create_task(self._download(page.url))))
                if not flying:
                    return
                page, download = flying[0]
                visit = await self._landed(page, download)
                flying.popleft()
                if visit:
                    yield visit
        finally:
            for _, download in flying:
                download.cancel()
            await asyncio.gather(*(download for _, download in flying), return_exceptions=True)

    @property
    def unread(self) -> list[SitePage]:
        return [page for key, page in self.frontier.pages.items() if key not in self.read and key not in self._passed]

    @property
    def stopped(self) -> str | None:
        """Why pages may be missing. None if every page in scope that the site leads to was read."""
        unread = len(self.unread)
        reasons = [self._halt] if self._halt else []
        if unread and not self._halt:
            reasons.append(f"At max_pages={self.limits.pages}.")
        if unread:
            reasons.append(f"Known pages not read: {unread}.")
        if self.frontier.too_deep:
            reasons.append(f"Links beyond max_depth={self.limits.depth}: {len(self.frontier.too_deep)}.")
        if self.frontier.is_full:
            reasons.append(f"Only the first {self._host.settings.crawl.max_urls} addresses were kept (crawl.max_urls).")
        return " ".join(reasons) or None

    async def _robots(self, scope: Scope) -> Robots:
        obeyed = respects_robots(self._host.settings, scope.url, self._request)
        return await robots_for(self._host, scope.url) if obeyed else Robots("")

    async def _read_listings(self, scope: Scope, sitemap: str | None) -> None:
        listings = Listings(self._host, self._request, scope, self.limits.sitemaps)
        left = self._seconds_left()
        try:
            async with asyncio.timeout(left and left / 2):
                await listings.gather(sitemap)
        except TimeoutError:
            listings.notes.append("The site's lists of pages were too slow to read in full.")
        except RateLimitError as error:
            self._halt = _rate_limited(error)
        await asyncio.to_thread(self.frontier.add, listings.entries, 1)
        self.sources |= listings.sources
        self.notes += listings.notes

    async def _download(self, url: str) -> Response:
        await asyncio.sleep(self._free_at - time.monotonic())
        cache = None
        try:
            response, cache = await self._host.response(replace(self._request, url=url))
            return response
        finally:
            self._free_at = time.monotonic() + (0 if cache == "hit" else self._delay)

    async def _landed(self, page: SitePage, download: asyncio.Task[Response]) -> Visit | None:
        try:
            async with asyncio.timeout(self._seconds_left()):
                response = await download
            return await self._visit(page, response)
        except TimeoutError:
            pace = f" robots.txt asks for {self._delay:g} seconds between pages." if self._delay else ""
            self._halt = self._halt or _OUT_OF_TIME + pace
        except RateLimitError as error:
            self._halt = _rate_limited(error)
        except Exception as error:
            if isinstance(error, StatusError) and error.response.status == 429:
                self._halt = f"The site is limiting requests. {error.hint}"
                return None
            return self._failure(page, error)
        return None

    def _failure(self, page: SitePage, error: Exception) -> Visit:
        if not isinstance(error, MarkfetchError):
            log.error("A page of a crawl failed", exc_info=error)
            error = internal_error(error)
        self.frontier.forget(page)
        self.failed.append(Visit(page, error=error))
        return self.failed[-1]

    async def _visit(self, page: SitePage, response: Response) -> Visit | None:
        frontier = self.frontier
        if response.url != page.url:
            url = frontier.scope.admit(response.url)
            if url is None or identity(url) != identity(page.url):
                frontier.forget(page)
                if url is None or frontier.is_taken(url):
                    return None
            page = replace(page, url=url)
        try:
            left = self._seconds_left()
            async with asyncio.timeout(None if left is None else left + CONVERSION_GRACE):
                title, entries, document = await asyncio.to_thread(self._digest, response)
        except TimeoutError:
            self._halt = self._halt or _OUT_OF_TIME
            return None
        except MarkfetchError as error:
            return self._failure(page, error)
        page = replace(page, title=title or page.title)
        frontier.mark_read(page)
        self.read.add(identity(page.url))
        found = await asyncio.to_thread(frontier.add, entries, page.depth + 1)
        if found:
            self.sources["links"] = None
        return Visit(page, document, found=tuple(found))

    def _digest(self, response: Response) -> tuple[str, list[Entry], Document | None]:
        title, links = in_html(response) if response.is_html else ("", [])
        document = None
        if self._convert or not response.is_html:
            document = self._host.convert(response, replace(self._request, url=response.url))
            document = document.replace(notes=(*response.notes, *document.notes))
            title = short_name(document.title or title)
            if not response.is_html:
                links = in_markdown(document.markdown, response.url)
        return title, [_entry(link) for link in links if link.internal], document

    def _seconds_left(self) -> float | None:
        return None if self.limits.deadline is None else max(0, self.limits.deadline - time.monotonic())


def _entry(link: Link) -> Entry:
    return Entry(link.url, "" if _SIGNPOST.fullmatch(link.text) else link.text)


def _rate_limited(error: RateLimitError) -> str:
    return f"At the rate limit; more can be read in {math.ceil(error.retry_after)} seconds."
