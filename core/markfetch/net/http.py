"""One HTTP exchange: redirects, retries, the deadline and the size limits. The only module that uses httpx."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import cast
from urllib.parse import urljoin, urlsplit

import httpcore
import httpx

from markfetch.errors import FetchError, InvalidRequestError, PolicyError, TooLargeError
from markfetch.exchange import Response
from markfetch.net.backend import Backend
from markfetch.net.decoding import ACCEPT_ENCODING, read_body
from markfetch.net.dialer import Dialer, Streams
from markfetch.net.headers import merge_headers
from markfetch.net.http_errors import RedirectLoopError
from markfetch.net.proxies import Proxy
from markfetch.net.urls import normalise, origin, without_fragment
from markfetch.settings import Settings

MAX_REDIRECTS = 10
MAX_RETRY_AFTER = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_META_REFRESH = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_TEXTUAL = re.compile(r"\s*text/|[^;]*[/+](?:json|xml|javascript)\b", re.IGNORECASE)
_DROPPED = (httpx.NetworkError, httpx.RemoteProtocolError)


class Http:
    def __init__(self, settings: Settings, dialer: Dialer, user_agent: str) -> None:
        self._settings = settings
        self._dialer = dialer
        self._defaults = {
            "user-agent": user_agent,
            "accept": "text/html, application/xhtml+xml, */*;q=0.8",
            "accept-language": "en, *;q=0.5",
            "accept-encoding": ACCEPT_ENCODING,
        }
        self._transports: dict[tuple[str, bool, Proxy | None], httpx.AsyncHTTPTransport] = {}

    async def exchange(
        self,
        url: str,
        *,
        timeout: float,
        headers_for: Callable[[str], Mapping[str, str]] = lambda _url: {},
        admit: Callable[[str], Awaitable[None]] | None = None,
        content: bytes | None = None,
        trusted: bool = False,
        follow_redirects: bool = True,
        keep_first: int | None = None,
    ) -> Response:
        """`admit` runs before each hop, off the clock. With `keep_first`, a longer body is cut and not refused."""
        first_origin, cookies, left, retried = origin(url), httpx.Cookies(), timeout, False
        for _ in range(MAX_REDIRECTS + 1):
            if admit:
                await admit(url)
            started = time.monotonic()
            headers = merge_headers(self._defaults, headers_for(url))
            hop = (url, headers, content, cookies, trusted and origin(url) == first_origin, keep_first)
            try:
                async with asyncio.timeout(left):
                    response = await self._send_twice_if_dropped(*hop)
                    wait = None if retried else _retry_after(response)
                    if wait is not None and wait < min(MAX_RETRY_AFTER, (left - time.monotonic() + started) / 2):
                        await asyncio.sleep(wait)
                        response, retried = await self._send_twice_if_dropped(*hop), True
            except TimeoutError:
                raise FetchError(
                    f"{urlsplit(url).hostname} did not finish answering within {timeout:g} seconds.",
                    "Try again, or pass a longer timeout.",
                ) from None
            left -= time.monotonic() - started
            if not follow_redirects or (target := _redirect_target(response)) is None:
                return response
            url = target
            content = content if response.status in (307, 308) and origin(url) == first_origin else None
        raise RedirectLoopError(f"The page redirects more than {MAX_REDIRECTS} times.", "It may need a sign-in.")

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def _send_twice_if_dropped(
        self,
        url: str,
        headers: dict[str, str],
        content: bytes | None,
        cookies: httpx.Cookies,
        trusted: bool,
        keep_first: int | None,
    ) -> Response:
        for _ in range(2):
            try:
                return await self._send(url, headers, content, cookies, trusted, keep_first)
            except _DROPPED:
                continue
            except (httpx.InvalidURL, httpx.LocalProtocolError):
                raise InvalidRequestError("The URL or a header is not valid HTTP.") from None
        raise FetchError(f"{urlsplit(url).hostname} broke off before its answer was complete.", "Try again later.")

    async def _send(
        self,
        url: str,
        headers: dict[str, str],
        content: bytes | None,
        cookies: httpx.Cookies,
        trusted: bool,
        keep_first: int | None,
    ) -> Response:
        request = httpx.Request("GET" if content is None else "POST", url, content=content)
        if cookies:
            cookies.set_cookie_header(request)
        request.headers.update(merge_headers(headers, {"cookie": request.headers.get("cookie", "")}))
        forwarder = None if trusted else await self._forwarding_proxy(request)
        reply = await self._transport(request.url.scheme, trusted, forwarder).handle_async_request(request)
        try:
            reply.request = request
            redirects = reply.status_code in _REDIRECTS and "location" in reply.headers
            # A short body is read even on a redirect, so that the connection can be used again.
            length = reply.headers.get("content-length", "")
            unread = redirects and not (length.isdecimal() and int(length) < 4096)
            body = b"" if unread else await self._body(reply, 4096 if redirects else keep_first)
            if "set-cookie" in reply.headers:
                cookies.extract_cookies(reply)
            return Response(url, body, reply.status_code, dict(reply.headers))
        finally:
            await reply.aclose()

    async def _body(self, reply: httpx.Response, keep_first: int | None) -> bytes:
        key = "max_response_bytes" if _TEXTUAL.match(reply.headers.get("content-type", "")) else "max_document_bytes"
        limit: int = keep_first or getattr(self._settings.extract, key)
        declared = reply.headers.get("content-length", "")
        if keep_first or not declared.isdecimal() or int(declared) <= limit:
            raw = aiter(cast("AsyncIterator[bytes]", reply.stream))
            pieces = await read_body(raw, reply.headers.get("content-encoding", ""), limit)
            if keep_first or sum(map(len, pieces)) <= limit:
                return b"".join(pieces)[:limit]
            pieces.clear()
        raise TooLargeError(f"The body is larger than {limit:,} bytes.", f"The limit is extract.{key}.")

    async def _forwarding_proxy(self, request: httpx.Request) -> Proxy | None:
        """A proxy that resolves names gets plain HTTP as a request, since many refuse a tunnel to port 80."""
        if request.url.scheme != "http" or not self._settings.network.proxy_resolves:
            return None
        host = request.url.raw_host.decode()
        if (proxy := self._dialer.proxies.choose(host, "http")) is None or proxy.is_socks:
            return None
        await self._dialer.checked_addresses(host, proxy)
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

            self._transports[key] = _Transport(
                httpcore.AsyncConnectionPool(
                    ssl_context=self._dialer.tls_context() if scheme == "https" else None,
                    network_backend=Backend(connect),
                    http2=scheme == "https",
                    max_connections=256,
                    max_keepalive_connections=32,
                    keepalive_expiry=30,
                )
            )
        return self._transports[key]


class _Transport(httpx.AsyncHTTPTransport):
    def __init__(self, pool: httpcore.AsyncConnectionPool) -> None:
        # httpx has no parameter for a network backend, so it is handed the whole pool.
        self._pool = pool


def _retry_after(response: Response) -> float | None:
    if response.status not in (429, 503) or not (value := response.headers.get("retry-after", "").strip()):
        return None
    try:
        return int(value) if value.isdecimal() else max(0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None


def _redirect_target(response: Response) -> str | None:
    if response.status in _REDIRECTS and "location" in response.headers:
        try:
            return without_fragment(normalise(urljoin(response.url, response.headers["location"])))
        except (InvalidRequestError, ValueError):
            raise PolicyError("The page redirects to something that is not a plain http or https URL.") from None
    if response.status != 200 or not _META_REFRESH.search(response.body, 0, 16384) or not response.is_html:
        return None
    import turbohtml

    # With scripting on, a refresh inside <noscript> does not count: it leads to a "please enable JavaScript" page.
    refresh = turbohtml.parse(response.body[:32768], encoding=response.charset, scripting=True).meta_refresh(
        response.url
    )
    if refresh is None or refresh[0] > 1:
        return None
    try:
        target = without_fragment(normalise(refresh[1]))
    except InvalidRequestError:
        return None
    return None if target == response.url else target
