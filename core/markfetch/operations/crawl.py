"""`web_crawl`: a site's map, or what its pages say about a query."""

from __future__ import annotations

import asyncio
import re
import time
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace

from pydantic import Field

from markfetch.crawling.crawler import Crawler, Limits, Visit
from markfetch.crawling.frontier import SitePage
from markfetch.crawling.scope import identity
from markfetch.errors import InvalidRequestError
from markfetch.operations.base import Call, Operation, Parameters
from markfetch.operations.options import MAX_QUERY, ContentOptions, Options, Paging, Url, capped
from markfetch.reading.budget import fit, paged
from markfetch.reading.finding import find
from markfetch.reading.links import Link
from markfetch.reading.text import Text
from markfetch.reading.views import DEFAULT_BUDGET, WEAK_MATCH
from markfetch.reply import Reply
from markfetch.state.memo import key_of

DEFAULT_PAGES = 10
# When the site lists its own pages, links add little, and the rate limit is better kept for what is read next.
LISTED_ENOUGH = 30
PAGES_IF_LISTED = 3
SITEMAPS = 5
WHOLE_SITE = Limits(pages=1000, depth=10, sitemaps=100, deadline=None)
KEPT_FOR_PAGING_SECONDS = 1800
SUGGESTIONS = 5
_TITLE_BREAK = re.compile(r" [|·•–—-] | :: ")
_MORE = "Read a page with web_fetch: its url, and a heading as section."


@dataclass(frozen=True)
class SiteMap:
    url: str
    """The folder that the crawl kept within."""
    pages: tuple[SitePage, ...]
    """With a query: those with passages first, best first, then the most promising of the unread."""
    pages_read: int
    found_by: tuple[str, ...] = ()
    stopped: str | None = None
    """Why pages may be missing. None if the crawl came to its own end."""
    notes: tuple[str, ...] = ()
    query: str = ""

    def fields(self) -> dict[str, object]:
        return {
            "url": self.url,
            "pages_found": len(self.pages),
            "pages_read": self.pages_read,
            "found_by": self.found_by,
            "stopped": self.stopped or "At the end: the site leads to no more pages.",
            "note": " ".join(self.notes),
        }

    def markdown(self, room: int | None = None) -> str:
        """The map, or the passages under their sources. `room` limits the list of further pages."""
        if not self.query:
            return _listed(self.pages)
        text = "".join(f"{_source(page)}{page.passages}\n\n" for page in self.pages if page.passages)
        further = [page for page in self.pages if not page.passages][: SUGGESTIONS if text else 10 * SUGGESTIONS]
        text = text or "Nothing in the pages that were read is relevant to the query.\n\n"
        while further:
            if len(longer := f"{text}## Other pages\n\n{_listed(further)}") <= (room or len(longer)):
                return longer
            further.pop()
        return text


class CrawlLimits(Parameters):
    query: str | None = Field(None, max_length=MAX_QUERY, description="Return the best passages, not the map.")
    max_pages: int | None = Field(None, ge=1, le=100, description="Pages to download. Default 10.")
    max_depth: int = Field(3, ge=0, le=20, description="Links to follow from url.")


class CrawlParameters(Paging, Options, CrawlLimits, Url):
    pass


class CrawlOptions(ContentOptions):
    """For callers who can wait longer than a tool call may."""

    query: str | None = Field(None, max_length=MAX_QUERY, description="Show the best passages, not the map.")
    max_pages: int | None = Field(None, ge=1, description="Pages to download. Default 10, or 1000 when saving.")
    max_depth: int | None = Field(None, ge=0, description="Links to follow from the URL. Default 3, or 10 when saving.")
    max_seconds: float | None = Field(None, gt=0, description="Time limit. Default 40, or none when saving.")
    max_chars: int | None = Field(None, ge=500, description="Size of the passages together. Default 12000.")
    selector: str | None = Field(None, description="CSS selector: only these elements of each page.")


def whole_site_crawler(call: Call, url: str, options: CrawlOptions) -> Crawler:
    """For reading every page."""
    if options.query or options.max_chars:
        raise InvalidRequestError("Whole pages are saved, so query and max_chars do not apply.", "Leave them out.")
    limits = replace(
        WHOLE_SITE,
        pages=options.max_pages or WHOLE_SITE.pages,
        depth=WHOLE_SITE.depth if options.max_depth is None else options.max_depth,
        deadline=options.max_seconds and time.monotonic() + options.max_seconds,
    )
    return Crawler(call.host, options.request(url, call), limits)


