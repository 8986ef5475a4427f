"""Opens connections: resolve once, check every address, connect to a checked one."""

import asyncio
import socket
import ssl
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property
from ipaddress import IPv4Address, ip_address
from itertools import chain, zip_longest
from typing import Any
from urllib.parse import urlsplit

from cachetools import TTLCache

from markfetch.errors import FetchError, SettingsError
from markfetch.net.addresses import Address, Guard, is_local, literal
from markfetch.net.http_errors import NotListeningError, tls_failure
from markfetch.net.proxies import Proxies, Proxy
from markfetch.settings import Settings

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

# How long one address gets before the next is tried beside it (RFC 8305).
HEAD_START = 0.25
BUFFER_BYTES = 256 * 1024
# One fetch asks for a name several times: before policy, for robots.txt, and to connect.
DNS_SECONDS = 30


class Dialer:
    def __init__(self, settings: Settings) -> None:
        self._network = settings.network
        self.proxies = Proxies(settings)
        self._answers: TTLCache[str, list[Address]] = TTLCache(1024, DNS_SECONDS)
        self._answers_lock = threading.Lock()  # A browser connects from a thread of its own.
        self._guard = Guard(
            settings.network.allow_hosts,
            allow_private=settings.extract.allow_private_ips,
            allow_fake_ip=settings.network.allow_fake_ip,
        )

    def tls_context(self) -> ssl.SSLContext:
        """Trusts the system's authorities, and those of `network.ca_file`."""
        if sys.platform in ("darwin", "win32") or not ssl.get_default_verify_paths().cafile:
            import truststore

            context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        else:
            # truststore would read this same bundle again for every connection, on the event loop.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.set_default_verify_paths()
        if self._network.ca_file:
            try:
                context.load_verify_locations(self._network.ca_file)
            except OSError:
                raise SettingsError(
                    "Bad settings: network.ca_file holds no certificate in PEM form.",
                    "Convert it with `openssl x509 -inform der -in FILE`.",
                ) from None
        return context

    async def check(self, url: str, *, trusted: bool = False) -> bool:
        """Refuses a forbidden or unknown host before anything is spent on it. Returns whether the host is private."""
        parts = urlsplit(url)
        addresses = await self.checked_addresses(parts.hostname or "", self.proxies.for_url(url), trusted=trusted)
        return bool(addresses) and all(map(is_local, addresses))

    async def connect(self, host: str, port: int, scheme: str, *, trusted: bool = False) -> Streams:
        """`trusted` is for an address from the operator's settings."""
        proxy = self.proxies.choose(host, scheme, port)
        addresses = await self.checked_addresses(host, proxy, trusted=trusted)
        # The proxy's loopback is not ours.
        if proxy is None or (trusted and addresses and is_local(addresses[0])):
            return await _open_any(host, addresses, port)
        reader, writer = await self.connect_to_proxy(proxy)
        try:
            pinned = min(addresses, key=lambda address: address.version, default=host)
            await proxy.tunnel(reader, writer, host if self._network.proxy_resolves else str(pinned), port)
        except BaseException:
            writer.transport.abort()
            raise
        return reader, writer

    async def checked_addresses(self, host: str, proxy: Proxy | None, *, trusted: bool = False) -> list[Address]:
        """Empty only when the name is unknown here and the proxy is trusted to resolve it."""
        try:
            addresses = await self._resolve(host)
        except FetchError as error:
            if proxy and self._network.proxy_resolves:
                return []
            if proxy:
                error.hint += " If only the proxy can resolve names, set MARKFETCH_NETWORK__PROXY_RESOLVES=true."
            raise
        if trusted:
            return addresses
        if _is_localhost(host):
            # These are ours and not DNS's, so allowing one family is enough.
            addresses = [each for each in addresses if self._guard.allows(host, each)] or addresses
        self._guard.check(host, addresses)
        return addresses

    async def connect_to_proxy(self, proxy: Proxy) -> Streams:
        try:
            reader, writer = await _open_any(proxy.host, await self._resolve(proxy.host), proxy.port)
            if proxy.scheme == "https":
                await writer.start_tls(self._proxy_tls, server_hostname=proxy.host)
        except (FetchError, OSError) as error:
            cause = error if isinstance(error, FetchError) else tls_failure(proxy.host, error)
            raise FetchError(f"The proxy cannot be used. {cause.message}", f"Check {proxy.source}.") from None
        return reader, writer

    @cached_property
    def _proxy_tls(self) -> ssl.SSLContext:
        return self.tls_context()

    async def _resolve(self, host: str) -> list[Address]:
        if address := literal(host):
            return [address]
        if _is_localhost(host):
            return [IPv4Address("127.0.0.1"), ip_address("::1")]
        with self._answers_lock:
            addresses = self._answers.get(host)
        if addresses is None:
            addresses = await look_up(host)
            with self._answers_lock:
                self._answers[host] = addresses
        return addresses


def _is_localhost(host: str) -> bool:
    return f".{host.rstrip('.')}".endswith(".localhost")


async def look_up(host: str) -> list[Address]:
    """In a thread of its own: the loop's pool may be full of conversions, and a stuck resolver would delay exit."""
    pending: Future[Sequence[Any]] = Future()
    pending.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            pending.set_result(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        except BaseException as error:
            pending.set_exception(error)

    threading.Thread(target=ask, name="markfetch-dns", daemon=True).start()
    try:
        answers = await asyncio.wrap_future(pending)
    except (OSError, UnicodeError):
        raise FetchError(f"The name {host} could not be resolved.", "Check its spelling and your connection.") from None
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


async def _open_any(name: str, addresses: list[Address], port: int) -> Streams:
    """Families alternate and attempts overlap, so a dead IPv6 route costs a moment and not the deadline."""
    families = (
        [each for each in addresses if (each.version == addresses[0].version) is first] for first in (True, False)
    )
    waiting = [address for address in chain(*zip_longest(*families)) if address]
    running: set[asyncio.Task[Streams]] = set()
    failure: BaseException | None = None
    try:
        while waiting or running:
            if waiting:
                running.add(asyncio.create_task(asyncio.open_connection(str(waiting.pop(0)), port, limit=BUFFER_BYTES)))
            done, _ = await asyncio.wait(
                running, timeout=HEAD_START if waiting else None, return_when="FIRST_COMPLETED"
            )
            for task in done:
                running.discard(task)
                if (failure := task.exception()) is None:
                    return task.result()
    finally:
        for task in running:
            if not task.cancel() and task.exception() is None:
                task.result()[1].transport.abort()
    cause = "the connection was refused" if isinstance(failure, ConnectionRefusedError) else "it is unreachable"
    raise NotListeningError(
        f"Could not connect to {name} on port {port}: {cause}.", "Check the address, or try again later.", name
    )
