"""A server spends its wait for the first call on the imports that the call would otherwise wait for."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from importlib import import_module

from markfetch.host import Host
from markfetch.search.backends import backends

# A client lists the tools at once, and that must not be slowed.
DELAY = 0.25
_OWN_MODULES = ("protego", "markfetch.reading.ranking")

log = logging.getLogger(__name__)


class WarmUp:
    """It runs no hook and opens no connection."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._task: asyncio.Task[None] | None = None

    def start(self) -> asyncio.Task[None]:
        self._host.resource("warm-up", lambda: self)
        self._task = asyncio.create_task(self._run())
        return self._task

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def _run(self) -> None:
        await asyncio.sleep(DELAY)
        for step in self._steps():
            try:
                await asyncio.to_thread(step)
            except (Exception, SystemExit):  # The call that needs it will report the fault.
                log.debug("A step of the warm-up failed", exc_info=True)

    def _steps(self) -> list[Callable[[], object]]:
        host = self._host
        spare_backends = backends(host)[1:]
        plugins = [each for each in host.plugins.plugins if each.status == "ready" and each not in spare_backends]
        modules = [*(name for plugin in plugins for name in plugin.declared.preload), *_OWN_MODULES]
        return [lambda: host.http.tls, *(partial(import_module, name) for name in modules)]
