"""One page from one ddgs engine.

`DDGS.text` hides each engine's HTTP status, so that a block looks like no results; it has no total deadline, and it
damages addresses by decoding them twice. So its engines are called directly, through a client of ours.
"""

import asyncio
import copy
import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote, urlsplit

import primp
from ddgs.engines import ENGINES

from markfetch import SearchQuery, SearchResult

_SAFESEARCH = ("off", "moderate", "on")
# Where a language's country is not spelt like the language.
_COUNTRIES = dict(
    pair.split(":")
    for pair in (  # noqa: SIM905
        "en:us ja:jp ko:kr zh:cn sv:se da:dk cs:cz el:gr uk:ua he:il vi:vn et:ee sl:si ar:sa hi:in fa:ir ms:my nb:no "
        "nn:no ca:es eu:es gl:es sr:rs sq:al ka:ge hy:am kk:kz be:by bn:bd ur:pk ta:in te:in sw:ke af:za tl:ph ga:ie"
    ).split()
)
_DUCKDUCKGO_REGIONS = {
    "gb-en": "uk-en",
    "jp-ja": "jp-jp",
    "kr-ko": "kr-kr",
    "tw-zh": "tw-tzh",
    "hk-zh": "hk-tzh",
    "sa-ar": "xa-ar",
    "si-sl": "sl-sl",
    "no-nb": "no-no",
}
_IGNORED_FILTERS = {
    "yahoo": ("language", "safesearch"),
    "bing": ("safesearch",),
    "wikipedia": ("time_range", "safesearch"),
    "grokipedia": ("language", "time_range", "safesearch"),
}
_BLOCKING_STATUSES = (202, 401, 403, 418, 429, 999)
# Markup, not words: a results page repeats the query, which may be about CAPTCHAs.
_CHALLENGE = re.compile(r"""(?:class|id|action|src)=["'][^"'<>]*(?:anomaly-modal|challenge-form|captcha|anubis)""")
_NO_RESULTS = re.compile(
    r"""class=["'][^"'<>]*no-results|did not (?:find results|match any)|no results (?:found|for)|"results":\s*\[\]""",
    re.IGNORECASE,
)
_ADVERT = re.compile(r"https://(?:duckduckgo\.com/y\.js|www\.bing\.com/aclick)")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Page:
    """With neither results nor a problem, the engine said that nothing matches."""

    results: tuple[SearchResult, ...] = ()
    problem: str = ""
    blocked: bool = False


TIMED_OUT = Page(problem="timeout")


def region_of(language: str | None) -> str:
    """ddgs wants country-language."""
    code, _, country = (language or "en").lower().partition("-")
    return f"{country or _COUNTRIES.get(code, code)}-{code}"


