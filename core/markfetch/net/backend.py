"""The connection pool, which opens every connection through the dialer."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import httpcore

from markfetch.net.dialer import Streams
from markfetch.net.http_errors import tls_failure

MAX_CONNECTIONS = 256
MAX_IDLE = 32


class Pool(httpcore.AsyncConnectionPool):
    def __init__(self, connect: Callable[[str, int], Awaitable[Streams]], tls: ssl.SSLContext | None) -> None:
        super().__init__(
            ssl_context=tls,
            network_backend=_Backend(connect),
            http2=tls is not None,
            keepalive_expiry=30,
        )

    def create_connection(self, origin: httpcore.Origin) -> httpcore.AsyncConnectionInterface:
        # Requests wait for one handshake in the hope of sharing it. A site that has declined HTTP/2 is spared that.
        declined = any(each.can_handle_request(origin) and "HTTP/1.1" in each.info() for each in self._connections)
        return _Connection(
            origin,
            ssl_context=self._ssl_context,
            keepalive_expiry=self._keepalive_expiry,
            http2=self._http2 and not declined,
            network_backend=self._network_backend,
        )

    def _assign_requests_to_connections(self) -> list[httpcore.AsyncConnectionInterface]:
        """Returns the connections to close. It runs twice a request, and httpcore's takes quadratic time."""
        waiting = [each for each in self._requests if each.is_queued()]
        closing = self._drop_unwanted(room_for=len(waiting))
        for each in waiting:
            if connection := self._connection_for(each.request.url.origin):
                each.assign_to_connection(connection)
        return closing

    def _drop_unwanted(self, room_for: int) -> list[httpcore.AsyncConnectionInterface]:
        live = [each for each in self._connections if not each.is_closed()]
        claimed = {request.connection for request in self._requests}
        # One that is neither claimed nor idle goes too: a request cancelled at the wrong moment left it busy for ever.
        idle = [each for each in reversed(live) if each not in claimed and each.is_idle() and not each.has_expired()]
        room = MAX_CONNECTIONS - len(claimed - {None}) - room_for
        kept = claimed.union(idle[: max(0, min(MAX_IDLE, room))])
        self._connections = [each for each in live if each in kept]
        return [each for each in live if each not in kept]

    def _connection_for(self, origin: httpcore.Origin) -> httpcore.AsyncConnectionInterface | None:
        for connection in self._connections:
            if connection.can_handle_request(origin) and connection.is_available():
                return connection
        if len(self._connections) >= MAX_CONNECTIONS:
            return None
        self._connections.append(connection := self.create_connection(origin))
        return connection


class _Connection(httpcore.AsyncHTTPConnection):
    """Busy from the moment that it is handed out.

    httpcore gives an idle connection to every request that arrives before the first has begun. The losers try again,
    and under load can lose until their deadline.
    """

    _claims = 0

    async def handle_async_request(self, request: httpcore.Request) -> httpcore.Response:
        self._claims += 1
        try:
            return await super().handle_async_request(request)
        finally:
            self._claims -= 1

    def is_available(self) -> bool:
        return super().is_available() and not (self._claims and "HTTP/1.1" in self.info())


class _Backend(httpcore.AsyncNetworkBackend):
    def __init__(self, connect: Callable[[str, int], Awaitable[Streams]]) -> None:
        self._connect = connect

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        return _Stream(*await self._connect(host, port))


class _Stream(httpcore.AsyncNetworkStream):
    """It has no timeouts of its own: one deadline covers the whole exchange."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            return await self._reader.read(max_bytes)
        except OSError as error:
            raise httpcore.ReadError(error) from error

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        try:
            self._writer.write(buffer)
            await self._writer.drain()
        except OSError as error:
            raise httpcore.WriteError(error) from error

    async def aclose(self) -> None:
        self._writer.transport.abort()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        try:
            # A certificate never names the final dot of `example.com.`.
            await self._writer.start_tls(ssl_context, server_hostname=(server_hostname or "").rstrip("."))
        except BaseException as error:
            await self.aclose()
            if isinstance(error, ssl.SSLError):
                raise tls_failure(server_hostname or "", error) from None
            if isinstance(error, OSError):
                raise httpcore.ReadError(error) from error
            raise
        return self

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":
            return self._reader.at_eof() or self._writer.is_closing()
        return self._writer.get_extra_info(info)
