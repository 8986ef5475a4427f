"""A browser that is already running. It does its own networking, so it must show that it can be guarded."""

from __future__ import annotations

import asyncio
import json
import re
from http.client import HTTPException
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from markfetch import UnavailableError
from markfetch_browsers.engines import Engine
from markfetch_browsers.guard import GuardProxy

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, BrowserType

# We cannot give it the flags that keep WebRTC's UDP inside the proxy, so its pages get no WebRTC.
_NO_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"
# How Obscura words its refusal.
_OWN_REFUSAL = re.compile(r"access to private\S* (?:ip )?address \S+ is not allowed", re.IGNORECASE)


class Remote(Engine):
    _uses_our_proxy = True

    async def open(self, chromium: BrowserType) -> Browser:
        seconds = self.settings.launch_timeout
        try:
            address = await asyncio.to_thread(_socket_address, self.settings.cdp_url.get_secret_value(), seconds)
            browser = await chromium.connect_over_cdp(address, timeout=1000 * seconds)
            async with asyncio.timeout(seconds):
                await self._choose_guard(browser)
                await self.adopt_desktop_name(browser)
        except (self.error, OSError, HTTPException, ValueError, LookupError):
            # The library's message quotes the address, which may hold a token.
            raise UnavailableError("The browser at browser.cdp_url did not answer.", "Check that it runs.") from None
        return browser

    async def new_context(self, browser: Browser, guard: GuardProxy) -> BrowserContext:
        context = await super().new_context(browser, guard)
        await context.add_init_script(_NO_WEBRTC)
        return context

    def context_options(self, guard: GuardProxy) -> dict[str, Any]:
        return super().context_options(guard) | ({} if self._uses_our_proxy else {"proxy": None})

    async def _choose_guard(self, browser: Browser) -> None:
        self._uses_our_proxy, refusal = await self._probe(browser)
        if not (self._uses_our_proxy or _OWN_REFUSAL.search(refusal) or self.settings.cdp_isolated):
            raise UnavailableError(
                "The browser at browser.cdp_url is not used, because nothing keeps it from private addresses.",
                "Run it on this machine or, if its network is isolated, set browser.cdp_isolated to true.",
            )

    async def _probe(self, browser: Browser) -> tuple[bool, str]:
        """Sends it to our own proxy's port, by way of that proxy. Says whether it took that way, and its error."""
        guard = await GuardProxy().start()
        try:
            async with await browser.new_context(**super().context_options(guard)) as context:
                await (await context.new_page()).goto(f"http://127.0.0.1:{guard.port}/")
        except self.error as error:
            return guard.asked, str(error)
        finally:
            await guard.aclose()
        return guard.asked, ""


def _socket_address(url: str, timeout: float) -> str:
    """The driver would look this up through HTTP_PROXY, which cannot reach a browser on the operator's network."""
    parts = urlsplit(url)
    if parts.scheme != "http":
        return url
    version = parts._replace(path=f"{parts.path.rstrip('/')}/json/version").geturl()
    with build_opener(ProxyHandler({})).open(version, timeout=timeout) as reply:
        return str(json.load(reply)["webSocketDebuggerUrl"])
