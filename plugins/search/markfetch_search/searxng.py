"""Search through the operator's own SearXNG instance."""

from __future__ import annotations

import asyncio
import json
import re
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr, field_validator

from markfetch import (
    Access,
    BlockedError,
    CommaList,
    FetchError,
    MarkfetchError,
    Plugin,
    Response,
    SearchQuery,
    SearchResult,
    SearchResults,
    Section,
    UnavailableError,
    hookimpl,
)
from markfetch_search.engine_names import resolved
from markfetch_search.shapes import list_at, object_at, object_in, text_at, texts_at

if TYPE_CHECKING:
    from markfetch import Context

MAX_PAGES = 5
CHECK_TIMEOUT = 10
DISCOVERY_TIMEOUT = 2
DISCOVERY_TTL = 300
_USUAL_ENGINES = ["google", "bing", "brave", "duckduckgo", "qwant", "startpage", "wikipedia", "youtube", "reddit"]
_MINOR_ENGINE = re.compile(r"[. ](?:images|audio|videos)$|translat|dict|lingva|currency")
# SearXNG obeys such words: `!!g` leaves for another site, `!images` and `:de` change the search, `<3` sets a timeout.
_COMMAND = re.compile(r"(?<!\S)(?:!\S+|:[^\W\d]\S*|<\d+(?!\S))")
_REFUSALS = {
    401: ("wants a token", "Check SEARXNG_AUTH_TOKEN."),
    403: (
        "does not allow JSON replies, which are off by default",
        "Add `json` to `search.formats` in its settings.yml and restart it. "
        "If that is done, a proxy in front of it refuses us: check SEARXNG_AUTH_TOKEN.",
    ),
    404: ("has no search at this address", "Check SEARXNG_URL."),
    429: (
        "is limiting this client",
        "Do not retry. Its operator must turn off `server.limiter`, or put this address on its pass list.",
    ),
}

Catalogue = dict[str, list[str]]


class SearxngSettings(Section):
    searxng_url: str = ""
    searxng_token: SecretStr | None = None
    default_engines: CommaList = ()
    engines: CommaList = ()
    """An older name of `default_engines`."""
    available_engines: CommaList = ()

    @field_validator("searxng_url")
    @classmethod
    def _base(cls, url: str) -> str:
        if url and not re.match(r"https?://[^/@\s]+(?:/|$)", url):
            raise ValueError("give an address such as http://localhost:8080, with no password in it")
        return url.partition("?")[0].rstrip("/").removesuffix("/search")


async def _check(context: Context[SearxngSettings]) -> str:
    """With no query, the instance shows whether it allows JSON, and asks no engine."""
    page = await _answer(context, {"format": "json"}, time.monotonic() + CHECK_TIMEOUT)
    if page.status != 400 or "error" not in object_in(page):
        _results_in(page)
    return "The instance answers in JSON."


PLUGIN = Plugin(
    priority=20,
    settings=SearxngSettings,
    section="search",
    short_names={
        "SEARXNG_URL": "searxng_url",
        "FORAGE_SEARXNG_URL": "searxng_url",
        "SEARXNG_AUTH_TOKEN": "searxng_token",
        "FORAGE_SEARCH_ENGINES": "default_engines",
        "FORAGE_DEFAULT_ENGINES": "default_engines",
        "FORAGE_AVAILABLE_ENGINES": "available_engines",
    },
    lacks=lambda settings: None if settings.searxng_url else "set SEARXNG_URL",
    check=_check,
)


@hookimpl
async def search(query: SearchQuery, context: Context[SearxngSettings]) -> SearchResults:
    deadline = time.monotonic() + query.timeout
    # Discovery runs beside the search, unless the search has names to check against it.
    discovery = context.resource(_Discovery).start(context)
    catalogue = await asyncio.shield(discovery) if query.engines or query.categories else None
    parameters, notes = _parameters(query, context.settings, catalogue)
    first = await _page(context, parameters, deadline)
    results, engines = await _paged(context, parameters, deadline, first, query.count, notes)
    unresponsive = {pair[0]: pair[1] for pair in map(texts_at, list_at(first, "unresponsive_engines")) if len(pair) > 1}
    answers = [text_at(each, "answer") or text_at(each) for each in list_at(first, "answers")]
    if unresponsive and not results and not any(answers):
        causes = ", ".join(f"{name} ({reason})" for name, reason in unresponsive.items())
        raise BlockedError(
            f"It found nothing, and these engines failed: {causes}.",
            "SearXNG rests a failed engine for minutes, so do not retry: name other `engines`, or fetch a known URL.",
            "search",
        )
    if unresponsive:
        notes.append("Repeating the search will not bring the unresponsive engines back.")
    return SearchResults(
        tuple(results),
        notes=tuple(notes),
        engines=engines,
        unresponsive=unresponsive,
        available_engines=tuple(discovery.result()["engines"]) if discovery.done() else (),
        answers=tuple(filter(None, answers)),
        suggestions=tuple(texts_at(first, "corrections")),
    )


class _Discovery:
    """Outlives the search that starts it, so that a slow /config is waited for by nobody and asked for once."""

    _task: asyncio.Task[Catalogue] | None = None

    def start(self, context: Context[SearxngSettings]) -> asyncio.Task[Catalogue]:
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(_catalogue(context))
        return self._task

    async def aclose(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)


