"""The Python door."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any, Self

from markfetch.crawling.frontier import SitePage
from markfetch.document import Document
from markfetch.errors import MarkfetchError
from markfetch.exchange import Request, Response
from markfetch.host import Host
from markfetch.operations.base import Call
from markfetch.operations.batch import Fetched, load_each
from markfetch.operations.crawl import CrawlOptions, SiteMap, explore, whole_site_crawler
from markfetch.operations.diff import Change, DiffOptions, find_change
from markfetch.operations.fetch import load, view_of
from markfetch.operations.links import LinkOptions, find_links
from markfetch.operations.options import Options, ReadOptions, ViewOptions
from markfetch.operations.raw import load_text
from markfetch.reading.links import Link
from markfetch.reading.views import View
from markfetch.settings import Settings
from markfetch.state.memo import CacheUse

if TYPE_CHECKING:
    from markfetch.search.answer import SearchAnswer

__all__ = ["Change", "Fetched", "Link", "Markfetch", "SiteMap", "SitePage", "View", "extract"]


class Markfetch:
    """Use as `async with Markfetch() as web`. Methods take the options of the tool of the same name."""

    def __init__(self, settings: Settings | None = None, plugins: Sequence[object] | None = None) -> None:
        """`plugins` holds installed plugins' names and plugin objects. By default, all that are installed."""
        self._host = Host(settings, plugins)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._host.aclose()

    async def fetch(self, url: str, *, fresh: bool = False, **options: Any) -> View:
        """The whole page, or the part that the options or the URL's fragment ask for. `fresh` skips the cache."""
        parsed, call = ReadOptions.parse(options), Call(self._host, fresh=fresh)
        document, _ = await load(call, url, parsed)
        return await view_of(call, document, url, parsed)

    async def view(self, document: Document, **options: Any) -> View:
        """Part of a document that you already have: `section`, `query`, `outline`, `start_index`, `max_chars`."""
        whole = document.whole if isinstance(document, View) else document
        return await view_of(Call(self._host), whole, "", ViewOptions.parse(options))

    async def fetch_batch(self, urls: Iterable[str], *, fresh: bool = False, **options: Any) -> list[Fetched]:
        """`fetch` for any number of URLs, under the batch limits. Each has a `document` or an `error`, in order."""
        async with aclosing(self.fetch_each(urls, fresh=fresh, **options)) as results:
            return sorted([each async for each in results], key=lambda each: each.index)

    def fetch_each(self, urls: Iterable[str], *, fresh: bool = False, **options: Any) -> AsyncGenerator[Fetched]:
        """The results of `fetch_batch`, each as soon as it is ready."""
        parsed, call = ReadOptions.parse(options), Call(self._host, fresh=fresh)

        async def read(url: str) -> tuple[Document, CacheUse]:
            document, cache = await load(call, url, parsed)
            return await view_of(call, document, url, parsed), cache

        return load_each(call, [urls] if isinstance(urls, str) else list(urls), read)

    async def links(self, url: str, *, fresh: bool = False, **options: Any) -> list[Link]:
        """Every link of the page, once each, in order."""
        return (await find_links(Call(self._host, fresh=fresh), url, LinkOptions.parse(options)))[1]

    async def raw(self, url: str, *, fresh: bool = False, **options: Any) -> str:
        """The page's own HTML or text, whole."""
        return (await load_text(Call(self._host, fresh=fresh), url, Options.parse(options)))[1]

    async def diff(self, url: str, **options: Any) -> Change:
        """What has changed since the page was last fetched. The page then becomes the baseline."""
        return await find_change(Call(self._host), url, DiffOptions.parse(options))

    async def crawl(self, url: str, *, fresh: bool = False, **options: Any) -> SiteMap:
        """The pages under the URL; with `query`, their best passages too."""
        return await explore(Call(self._host, fresh=fresh), url, CrawlOptions.parse(options))

    async def crawl_each(self, url: str, *, fresh: bool = False, **options: Any) -> AsyncGenerator[Fetched]:
        """Reads every page under the URL. If a limit leaves some unread, the last result's `error` says so."""
        crawler = whole_site_crawler(Call(self._host, fresh=fresh), url, CrawlOptions.parse(options))
        await crawler.begin()
        places = count()
        async with aclosing(crawler.visits()) as visits:
            async for visit in visits:
                yield Fetched(next(places), visit.page.url, visit.document, visit.error)
        if crawler.stopped:
            yield Fetched(next(places), url, error=MarkfetchError("The crawl stopped early.", crawler.stopped))

    async def search(self, query: str, *, fresh: bool = False, **options: Any) -> SearchAnswer:
        from markfetch.operations.search import SearchParameters, search

        return await search(Call(self._host, fresh=fresh), SearchParameters.parse({"query": query, **options}))

    async def youtube_search(self, query: str = "", *, fresh: bool = False, **options: Any) -> SearchAnswer:
        from markfetch.operations.youtube import YoutubeParameters, youtube_search

        return await youtube_search(Call(self._host, fresh=fresh), YoutubeParameters.parse({"query": query, **options}))

    def extract(
        self,
        data: bytes | str,
        url: str = "",
        *,
        media_type: str = "",
        extract_main: bool | None = None,
        selector: str | None = None,
        engine: str | None = None,
    ) -> Document:
        """Convert a page or file that you already have. `url` resolves its links; nothing is downloaded."""
        if isinstance(data, str):
            response = Response.from_text(url, data, media_type.partition(";")[0])
        elif isinstance(data, bytes | bytearray | memoryview):
            response = Response(url, bytes(data), headers={"content-type": media_type})
        else:  # `bytes` would turn a path into its own name.
            raise TypeError(f"extract takes bytes or text, not {type(data).__name__}. For a file: path.read_bytes().")
        return self._host.convert(response, Request(url, extract_main=extract_main, selector=selector, engine=engine))


@cache
def _default() -> Markfetch:
    return Markfetch()


def extract(data: bytes | str, url: str = "", **options: Any) -> Document:
    """`Markfetch.extract` under the default settings."""
    return _default().extract(data, url, **options)
