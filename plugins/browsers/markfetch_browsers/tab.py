"""A page in a context of its own, behind a guard proxy of its own. It serves one render."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Self

from markfetch import FetchError
from markfetch_browsers.guard import GuardProxy

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Page

    from markfetch_browsers.engines import Engine

SKIPPED_KINDS = ("Image", "Font", "Media")
DOCUMENT_RESPONSES = {"resourceType": "Document", "requestStage": "Response"}


class BrowserLostError(Exception):
    """The browser crashed or hung, through no known fault of the page."""


@dataclass(frozen=True)
class Tab:
    page: Page
    session: CDPSession
    main_frame_id: str
    guard: GuardProxy

    @classmethod
    async def open(cls, engine: Engine, browser: Browser) -> Self:
        guard = await GuardProxy().start()
        try:
            context = await engine.new_context(browser, guard)
            page = await context.new_page()
            session = await context.new_cdp_session(page)
            # Chromium picks these out, so that scripts and data make no trip to Python.
            patterns = [{"resourceType": kind} for kind in ("Document", *SKIPPED_KINDS)]
            await session.send("Fetch.enable", {"patterns": [*patterns, DOCUMENT_RESPONSES]})
            frames = await session.send("Page.getFrameTree")
        except BaseException:
            await guard.aclose()
            raise
        return cls(page, session, frames["frameTree"]["frame"]["id"], guard)

    async def run_script(self, name: str, argument: object) -> Any:
        """Calls the function in scripts/NAME.js, in a world apart: the page can neither see it nor deceive it."""
        world = await self.session.send(
            "Page.createIsolatedWorld", {"frameId": self.main_frame_id, "worldName": "utility"}
        )
        call = {"functionDeclaration": _script(name), "arguments": [{"value": argument}], "awaitPromise": True}
        reply = await self.session.send("Runtime.callFunctionOn", {**call, **world, "returnByValue": True})
        if "exceptionDetails" in reply:
            raise FetchError("The rendered page could not be read.", "Look for another source.")
        return reply["result"].get("value")

    async def aclose(self) -> None:
        try:
            await self.page.context.close()
        finally:
            await self.guard.aclose()


@cache
def _script(name: str) -> str:
    return files(__package__).joinpath("scripts", f"{name}.js").read_text(encoding="utf-8")
