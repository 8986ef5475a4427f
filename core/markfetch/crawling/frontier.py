"""The pages that a crawl knows of, and the order in which to read them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markfetch.crawling.listings import Entry
from markfetch.crawling.scope import Scope, identity
from markfetch.policy.robots import Robots

if TYPE_CHECKING:
    from markfetch.reading.grams import Index


@dataclass(frozen=True)
class SitePage:
    url: str
    title: str = ""
    depth: int = 0
    """Links from the first page. Pages in llms.txt or a sitemap count as one."""
    passages: str = ""
    """What it says about the query."""


class Frontier:
    def __init__(self, scope: Scope, robots: Robots, max_depth: int, max_urls: int, query: str) -> None:
        self.scope = scope
        self._robots = robots
        self._max_depth = max_depth
        self._max_urls = max_urls
        self._query = query
        self.pages: dict[str, SitePage] = {}
        """By identity, in the order found."""
        self.forbidden: set[str] = set()
        self.too_deep: set[str] = set()
        self.is_full = False
        self._taken: set[str] = set()
        self._waiting: deque[str] = deque()
        self._labels: list[tuple[Index, list[str]]] = []
        self.promise: dict[str, float] = {}
        """How well each page's name, summary and address match the query."""

    def add(self, entries: Iterable[Entry], depth: int) -> list[str]:
        """Returns the addresses that are news. It blocks."""
        news, labels = [], {}
        for entry in entries:
            if (url := self.scope.admit(entry.url)) is None or (key := identity(url)) in self.forbidden:
                continue
            if known := self.pages.get(key):
                if not entry.title or known.title:
                    continue
                self.pages[key] = replace(known, title=entry.title)
            elif key in self._taken or (depth > self._max_depth and key in self.too_deep):
                continue
            elif len(self.pages) + len(self.too_deep) + len(self.forbidden) >= self._max_urls:
                self.is_full = True
                continue
            elif not self._robots.allows(url):
                self.forbidden.add(key)
                continue
            elif depth > self._max_depth:
                self.too_deep.add(key)
                news.append(url)
                continue
            else:
                self.too_deep.discard(key)
                self.pages[key] = SitePage(url, entry.title, depth)
                self._waiting.append(key)
                news.append(url)
            labels[key] = f"{entry.title} {entry.summary} {unquote(url[len(self.scope.url) :]).replace('_', ' ')}"
        if self._query and labels:
            self._reorder(labels)
        return news

    def take(self) -> SitePage | None:
        """The next page to read: the most promising, or else the nearest."""
        while self._waiting:
            if (key := self._waiting.popleft()) not in self._taken:
                self._taken.add(key)
                return self.pages[key]
        return None

    def mark_read(self, page: SitePage) -> None:
        self._taken.add(key := identity(page.url))
        self.pages[key] = page

    def forget(self, page: SitePage) -> None:
        self._taken.add(key := identity(page.url))
        self.pages.pop(key, None)

    def is_taken(self, url: str) -> bool:
        return identity(url) in self._taken

    def _reorder(self, labels: dict[str, str]) -> None:
        from markfetch.reading.grams import Index
        from markfetch.reading.ranking import rank

        self._labels.append((Index(list(labels.values())), list(labels)))
        hits = rank([index for index, _ in self._labels], self._query)
        hits = hits.where(hits.coverage > 0)
        keys = (self._labels[source][1][number] for source, number in hits.pairs())
        self.promise = dict(zip(keys, hits.scores.tolist(), strict=True))
        self._waiting = deque(sorted(self._waiting, key=lambda key: -self.promise.get(key, 0)))
