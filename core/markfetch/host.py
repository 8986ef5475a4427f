"""The host: settings, plugins, and everything that lives as long as they do."""

from __future__ import annotations

import inspect
import logging
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar, cast
from urllib.parse import urlsplit

from markfetch.document import Document
from markfetch.errors import MarkfetchError, SettingsError
from markfetch.exchange import Access, Request, Response
from markfetch.net.headers import checked_headers, merge_headers
from markfetch.net.http_errors import NotListeningError
from markfetch.net.urls import lacks_scheme, may_share_credentials, normalise, without_fragment
from markfetch.pipeline import extraction, loading
from markfetch.pipeline.cascade import Cascade
from markfetch.pipeline.turns import in_turn
from markfetch.policy import Policy
from markfetch.policy.overrides import complete, configured_credentials
from markfetch.registry import Registry
from markfetch.settings import Settings
from markfetch.state import State, open_state
from markfetch.state.memo import CacheUse, Memo, key_of
from markfetch.version import __version__

if TYPE_CHECKING:
    from markfetch.net.dialer import Dialer
    from markfetch.net.http import Hop, Http
    from markfetch.workers.pool import Workers

T = TypeVar("T", bound=object)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Kind(Generic[T]):
    """Something that is made from a request and cached."""

    type: type[T]
    load: Callable[[Cascade, Request], Awaitable[T]]
    size: Callable[[T], int]
    use_sites: bool = False


