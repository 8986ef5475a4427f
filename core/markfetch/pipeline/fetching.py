"""The `fetch` cascade: site plugins, then plain HTTP."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from markfetch.document import Document
from markfetch.errors import MarkfetchError, UnavailableError
from markfetch.exchange import Request, Response
from markfetch.net.patterns import matches
from markfetch.pipeline.cascade import Cascade
from markfetch.pipeline.rendering import render
from markfetch.registry import Registered

_DOCUMENT_SUFFIXES = (
    ".pdf",
    ".doc",
    ".docx",
    ".xls",
    ".xlsx",
    ".ppt",
    ".pptx",
    ".rtf",
    ".odt",
    ".ods",
    ".odp",
    ".epub",
)


async def fetch(cascade: Cascade, request: Request, *, use_sites: bool = True) -> Response:
    """`use_sites` is off when the caller wants the page's own markup."""
    plugins = [
        plugin
        for plugin in (cascade.host.plugins.implementing("fetch") if use_sites else ())
        if not plugin.declared.hosts or any(matches(pattern, request.url) for pattern in plugin.declared.hosts)
    ]
    return await _first(cascade, request, plugins)


def handler_notes(cascade: Cascade) -> tuple[str, ...]:
    return tuple(f"The {name} handler failed, so this is the generic page: {why}" for name, why in _failed(cascade))


def handler_failures(cascade: Cascade, *, besides: MarkfetchError) -> list[str]:
    """For when the generic path has failed too."""
    return [f"The {name} handler failed first: {why}" for name, why in _failed(cascade) if why is not besides]


def _failed(cascade: Cascade) -> list[tuple[str, MarkfetchError]]:
    return [(name, failure) for (hook, name), failure in cascade.failures.items() if hook == "fetch"]


async def _first(cascade: Cascade, request: Request, plugins: Sequence[Registered]) -> Response:
    if not plugins:
        return await _plain(cascade, request)
    plugin, rest = plugins[0], _Rest(cascade, request, plugins[1:])
    result = await cascade.run_async(plugin, "fetch", Response, Document, rest=rest, request=request)
    if isinstance(result, Document):
        named = replace(
            result, url=result.url or request.url, extraction_method=result.extraction_method or plugin.name
        )
        return Response(named.url, document=named)
    if isinstance(result, Response):
        return result
    if cascade.failures.get(("fetch", plugin.name)) is rest.outcome:
        cascade.failures.pop(("fetch", plugin.name), None)  # It only passed on the page's own failure.
    return await rest()


class _Rest:
    """The rest of the cascade, memoised with its failure."""

    def __init__(self, cascade: Cascade, request: Request, plugins: Sequence[Registered]) -> None:
        self._arguments = cascade, request, plugins
        self._lock = asyncio.Lock()
        self.outcome: Response | MarkfetchError | None = None

    async def __call__(self) -> Response:
        async with self._lock:
            if self.outcome is None:
                try:
                    self.outcome = await _first(*self._arguments)
                except MarkfetchError as error:
                    self.outcome = error
        if isinstance(self.outcome, MarkfetchError):
            raise self.outcome
        return self.outcome


async def _plain(cascade: Cascade, request: Request) -> Response:
    notes: tuple[str, ...] = ()
    if request.force_render and Response(request.url).suffix not in _DOCUMENT_SUFFIXES:
        try:
            return await render(cascade, request)
        except UnavailableError as absent:
            notes = (f"This is the page without JavaScript, although a browser was asked for. {absent}",)
    started = time.perf_counter()
    accept = {"accept": "text/markdown, text/html;q=0.9, */*;q=0.8"} if request.prefer_markdown else {}
    response = await cascade.host.download(request.url, request, defaults=accept)
    cascade.record("fetch", "http", "used", started, f"HTTP {response.status}, {len(response.body):,} bytes")
    return await cascade.host.policy.review(replace(response, notes=notes) if notes else response)