class Engines:
    """Keeps each engine's connections between searches. `user_agent` replaces ddgs's imitation of a browser."""

    def __init__(
        self,
        *,
        base_url: str | None,
        proxy_for: Callable[[str], str | None],
        ca_file: Path | None,
        user_agent: str | None,
    ) -> None:
        self._base_url = base_url and base_url.rstrip("/")
        self._proxy_for = proxy_for
        self._ca_file = str(ca_file) if ca_file else None
        self._user_agent = user_agent
        self._made: dict[tuple[str, str], Any] = {}

    def names(self, category: str) -> list[str]:
        return sorted(ENGINES[category])

    def unapplied_filters(self, category: str, names: list[str], query: SearchQuery) -> list[str]:
        asked = {
            "language": region_of(query.language) != region_of(None),
            "time_range": query.time_range,
            "safesearch": query.safesearch == 2,
        }
        notes = [
            f"{name} does not apply {' or '.join(ignored)}."
            for name in names
            if (ignored := [each for each in _IGNORED_FILTERS.get(name, ()) if asked[each]])
        ]
        if category == "news" and "bing" in names and query.time_range == "year":
            notes.append("bing searched the last month only.")
        return notes

    async def ask(self, category: str, name: str, query: SearchQuery, number: int, seconds: float) -> Page:
        answer: Future[Page] = Future()
        answer.set_running_or_notify_cancel()
        deadline = time.monotonic() + seconds
        # A daemon thread, so that an engine that was given up on never delays the program's exit.
        threading.Thread(
            target=lambda: answer.set_result(self._ask(category, name, query, number, deadline)), daemon=True
        ).start()
        return await asyncio.wrap_future(answer)

    def _ask(self, category: str, name: str, query: SearchQuery, number: int, deadline: float) -> Page:
        client = _Client(self._base_url, deadline, _duckduckgo_filters(query) if name == "duckduckgo" else {})
        try:
            engine = copy.copy(self._engine(category, name))  # Engines keep a search's state on themselves.
            client.native, engine.http_client = engine.http_client.client, client
            found = engine.search(
                query.text,
                region=region_of(query.language),
                safesearch=_SAFESEARCH[1 if query.safesearch is None else query.safesearch],
                timelimit=query.time_range and query.time_range[0],
                page=number,
            )
            results = tuple(filter(None, map(_result, found or ())))
        except (TimeoutError, primp.TimeoutError):
            return TIMED_OUT
        except Exception as error:
            # Its text may hold the proxy's password.
            log.debug("The ddgs engine %s failed with %s", name, type(error).__name__)
            return client.diagnosis() or Page(problem="an answer that cannot be read")
        if results:
            return Page(results)
        if name in ("wikipedia", "grokipedia") or _NO_RESULTS.search(client.text):
            return client.diagnosis() or Page()
        return client.diagnosis() or Page(problem="a page without results")

    def _engine(self, category: str, name: str) -> Any:
        if (category, name) not in self._made:
            kind: Any = ENGINES[category][name]
            # The library's own result type decodes addresses and strips anything like `<int>` from plain text.
            kind = type(kind.__name__, (kind,), {"result_type": SimpleNamespace})
            proxy = self._proxy_for(self._base_url or kind.search_url.replace("{lang}", "en"))
            proxy = proxy and re.sub("^socks:", "socks5:", proxy)
            engine = kind(proxy=proxy, timeout=None, verify=self._ca_file or True)
            if self._user_agent:
                honest = {"user-agent": self._user_agent}
                engine.http_client.client = primp.Client(proxy=proxy, ca_cert_file=self._ca_file, headers=honest)
            self._made[category, name] = engine
        return self._made[category, name]


class _Client:
    """Stands in for an engine's HTTP client during one search, and keeps the last answer."""

    native: primp.Client

    def __init__(self, base_url: str | None, deadline: float, more_parameters: dict[str, str]) -> None:
        self._base_url, self._deadline, self._more_parameters = base_url, deadline, more_parameters
        self.status = 0
        self.text = ""

    def request(self, method: Any, url: str, **options: Any) -> Any:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if self._more_parameters and urlsplit(url).path == "/html/":
            options["params"] = options["params"] | self._more_parameters
        if self._base_url:
            url = f"{self._base_url}/{url.partition('://')[2]}"
        self.status = 0
        response = self.native.request(method, url, timeout=left, **options)
        self.status, self.text = response.status_code, response.text
        return response

    def diagnosis(self) -> Page | None:
        if not self.status:
            return Page(problem="no connection")
        if _CHALLENGE.search(self.text):
            return Page(problem="a CAPTCHA", blocked=True)
        if self.status != 200:
            return Page(problem=f"HTTP {self.status}", blocked=self.status in _BLOCKING_STATUSES)
        return None


def _duckduckgo_filters(query: SearchQuery) -> dict[str, str]:
    """DuckDuckGo's own parameters for what ddgs leaves out."""
    filters = {} if query.safesearch is None else {"kp": ("-2", "-1", "1")[query.safesearch]}
    if query.language:
        region = region_of(query.language)
        filters["kl"] = filters["l"] = _DUCKDUCKGO_REGIONS.get(region, region)
    return filters


def _result(found: Any) -> SearchResult | None:
    url = getattr(found, "href", None) or getattr(found, "url", None) or ""
    if url.lower().startswith(("http%3a", "https%3a")):  # Cut out of DuckDuckGo's redirect.
        url = unquote(url)
    if not url.startswith(("http://", "https://")) or _ADVERT.match(url):
        return None
    date = re.match(r"\d{4}-\d\d-\d\d", str(getattr(found, "date", "")))
    return SearchResult(found.title or "", url, found.body or "", {"published": date[0]} if date else {})