class Host:
    def __init__(self, settings: Settings | None = None, plugins: Sequence[object] | None = None) -> None:
        self.settings = Settings() if settings is None else settings
        self.plugins = Registry(self.settings, plugins)
        self.policy = Policy(self)
        self._resources: dict[str, object] = {}
        self._resources_lock = threading.RLock()
        self._check_engines()
        self._check_network()
        if self.settings.search.backend != "auto":
            from markfetch.search.backends import check_backend

            check_backend(self)

    async def document(self, request: Request) -> tuple[Document, CacheUse]:
        """The whole page. The URL's fragment is left to the caller, unless it is a hash route."""
        # A site plugin outranks a configured engine, but not the caller's own choice of markup or extractor.
        use_sites = not (request.engine or request.selector)

        async def load(cascade: Cascade, request: Request) -> Document:
            document = await loading.load_document(cascade, request, use_sites=use_sites)
            private = cascade.credentialed or self.credentials(request.url, request)
            return document.replace(credentialed=True) if private else document

        return await self._load(_Kind(Document, load, _document_size, use_sites), request)

    async def response(self, request: Request) -> tuple[Response, CacheUse]:
        """The page's own markup: no site plugin, and no Markdown negotiated."""
        kind = _Kind(Response, loading.load_response, lambda response: 3 * len(response.body))
        return await self._load(kind, replace(request, prefer_markdown=False))

    def convert(self, response: Response, request: Request) -> Document:
        """Bytes that are already here, with no network."""
        cascade, asked = Cascade(self), complete(self.settings, request)
        return in_turn(lambda it: extraction.postprocess(cascade, extraction.extract(cascade, it, asked)), response)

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
        queueing: Callable[[], AbstractContextManager[object]] = nullcontext,
        charged: set[str] | None = None,
    ) -> Response:
        """One exchange under policy, for `request`. `headers` stay at this origin; `defaults` go everywhere.

        `queueing` is entered while policy keeps the exchange waiting. Exchanges that share `charged` share their turns.
        """
        url = normalise(url)
        asked = request or Request(url, respect_robots=self.settings.extract.respect_robots)
        if respect_robots is not None:
            asked = replace(asked, respect_robots=respect_robots)
        turns_taken = set() if charged is None else charged
        credentialed = was_encrypted = False

        def headers_for(hop: Hop) -> dict[str, str]:
            nonlocal credentialed, was_encrypted
            encrypted = hop.url.startswith("https:")
            # Neither a redirect nor a caller's `http://` may make the operator's secrets cross the internet in clear.
            safe = encrypted or (hop.is_private and not was_encrypted)
            was_encrypted |= encrypted
            credentials = self.credentials(hop.url, request, in_clear=not safe)
            credentialed |= bool(credentials)
            return merge_headers(
                defaults or {}, credentials, headers if headers and may_share_credentials(url, hop.url) else {}
            )

        async def admit(hop: str) -> None:
            with queueing():
                await self.policy.admit(hop, asked, access, turns_taken)

        response = await self.http.exchange(
            url,
            headers_for=headers_for,
            admit=admit,
            content=content,
            trusted=access is Access.SERVICE,
            follow_redirects=follow_redirects,
            timeout=timeout or asked.timeout or self.settings.network.timeout,
        )
        return replace(response, credentialed=True) if credentialed else response

    def credentials(self, url: str, request: Request | None, *, in_clear: bool = False) -> dict[str, str]:
        """The operator's and the caller's. `in_clear` leaves the operator's out."""
        own = request.headers if request and request.headers and may_share_credentials(request.url, url) else {}
        return merge_headers({} if in_clear else configured_credentials(self.settings, url), own)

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
        from markfetch.workers.pool import Workers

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

    async def _load(self, kind: _Kind[T], asked: Request) -> tuple[T, CacheUse]:
        url = without_fragment(normalise(asked.url))
        request = replace(asked, url=url, headers=checked_headers(asked.headers))
        try:
            return await self._cached(kind, complete(self.settings, request))
        except NotListeningError as error:
            # A bare host name is tried over https first, as browsers do. The caller's headers stay off plain http.
            if not lacks_scheme(asked.url) or request.headers or error.host != urlsplit(url).hostname:
                raise
            plain = replace(request, url=normalise(url.replace("https:", "http:", 1)))
            return await self._cached(kind, complete(self.settings, plain))

    async def _cached(self, kind: _Kind[T], request: Request) -> tuple[T, CacheUse]:
        async def produce() -> T:
            cascade = Cascade(self, request)
            try:
                return await kind.load(cascade, request)
            except MarkfetchError as error:
                error.attempts = tuple(cascade.attempts)
                raise

        # A page fetched with the caller's headers is that caller's alone.
        if request.headers:
            return await produce(), "bypass"
        # Only with `wait_for` does a longer timeout give another page.
        alike = replace(request, deadline=None, timeout=request.timeout if request.wait_for else None, fresh=False)
        key = key_of(kind.type.__name__, kind.use_sites, alike)
        ttl = self.settings.cache.ttl(self.settings.cache.extract)
        return await self.memo.get(
            key,
            kind.type,
            produce,
            ttl,
            kind.size,
            fresh=request.fresh,
            timeout=request.timeout,
            deadline=request.deadline,
            keep=_lasts,
        )

    def _check_network(self) -> None:
        """A bad value stops start-up, and not the first fetch."""
        network = self.settings.network
        if network.proxy:
            from markfetch.net.proxies import Proxy

            Proxy.parse(network.proxy.get_secret_value(), "network.proxy")
        if not (self.user_agent.isascii() and self.user_agent.isprintable()):
            raise SettingsError("Bad settings: extract.user_agent must be printable ASCII on one line.")
        if network.ca_file:
            self.dialer.tls_context()

    def _check_engines(self) -> None:
        extract = self.settings.extract
        known = extraction.engine_names(self.plugins)
        engines = {"extract.engine": extract.engine} | {
            f"extract.domain_overrides.{pattern}.engine": override.engine
            for pattern, override in extract.domain_overrides.items()
        }
        for key, engine in engines.items():
            if engine and engine not in known:
                raise SettingsError(
                    f"Bad settings: {key} names no extractor.", f"Use one of: {', '.join(sorted(known))}."
                )


def _lasts(value: object) -> bool:
    return not (isinstance(value, Document | Response) and value.provisional)


def _document_size(document: Document) -> int:
    return sys.getsizeof(document.markdown) + 100 * len(document.anchors) + 200 * len(document.attempts)
