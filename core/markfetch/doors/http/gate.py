"""What a request must pass before it is served: a key, a size limit, and a free place."""

import asyncio
import hmac
from hashlib import sha256

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from markfetch.doors.http.metrics import Metrics
from markfetch.settings import Settings

BODY_WITHIN = 15
_KEY_HEADERS = ("x-api-key", "api-key")
_KEY_PARAMETERS = ("api_key", "token", "key", "auth")


class _Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"detail": detail}, status, headers)


class Gate:
    """Leaves what a `Call` needs to know of the request in `scope["markfetch"]`, and the body in `scope["body"]`."""

    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._limits = settings.server
        self._needs_key = settings.auth.required
        self._digests = [_digest(key.get_secret_value()) for key in settings.auth.keys]
        self._metrics = metrics
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == "/health":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            fresh = "no-cache" in ",".join(request.headers.getlist("cache-control")).lower()
            scope["markfetch"] = {"caller": self._caller(request), "fresh": fresh}
            # Monitoring matters most when the service is full.
            if scope["path"] == "/metrics":
                return await self._app(scope, receive, send)
            await self._admit(request, send)
        except _Refusal as refusal:
            await refusal.response(scope, receive, send)
        except ClientDisconnect:
            pass

    def _caller(self, request: Request) -> str:
        """A name for the key that can be stored and logged."""
        if not self._needs_key:
            return ""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        offered = (
            token.strip() if scheme.lower() == "bearer" else None,
            *map(request.headers.get, _KEY_HEADERS),
            *map(request.query_params.get, _KEY_PARAMETERS),
        )
        digest = _digest(next(filter(None, offered), ""))
        # Digests are of one length, and all are compared, so the time taken tells nothing about any key.
        if not sum(hmac.compare_digest(digest, known) for known in self._digests):
            raise _Refusal(401, "Unauthorized", {"WWW-Authenticate": "Bearer"})
        return digest.hex()[:32]

    async def _admit(self, request: Request, send: Send) -> None:
        if self._in_flight >= self._limits.max_in_flight:
            detail = f"{self._in_flight} calls are in flight, which is the limit (server.max_in_flight). Retry shortly."
            raise _Refusal(429, detail, {"Retry-After": "1"})
        self._in_flight += 1
        self._metrics.in_flight.inc()
        try:
            request.scope["body"] = await self._body(request)
            await self._serve_while_connected(request.scope, request.receive, send)
        finally:
            self._in_flight -= 1
            self._metrics.in_flight.dec()

    async def _body(self, request: Request) -> bytes:
        limit = self._limits.max_request_bytes
        too_large = f"The request is larger than {limit:,} bytes (server.max_request_bytes)."
        if int(request.headers.get("content-length", 0)) > limit:
            raise _Refusal(413, too_large)
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_WITHIN):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        raise _Refusal(413, too_large)
        except TimeoutError:
            detail = f"The body did not arrive within {BODY_WITHIN} seconds."
            raise _Refusal(408, detail, {"Connection": "close"}) from None
        return bytes(body)

    async def _serve_while_connected(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A caller that hangs up stops its downloads and frees its place."""
        unread: list[Message] = [{"type": "http.request", "body": scope["body"]}]
        answered = False

        async def replay() -> Message:
            return unread.pop() if unread else await asyncio.shield(closed)

        async def forward(message: Message) -> None:
            nonlocal answered
            answered = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        closed = asyncio.ensure_future(receive())
        work = asyncio.ensure_future(self._app(scope, replay, forward))
        # The server reports a finished reply in the same way as a lost connection.
        closed.add_done_callback(lambda _: answered or work.cancel())
        try:
            await work
        except asyncio.CancelledError:
            if not closed.done():
                raise
        finally:
            closed.cancel()


def _digest(key: str) -> bytes:
    return sha256(b"markfetch key " + key.encode(errors="replace")).digest()
