import asyncio
import contextlib
import socket
from urllib.parse import urlsplit

import pytest

from markfetch import FetchError, Markfetch, PolicyError, Settings, SettingsError
from markfetch.net.proxies import Proxies


class LoopbackProxy:
    """Speaks HTTP and SOCKS5, notes what it is asked for, and relays to that port of 127.0.0.1."""

    def __init__(self):
        self.asked, self.logins, self.tasks, self.refuse = [], [], [], False

    async def converse(self, reader, writer):
        self.tasks.append(asyncio.current_task())
        with contextlib.suppress(OSError, EOFError, asyncio.CancelledError), contextlib.closing(writer):
            first = await reader.readexactly(1)
            port, pending = await (
                self._socks(reader, writer) if first == b"\x05" else self._http(first, reader, writer)
            )
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            with contextlib.closing(far_writer):
                far_writer.write(pending)
                await asyncio.gather(self._relay(reader, far_writer), self._relay(far_reader, writer))

    async def _http(self, first, reader, writer):
        head = first + await reader.readuntil(b"\r\n\r\n")
        method, target, _ = head.decode().split(" ", 2)
        self.asked.append(target)
        self.logins += [line.split()[-1] for line in head.split(b"\r\n") if line.startswith(b"proxy-auth")]
        if self.refuse:
            writer.write(b"HTTP/1.1 407 No\r\n\r\n")
            raise EOFError
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            return int(target.rpartition(":")[2]), b""
        return urlsplit(target).port, head

    async def _socks(self, reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        if 2 in await counted():
            writer.write(b"\x05\x02")
            await reader.readexactly(1)
            self.logins.append(await counted() + b":" + await counted())
            writer.write(b"\x01\x01" if self.refuse else b"\x01\x00")
        else:
            writer.write(b"\x05\x00")
        by_name = (await reader.readexactly(4))[3] == 3
        host = (await counted()).decode() if by_name else socket.inet_ntoa(await reader.readexactly(4))
        port = int.from_bytes(await reader.readexactly(2))
        self.asked.append(f"{host}:{port}")
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        return port, b""

    async def _relay(self, reader, writer):
        while data := await reader.read(65536):
            writer.write(data)


@pytest.fixture
async def start_proxy(authority):
    """On an address that callers may not reach, as an operator's proxy usually is."""
    started = []

    async def start(scheme):
        proxy, tls = LoopbackProxy(), authority.serving("127.0.0.2") if scheme == "https" else None
        server = await asyncio.start_server(proxy.converse, "127.0.0.2", 0, ssl=tls)
        proxy.url = f"{scheme}://ann:p%40ss@127.0.0.2:{server.sockets[0].getsockname()[1]}"
        started.append((server, proxy))
        return proxy

    yield start
    for server, proxy in started:
        server.close()
        for task in proxy.tasks:
            task.cancel()
        await asyncio.gather(*proxy.tasks)
    await asyncio.sleep(0.01)


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
@pytest.mark.parametrize("secure", [False, True])
async def test_the_proxy_is_given_the_checked_address(
    start_proxy, make_web, make_site, authority, names, scheme, secure
):
    proxy, site = await start_proxy(scheme), make_site(tls=authority.serving("a.test") if secure else None)
    names["a.test"] = ["127.0.0.1"]
    url = site.serve("/a", "through").replace("127.0.0.1", "a.test")
    assert (await make_web(network={"proxy": proxy.url}).fetch(url)).markdown == "through"
    assert proxy.asked == [f"127.0.0.1:{site.port}"]
    assert proxy.logins == [b"ann:p@ss" if scheme == "socks5" else b"YW5uOnBAc3M="]
    assert "proxy-authorization" not in site.seen[-1].headers


@pytest.mark.parametrize("resolves", [False, True])
async def test_the_guard_holds_behind_a_proxy(start_proxy, make_web, names, resolves):
    proxy, names["inside.test"] = await start_proxy("http"), ["127.0.0.2"]
    web, port = make_web(network={"proxy": proxy.url, "proxy_resolves": resolves}), urlsplit(proxy.url).port
    for host in ("inside.test", "127.0.0.2"):
        with pytest.raises(PolicyError):
            await web.fetch(f"http://{host}:{port}/")
    assert not proxy.asked


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
async def test_a_proxy_resolves_names_only_when_told_to(start_proxy, make_web, site, names, scheme):
    proxy, url = await start_proxy(scheme), f"http://far.test:{site.port}/a"
    site.serve("/a", "far")
    site.serve(url, "far")
    with pytest.raises(FetchError, match="PROXY_RESOLVES"):
        await make_web(network={"proxy": proxy.url}).fetch(url)
    web = make_web(network={"proxy": proxy.url, "proxy_resolves": True})
    assert (await web.fetch(url, respect_robots=False)).markdown == "far"
    assert proxy.asked == [url if scheme == "http" else f"far.test:{site.port}"]


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_refused_sign_in(start_proxy, make_web, site, scheme):
    proxy = await start_proxy(scheme)
    proxy.refuse = True
    with pytest.raises(FetchError, match="user name and password") as caught:
        await make_web(network={"proxy": proxy.url}).fetch(site.url)
    assert "p%40ss" not in str(caught.value)


async def test_a_dead_proxy_is_named_and_not_bypassed(make_web, site, closed_port, monkeypatch):
    monkeypatch.setenv("http_proxy", closed_port)
    with pytest.raises(FetchError, match=r"proxy cannot be used.*HTTP_PROXY"):
        await make_web().fetch(site.url)
    assert not site.seen


def test_a_bad_proxy_stops_start_up():
    with pytest.raises(SettingsError, match=r"network\.proxy"):
        Markfetch(Settings(environ={}, network={"proxy": "ftp://a"}), ["text"])


def test_which_variable_counts():
    environ = {"ALL_PROXY": "socks5://all", "HTTPS_PROXY": "upper:1", "https_proxy": "lower:1"}
    proxies = Proxies(Settings(environ=environ))
    assert [proxies.choose("a.test", scheme).host for scheme in ("http", "https")] == ["all", "lower"]


@pytest.mark.parametrize(
    ("no_proxy", "url", "direct"),
    [
        ("*", "https://a.test", True),
        ("b.test, A.test", "https://www.a.test", True),
        (".a.test", "https://a.test", True),
        ("a.test", "https://nota.test", False),
        ("a.test:8080", "http://a.test:8080", True),
        ("a.test:8080", "http://a.test", False),
        ("a.test:443", "https://a.test", True),
        ("10.0.0.0/8", "http://10.1.2.3", True),
        ("2.3", "http://10.1.2.4", False),
        ("::1", "http://[::1]:81", True),
        ("[::1]:80", "http://[::1]:81", False),
    ],
)
def test_no_proxy(no_proxy, url, direct):
    proxies = Proxies(Settings(environ={"ALL_PROXY": "proxy:1", "NO_PROXY": no_proxy}))
    assert (proxies.url_for(url) is None) is direct
