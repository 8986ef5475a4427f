"""One HTTP exchange: redirects, retries, the deadline and the size limits. The only module that uses httpx."""

import asyncio
import contextlib
import re
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast
from urllib.parse import urlsplit

import httpx
from h2.exceptions import H2Error

from markfetch.errors import InvalidRequestError, TooLargeError
from markfetch.exchange import Response
from markfetch.net.backend import Pool
from markfetch.net.decoding import ACCEPT_ENCODING, read_body
from markfetch.net.dialer import Dialer, Streams
from markfetch.net.headers import checked_headers, merge_headers, received_headers
from markfetch.net.http_errors import AnswerError, RedirectLoopError
from markfetch.net.proxies import Proxy
from markfetch.net.redirects import REDIRECTS, redirect_target
from markfetch.net.urls import origin
from markfetch.settings import Settings

MAX_REDIRECTS = 10
MAX_RETRY_AFTER = 10
# A redirect's body is read only so that the connection can be used again, which is worth this much and no more.
DRAIN_BYTES = 65536
DRAIN_SECONDS = 0.1
_TEXTUAL = re.compile(r"\s*text/|[^;]*[/+](?:json|xml|javascript)\s*(?:;|$)", re.IGNORECASE)
_DROPPED = (httpx.NetworkError, httpx.ProtocolError, H2Error)
_Route = tuple[str, bool, Proxy | None]
"""The scheme, whether it is trusted, and the proxy that forwards it."""


@dataclass
class Hop:
    """One request of a redirect chain."""

    url: str
    trusted: bool
    is_private: bool = False
    """Whether its host is on one of the operator's own networks."""


@dataclass
class _Chain:
    """What the hops of one exchange share."""

    timeout: float
    content: bytes | None
    keep_first: int | None
    spent: float = 0
    waited: bool = False
    cookies: httpx.Cookies | None = None

    @contextlib.asynccontextmanager
    async def on_the_clock(self, url: str) -> AsyncIterator[None]:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self.timeout - self.spent):
                yield
        except TimeoutError:
            raise AnswerError(
                f"{urlsplit(url).hostname} did not finish answering within {self.timeout:g} seconds.",
                "Try again, or pass a longer timeout.",
            ) from None
        self.spent += time.monotonic() - started


