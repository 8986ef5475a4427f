"""The whole service as one ASGI application."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

from fastapi import FastAPI
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from markfetch.doors.http.gate import Gate
from markfetch.doors.http.health import Health, HealthReply
from markfetch.doors.http.metrics import MEDIA_TYPE, Metrics, Recorder
from markfetch.doors.http.origins import OriginCheck
from markfetch.doors.http.streamable import McpEndpoint
from markfetch.doors.rest.api import RestApi
from markfetch.doors.rest.replies import Json
from markfetch.doors.toolbox import Toolbox
from markfetch.host import Host
from markfetch.version import __version__


def build_app(host: Host, on_stopped: Callable[[], None] = lambda: None) -> ASGIApp:
    """The application closes `host` when it stops."""
    metrics = Metrics()
    toolbox = Toolbox(host, metrics.observe_call)
    mcp, health = McpEndpoint(toolbox), Health(toolbox)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with aclosing(host), aclosing(health), mcp.running():
            toolbox.warm_up.start()
            yield
        on_stopped()

    app = FastAPI(
        title="markfetch",
        summary="Web search, and any URL as clean Markdown.",
        version=__version__,
        lifespan=lifespan,
        routes=[Route(path, mcp) for path in ("/mcp", "/mcp/")],
        # RestApi serves the document. The interactive pages would load scripts from another site.
        openapi_url=None,
        redirect_slashes=False,
        # Strictness keeps web pages out, which the Origin check does already.
        strict_content_type=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    RestApi(app, toolbox, metrics.observe_cache)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", operation_id="health", summary="Liveness and set-up", response_model=HealthReply)
    async def report_health() -> Response:
        return Json(await health.report())

    @app.get("/metrics", include_in_schema=False)
    async def report_metrics() -> Response:
        return Response(metrics.render(), media_type=MEDIA_TYPE)

    paths = {route.path for route in app.routes if isinstance(route, Route)}
    guarded = Recorder(OriginCheck(Gate(app, host.settings, metrics), host.settings.server), metrics, paths)

    async def service(scope: Scope, receive: Receive, send: Send) -> None:
        await (guarded if scope["type"] == "http" else app)(scope, receive, send)

    return service
