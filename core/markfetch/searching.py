"""Queries and results as search plugins see them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SearchQuery:
    text: str
    kind: str = "web"
    """Only plugins that declare this `search_kind` are asked."""
    count: int = 10
    language: str | None = None
    time_range: Literal["day", "week", "month", "year"] | None = None
    safesearch: int | None = None
    categories: tuple[str, ...] = ()
    engines: tuple[str, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    """Parameters that only this kind of search has."""


@dataclass(frozen=True)
class SearchResult:
    title: str
    url: str
    snippet: str = ""
    extra: Mapping[str, str | int] = field(default_factory=dict)


@dataclass(frozen=True)
class SearchResults:
    results: tuple[SearchResult, ...]
    backend: str = ""
    """The host fills this in when the plugin leaves it empty."""
    notes: tuple[str, ...] = ()