async def explore(call: Call, url: str, options: CrawlParameters | CrawlOptions) -> SiteMap:
    query = (options.query or "").strip()
    seconds = (options.max_seconds if isinstance(options, CrawlOptions) else None) or call.host.settings.crawl.timeout
    if call.seconds_left is not None:
        seconds = min(seconds, max(0.1, call.seconds_left - 3))
    pages = options.max_pages or DEFAULT_PAGES
    depth = 3 if options.max_depth is None else options.max_depth
    limits = Limits(pages, depth, max(SITEMAPS, pages // 2), time.monotonic() + seconds)
    crawler = Crawler(call.host, options.request(url, call), limits, query=query, convert=bool(query))
    await crawler.begin()
    if not (query or options.max_pages) and len(crawler.frontier.pages) >= LISTED_ENOUGH:
        crawler.limits = replace(limits, pages=PAGES_IF_LISTED)
    visits: list[Visit] = []
    async with aclosing(crawler.visits()) as coming:
        async for visit in coming:
            visits.append(visit)
            await call.progress(len(visits), crawler.limits.pages, "pages read")
    frontier = crawler.frontier
    site = SiteMap(
        frontier.scope.url,
        _without_site_name(frontier.pages.values()),
        len(crawler.read),
        tuple(crawler.sources),
        crawler.stopped,
        notes_on(crawler),
        query,
    )
    if not query:
        return site
    budget = capped(call.host, options.max_chars or DEFAULT_BUDGET)
    room = fit(site.fields() | {"note": f"{' '.join(site.notes)} {WEAK_MATCH}"}, {"more": _MORE}, budget)[1]
    return await asyncio.to_thread(_answered, site, crawler, visits, room)


def notes_on(crawler: Crawler) -> tuple[str, ...]:
    notes, frontier = crawler.notes[:3], crawler.frontier
    if frontier.forbidden:
        notes.append(f"Left out because robots.txt forbids them: {len(frontier.forbidden)}.")
    if crawler.failed and (error := crawler.failed[0].error):
        notes.append(
            f"Pages that failed: {len(crawler.failed)}, such as {crawler.failed[0].page.url[:150]}: {error.message}"
        )
    if len(frontier.pages) == 1 and frontier.scope.folder != "/" and not crawler.stopped:
        notes.append("No other page lies under this path. Start from a shorter URL for more.")
    return tuple(notes)


def _answered(site: SiteMap, crawler: Crawler, visits: list[Visit], room: int) -> SiteMap:
    # Sites serve one page under several addresses.
    read = {visit.document.markdown: visit.page for visit in reversed(visits) if visit.document}
    costs = [len(_source(page)) + 2 for page in read.values()]
    findings = find([Text(markdown) for markdown in read], site.query, room, each=False, entry_costs=costs)
    best = sorted(zip(findings, read.values(), strict=True), key=lambda pair: -pair[0].score)
    answers = {identity(page.url): replace(page, passages=str(finding)) for finding, page in best if finding.chosen}
    frontier = crawler.frontier
    others = sorted(
        (key for key in frontier.pages if key not in answers),
        key=lambda key: (key in crawler.read, -frontier.promise.get(key, 0)),
    )
    weak = answers and all(finding.weak for finding in findings if finding.chosen)
    pages = _without_site_name([*answers.values(), *(frontier.pages[key] for key in others)])
    return replace(site, pages=pages, notes=(*site.notes, WEAK_MATCH) if weak else site.notes)


def _without_site_name(pages: Collection[SitePage]) -> tuple[SitePage, ...]:
    """Most titles end with the site's name, which a list need not say on every line."""
    endings = Counter(page.title[found.start() :] for page in pages for found in _TITLE_BREAK.finditer(page.title))
    shared = max(endings, key=lambda ending: (endings[ending], len(ending)), default="")
    if endings[shared] < 3:
        return tuple(pages)
    return tuple(replace(page, title=page.title.removesuffix(shared)) for page in pages)


def _source(page: SitePage) -> str:
    return f"## {Link(page.url, page.title)}\n\n"


def _listed(pages: Iterable[SitePage]) -> str:
    return "".join(f"- {Link(page.url, page.title)}\n" for page in pages)


async def _run(call: Call, parameters: CrawlParameters) -> Reply:
    budget, state = parameters.budget(call.host), call.host.state
    # A second crawl might stop elsewhere, so later parts come from the map that the first part came from.
    key = key_of("site map", call.caller, parameters.model_dump(exclude={"start_index", "max_chars"}))
    site = await state.get(key, SiteMap) if parameters.start_index else None
    site = site or await explore(call, parameters.url, parameters)
    if site.query:
        header, room = fit(site.fields(), {"more": _MORE}, budget)
        return Reply(header | {"more": _MORE}, site.markdown(room))
    reply = paged(site.fields(), site.markdown(), parameters.start_index, budget)
    if reply.fields.get("nextIndex"):
        await state.set(key, site, KEPT_FOR_PAGING_SECONDS, 300 * len(site.pages))
    return reply


CRAWL = Operation(
    "web_crawl",
    "Map a site's pages under a URL, from llms.txt, sitemaps and links. With `query`, read the most promising pages "
    "and return the best passages with their sources.",
    CrawlParameters,
    _run,
)
