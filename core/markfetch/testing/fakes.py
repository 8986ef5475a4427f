"""Plugins that stand in for a browser and a search service."""

from collections.abc import Iterable
from typing import Any

from markfetch.exchange import Request, Response
from markfetch.hooks import hookimpl
from markfetch.plugin import Plugin
from markfetch.searching import SearchQuery, SearchResult, SearchResults


class FakeBrowser:
    """Renders every page as `html`, or raises it if it is an error. `requests` holds what was asked."""

    PLUGIN = Plugin(name="fake_browser", priority=0)

    def __init__(self, html: str | Exception, url: str | None = None, status: int = 200) -> None:
        """`url` is where the browser ends up, if not at the address asked for."""
        self.html, self.url, self.status = html, url, status
        self.requests: list[Request] = []

    @hookimpl
    async def render(self, request: Request) -> Response:
        self.requests.append(request)
        if isinstance(self.html, Exception):
            raise self.html
        return Response.from_text(self.url or request.url, self.html, status=self.status)


class FakeSearch:
    """Answers every search with `results`, or raises it if it is an error. `queries` holds what was asked."""

    def __init__(
        self,
        results: Iterable[SearchResult | tuple[Any, ...]] | SearchResults | Exception,
        name: str = "fake_search",
        priority: int = 0,
        kind: str = "web",
    ) -> None:
        """A result may be written as (title, url, snippet)."""
        self.PLUGIN = Plugin(name=name, priority=priority, search_kind=kind)
        if not isinstance(results, SearchResults | Exception):
            results = SearchResults(tuple(SearchResult(*each) if isinstance(each, tuple) else each for each in results))
        self.results = results
        self.queries: list[SearchQuery] = []

    @hookimpl
    async def search(self, query: SearchQuery) -> SearchResults:
        self.queries.append(query)
        if isinstance(self.results, Exception):
            raise self.results
        return self.results
