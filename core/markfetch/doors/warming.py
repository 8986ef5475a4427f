"""Time that would be spent waiting goes to the imports that would otherwise be waited for later."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module

from markfetch.host import Host
from markfetch.registry import Registered
from markfetch.search.backends import backends

# A client lists the tools at once, and that must not be slowed.
DELAY = 0.25
# Long enough for a command to have begun its first request.
COMMAND_DELAY = 0.01
_OWN_MODULES = ("protego", "markfetch.reading.ranking")
_Step = Callable[[], object]

log = logging.getLogger(__name__)


class WarmUp:
    """It runs no hook and opens no connection."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._task: asyncio.Task[None] | None = None

    def start(self) -> asyncio.Task[None]:
        """For a server that waits for its first call."""
        host = self._host
        spare_backends = backends(host)[1:]
        plugins = [each for each in host.plugins.plugins if each.status == "ready" and each not in spare_backends]
        return self._begin(DELAY, [lambda: host.http.tls, *_imports(plugins, _OWN_MODULES)])

    def start_extractors(self) -> asyncio.Task[None]:
        """For a command that waits for its first page."""
        return self._begin(COMMAND_DELAY, _imports(self._host.plugins.implementing("extract")))

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    def _begin(self, delay: float, steps: list[_Step]) -> asyncio.Task[None]:
        self._host.resource("warm-up", lambda: self)
        self._task = asyncio.create_task(_run(delay, steps))
        return self._task


def _imports(plugins: Iterable[Registered], more: Iterable[str] = ()) -> list[_Step]:
    names = [*(name for plugin in plugins for name in plugin.declared.preload), *more]
    return [partial(import_module, name) for name in names]


async def _run(delay: float, steps: list[_Step]) -> None:
    await asyncio.sleep(delay)
    for step in steps:
        try:
            await asyncio.to_thread(step)
        except (Exception, SystemExit):  # The call that needs it will report the fault.
            log.debug("A step of the warm-up failed", exc_info=True)
