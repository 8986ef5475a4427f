"""Queries and results as search plugins see them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

TimeRange = Literal["day", "week", "month", "year"]


@dataclass(frozen=True)
class SearchQuery:
    text: str
    kind: str = "web"
    """Only plugins that declare this `search_kind` are asked."""
    count: int = 10
    """The host merges duplicates and drops results past this many."""
    language: str | None = None
    """A language in lower case, and perhaps a country: `de` or `pt-BR`."""
    time_range: TimeRange | None = None
    safesearch: int | None = None
    """0 is off, 1 moderate and 2 strict."""
    categories: tuple[str, ...] = ()
    engines: tuple[str, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    """Parameters that only this kind of search has."""
    timeout: float = 15
    """Seconds for the whole search. Answer in time with what there is: a moment later the call is cancelled."""


@dataclass(frozen=True)
class SearchResult:
    """Its texts are plain: the host escapes them."""

    title: str
    url: str
    snippet: str = ""
    extra: Mapping[str, str | int] = field(default_factory=dict)
    """More facts. A `published` date is shown before the snippet."""

    def __post_init__(self) -> None:
        # Here it fails the plugin that passed on a service's null, and the next backend gets its turn.
        if not all(isinstance(text, str) for text in (self.title, self.url, self.snippet)):
            raise TypeError("a search result's title, url and snippet must be strings")


@dataclass(frozen=True)
class SearchResults:
    """No results means that the search worked and matched nothing. A backend that was refused raises."""

    results: tuple[SearchResult, ...]
    backend: str = ""
    """The host fills this in when the plugin leaves it empty."""
    notes: tuple[str, ...] = ()
    """What the reader must know, such as a filter that could not be applied."""
    engines: tuple[str, ...] = ()
    """Those that gave results, for a backend that asks several."""
    unresponsive: Mapping[str, str] = field(default_factory=dict)
    """Those that failed, and why."""
    available_engines: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    """Direct answers, such as a sum or a definition."""
    suggestions: tuple[str, ...] = ()
    """Other spellings of the query."""
