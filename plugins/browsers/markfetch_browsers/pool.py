"""One browser process, started on first need, and a fresh tab in it for each render."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from markfetch import UnavailableError
from markfetch_browsers.tab import BrowserLostError, Tab

if TYPE_CHECKING:
    from playwright.async_api import Browser

    from markfetch_browsers.engines import Engine

T = TypeVar("T")

log = logging.getLogger(__name__)

CLOSE_SECONDS = 15
HURRIED_SECONDS = 0.3
# Without this, each page of a batch would wait for the same failure.
RETRY_LAUNCH_SECONDS = 10


class _Process:
    """A browser and its driver. Once retired it gets no new renders, and closes after its last."""

    def __init__(self, engine: Engine) -> None:
        self.spares: deque[asyncio.Task[Tab]] = deque()
        self.renders = 0
        self.last_used = float("-inf")
        self._engine = engine
        self._exits = AsyncExitStack()
        self._failed_at: float | None = None
        self.launch = asyncio.create_task(self._launch())

    @property
    def usable(self) -> bool:
        if self._failed_at is not None:
            return time.monotonic() < self._failed_at + RETRY_LAUNCH_SECONDS
        return not self.launch.done() or self.launch.result().is_connected()

    @property
    def running(self) -> bool:
        return self.launch.done() and self._failed_at is None

    async def new_tab(self) -> Tab:
        browser = await asyncio.shield(self.launch)
        try:
            async with asyncio.timeout(self._engine.settings.launch_timeout):
                return await Tab.open(self._engine, browser)
        except Exception as error:
            raise BrowserLostError from error

    async def aclose(self) -> None:
        for spare in self.spares:
            spare.cancel()
        _, *tabs = await asyncio.gather(self.launch, *self.spares, return_exceptions=True)
        for tab in tabs:
            if isinstance(tab, Tab):
                await tab.guard.aclose()
        await self._exits.aclose()

    async def _launch(self) -> Browser:
        try:
            driver = await self._engine.start_driver()
            # The driver closes its browser when it stops, and it stops when this process dies.
            self._exits.push_async_callback(driver.stop)
            return await self._engine.open(driver.chromium)
        except Exception as error:
            self._failed_at = time.monotonic()
            await self._exits.aclose()
            if isinstance(error, UnavailableError):
                raise
            log.debug("The browser did not start", exc_info=error)
            raise UnavailableError(f"The browser did not start ({type(error).__name__}).") from None


class Pool:
    """Opening and closing happen in tasks of the pool's own, so that a cancelled render cannot leave one half done."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._settings = engine.settings
        self._slots = asyncio.Semaphore(self._settings.max_instances)
        self._process: _Process | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._chores: set[asyncio.Task[Any]] = set()

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        await self._slots.acquire()
        process = self._current()
        opening = process.spares.popleft() if process.spares else asyncio.create_task(process.new_tab())
        hurried = process.renders > 0 or time.monotonic() - process.last_used < HURRIED_SECONDS
        process.renders += 1
        try:
            tab = await asyncio.shield(opening)
            # A spare is made after the render, so as not to slow it, unless the next one will come too soon for that.
            if hurried:
                tab.page.once("domcontentloaded", lambda _page: self._prepare_spares(process))
            yield tab
        except BrowserLostError:
            self._retire(process)
            raise
        finally:
            self._chore(self._release(process, opening))

    async def aclose(self) -> None:
        if self._process:
            self._retire(self._process)
        while self._chores:
            await asyncio.wait(self._chores)

    def _current(self) -> _Process:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._process and not self._process.usable:
            self._retire(self._process)
        self._process = self._process or _Process(self.engine)
        return self._process

    def _prepare_spares(self, process: _Process) -> None:
        """Opening a context takes longer than loading a page in it, so it is done ahead."""
        while process is self._process and process.running and len(process.spares) < max(1, self._settings.min_idle):
            process.spares.append(asyncio.create_task(process.new_tab()))

    async def _release(self, process: _Process, opening: asyncio.Task[Tab]) -> None:
        try:
            tab = await opening
            async with asyncio.timeout(CLOSE_SECONDS):
                await tab.aclose()
        except UnavailableError:
            pass
        except Exception as error:
            log.debug("Replacing a browser that could not open or close a tab", exc_info=error)
            self._retire(process)
        self._slots.release()
        process.renders -= 1
        process.last_used = time.monotonic()
        if process.renders:
            return
        if process is not self._process:
            await process.aclose()
            return
        self._prepare_spares(process)
        if not self._settings.min_idle:
            self._idle_timer = asyncio.get_running_loop().call_later(self._settings.idle_timeout, self._retire, process)

    def _retire(self, process: _Process) -> None:
        if process is self._process:
            self._process = None
            if not process.renders:
                self._chore(process.aclose())

    def _chore(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
