"""The outcome of a search, as data and as a reply."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from markfetch.escaping import escape_markdown, link_target, markdown_link
from markfetch.net.urls import site_of
from markfetch.reply import Reply
from markfetch.search.citations import citation, favicon
from markfetch.search.merging import cut_at_word, within_caps
from markfetch.searching import SearchResults
from markfetch.settings import Settings
from markfetch.state.memo import CacheUse

_NOTHING = "No results. The search worked, so repeating it will not help: use fewer or other words, or drop a filter."


@dataclass(frozen=True)
class SearchHit:
    position: int
    """From 1."""
    title: str
    url: str
    domain: str
    snippet: str
    citation: str
    """A Markdown link in the configured style."""
    favicon: str | None = None
    extra: Mapping[str, str | int] = field(default_factory=dict)
    passages: str | None = None
    """With `read`: the parts of the page that answer the query, as Markdown."""
    read_error: str | None = None
    """With `read`: why the page could not be read."""
    read_notes: tuple[str, ...] = ()
    """With `read`: the page's own notes, such as that it needs JavaScript."""


Columns = Mapping[str, Callable[[SearchHit], str]]


@dataclass(frozen=True)
class SearchAnswer:
    """Iterating gives the hits, and `str` the text that the tool replies with."""

    query: str
    backend: str
    hits: tuple[SearchHit, ...]
    notes: tuple[str, ...] = ()
    engines: tuple[str, ...] = ()
    unresponsive: Mapping[str, str] = field(default_factory=dict)
    available_engines: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    cache: CacheUse = "miss"
    kind: str = "web"

    def __iter__(self) -> Iterator[SearchHit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> SearchHit:
        return self.hits[index]

    def __str__(self) -> str:
        return str(self.reply())

    def reply(self) -> Reply:
        fields = {
            "query": self.query,
            "backend": self.backend,
            "results": len(self.hits),
            "engines": ", ".join(self.engines),
            "unresponsive_engines": ", ".join(f"{name} ({why})" for name, why in self.unresponsive.items()),
            "did_you_mean": self.suggestions,
            "note": " ".join(self.notes),
        }
        blocks = [f"Answer: {escape_markdown(answer)}" for answer in self.answers]
        if self.hits:
            blocks.append(_table(self.hits, _PAGE_COLUMNS if self.kind == "web" else _fact_columns(self.hits)))
        blocks += [_source(hit) for hit in self.hits if hit.passages is not None or hit.read_error]
        return Reply(fields, "\n\n".join(blocks) or _NOTHING)


def answer_of(settings: Settings, query: str, found: SearchResults, cache: CacheUse, kind: str = "web") -> SearchAnswer:
    search = settings.search
    icons = settings.tools.include_favicon if search.include_favicon is None else search.include_favicon
    snippets = within_caps(
        [each.snippet for each in found.results], search.max_snippet_chars, search.max_total_snippet_chars
    )
    hits = tuple(
        SearchHit(
            position,
            result.title or site_of(result.url),
            result.url,
            site_of(result.url),
            snippet,
            citation(search.citation_style, result.title, result.url, position),
            favicon(result.url) if icons else None,
            result.extra,
        )
        for position, (result, snippet) in enumerate(zip(found.results, snippets, strict=True), 1)
    )
    return SearchAnswer(
        query,
        found.backend,
        hits,
        found.notes,
        found.engines,
        found.unresponsive,
        found.available_engines,
        tuple(cut_at_word(answer, 500) for answer in found.answers[:3]),
        found.suggestions[:3],
        cache,
        kind,
    )


def _dated_snippet(hit: SearchHit) -> str:
    return escape_markdown(" · ".join(filter(None, [str(hit.extra.get("published", "")), hit.snippet])))


_PAGE_COLUMNS: Columns = {
    "Title": lambda hit: escape_markdown(hit.title),
    "Source": lambda hit: f"![]({link_target(hit.favicon)}) {hit.citation}" if hit.favicon else hit.citation,
    "Snippet": _dated_snippet,
}


def _fact_columns(hits: Sequence[SearchHit]) -> Columns:
    """Other kinds of search have a column for each fact, ids aside."""

    def cell(name: str) -> Callable[[SearchHit], str]:
        return lambda hit: escape_markdown(str(hit.extra.get(name, "")))

    names = dict.fromkeys(name for hit in hits for name in hit.extra if not name.endswith("_id"))
    return {
        "Title": lambda hit: markdown_link(hit.title, hit.url),
        **{escape_markdown(name.capitalize()): cell(name) for name in names},
        "Description": lambda hit: escape_markdown(hit.snippet),
    }


def _table(hits: Sequence[SearchHit], columns: Columns) -> str:
    rows = [["#", *columns], ["---"] * (1 + len(columns))]
    rows += [[str(hit.position), *(cell(hit) for cell in columns.values())] for hit in hits]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _source(hit: SearchHit) -> str:
    heading = f"# Result {hit.position}: {markdown_link(hit.title, hit.url)}"
    if hit.read_error:
        return f"{heading}\n\nNot read: {escape_markdown(hit.read_error)}"
    notes = [f"Note: {escape_markdown(' '.join(hit.read_notes))}"] if hit.read_notes else []
    return "\n\n".join([heading, *notes, hit.passages or "No passage of this page matches the query."])
