"""Watches and steers one tab's requests. Which addresses they may reach is the guard proxy's business."""

from __future__ import annotations

import re
import time
from base64 import b64decode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from markfetch import FetchError, MarkfetchError, Response, TooLargeError
from markfetch_browsers.tab import DOCUMENT_RESPONSES, SKIPPED_KINDS, Tab
from markfetch_browsers.walls import detect_block

if TYPE_CHECKING:
    from playwright import async_api

    from markfetch import Context

_CONTENT_KINDS = ("fetch", "xhr", "script")
_PAGE_TYPES = ("", "text/html", "application/xhtml+xml")
# Everything that a page loads may come to this many times the limit on the page itself.
_TOTAL_BYTES_FACTOR = 4


class Traffic:
    def __init__(self, tab: Tab, url: str, context: Context[Any], admit: Callable[[str], Awaitable[None]]) -> None:
        self.head = Response(url)
        """The status and headers of the page that is showing."""
        self.navigations = 0
        self.downloading = True
        """Whether the page's own HTML is still on its way."""
        self.credentialed = False
        self.last_answer = 0.0
        self._tab = tab
        self._context = context
        self._admit = admit
        self.page_url = url
        self._challenged = False
        self._navigation: async_api.Request | None = None
        self._pending: dict[async_api.Request, float] = {}
        self._ending: Response | Exception | None = None
        tab.guard.allow(context.connect, _TOTAL_BYTES_FACTOR * context.max_response_bytes)
        tab.session.on("Fetch.requestPaused", self._paused)
        tab.page.on("request", self._started)
        tab.page.on("requestfinished", self._ended)
        tab.page.on("requestfailed", self._ended)

    def ending(self) -> Response | None:
        """An answer that is not a page to wait for, such as a PDF. Raises what stopped the page from loading."""
        ending = self._tab.guard.overflow or self._ending
        if isinstance(ending, Exception):
            raise ending
        return ending

    def waiting(self, younger_than: float = float("inf")) -> bool:
        """Whether a request that may bring content is unanswered."""
        return any(time.monotonic() - started < younger_than for started in self._pending.values())

    def expect_challenge(self) -> None:
        self._challenged = True

    def navigation_failed(self, url: str, error: str) -> None:
        code = found[1] if (found := re.search(r"net::(ERR_\w+)", error)) else "no answer"
        if self._ending or code == "ERR_ABORTED":
            return
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or (80 if parts.scheme == "http" else 443)
        if code in ("ERR_HTTP_RESPONSE_CODE_FAILURE", "ERR_INVALID_AUTH_CREDENTIALS") and self.head.status >= 400:
            self._ending = self.head
        elif code.startswith("ERR_CERT"):
            hint = "It does not read network.ca_file. Add a private authority to the browser's own store."
            self._ending = FetchError(f"The browser does not trust the certificate of {host} ({code}).", hint)
        else:
            general = FetchError(f"The browser could not load {host} ({code}).", "Try again later.")
            self._ending = self._tab.guard.failure(host, port) or general

    def _started(self, request: async_api.Request) -> None:
        if request.resource_type in _CONTENT_KINDS:
            self._pending[request] = time.monotonic()
        elif request.is_navigation_request() and request.frame == self._tab.page.main_frame:
            self._navigation, self.downloading = request, True
            self.navigations += 1
            self._pending.clear()

    def _ended(self, request: async_api.Request) -> None:
        if self._pending.pop(request, None):
            self.last_answer = time.monotonic()
        elif request == self._navigation:
            self.downloading = False
            if request.failure:
                self.navigation_failed(request.url, request.failure)

    async def _paused(self, event: dict[str, Any]) -> None:
        """Each hop of a redirect pauses anew, and loses any header that was added to the last."""
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._tab.main_frame_id
        try:
            if "responseStatusCode" in event or "responseErrorReason" in event:
                changes = await self._on_page_response(event) if is_page else {}
            elif event["resourceType"] in SKIPPED_KINDS and not self._behind_wall:
                changes = None
            else:
                changes = await self._on_request(event["request"], is_page=is_page)
        except MarkfetchError as error:
            self._ending, changes = error if is_page else self._ending, None
        except Exception:
            changes = None  # The page has moved on or closed.
        method, changes = (
            ("failRequest", {"errorReason": "Aborted"}) if changes is None else ("continueRequest", changes)
        )
        with suppress(Exception):
            await self._tab.session.send(f"Fetch.{method}", {"requestId": event["requestId"], **changes})

    @property
    def _behind_wall(self) -> bool:
        """A challenge may pass its tokens through images, and through paths that robots.txt forbids."""
        return self._challenged or self.head.status not in (200, 404)

    async def _on_request(self, request: dict[str, Any], *, is_page: bool) -> dict[str, Any]:
        url = request["url"]
        credentials = await self._context.sendable_credentials(url)
        # Following a link takes credentials along, as in plain HTTP. But a stranger's page must not act with them.
        if not (is_page and request["method"] == "GET") and not self._page_may_use(url, credentials):
            credentials = {}
        if is_page:
            if not (self._behind_wall and _host(url) == _host(self.page_url)):
                await self._admit(url)
            self.page_url = url
        if not credentials:
            return {}
        if not self.credentialed:
            self.credentialed = True
            await self._tab.session.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}, DOCUMENT_RESPONSES]})
        own = {name.lower(): value for name, value in request["headers"].items()}
        headers = {**own, **credentials}
        # The browser's cookie jar is not used, as it would share them between the ports and paths of a host.
        if "cookie" in own and "cookie" in credentials:
            pairs = f"{credentials['cookie']}; {own['cookie']}".split("; ")
            headers["cookie"] = "; ".join({pair.partition("=")[0]: pair for pair in pairs}.values())
        return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}

    def _page_may_use(self, url: str, credentials: Mapping[str, str]) -> bool:
        own = self._context.credentials(self.page_url)
        within_site = f".{_host(url)}".endswith(f".{_host(self.page_url)}")
        return bool(own) and (within_site or own == credentials)

    async def _on_page_response(self, event: dict[str, Any]) -> dict[str, Any] | None:
        headers = {each["name"].lower(): each["value"] for each in event.get("responseHeaders", ())}
        status = event.get("responseStatusCode")
        if status is None or (300 <= status < 400 and "location" in headers):
            return {}
        head = Response(event["request"]["url"], status=status, headers=headers, credentialed=self.credentialed)
        keeps_page = status in (204, 205) or headers.get("content-disposition", "").lower().startswith("attachment")
        if keeps_page or head.media_type not in _PAGE_TYPES:
            # A page that goes on to start a download is still the page that was asked for, unless it was a wall.
            if not self._tab.page.url.startswith("http") or self._behind_wall or not keeps_page:
                self._ending = replace(head, body=await self._stream(event["requestId"]))
            return None
        self.head = head
        if self._context.strict:
            # A challenge solves itself if its script is allowed to run.
            reply = await self._tab.session.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
            if detect_block(page := replace(head, body=_bytes(reply, "body"))):
                self._ending = page
                return None
        return {}

    async def _stream(self, request_id: str) -> bytes:
        session, limit, body = self._tab.session, self._context.max_response_bytes, bytearray()
        handle = (await session.send("Fetch.takeResponseBodyAsStream", {"requestId": request_id}))["stream"]
        while len(body) <= limit:
            reply = await session.send("IO.read", {"handle": handle, "size": 1 << 20})
            body += _bytes(reply, "data")
            if reply["eof"] and len(body) <= limit:
                return bytes(body)
        raise too_large(limit)


def too_large(limit: int) -> TooLargeError:
    return TooLargeError(f"The page is larger than {limit:,} bytes.", "The limit is extract.max_response_bytes.")


def _bytes(reply: dict[str, Any], key: str) -> bytes:
    return b64decode(reply[key]) if reply.get("base64Encoded") else reply[key].encode()


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")
