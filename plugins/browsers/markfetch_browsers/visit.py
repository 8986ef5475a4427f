"""One render: load the page, wait for its text to settle, and take it down as HTML."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from markfetch import FetchError, InvalidRequestError, Request, Response
from markfetch_browsers.tab import BrowserLostError, Tab
from markfetch_browsers.traffic import Traffic, too_large
from markfetch_browsers.walls import detect_block

if TYPE_CHECKING:
    from markfetch import Context
    from markfetch_browsers.engines import Engine
    from markfetch_browsers.settings import BrowserSettings

T = TypeVar("T")

POLL_SECONDS = 0.03
# A page with this much text outside its menus has settled once the text holds still for a moment.
ENOUGH_CHARS = 200
QUIET_SECONDS = 0.15
# With less, or with a spinner showing, a timer may yet bring more.
PATIENT_SECONDS = 2.0
# Clocks and counters move by less than this.
DRIFT_CHARS = 20
# A request that stays open for longer is probably a long poll.
YOUNG_SECONDS = 1.5
DEFAULT_SCROLL_STEPS = 10


@dataclass(frozen=True)
class _Sample:
    """What scripts/sample.js reports."""

    parsed: bool = False
    scripted: bool = True
    chars: int = 0
    content_chars: int = 0
    busy: bool = False
    cost_ms: float = 0
    found: bool | None = False
    """Whether `wait_for` matches; None if it is not a selector."""


class _EndedError(Exception):
    """The answer turned out not to be a page."""

    def __init__(self, response: Response) -> None:
        self.response = response


class Visit:
    def __init__(
        self,
        engine: Engine,
        tab: Tab,
        request: Request,
        context: Context[BrowserSettings],
        admit: Callable[[str], Awaitable[None]],
    ) -> None:
        self._engine = engine
        self._tab = tab
        self._page = tab.page
        self._request = request
        self._context = context
        self._settings = context.settings
        self._traffic = Traffic(tab, request.url, context, admit)
        # A number is never a selector, so it is taken as seconds.
        is_pause = re.fullmatch(r"\s*\d+(?:\.\d+)?\s*", request.wait_for or "")
        self._pause, self._selector = (float(is_pause[0]), None) if is_pause else (0.0, request.wait_for)
        self._note = ""
        self._crashed = False
        self._stop_waiting_at = 0.0

    async def run(self, seconds: float) -> Response:
        """Waiting ends early enough to take down what is there."""
        self._stop_waiting_at = time.monotonic() + seconds - min(3, seconds / 4)
        try:
            async with asyncio.timeout(seconds) as budget:
                # A crashed tab answers no more calls, not even with an error.
                self._page.once("crash", lambda _page: self._on_crash(budget))
                return await self._load()
        except _EndedError as ended:
            return ended.response
        except TimeoutError:
            if self._crashed:
                raise _crash_error() from None
            raise FetchError(
                f"The page did not finish loading in the browser within {seconds:.3g} seconds.",
                "Try again, or pass a longer timeout.",
            ) from None

    def _on_crash(self, budget: asyncio.Timeout) -> None:
        self._crashed = True
        with suppress(RuntimeError):  # The visit is over.
            budget.reschedule(0)

    async def _load(self) -> Response:
        await self._navigate()
        may_solve = self._engine.has_solver and not self._context.strict
        if may_solve and self._settings.solve_cloudflare:
            await self._solve()
        await self._settle()
        response = await self._snapshot()
        if block := detect_block(response):
            if self._context.strict or not block.solvable:
                return response
            passed = await self._outwait_challenge()
            if not passed and may_solve and self._settings.fallback_solver and block.reason == "cloudflare":
                await self._solve()
            elif not passed:
                return await self._snapshot()
            await self._settle()
        elif not (self._request.wait_for or self._scroll_steps):
            return response
        if self._traffic.head.status < 400:
            await self._wait_for_element()
            await self._scroll()
        return await self._snapshot()

    async def _navigate(self) -> None:
        try:
            await self._page.goto(self._request.url, wait_until="commit", timeout=0)
        except Exception as error:
            if "interrupted by another navigation" in str(error):
                return
            self._check_alive(error)
            self._traffic.navigation_failed(self._traffic.page_url, str(error))
            self._check_traffic()
            raise FetchError("The browser gave up loading the page.", "Try again later.") from None

    async def _settle(self, patience: float = PATIENT_SECONDS) -> None:
        """Returns when the text has stopped changing, or after `network_idle_timeout`."""
        traffic, limit = self._traffic, _given(self._request.network_idle_timeout, self._settings.network_idle_timeout)
        loading_until = changed_at = time.monotonic()
        chars, navigations, self._note = -DRIFT_CHARS - 1, traffic.navigations, ""
        while True:
            # Asked first: what a request brought is in the sample only if it was answered before.
            calm = not traffic.waiting(YOUNG_SECONDS) and time.monotonic() - traffic.last_answer > POLL_SECONDS
            sample, now = await self._sample(), time.monotonic()
            enough = sample.content_chars >= ENOUGH_CHARS or bool(sample.found)
            if abs(sample.chars - chars) > DRIFT_CHARS or navigations != traffic.navigations:
                chars, navigations, changed_at = sample.chars, traffic.navigations, now
            # With a stalled script near its end, a page is never parsed, though all its text is there.
            if traffic.downloading or not (sample.parsed or enough):
                loading_until = changed_at = now
            elif sample.parsed and self._has_settled(sample, now - changed_at, patience, enough=enough, calm=calm):
                return
            if now >= self._stop_waiting_at and traffic.downloading:
                raise TimeoutError
            if now >= self._stop_waiting_at or (now - loading_until >= limit and loading_until < now):
                if not sample.parsed or sample.busy or (traffic.waiting() and not enough):
                    self._note = "The page was still loading when the browser stopped waiting."
                return
            # On a heavy page, sampling must not take the time that its scripts need.
            await asyncio.sleep(max(POLL_SECONDS, sample.cost_ms / 500))

    def _has_settled(self, sample: _Sample, still_for: float, patience: float, *, enough: bool, calm: bool) -> bool:
        if not sample.scripted:
            return True
        if enough and (sample.found or not sample.busy):
            return still_for >= (QUIET_SECONDS if calm else YOUNG_SECONDS)
        blank = not enough and (sample.busy or not sample.chars) and self._traffic.head.status < 400
        return not blank and still_for >= patience and (enough or not self._traffic.waiting())

    async def _outwait_challenge(self) -> bool:
        self._traffic.expect_challenge()
        limit = _given(self._request.challenge_timeout, self._settings.challenge_timeout)
        until = min(time.monotonic() + limit, self._stop_waiting_at)
        while time.monotonic() < until:
            await asyncio.sleep(5 * POLL_SECONDS)
            sample = await self._sample()
            if sample.parsed and not self._traffic.downloading:
                if not detect_block(await self._snapshot()):
                    return True
                if not sample.scripted:
                    break
        return False

    async def _solve(self) -> None:
        self._traffic.expect_challenge()
        with suppress(TimeoutError, self._engine.error):
            async with asyncio.timeout(self._stop_waiting_at - time.monotonic()):
                await self._engine.solve_cloudflare(self._page)

    async def _wait_for_element(self) -> None:
        await asyncio.sleep(min(self._pause, self._stop_waiting_at - time.monotonic()))
        if not self._selector or (await self._sample()).found:
            return
        while not (await self._sample()).found:
            if time.monotonic() >= self._stop_waiting_at:
                self._note = "Nothing matched wait_for in time, so this is the page as it then stood."
                return
            await asyncio.sleep(2 * POLL_SECONDS)
        await self._settle()

    @property
    def _scroll_steps(self) -> int:
        if self._request.scroll is None:
            return self._settings.scroll_steps
        return (self._settings.scroll_steps or DEFAULT_SCROLL_STEPS) if self._request.scroll else 0

    async def _scroll(self) -> None:
        note, idle_passes = self._note, 0
        for _ in range(self._scroll_steps):
            before = (await self._sample()).chars
            await self._evaluate("scroll", 1000 * (self._stop_waiting_at - time.monotonic()))
            await self._settle(patience=3 * QUIET_SECONDS)
            # One pass may end just before a timer brings more.
            idle_passes = idle_passes + 1 if (await self._sample()).chars == before else 0
            if idle_passes == 2 or time.monotonic() >= self._stop_waiting_at:
                break
        self._note = note or self._note

    async def _sample(self) -> _Sample:
        sample = _Sample(**(await self._evaluate("sample", self._selector) or {}))
        if sample.found is None:
            raise InvalidRequestError("wait_for is not a valid CSS selector.", "Give one such as `#price`.")
        return sample

    async def _snapshot(self) -> Response:
        limit = self._context.max_response_bytes
        while (taken := await self._evaluate("snapshot", limit)) is None:
            await self._settle()
        if taken["html"] is None:
            raise too_large(limit)
        head = self._traffic.head
        page = Response.from_text(taken["url"], taken["html"], status=head.status, headers=head.headers)
        return replace(
            page, rendered=True, credentialed=self._traffic.credentialed, notes=(self._note,) if self._note else ()
        )

    async def _evaluate(self, script: str, argument: object) -> Any:
        """None if the page was replaced meanwhile."""
        try:
            result = await self._tab.run_script(script, argument)
        except FetchError:
            raise
        except Exception as error:
            self._check_alive(error)
            await asyncio.sleep(POLL_SECONDS)
            result = None
        self._check_traffic()
        return result

    def _check_traffic(self) -> None:
        if response := self._traffic.ending():
            raise _EndedError(response)

    def _check_alive(self, error: Exception) -> None:
        summary = str(error).partition("\n")[0]
        if "net::" in summary or "navigated" in summary:
            return
        if "crashed" in summary:
            raise _crash_error() from None
        if "closed" in summary or not isinstance(error, self._engine.error):
            raise BrowserLostError from error


def _crash_error() -> FetchError:
    return FetchError("The page crashed the browser's tab.", "It may be too heavy to render.")


def _given(value: T | None, default: T) -> T:
    return default if value is None else value
