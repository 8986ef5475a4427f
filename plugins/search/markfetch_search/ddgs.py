"""Keyless web search, through the engines of the ddgs library."""

from __future__ import annotations

import asyncio
from collections import deque
from itertools import zip_longest
from math import ceil
from typing import TYPE_CHECKING

from pydantic import HttpUrl

from markfetch import (
    BlockedError,
    CommaList,
    FetchError,
    MarkfetchError,
    Plugin,
    SearchQuery,
    SearchResult,
    SearchResults,
    Section,
    hookimpl,
)
from markfetch_search.engine_names import resolved

if TYPE_CHECKING:
    from markfetch import Context
    from markfetch_search.ddgs_engines import Engines, Page

PATIENCE = 2
"""Seconds without an answer after which another engine is asked too."""
COOLDOWN = 180
MAX_PAGES = 4
_FIRST = ("duckduckgo", "startpage", "yahoo")
# These look up one article by its title, which is no web search.
_ENCYCLOPEDIAS = ("wikipedia", "grokipedia")
_ADVICE = (
    "Do not retry or rephrase for a few minutes. Fetch a URL that you know instead. "
    "For steady search, the user can set SEARXNG_URL."
)


class DdgsSettings(Section):
    engines: CommaList = ()
    base_url: HttpUrl | None = None


PLUGIN = Plugin(priority=90, requires=("ddgs",), preload=("markfetch_search.ddgs_engines",), settings=DdgsSettings)


@hookimpl
async def search(query: SearchQuery, context: Context[DdgsSettings]) -> SearchResults:
    deadline = asyncio.get_running_loop().time() + query.timeout
    engines = await asyncio.to_thread(_load, context)
    category = "news" if "news" in query.categories else "text"
    available = engines.names(category)
    names, notes = _chosen(query, context.settings, available)
    if ignored := [name for name in query.categories if name != ("news" if category == "news" else "general")]:
        notes.append(f"Ignored categories: {', '.join(ignored)}. Without SearXNG a search is general or news.")

    round_ = _Round(context, engines, category, query, deadline)
    await round_.ask(names)
    filtered = query.engines or query.time_range or query.safesearch == 2 or context.settings.engines
    if not round_.pages and not round_.empty and not filtered and "wikipedia" in available:
        await round_.ask(["wikipedia"])
        round_.empty = False  # That Wikipedia has no such title says nothing about the web.
        notes += ["Every web engine failed, so this is from Wikipedia alone.", _ADVICE]
    if not round_.pages and not round_.empty:
        raise round_.failure()
    notes += engines.unapplied_filters(category, list(round_.pages), query)
    return SearchResults(
        round_.results(),
        notes=tuple(notes),
        engines=tuple(round_.pages),
        unresponsive={name: page.problem for name, page in round_.failed.items()},
        available_engines=tuple(available),
    )


def _load(context: Context[DdgsSettings]) -> Engines:
    from markfetch_search.ddgs_engines import Engines

    base_url = context.settings.base_url
    return context.resource(
        lambda: Engines(
            base_url=str(base_url) if base_url else None,
            proxy_for=context.proxy_for,
            ca_file=context.ca_file,
            user_agent=context.user_agent if context.strict else None,
        )
    )


def _chosen(query: SearchQuery, settings: DdgsSettings, available: list[str]) -> tuple[list[str], list[str]]:
    """The engines to ask, in order, and notes on the choice."""
    names, notes = resolved(query.engines or settings.engines, available)
    if names:
        return names, notes
    usual = [name for name in dict.fromkeys([*_FIRST, *available]) if name in available and name not in _ENCYCLOPEDIAS]
    # Yahoo is sent no safe-search setting.
    return [name for name in usual if name != "yahoo" or query.safesearch != 2], notes


class _Round:
    """Asks as few engines as will do, because every request brings a block nearer."""

    def __init__(
        self, context: Context[DdgsSettings], engines: Engines, category: str, query: SearchQuery, deadline: float
    ) -> None:
        self._context, self._engines, self._category = context, engines, category
        self._query, self._deadline = query, deadline
        self.pages: dict[str, list[SearchResult]] = {}
        self.failed: dict[str, Page] = {}
        self.empty = False
        """An engine said in so many words that nothing matches."""

    async def ask(self, names: list[str]) -> None:
        clock = asyncio.get_running_loop().time
        waiting = deque((name, 1) for name in names)
        running: dict[asyncio.Task[Page], tuple[str, int]] = {}
        wanted = len(names) if self._query.engines else ceil(self._query.count / 10)
        try:
            while (waiting or running) and (left := self._deadline - clock()) > 0:
                for _ in range(min(wanted, len(waiting))):
                    asked = waiting.popleft()
                    running[asyncio.create_task(self._page(*asked, left))] = asked
                done, _ = await asyncio.wait(running, timeout=min(PATIENCE, left), return_when="FIRST_COMPLETED")
                for task in done:
                    name, number = running.pop(task)
                    if self._take(name, task.result()) and number < MAX_PAGES:
                        waiting.append((name, number + 1))
                enough = len(self._urls()) >= ceil(0.8 * self._query.count)
                # Engines that the caller named are each waited for, within reason.
                if enough and not (self._query.engines and done and running):
                    return
                if self.pages and not done and not waiting:
                    break
                wanted = 0 if enough else len(done) or 1
            from markfetch_search.ddgs_engines import TIMED_OUT

            self.failed |= {name: TIMED_OUT for name, _ in running.values() if name not in self.pages}
        finally:
            for task in running:
                task.cancel()

    async def _page(self, name: str, number: int, seconds: float) -> Page:
        from markfetch_search.ddgs_engines import Page

        if problem := await self._context.recall(name):
            return Page(problem=f"resting after {problem}", blocked=True)
        page = await self._engines.ask(self._category, name, self._query, number, seconds)
        if page.blocked:
            await self._context.remember(name, page.problem, COOLDOWN)
        return page

    def _take(self, name: str, page: Page) -> bool:
        """Whether the engine's next page is worth asking for."""
        if not page.results:
            self.empty |= not page.problem
            if page.problem and name not in self.pages:
                self.failed[name] = page
            return False
        known = {result.url for result in self.pages.setdefault(name, [])}
        new = [result for result in page.results if result.url not in known]
        self.pages[name] += new
        return len(new) >= 7

    def _urls(self) -> set[str]:
        return {result.url for results in self.pages.values() for result in results}

    def results(self) -> tuple[SearchResult, ...]:
        """Each engine's first, then each engine's second, and so on."""
        return tuple(result for rank in zip_longest(*self.pages.values()) for result in rank if result)

    def failure(self) -> MarkfetchError:
        causes = ", ".join(f"{name} ({page.problem})" for name, page in self.failed.items()) or "no time was left"
        if any(page.blocked for page in self.failed.values()):
            return BlockedError(
                f"The search was blocked, which says nothing about the query: {causes}.", _ADVICE, "search"
            )
        return FetchError(
            f"No engine gave results or said that there are none: {causes}.",
            f"Try once more with simpler words. If that fails too, {_ADVICE[0].lower()}{_ADVICE[1:]}",
        )
