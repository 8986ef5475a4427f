"""Runs plugins for one call, and records how each did."""

from __future__ import annotations

import logging
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from markfetch.context import Context
from markfetch.document import Attempt, Outcome
from markfetch.errors import FetchError, MarkfetchError, UnavailableError
from markfetch.pipeline.stopwatch import Stopwatch

if TYPE_CHECKING:
    from markfetch.exchange import Request, Response
    from markfetch.host import Host
    from markfetch.registry import Registered

T = TypeVar("T")

log = logging.getLogger(__name__)


class Cascade:
    """Each `run` gives a plugin one turn, and returns its result, or None if it declined or failed."""

    def __init__(self, host: Host, request: Request | None = None) -> None:
        self.host = host
        self.request = request
        self.attempts: list[Attempt] = []
        self.failures: dict[tuple[str, str], MarkfetchError] = {}
        """By hook and plugin name."""
        self.credentialed = False
        """Whether a plugin has sent or asked for credentials."""

    def run(self, plugin: Registered, hook: str, expected: type[T], **offered: Any) -> T | None:
        started = time.perf_counter()
        try:
            offered["context"] = Context(self, plugin)
            return self._accept(plugin, hook, started, plugin.call(hook, offered), (expected,))
        except (Exception, SystemExit) as error:
            self._fail(plugin, hook, started, error)
            return None

    async def run_async(
        self,
        plugin: Registered,
        hook: str,
        *expected: type[T],
        rest: Callable[[], Awaitable[Response]] | None = None,
        **offered: Any,
    ) -> T | None:
        started, stopwatch = time.perf_counter(), Stopwatch(plugin.declared.timeout)
        try:
            async with stopwatch.running():
                result = await plugin.call(hook, {**offered, "context": Context(self, plugin, rest, stopwatch)})
            return self._accept(plugin, hook, started, result, expected)
        except (Exception, SystemExit) as error:
            self._fail(plugin, hook, started, error)
            return None

    def first_failure(self, hook: str) -> MarkfetchError | None:
        return next((error for (failed, _), error in self.failures.items() if failed == hook), None)

    def record(self, hook: str, name: str, outcome: Outcome, started: float, detail: str = "") -> None:
        self.attempts.append(Attempt(hook, name, outcome, time.perf_counter() - started, detail))

    def _accept(
        self, plugin: Registered, hook: str, started: float, result: object, expected: tuple[type[T], ...]
    ) -> T | None:
        if result is not None and not isinstance(result, expected):
            raise TypeError(f"{hook} returned {type(result).__name__}, not {expected[0].__name__} or None")
        self.record(hook, plugin.name, "declined" if result is None else "used", started)
        return result

    def _fail(self, plugin: Registered, hook: str, started: float, error: BaseException) -> None:
        outcome: Outcome = "failed"
        if isinstance(error, MarkfetchError):
            failure = error
            outcome = "refused" if error.ends_cascade else outcome
        elif isinstance(error, TimeoutError):
            failure, outcome = FetchError(f"The {plugin.name} plugin took too long.", "Try again later."), "timeout"
        else:
            log.debug("The plugin %s crashed in %s", plugin.name, hook, exc_info=error)
            # A crash's own text may quote a URL with a key in it, so it goes to the debug log alone.
            shown = f": {error}" if isinstance(error, TypeError | AttributeError | NameError | ImportError) else ""
            failure = UnavailableError(f"The {plugin.name} plugin crashed ({type(error).__name__}{shown}).")
        self.record(hook, plugin.name, outcome, started, failure.message)
        if failure.ends_cascade:
            raise failure
        self.failures[hook, plugin.name] = failure