class Http:
    def __init__(self, settings: Settings, dialer: Dialer, user_agent: str) -> None:
        self._settings = settings
        self._dialer = dialer
        self._defaults = {
            **checked_headers({"user-agent": user_agent}),
            "accept": "text/html, application/xhtml+xml, */*;q=0.8",
            "accept-language": "en, *;q=0.5",
            "accept-encoding": ACCEPT_ENCODING,
        }
        self._by_loop: dict[asyncio.AbstractEventLoop, dict[_Route, httpx.AsyncHTTPTransport]] = {}

    async def exchange(
        self,
        url: str,
        *,
        timeout: float,
        headers_for: Callable[[Hop], Mapping[str, str]] = lambda _hop: {},
        admit: Callable[[str], Awaitable[None]] | None = None,
        content: bytes | None = None,
        trusted: bool = False,
        follow_redirects: bool = True,
        keep_first: int | None = None,
    ) -> Response:
        """`admit` runs before each hop that the guard allows, off the clock.

        With `keep_first`, a longer body is cut and not refused.
        """
        first_origin, chain = origin(url), _Chain(timeout, content, keep_first)
        for _ in range(MAX_REDIRECTS + 1):
            hop = Hop(url, trusted and origin(url) == first_origin)
            async with chain.on_the_clock(url):
                hop.is_private = await self._dialer.check(url, trusted=hop.trusted)
            headers = merge_headers(self._defaults, checked_headers(headers_for(hop)))
            if admit:
                await admit(url)
            response = await self._send_patiently(chain, hop, headers)
            if not follow_redirects or (target := redirect_target(response)) is None:
                return response
            url = target
            if response.status not in (307, 308) or origin(url) != first_origin:
                chain.content = None
        raise RedirectLoopError(f"The page redirects more than {MAX_REDIRECTS} times.", "It may need a sign-in.")

    @cached_property
    def tls(self) -> ssl.SSLContext:
        """Loading the authorities takes longer than a fetch does."""
        return self._dialer.tls_context()

    @property
    def _transports(self) -> dict[_Route, httpx.AsyncHTTPTransport]:
        """A connection belongs to the loop that opened it, and a script may call `asyncio.run` once for each page."""
        if (loop := asyncio.get_running_loop()) not in self._by_loop:
            self._by_loop = {old: pools for old, pools in self._by_loop.items() if not old.is_closed()} | {loop: {}}
        return self._by_loop[loop]

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def _send_patiently(self, chain: _Chain, hop: Hop, headers: dict[str, str]) -> Response:
        """A short Retry-After is waited out, once in an exchange."""
        async with chain.on_the_clock(hop.url):
            response = await self._send_twice_if_dropped(chain, hop, headers)
        wait = None if chain.waited else response.retry_after
        if wait is None or wait > min(MAX_RETRY_AFTER, (chain.timeout - chain.spent) / 2):
            return response
        chain.waited = True
        async with chain.on_the_clock(hop.url):
            await asyncio.sleep(wait)
            return await self._send_twice_if_dropped(chain, hop, headers)

    async def _send_twice_if_dropped(self, chain: _Chain, hop: Hop, headers: dict[str, str]) -> Response:
        for _ in range(2):
            with contextlib.suppress(*_DROPPED):
                return await self._send(chain, hop, headers)
        raise AnswerError(
            f"{urlsplit(hop.url).hostname} broke off before it gave a complete HTTP answer.", "Try again later."
        )

    async def _send(self, chain: _Chain, hop: Hop, headers: dict[str, str]) -> Response:
        request = _request(chain, hop.url, headers)
        forwarder = None if hop.trusted else self._forwarding_proxy(request)
        reply = await self._transport(request.url.scheme, hop.trusted, forwarder).handle_async_request(request)
        received, body = received_headers(reply.headers.raw), _Body(reply)
        try:
            if "set-cookie" in received:
                reply.request, reply.headers.encoding = request, "latin-1"
                chain.cookies = chain.cookies or httpx.Cookies()
                chain.cookies.extract_cookies(reply)
            if reply.status_code in REDIRECTS and "location" in received:
                with contextlib.suppress(TimeoutError, *_DROPPED):
                    async with asyncio.timeout(DRAIN_SECONDS):
                        await read_body(body.chunks(), "", DRAIN_BYTES)
                return Response(hop.url, b"", reply.status_code, received)
            return Response(hop.url, await self._read(body, received, chain.keep_first), reply.status_code, received)
        finally:
            await body.aclose()

    async def _read(self, body: "_Body", headers: Mapping[str, str], keep_first: int | None) -> bytes:
        encoding = headers.get("content-encoding", "")
        if keep_first:
            return (await read_body(body.chunks(), encoding, keep_first))[:keep_first]
        key = "max_response_bytes" if _TEXTUAL.match(headers.get("content-type", "")) else "max_document_bytes"
        limit: int = getattr(self._settings.extract, key)
        declared = headers.get("content-length", "")
        if not declared.isdecimal() or float(declared) <= limit:
            if len(data := await read_body(body.chunks(), encoding, limit)) <= limit:
                return data
            del data  # The error's traceback would keep it alive.
        raise TooLargeError(f"The body is larger than {limit:,} bytes.", f"The limit is extract.{key}.")

    def _forwarding_proxy(self, request: httpx.Request) -> Proxy | None:
        """A proxy that resolves names gets plain HTTP as a request, since many refuse a tunnel to port 80."""
        if request.url.scheme != "http" or not self._settings.network.proxy_resolves:
            return None
        proxy = self._dialer.proxies.choose(request.url.raw_host.decode(), "http", request.url.port or 80)
        if proxy is None or proxy.is_socks:
            return None
        request.extensions["target"] = b"http://" + request.url.netloc + request.url.raw_path
        request.headers.update(proxy.headers)
        return proxy

    def _transport(self, scheme: str, trusted: bool, forwarder: Proxy | None) -> httpx.AsyncHTTPTransport:
        # Trusted connections have pools of their own, so that a caller's request can never reuse one.
        if (key := (scheme, trusted, forwarder)) not in self._transports:

            async def connect(host: str, port: int) -> Streams:
                if forwarder:
                    return await self._dialer.connect_to_proxy(forwarder)
                return await self._dialer.connect(host, port, scheme, trusted=trusted)

            self._transports[key] = _Transport(Pool(connect, self.tls if scheme == "https" else None))
        return self._transports[key]


def _request(chain: _Chain, url: str, headers: dict[str, str]) -> httpx.Request:
    # Given the Host header, httpx does not decode the name, which it would refuse for an emoji domain.
    sent = {"host": urlsplit(url).netloc}
    try:
        request = httpx.Request("GET" if chain.content is None else "POST", url, headers=sent, content=chain.content)
    except httpx.InvalidURL:
        raise InvalidRequestError("This is not a valid URL.", "Check the address.") from None
    request.headers.encoding = "latin-1"  # The site's own cookies go back byte for byte.
    if chain.cookies:
        chain.cookies.set_cookie_header(request)
    for name, value in merge_headers(headers, {"cookie": request.headers.get("cookie", "")}).items():
        request.headers[name] = value
    return request


class _Body:
    def __init__(self, reply: httpx.Response) -> None:
        self._reply = reply
        self._complete = False

    async def chunks(self) -> AsyncIterator[bytes]:
        async for chunk in cast("AsyncIterator[bytes]", self._reply.stream):
            yield chunk
        self._complete = True

    async def aclose(self) -> None:
        # httpcore never resets an abandoned HTTP/2 stream. Its data would use up the connection's flow-control
        # window and stall every later request to the site, so the connection goes too.
        if not self._complete:
            await self._reply.extensions["network_stream"].aclose()
        await asyncio.shield(self._reply.aclose())  # Interrupted, it would keep its place in the pool.


class _Transport(httpx.AsyncHTTPTransport):
    def __init__(self, pool: Pool) -> None:
        # httpx has no parameter for a network backend, so it is handed the whole pool.
        self._pool = pool
