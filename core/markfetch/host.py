"""The host: settings, plugins, and everything that lives as long as they do."""

from __future__ import annotations

import inspect
import logging
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from markfetch import extraction, pipeline
from markfetch.cascade import Cascade
from markfetch.document import Document
from markfetch.errors import MarkfetchError, SettingsError
from markfetch.exchange import Access, Request, Response
from markfetch.net.headers import checked_headers, merge_headers
from markfetch.net.urls import normalise, origin, without_fragment
from markfetch.overrides import complete, configured_credentials
from markfetch.policy import Policy
from markfetch.registry import Registry
from markfetch.settings import Settings
from markfetch.state import State, open_state
from markfetch.state.memo import CacheUse, Memo, key_of
from markfetch.version import __version__

if TYPE_CHECKING:
    from markfetch.net.dialer import Dialer
    from markfetch.net.http import Http
    from markfetch.workers import Workers

T = TypeVar("T", bound=object)

log = logging.getLogger(__name__)


class Host:
    def __init__(self, settings: Settings | None = None, plugins: Sequence[object] | None = None) -> None:
        self.settings = Settings() if settings is None else settings
        self.plugins = Registry(self.settings, plugins)
        self.policy = Policy(self)
        self._resources: dict[str, object] = {}
        self._resources_lock = threading.RLock()
        self._check_engines()

    async def document(self, request: Request) -> tuple[Document, CacheUse]:
        """The whole page. The URL's fragment is left to the caller, unless it is a hash route."""
        # A site plugin outranks a configured engine, but not the caller's own choice of markup or extractor.
        use_sites = not (request.engine or request.selector)
        request = self._prepared(request)
        return await self._cached(
            Document,
            request,
            use_sites,
            lambda cascade: pipeline.load_document(cascade, request, use_sites=use_sites),
            lambda document: 2 * len(document.markdown) + 100 * len(document.anchors),
        )

    async def response(self, request: Request) -> tuple[Response, CacheUse]:
        """The page's own markup: no site plugin, and no Markdown negotiated."""
        request = self._prepared(replace(request, prefer_markdown=False))
        return await self._cached(
            Response,
            request,
            False,
            lambda cascade: pipeline.load_response(cascade, request),
            lambda response: 3 * len(response.body),
        )

    def convert(self, response: Response, request: Request) -> Document:
        """Bytes that are already here, with no network."""
        cascade = Cascade(self)
        return extraction.postprocess(cascade, extraction.extract(cascade, response, complete(self.settings, request)))

    async def download(
        self,
        url: str,
        request: Request | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        defaults: Mapping[str, str] | None = None,
        content: bytes | None = None,
        access: Access = Access.PAGE,
        follow_redirects: bool = True,
        timeout: float | None = None,
        respect_robots: bool | None = None,
    ) -> Response:
        """One exchange under policy, for `request`. `headers` stay at this origin; `defaults` go everywhere."""
        url = normalise(url)
        asked = request or Request(url, respect_robots=self.settings.extract.respect_robots)
        if respect_robots is not None:
            asked = replace(asked, respect_robots=respect_robots)
        charged: set[str] = set()
        credentialed = False

        def headers_for(hop: str) -> dict[str, str]:
            nonlocal credentialed
            credentials = self.credentials(hop, request)
            credentialed |= bool(credentials)
            return merge_headers(defaults or {}, credentials, (headers or {}) if origin(hop) == origin(url) else {})

        response = await self.http.exchange(
            url,
            headers_for=headers_for,
            admit=lambda hop: self.policy.admit(hop, asked, access, charged),
            content=content,
            trusted=access is Access.SERVICE,
            follow_redirects=follow_redirects,
            timeout=timeout or asked.timeout or self.settings.network.timeout,
        )
        return replace(response, credentialed=True) if credentialed else response

    def credentials(self, url: str, request: Request | None) -> dict[str, str]:
        own = request.headers if request and origin(url) == origin(request.url) else {}
        return merge_headers(configured_credentials(self.settings, url), own)

    @cached_property
    def user_agent(self) -> str:
        if self.settings.policy.honest_ua or self.settings.policy.strict:
            return f"markfetch/{__version__}"
        return self.settings.extract.user_agent or f"Mozilla/5.0 (compatible; markfetch/{__version__})"

    @cached_property
    def dialer(self) -> Dialer:
        from markfetch.net.dialer import Dialer

        return Dialer(self.settings)

    @property
    def http(self) -> Http:
        from markfetch.net.http import Http

        return self.resource("http", lambda: Http(self.settings, self.dialer, self.user_agent))

    @property
    def workers(self) -> Workers:
        from markfetch.workers import Workers

        return self.resource("workers", Workers)

    @property
    def state(self) -> State:
        return self.resource("state", lambda: open_state(self.settings))

    @property
    def memo(self) -> Memo:
        return self.resource("memo", lambda: Memo(self.state))

    def resource(self, key: str, factory: Callable[[], T]) -> T:
        """Made on first need, and closed with the host."""
        with self._resources_lock:
            if key not in self._resources:
                self._resources[key] = factory()
            return cast("T", self._resources[key])

    async def aclose(self) -> None:
        if isinstance(memo := self._resources.pop("memo", None), Memo):
            await memo.aclose()  # First, so that no download opens a resource again.
        while self._resources:
            key, resource = self._resources.popitem()
            try:
                close = getattr(resource, "aclose", None) or getattr(resource, "close", None)
                if close and inspect.isawaitable(closing := close()):
                    await closing
            except Exception:
                log.exception("Closing %s failed", key)

    def _prepared(self, request: Request) -> Request:
        url = without_fragment(normalise(request.url))
        return complete(self.settings, replace(request, url=url, headers=checked_headers(request.headers)))

    async def _cached(
        self,
        kind: type[T],
        request: Request,
        use_sites: bool,
        load: Callable[[Cascade], Awaitable[T]],
        size: Callable[[Any], int],
    ) -> tuple[T, CacheUse]:
        async def produce() -> T:
            cascade = Cascade(self, request)
            try:
                return await load(cascade)
            except MarkfetchError as error:
                error.attempts = tuple(cascade.attempts)
                raise

        # A page fetched with the caller's headers is that caller's alone.
        if request.fresh or request.headers:
            return await produce(), "bypass"
        key = key_of(kind.__name__, use_sites, replace(request, deadline=None, timeout=None))
        return await self.memo.get(key, kind, produce, self.settings.cache.ttl(self.settings.cache.extract), size)

    def _check_engines(self) -> None:
        extract = self.settings.extract
        known = {plugin.name for plugin in self.plugins.implementing("extract")}
        engines = {"extract.engine": extract.engine} | {
            f"extract.domain_overrides.{pattern}.engine": override.engine
            for pattern, override in extract.domain_overrides.items()
        }
        for key, engine in engines.items():
            if engine and engine not in known:
                raise SettingsError(
                    f"Bad settings: {key} names no extractor.", f"Use one of: {', '.join(sorted(known))}."
                )