def _parameters(
    query: SearchQuery, settings: SearxngSettings, catalogue: Catalogue | None
) -> tuple[dict[str, object], list[str]]:
    engines: list[str] = []
    notes: list[str] = []
    categories = list(query.categories)
    if catalogue:
        engines, notes = resolved(query.engines, catalogue["engines"] + catalogue["others"])
        if (known := catalogue["categories"]) and (unknown := [name for name in categories if name not in known]):
            notes.append(f"Ignored unknown categories: {', '.join(unknown)}. Known ones: {', '.join(known[:20])}.")
            categories = [name for name in categories if name in known]
    # SearXNG searches the union of engines and categories, so the default engines would dilute a category.
    if not engines and not categories:
        engines = list(settings.default_engines or settings.engines)
    given = {
        "q": _COMMAND.sub(r'"\g<0>"', query.text),
        "format": "json",
        "language": query.language,
        "time_range": query.time_range,
        "safesearch": query.safesearch,
        "categories": ",".join(categories),
        "engines": ",".join(engines),
    }
    return {name: value for name, value in given.items() if value not in (None, "")}, notes


async def _paged(
    context: Context[SearxngSettings],
    parameters: dict[str, object],
    deadline: float,
    page: dict[str, Any],
    count: int,
    notes: list[str],
) -> tuple[list[SearchResult], tuple[str, ...]]:
    """The results of `page` and as many later pages as `count` needs, and the engines that gave them."""
    results: dict[str, SearchResult] = {}
    engines: dict[str, None] = {}
    for number in range(2, MAX_PAGES + 2):
        before = len(results)
        for item in (*page["results"], *list_at(page, "infoboxes")):
            if result := _result(item):
                results.setdefault(result.url, result)
                engines |= dict.fromkeys(texts_at(item, "engines") or filter(None, [text_at(item, "engine")]))
        if len(results) >= count or len(results) == before or number > MAX_PAGES:
            break
        try:
            page = await _page(context, parameters | {"pageno": number}, deadline)
        except MarkfetchError as error:
            notes.append(f"There may be more results, but page {number} failed: {error.message}")
            break
    return list(results.values()), tuple(engines)


def _result(item: object) -> SearchResult | None:
    """An infobox, which is how Wikipedia answers by default, has its title in `infobox` and its address in `id`."""
    url = text_at(item, "url") or text_at(item, "id")
    if not url.startswith(("http://", "https://")):
        return None
    date = text_at(item, "publishedDate")[:10]
    title = text_at(item, "title") or text_at(item, "infobox")
    return SearchResult(title, url, text_at(item, "content"), {"published": date} if date else {})


async def _get(context: Context[SearxngSettings], path: str, parameters: dict[str, object], timeout: float) -> Response:
    token = context.settings.searxng_token.get_secret_value() if context.settings.searxng_token else ""
    response = await context.get(
        context.settings.searxng_url + path,
        params=parameters,
        headers={"authorization": f"Bearer {token}"} if token else None,
        access=Access.SERVICE,
        follow_redirects=False,
        timeout=timeout,
    )
    if token and response.status != 200:  # A gateway may quote it, and callers are shown the error.
        return replace(response, body=response.body.replace(token.encode(), b"[token]"))
    return response


async def _page(context: Context[SearxngSettings], parameters: dict[str, object], deadline: float) -> dict[str, Any]:
    return _results_in(await _answer(context, parameters, deadline))


async def _answer(context: Context[SearxngSettings], parameters: dict[str, object], deadline: float) -> Response:
    try:
        response = await _get(context, "/search", parameters, max(0.1, round(deadline - time.monotonic(), 1)))
    except FetchError as error:
        raise FetchError(error.message, "Check that SearXNG is running at SEARXNG_URL.") from None
    if refusal := _REFUSALS.get(response.status):
        raise UnavailableError(f"The instance {refusal[0]} (HTTP {response.status}).", refusal[1])
    if 300 <= response.status < 400:
        raise UnavailableError(
            f"The instance redirects the search (HTTP {response.status}).",
            "Set SEARXNG_URL to its final address, and check its limiter and any sign-in in front of it.",
        )
    return response


def _results_in(response: Response) -> dict[str, Any]:
    page = object_in(response)
    if response.status != 200:
        cause = f": {text_at(page, 'error')[:200]}" if page.get("error") else ""
        raise FetchError(f"The instance answered HTTP {response.status}{cause}.", "See its log.")
    if not isinstance(page.get("results"), list):
        raise FetchError("The reply is not SearXNG's JSON.", "Check SEARXNG_URL, and any sign-in in front of it.")
    return page


async def _catalogue(context: Context[SearxngSettings]) -> Catalogue:
    """`engines` are the general ones that are on by default; naming one of the `others` works too."""
    if pinned := context.settings.available_engines:
        return {"engines": list(pinned), "others": [], "categories": []}
    if remembered := await context.recall("catalogue"):
        return dict(json.loads(remembered))
    try:
        listed = list_at(object_in(await _get(context, "/config", {}, DISCOVERY_TIMEOUT)), "engines")
    except MarkfetchError:
        listed = []
    names = [name for each in listed if (name := text_at(each, "name"))]
    general = [
        name
        for each in map(object_at, listed)
        if (name := text_at(each, "name"))
        and each.get("enabled")
        and "general" in texts_at(each, "categories")
        and not _MINOR_ENGINE.search(name)
    ]
    categories = [name for each in listed for name in texts_at(each, "categories")]
    catalogue = {
        "engines": general if names else list(dict.fromkeys([*context.settings.default_engines, *_USUAL_ENGINES])),
        "others": [name for name in names if name not in general],
        "categories": list(dict.fromkeys(categories)),
    }
    # An instance that is still starting gets another chance soon.
    await context.remember("catalogue", json.dumps(catalogue), DISCOVERY_TTL if names else 30)
    return catalogue
