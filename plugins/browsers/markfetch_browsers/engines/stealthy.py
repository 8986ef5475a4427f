"""Scrapling's fingerprint and its Cloudflare solver, in our own browser pool.

Its `fetch` is not used. That shares cookies between pages, sends a false Google referrer, retries three times, and
carries on when a set-up step fails. So the parts that we want are private ones, which the tests pin.
"""

from __future__ import annotations

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any

from markfetch_browsers.engines.local import Patchright

if TYPE_CHECKING:
    from playwright.async_api import Page

    from markfetch_browsers.guard import GuardProxy

# Its feature lists would replace ours, and would take the network service out of its own process.
_UNSAFE_FLAGS = (
    "--enable-features=",
    "--disable-features=",
    "--disable-ipc-flooding-protection",
    "--enable-web-bluetooth",
)
# Its other options accept any certificate, allow service workers and grant geolocation.
_FINGERPRINT = ("color_scheme", "device_scale_factor", "screen", "viewport", "is_mobile", "has_touch")


class Scrapling(Patchright):
    has_solver = True

    @cached_property
    def _session(self) -> Any:
        from scrapling.engines._browsers._stealth import AsyncStealthySession

        return AsyncStealthySession(headless=self.settings.headless)

    def stealth_flags(self) -> list[str]:
        return sorted(flag for flag in self._session._browser_options["args"] if not flag.startswith(_UNSAFE_FLAGS))

    def context_options(self, guard: GuardProxy) -> dict[str, Any]:
        fingerprint = {key: self._session._context_options[key] for key in _FINGERPRINT} if self.stealth else {}
        return super().context_options(guard) | fingerprint

    async def solve_cloudflare(self, page: Page) -> None:
        from scrapling.core.utils._utils import set_logger

        set_logger(logging.getLogger(__name__))  # For this task alone. Its own logger prints to the terminal.
        await self._session._cloudflare_solver(page)
