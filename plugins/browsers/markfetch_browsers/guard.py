"""A SOCKS5 proxy on loopback, through which a browser makes every connection.

Request interception cannot be the guard: redirects, WebSockets and workers get past it. A proxy sees them all.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Self

from markfetch import MarkfetchError, TooLargeError

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Connect = Callable[[str, int], Awaitable[Streams]]

MAX_CONNECTIONS = 256
_HANDSHAKE_SECONDS = 30
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)


class GuardProxy:
    """One for each render. It refuses everything until `allow` gives it a way to connect."""

    def __init__(self) -> None:
        self.asked = False
        """Whether a browser has tried to connect through it."""
        self.overflow: TooLargeError | None = None
        self._failures: dict[tuple[str, int], MarkfetchError] = {}
        self._connect: Connect | None = None
        self._max_bytes = self._bytes = 0
        self._clients: dict[asyncio.StreamWriter, asyncio.Task[None]] = {}

    async def start(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    def allow(self, connect: Connect, max_bytes: int) -> None:
        self._connect, self._max_bytes = connect, max_bytes

    def failure(self, host: str, port: int) -> MarkfetchError | None:
        """Why a connection was not made. The browser itself learns only that it was not."""
        return self._failures.get((host, port))

    async def aclose(self) -> None:
        self._connect = None
        self._server.close()
        for writer, task in self._clients.items():
            writer.transport.abort()
            task.cancel()
        await asyncio.gather(*self._clients.values(), return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._clients) >= MAX_CONNECTIONS or not self._server.is_serving():
            writer.transport.abort()
            return
        self._clients[writer] = task = asyncio.create_task(self._serve(reader, writer))
        task.add_done_callback(lambda _: self._clients.pop(writer))

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(_HANDSHAKE_SECONDS):
                remote = await self._open(*await _destination(reader, writer))
            writer.write(_GRANTED if remote else _REFUSED)
            if remote:
                await self._relay((reader, writer), remote)
        except (OSError, EOFError, ValueError):
            pass
        finally:
            writer.close()

    async def _open(self, host: str, port: int) -> Streams | None:
        self.asked = True
        if self._connect is None or self.overflow:
            return None
        try:
            return await self._connect(host, port)
        except MarkfetchError as error:
            self._failures[host, port] = error
            return None

    async def _relay(self, browser: Streams, remote: Streams) -> None:
        directions = [asyncio.create_task(self._copy(a[0], b[1])) for a, b in ((browser, remote), (remote, browser))]
        try:
            await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
        finally:
            remote[1].transport.abort()
            for direction in directions:
                direction.cancel()
            await asyncio.wait(directions)

    async def _copy(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while piece := await source.read(256 * 1024):
                self._bytes += len(piece)
                if self._bytes > self._max_bytes:
                    self.overflow = TooLargeError(
                        f"The page and all that it loads come to more than {self._max_bytes:,} bytes.",
                        "The limit follows extract.max_response_bytes.",
                    )
                    return
                sink.write(piece)
                await sink.drain()


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    version, methods = await reader.readexactly(2)
    if version != 5:
        raise ValueError("not SOCKS5")
    await reader.readexactly(methods)
    writer.write(b"\x05\x00")
    _, command, _, kind = await reader.readexactly(4)
    if command != 1 or kind not in (1, 3, 4):
        raise ValueError("not a TCP connection")
    if kind == 3:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii").strip("[]")
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    # The name may be written into a request to the user's proxy.
    if not host or not all(character.isalnum() or character in ".-_:" for character in host):
        raise ValueError("not a host name")
    return host, int.from_bytes(await reader.readexactly(2))
