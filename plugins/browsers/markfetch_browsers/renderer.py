"""The bridge between the host's event loop and the browser's.

The browser has a thread and a loop of its own. The application's loop may be unable to start a process (a selector
loop on Windows), and its being busy or cancelled must not keep a tab from closing.
"""

import asyncio
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from markfetch import Context, FetchError, InvalidRequestError, Request, Response, UnavailableError
from markfetch_browsers.engines import Engine
from markfetch_browsers.pool import Pool
from markfetch_browsers.settings import BrowserSettings
from markfetch_browsers.tab import BrowserLostError
from markfetch_browsers.visit import Visit

T = TypeVar("T")

RESOURCE = "browser"
# Kept from the caller's deadline for extraction.
_RESERVED_SECONDS = 1


async def render_with(engine: type[Engine], request: Request, context: Context[BrowserSettings]) -> Response | None:
    if not request.url.startswith(("http://", "https://")):
        raise InvalidRequestError("A browser loads only http and https URLs.")
    renderer = context.resource(lambda: Renderer(engine), key=RESOURCE)
    # Under `auto`, the first engine is the engine. The others would only fail on the same page in the same way.
    return await renderer.render(request, context) if renderer.engine is engine else None


async def check_with(engine: type[Engine], context: Context[BrowserSettings]) -> str | None:
    renderer = context.resource(lambda: Renderer(engine), key=RESOURCE)
    return await renderer.check(context) if renderer.engine is engine else None


class Renderer:
    def __init__(self, engine: type[Engine]) -> None:
        self.engine = engine
        self._pool: Pool | None = None
        self._renders: set[asyncio.Task[Any] | None] = set()
        self._loop = _new_loop()
        self._thread = threading.Thread(target=self._run_loop, name="markfetch-browser", daemon=True)
        self._thread.start()

    async def render(self, request: Request, context: Context[BrowserSettings]) -> Response:
        home = asyncio.get_running_loop()

        async def admit(url: str) -> None:
            # The host has admitted the first address already.
            if url != request.url.partition("#")[0]:
                await _run_on(home, context.admit(url))

        return await _run_on(self._loop, self._render(request, context, admit))

    async def check(self, context: Context[BrowserSettings]) -> str:
        """Starts the browser and opens an empty tab."""

        async def open_tab() -> str:
            try:
                async with self._pool_for(context).tab() as tab:
                    browser = tab.page.context.browser
                    return f"Chromium {browser.version if browser else ''} opens a tab."
            except BrowserLostError:
                raise UnavailableError(
                    "The browser starts, but cannot open a tab.",
                    "Update it, or name another in browser.executable_path.",
                ) from None

        return await _run_on(self._loop, open_tab())

    async def aclose(self) -> None:
        try:
            await _run_on(self._loop, self._close())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
        await asyncio.to_thread(self._thread.join)

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()

    def _pool_for(self, context: Context[BrowserSettings]) -> Pool:
        if self._pool is None:
            self._pool = Pool(
                self.engine(context.settings, strict=context.strict, user_agent=context.browser_user_agent)
            )
        return self._pool

    async def _render(
        self, request: Request, context: Context[BrowserSettings], admit: Callable[[str], Awaitable[None]]
    ) -> Response:
        settings, pool = context.settings, self._pool_for(context)
        end = float("inf") if request.deadline is None else request.deadline - _RESERVED_SECONDS
        self._renders.add(asyncio.current_task())
        try:
            async with asyncio.timeout(None if request.deadline is None else end - time.monotonic()) as queueing:
                for _ in range(2):
                    try:
                        async with pool.tab() as tab:
                            queueing.reschedule(None)
                            seconds = min(request.timeout or settings.timeout, end - time.monotonic())
                            return await Visit(pool.engine, tab, request, context, admit).run(seconds)
                    except BrowserLostError:
                        continue
        except TimeoutError:
            raise FetchError("No browser was ready in time.", "Try again, with fewer pages at once.") from None
        finally:
            self._renders.discard(asyncio.current_task())
        raise FetchError("The browser crashed twice on this page.", "Look for another source.")

    async def _close(self) -> None:
        running = [task for task in self._renders if task and task.cancel()]
        await asyncio.gather(*running, return_exceptions=True)
        if self._pool:
            await self._pool.aclose()


def _new_loop() -> asyncio.AbstractEventLoop:
    """Not the policy's, which the application may have changed."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


async def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Cancelling the caller cancels the work."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
