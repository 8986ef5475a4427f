"""Prometheus metrics, and the log line of each request."""

import logging
import os
import time
from collections.abc import Collection

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
# By convention, the status of a request whose client left before the reply.
_CLIENT_LEFT = 499

log = logging.getLogger("markfetch.http")


class Metrics:
    """No label holds anything that a caller wrote, so their number is bounded and they reveal no URL."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self.in_flight = Gauge(
            "markfetch_requests_in_flight", "Requests being served.", registry=registry, multiprocess_mode="livesum"
        )
        self._requests = Counter("markfetch_requests", "HTTP requests.", ("route", "status"), registry=registry)
        self._request_seconds = Histogram(
            "markfetch_request_seconds", "Time to answer a request.", ("route",), buckets=_SECONDS, registry=registry
        )
        self._calls = Counter("markfetch_tool_calls", "Tool calls.", ("tool", "outcome"), registry=registry)
        self._call_seconds = Histogram(
            "markfetch_tool_seconds", "Time that a tool call took.", ("tool",), buckets=_SECONDS, registry=registry
        )
        self._cache = Counter("markfetch_cache", "Uses of the cache.", ("kind", "use"), registry=registry)
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            # Whichever worker is asked reports the sum of all, from the files that they write.
            self._registry = CollectorRegistry()
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        else:
            ProcessCollector(registry=registry)

    def observe_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._request_seconds.labels(route).observe(seconds)

    def observe_call(self, tool: str, outcome: str, seconds: float) -> None:
        self._calls.labels(tool, outcome).inc()
        self._call_seconds.labels(tool).observe(seconds)

    def observe_cache(self, kind: str, use: str) -> None:
        self._cache.labels(kind, use).inc()

    def render(self) -> bytes:
        return generate_latest(self._registry)


class Recorder:
    """Counts and logs every request, refused ones included."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Collection[str]) -> None:
        self._app = app
        self._metrics = metrics
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), _CLIENT_LEFT

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            seconds = time.perf_counter() - started
            # An unknown path is not shown: people put keys in them.
            route = scope["path"] if scope["path"] in self._routes else "other"
            self._metrics.observe_request(route, status, seconds)
            log.log(
                logging.DEBUG if status == 200 and route in ("/health", "/metrics") else logging.INFO,
                "%s %s %s %d %.0f ms caller=%s",
                (scope.get("client") or "-")[0],
                scope["method"],
                route,
                status,
                1000 * seconds,
                scope.get("markfetch", {}).get("caller", "")[:8] or "-",
            )
