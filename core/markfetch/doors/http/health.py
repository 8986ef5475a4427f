"""GET /health. It needs no key, so it tells nothing private, and it waits for no other service."""

import asyncio
import time
from contextlib import suppress
from typing import Any, Literal

from typing_extensions import TypedDict  # pydantic needs this one on Python 3.11.

from markfetch.doors.toolbox import Toolbox
from markfetch.errors import MarkfetchError
from markfetch.exchange import Access
from markfetch.search.backends import backends
from markfetch.state.shared import SharedState
from markfetch.version import __version__

PROBE_EVERY = 10
PROBE_TIMEOUT = 2
# Long enough for a service on the same network to answer, so that a rare check is not always out of date.
WAIT_FOR_PROBE = 0.05

Status = Literal["connected", "degraded", "unreachable", "unknown", "not_configured"]


class Dependency(TypedDict):
    status: Status


class HealthReply(TypedDict):
    """`status` stays ok while SearXNG or Redis is away, because the service then works without it."""

    status: Literal["ok"]
    transport: Literal["streamable-http"]
    service: str
    version: str
    config_source: str
    browser_engine: str | None
    tools: dict[str, Any]
    search: dict[str, Any]
    cache: dict[str, Any]
    searxng: Dependency
    redis: Dependency


class Health:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._host = host = toolbox.host
        self._searxng = next((each.settings for each in backends(host) if hasattr(each.settings, "searxng_url")), None)
        self._searxng_status: Status = "unknown" if self._searxng else "not_configured"
        self._redis_status: Status = "unknown" if host.settings.state.redis_url else "not_configured"
        self._probes: asyncio.Future[Any] | None = None
        self._probe_at = 0.0

    async def report(self) -> HealthReply:
        if time.monotonic() >= self._probe_at:
            self._probe_at = time.monotonic() + PROBE_EVERY
            self._probes = asyncio.gather(self._probe_searxng(), self._probe_redis())
            await asyncio.wait([self._probes], timeout=WAIT_FOR_PROBE)
        toolbox, settings = self._toolbox, self._host.settings
        return {
            "status": "ok",
            "transport": "streamable-http",
            "service": "markfetch",
            "version": __version__,
            # The name alone: its folder may name a user.
            "config_source": settings.config_path.name if settings.config_path else "defaults",
            "browser_engine": next((each.name for each in self._host.plugins.implementing("render")), None),
            "tools": {
                **settings.tools.model_dump(include={"search_name", "extract_name", "youtube_name"}),
                "enabled": list(toolbox.tools),
            },
            "search": {
                "backends": [each.name for each in backends(self._host)],
                "default_engines": toolbox.engines("default"),
                "available_engines": toolbox.engines("available"),
            },
            "cache": settings.cache.model_dump(include={"enabled", "max_entries", "search", "extract"}),
            "searxng": {"status": self._searxng_status},
            "redis": {"status": self._redis_status},
        }

    async def aclose(self) -> None:
        if self._probes and self._probes.cancel():
            with suppress(asyncio.CancelledError):
                await self._probes

    async def _probe_searxng(self) -> None:
        if not (url := getattr(self._searxng, "searxng_url", None)):
            return
        token = getattr(self._searxng, "searxng_token", None)
        try:
            response = await self._host.download(
                f"{url.rstrip('/')}/healthz",
                headers={"authorization": f"Bearer {token.get_secret_value()}"} if token else None,
                access=Access.SERVICE,
                follow_redirects=False,
                timeout=PROBE_TIMEOUT,
            )
            self._searxng_status = "connected" if response.status == 200 else "degraded"
        except MarkfetchError:
            self._searxng_status = "unreachable"

    async def _probe_redis(self) -> None:
        if self._host.settings.state.redis_url and isinstance(state := self._host.state, SharedState):
            try:
                await state.store.read("health")
                self._redis_status = "connected"
            except MarkfetchError:
                self._redis_status = "unreachable"
