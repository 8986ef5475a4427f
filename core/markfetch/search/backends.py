"""The `search` cascade, and its cache."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from markfetch.errors import FetchError, MarkfetchError, SettingsError, UnavailableError
from markfetch.pipeline.cascade import Cascade
from markfetch.search.merging import merged
from markfetch.searching import SearchQuery, SearchResults
from markfetch.state.memo import CacheUse, key_of

if TYPE_CHECKING:
    from markfetch.host import Host
    from markfetch.registry import Registered

GRACE = 1
"""Seconds past its timeout in which a backend may still hand over what it has."""


def offering(host: Host, kind: str) -> list[Registered]:
    """The plugins for a kind of search, working or not."""
    return [each for each in host.plugins.plugins if "search" in each.hooks and each.declared.search_kind == kind]


def backends(host: Host, kind: str = "web") -> list[Registered]:
    """Those that a search would try, in order."""
    forced = host.settings.search.backend.lower() if kind == "web" else "auto"
    return [each for each in offering(host, kind) if each.status == "ready" and forced in ("auto", each.name.lower())]


def check_backend(host: Host) -> None:
    """Raises SettingsError if `search.backend` forces one that cannot work."""
    if (forced := host.settings.search.backend.lower()) == "auto" or backends(host):
        return
    known = {plugin.name.lower(): plugin for plugin in offering(host, "web")}
    if forced in known:
        raise SettingsError(f"Bad settings: search.backend is {forced}, which is not ready: {known[forced].problem}.")
    raise SettingsError("Bad settings: search.backend names no backend.", f"Use one of: {', '.join(['auto', *known])}.")


async def find(
    host: Host, query: SearchQuery, *, fresh: bool = False, deadline: float | None = None
) -> tuple[SearchResults, CacheUse]:
    if not (plugins := backends(host, query.kind)):
        if query.kind == "web":
            check_backend(host)
        lacks = "; ".join(f"{plugin.name}: {plugin.problem}" for plugin in offering(host, query.kind))
        raise UnavailableError(f"No {query.kind} search is set up{f' ({lacks})' if lacks else ''}.", "Do not retry.")
    key = key_of("search", [plugin.name for plugin in plugins], query)
    ttl = host.settings.cache.ttl(host.settings.cache.search)
    ask = partial(_first, host, plugins, query, deadline)
    return await host.memo.get(key, SearchResults, ask, ttl, _size, fresh=fresh)


def _size(found: SearchResults) -> int:
    return sum(400 + len(result.snippet) for result in found.results)


async def _first(
    host: Host, plugins: Sequence[Registered], query: SearchQuery, deadline: float | None
) -> SearchResults:
    cascade = Cascade(host)
    failures: dict[str, MarkfetchError] = {}
    for plugin in plugins:
        timeout = query.timeout if deadline is None else max(0.1, min(query.timeout, deadline - time.monotonic()))
        try:
            async with asyncio.timeout(timeout + GRACE):
                found = await cascade.run_async(plugin, "search", SearchResults, query=replace(query, timeout=timeout))
        except TimeoutError:
            failures[plugin.name] = FetchError(f"It gave no answer within {timeout:.3g} seconds.", "Try again later.")
            continue
        if found is not None:
            backend = found.backend or plugin.name
            passed = (f"{name} failed, so {backend} answered: {error}" for name, error in failures.items())
            results = tuple(merged(found.results)[: query.count])
            return replace(found, results=results, backend=backend, notes=(*passed, *found.notes))
        if failure := cascade.failures.get(("search", plugin.name)):
            failures[plugin.name] = failure
    if not failures:
        raise UnavailableError("No search backend takes this query.", "Try it without filters.")
    error = list(failures.values())[-1]
    error.message = " ".join(f"{name} failed: {each.message}" for name, each in failures.items())
    error.hint = " ".join(dict.fromkeys(each.hint for each in failures.values() if each.hint))
    error.attempts = tuple(cascade.attempts)
    raise error
