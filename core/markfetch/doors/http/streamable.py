"""MCP over Streamable HTTP, with no sessions, so that any worker can answer any request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from markfetch.doors.mcp import build_server
from markfetch.doors.toolbox import Toolbox


class McpEndpoint:
    """A call that asks for progress gets an event stream. Any other gets plain JSON, which is cheaper."""

    def __init__(self, toolbox: Toolbox) -> None:
        server = build_server(toolbox)
        limit = toolbox.host.settings.server.max_request_bytes
        # The SDK's Host and Origin checks are left off: ours cover every route.
        self._streaming, self._plain = (
            StreamableHTTPSessionManager(server, stateless=True, json_response=as_json, max_request_body_size=limit)
            for as_json in (False, True)
        )
        # Otherwise SIGTERM would cut streams at once, with their calls unanswered.
        AppStatus.enable_automatic_graceful_drain = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._streaming.run(), self._plain.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        streams = b'"progressToken"' in scope["body"] and "text/event-stream" in Headers(scope=scope).get("accept", "")
        await (self._streaming if streams else self._plain).handle_request(scope, receive, send)
