"""What differs between the browser plugins: how a browser is got, and how it presents itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from markfetch_browsers.guard import GuardProxy

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, BrowserType, Page, Playwright

    from markfetch_browsers.settings import BrowserSettings


class Engine(ABC):
    library: ClassVar[str] = "playwright"
    has_solver: ClassVar[bool] = False

    def __init__(self, settings: BrowserSettings, *, strict: bool, user_agent: str | None) -> None:
        self.settings = settings
        self.stealth = settings.stealth and not strict
        self.user_agent = user_agent
        self._api = import_module(f"{self.library}.async_api")
        self.error: type[Exception] = self._api.Error
        """The base of the library's errors."""

    async def start_driver(self) -> Playwright:
        driver: Playwright = await self._api.async_playwright().start()
        return driver

    @abstractmethod
    async def open(self, chromium: BrowserType) -> Browser:
        """Raises UnavailableError with the cause and the cure."""

    async def new_context(self, browser: Browser, guard: GuardProxy) -> BrowserContext:
        return await browser.new_context(**self.context_options(guard))

    def context_options(self, guard: GuardProxy) -> dict[str, Any]:
        return {
            # Unless told otherwise, Chromium goes to loopback addresses directly.
            "proxy": {"server": f"socks5://127.0.0.1:{guard.port}", "bypass": "<-loopback>"},
            "user_agent": self.user_agent,
            "viewport": {"width": 1366, "height": 900},
            "accept_downloads": False,
            "ignore_https_errors": False,
            "permissions": [],
            "service_workers": "block",
        }

    async def solve_cloudflare(self, page: Page) -> None:
        """Only where `has_solver` is true."""
        raise NotImplementedError

    async def adopt_desktop_name(self, browser: Browser) -> None:
        """The browser's real name and version, less the word that gives it away."""
        if self.stealth and not self.user_agent:
            session = await browser.new_browser_cdp_session()
            self.user_agent = (await session.send("Browser.getVersion"))["userAgent"].replace("Headless", "")
            await session.detach()
