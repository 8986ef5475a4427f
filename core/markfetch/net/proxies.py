"""Which proxy a connection goes through, and the handshake with it."""

import asyncio
import re
from base64 import b64encode
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Self
from urllib.parse import unquote, urlsplit

from markfetch.errors import FetchError, SettingsError
from markfetch.net.addresses import literal
from markfetch.settings import Settings

_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080, "socks": 1080}
_WITH_PORT = re.compile(r"([^:]+|\[.+\]):(\d{1,5})")
_REFUSED_HINT = "If it accepts only host names, or no tunnel to this port, set MARKFETCH_NETWORK__PROXY_RESOLVES=true."


@dataclass(frozen=True)
class Proxy:
    scheme: str
    host: str
    port: int
    source: str
    """The setting or variable that named it."""
    url: str = field(repr=False)
    login: tuple[bytes, bytes] | None = field(repr=False)

    @classmethod
    def parse(cls, url: str, source: str) -> Self:
        url = url if "://" in url else f"http://{url}"
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
            if parts.scheme not in _PORTS or not parts.hostname:
                raise ValueError(parts.scheme)
        except (ValueError, KeyError):
            raise SettingsError(f"Bad settings: {source} must be an http, https or socks5 address.") from None
        login = (unquote(parts.username).encode(), unquote(parts.password or "").encode()) if parts.username else None
        return cls(parts.scheme, parts.hostname, port, source, url, login)

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def headers(self) -> dict[str, str]:
        return {"proxy-authorization": f"Basic {b64encode(b':'.join(self.login)).decode()}"} if self.login else {}

    async def tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int) -> None:
        try:
            await (self._socks if self.is_socks else self._connect)(reader, writer, host, port)
        except (EOFError, OSError, asyncio.LimitOverrunError):
            raise FetchError(f"The proxy {self.host} broke off its handshake.", "Check its address and kind.") from None

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int) -> None:
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        lines = "".join(f"{name}: {value}\r\n" for name, value in {"host": target, **self.headers}.items())
        writer.write(f"CONNECT {target} HTTP/1.1\r\n{lines}\r\n".encode())
        status = (await reader.readuntil(b"\r\n\r\n")).partition(b" ")[2][:3].decode("ascii", "replace")
        if not status.startswith("2"):
            hint = "Check the user name and password in its address." if status == "407" else _REFUSED_HINT
            raise FetchError(f"The proxy {self.host} refused the connection with HTTP {status}.", hint)

    async def _socks(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int) -> None:
        writer.write(b"\x05\x02\x00\x02" if self.login else b"\x05\x01\x00")
        version, answer = await reader.readexactly(2)
        if version != 5:
            raise EOFError
        if answer == 2 and self.login and max(map(len, self.login)) < 256:
            writer.write(b"\x01" + b"".join(bytes([len(part)]) + part for part in self.login))
            answer = (await reader.readexactly(2))[1]
        if answer:
            raise FetchError(f"The proxy {self.host} refused to sign in.", "Check the user name and password.")
        if address := literal(host):
            target = bytes([1 if address.version == 4 else 4]) + address.packed
        else:
            target = bytes([3, len(host)]) + host.encode()
        writer.write(b"\x05\x01\x00" + target + port.to_bytes(2))
        _, code, _, kind = await reader.readexactly(4)
        if code:
            raise FetchError(f"The proxy {self.host} could not connect (SOCKS error {code}).", _REFUSED_HINT)
        await reader.readexactly(({1: 4, 4: 16}.get(kind) or (await reader.readexactly(1))[0]) + 2)


class Proxies:
    """`network.proxy`, or else the standard variables."""

    def __init__(self, settings: Settings) -> None:
        environ = {name.upper(): value for name, value in sorted(settings.environ.items()) if value.strip()}
        chosen = settings.network.proxy
        self._by_scheme: dict[str, Proxy] = {}
        for scheme in ("http", "https"):
            name = next((name for name in (f"{scheme.upper()}_PROXY", "ALL_PROXY") if name in environ), None)
            if chosen:
                self._by_scheme[scheme] = Proxy.parse(chosen.get_secret_value(), "network.proxy")
            elif name:
                self._by_scheme[scheme] = Proxy.parse(environ[name].strip(), name)
        self._direct = [_Bypass.parse(entry) for entry in environ.get("NO_PROXY", "").replace(",", " ").split()]

    def choose(self, host: str, scheme: str, port: int | None = None) -> Proxy | None:
        proxy = self._by_scheme.get(scheme)
        if proxy is None or any(entry.covers(host, port or _PORTS[scheme]) for entry in self._direct):
            return None
        return proxy

    def for_url(self, url: str) -> Proxy | None:
        parts = urlsplit(url)
        return self.choose(parts.hostname or "", parts.scheme, parts.port)

    def url_for(self, url: str) -> str | None:
        proxy = self.for_url(url)
        return proxy.url if proxy else None


@dataclass(frozen=True)
class _Bypass:
    """An entry of NO_PROXY: `*`, a domain, an address or a CIDR range, with or without a port."""

    domain: str
    network: IPv4Network | IPv6Network | None
    port: int | None

    @classmethod
    def parse(cls, entry: str) -> Self:
        with_port = _WITH_PORT.fullmatch(entry)
        host, port = (with_port[1], int(with_port[2])) if with_port else (entry, None)
        try:
            return cls(host, ip_network(host.strip("[]"), strict=False), port)
        except ValueError:
            return cls(host if host == "*" else host.lower().strip("*."), None, port)

    def covers(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if self.network:
            return (address := literal(host)) is not None and address in self.network
        return self.domain == "*" or f".{host.rstrip('.')}".endswith(f".{self.domain}")
