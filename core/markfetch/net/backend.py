"""Makes the connection pool open every connection through the dialer."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import httpcore

from markfetch.net.dialer import Streams
from markfetch.net.http_errors import tls_failure


class Backend(httpcore.AsyncNetworkBackend):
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
