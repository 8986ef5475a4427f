"""Nothing that a page does reaches a forbidden address, and credentials reach only their own domain."""

import asyncio
import socket
import subprocess
from contextlib import suppress

import pytest

from chromium import SHELL, eventually, require_browser, scripted
from markfetch import PolicyError
from markfetch_browsers.engines.remote import Remote
from markfetch_browsers.guard import GuardProxy
from markfetch_browsers.settings import BrowserSettings

WAYS = """
const target = '%(url)s', ws = target.replace('http', 'ws'), tried = [];
const attempt = (work) => tried.push(new Promise((done) => { setTimeout(done, 2500); work(done) }).catch(() => {}));
const worker = (code) => URL.createObjectURL(new Blob([code], {type: 'text/javascript'}));
const add = (tag, fields) => attempt((done) =>
    document.body.append(Object.assign(document.createElement(tag), fields, {onload: done, onerror: done})));
attempt((done) => fetch(target + '/fetch').finally(done).catch(done));
attempt((done) => fetch('/redirect').then(done, done));
attempt((done) => new WebSocket(ws + '/socket').onclose = done);
attempt((done) => new EventSource(target + '/events').onerror = done);
const inWorker = (code) => attempt((done) => new Worker(worker(code)).onmessage = done);
inWorker(`fetch('${target}/worker').catch(() => {}).then(() => postMessage(1))`);
inWorker(`new WebSocket('${ws}/worker-socket').onclose = () => postMessage(1)`);
attempt((done) => new SharedWorker(worker(`fetch('${target}/shared-worker')`)));
attempt((done) => new WebTransport('https://%(udp)s/').ready.then(done, done));
add('iframe', {src: target + '/frame'});
add('script', {src: target + '/script'});
add('link', {rel: 'stylesheet', href: target + '/style'});
navigator.sendBeacon(target + '/beacon');
for (const scope of [window, document.body.appendChild(document.createElement('iframe')).contentWindow]) attempt(() => {
    const peer = new scope.RTCPeerConnection({iceServers: [{urls: 'stun:%(udp)s'}]});
    peer.createDataChannel('x');
    peer.setLocalDescription();
});
Promise.all(tried).then(() => document.body.id = 'done');
"""


@pytest.fixture
def try_every_way(site, make_site, render):
    """Renders a page that reaches for a server on `address`. Gives the paths that arrived, and whether UDP did."""

    async def run(web, address):
        other = make_site(address)
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind((address, 0))
            udp.setblocking(False)
            site.serve("/redirect", status=302, headers={"location": f"{other.url}/redirected"})
            code = WAYS % {"url": other.url, "udp": f"{address}:{udp.getsockname()[1]}"}
            response = await render(web, site.serve("/ways", scripted(code)), wait_for="#done")
            assert response.rendered
            assert not response.notes
            with suppress(BlockingIOError):
                return {seen.path for seen in other.seen}, bool(udp.recv(1))
        return {seen.path for seen in other.seen}, False

    return run


@pytest.fixture(scope="module")
def cdp_url(tmp_path_factory):
    """A Chromium with a debugging port, and none of our guard flags but the ones that keep it off the internet."""
    profile = tmp_path_factory.mktemp("profile")
    flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", f"--user-data-dir={profile}"]
    flags += ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2"]
    flags += ["--disable-features=AutofillServerCommunication,MediaRouter,Translate"]
    browser = subprocess.Popen([require_browser(), *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    port_file = profile / "DevToolsActivePort"
    try:
        asyncio.run(eventually(lambda: port_file.exists() and port_file.read_text()))
        yield f"http://127.0.0.1:{port_file.read_text().split()[0]}"
    finally:
        browser.terminate()
        browser.wait()


async def test_the_test_page_does_reach_an_allowed_server(browse, try_every_way):
    arrived, _ = await try_every_way(browse(), "127.0.0.1")
    assert arrived >= {"/fetch", "/redirected", "/socket", "/worker", "/worker-socket", "/frame", "/script", "/beacon"}


async def test_playwright_reaches_nothing_forbidden(browse, try_every_way):
    assert await try_every_way(browse(), "127.0.0.2") == (set(), False)


@pytest.mark.parametrize("engine", ["patchright", "scrapling", "obscura"])
async def test_each_engine_renders_and_is_guarded(engine, request, own_browser, site, try_every_way, monkeypatch):
    address = {"cdp_url": await asyncio.to_thread(request.getfixturevalue, "cdp_url")} if engine == "obscura" else {}
    web = own_browser(browser={"engine": engine, **address})
    monkeypatch.setenv("HTTP_PROXY", site.url)  # The driver must not look for a local browser through it.
    document = await web.fetch(site.serve("/", SHELL))
    assert "The moon pulls" in document.markdown
    assert [each.plugin for each in document.attempts if each.hook == "render"] == [engine.replace("obscura", "cdp")]
    sent = site.hits("/")[-1].headers
    assert "referer" not in sent
    assert "Chrome/" in sent["user-agent"]
    assert "Headless" not in sent["user-agent"]
    assert await try_every_way(web, "127.0.0.2") == (set(), False)


@pytest.mark.parametrize("isolated", [False, True])
async def test_a_cdp_browser_that_ignores_our_proxy(cdp_url, own_browser, site, monkeypatch, isolated):
    # To a browser on another machine, our proxy's port is simply closed.
    options = Remote.__base__.context_options
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        unreachable = {"proxy": {"server": f"socks5://127.0.0.1:{closed.getsockname()[1]}", "bypass": "<-loopback>"}}
        monkeypatch.setattr(Remote.__base__, "context_options", lambda *arguments: options(*arguments) | unreachable)
        web = own_browser(browser={"engine": "cdp", "cdp_url": cdp_url, "cdp_isolated": isolated})
        document = await web.fetch(site.serve("/", SHELL))
    assert document.rendered is isolated
    assert len(site.hits("/")) == 1 + isolated
    assert isolated or "cdp_isolated" in document.notes[0]


async def test_a_cdp_browser_that_blocks_private_addresses_itself_is_accepted(monkeypatch):
    async def probe(_self, _browser):  # Obscura's own words.
        return False, "Network error: Access to private/internal IP address 127.0.0.1 is not allowed"

    pytest.importorskip("playwright")
    monkeypatch.setattr(Remote, "_probe", probe)
    engine = Remote(BrowserSettings(), strict=False, user_agent=None)
    await engine._choose_guard(None)
    guard = await GuardProxy().start()
    assert engine.context_options(guard)["proxy"] is None
    await guard.aclose()


async def test_an_absent_cdp_browser_does_not_show_its_token(own_browser, site):
    web = own_browser(browser={"engine": "cdp", "cdp_url": f"ws://127.0.0.1:{site.port}/?token=secret"})
    (note,) = (await web.fetch(site.serve("/app", SHELL))).notes
    assert "did not answer" in note
    assert "secret" not in note


@pytest.mark.parametrize("way", ["redirect", "script"])
async def test_being_led_to_a_forbidden_address_is_a_refusal(browse, site, make_site, way):
    forbidden = make_site("127.0.0.2")
    site.serve("/redirect", status=302, headers={"location": forbidden.url})
    site.serve("/script", f"<script>location = '{forbidden.url}'</script>")
    with pytest.raises(PolicyError, match="private or reserved"):
        await browse().fetch(f"{site.url}/{way}", force_render=True, respect_robots=False)
    assert not forbidden.seen


async def test_the_browser_goes_through_the_users_proxy(browse, site):
    asked, tunnels = [], []

    async def tunnel(reader, writer):
        tunnels.append(writer)
        asked.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with suppress(EOFError, OSError):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(f"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\nconnection: close\r\n\r\n{SHELL}".encode())
        writer.close()

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as server:
        web = browse(network={"proxy": f"http://me:pw@127.0.0.1:{server.sockets[0].getsockname()[1]}"})
        document = await web.fetch(site.url, force_render=True, respect_robots=False)
        for writer in tunnels:
            writer.close()
    assert "The moon pulls" in document.markdown
    assert asked[0].startswith(f"CONNECT 127.0.0.1:{site.port} ")
    assert "Basic bWU6cHc=" in asked[0]
    assert not site.seen


async def test_credentials_stay_with_their_origin_or_pattern(browse, site, make_site):
    other_port, other_host = make_site(), make_site()
    elsewhere = f"http://localhost:{other_host.port}"
    site.serve("/hop", status=302, headers={"location": f"{elsewhere}/hopped"})
    targets = ["/api", "/hop", f"{other_port.url}/port", f"{elsewhere}/host"]
    code = f"Promise.allSettled({targets}.map(url => fetch(url, {{mode: 'no-cors', credentials: 'include'}})))"
    url = site.serve("/", scripted(f"{code}.then(() => document.body.id = 'done')"), headers={"set-cookie": "own=1"})
    override = {"headers": {"X-Team": "blue"}, "cookies": {"session": "s1"}}
    web = browse(
        network={"allow_hosts": ["127.0.0.1", "localhost"]}, extract={"domain_overrides": {"127.0.0.1": override}}
    )
    await web.fetch(url, wait_for="#done", headers={"X-Key": "k", "Cookie": "caller=c"})

    def sent(server, path):
        headers = server.hits(path)[0].headers
        return headers.get("x-team"), headers.get("x-key"), set(headers.get("cookie", "").split("; ")) - {""}

    assert sent(site, "/") == ("blue", "k", {"session=s1", "caller=c"})
    assert sent(site, "/api") == ("blue", "k", {"session=s1", "caller=c", "own=1"})
    assert sent(other_port, "/port") == ("blue", None, {"session=s1", "own=1"})
    assert sent(other_host, "/host") == sent(other_host, "/hopped") == (None, None, set())

    # A stranger's page cannot act with them, and nothing is left over from the last render.
    other_host.serve(
        "/", scripted(f"fetch('{site.url}/forged', {{credentials: 'include'}}).catch(() => document.body.id = 'done')")
    )
    await web.fetch(elsewhere, wait_for="#done")
    assert sent(site, "/forged") == (None, None, set())


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        (b"\x05\x01\x00\x05\x01\x00\x01\x7f\x00\x00\x01\x00\x50", b"\x05\x00\x05\x02\x00\x01" + bytes(6)),
        (b"\x05\x01\x00\x05\x03\x00\x01", b"\x05\x00"),
        (b"\x05\x01\x00\x05\x01\x00\x03\x04a\r\nb", b"\x05\x00"),
        (b"GE", b""),
    ],
    ids=["not yet allowed", "UDP", "line break in a name", "not SOCKS"],
)
async def test_the_proxy_fails_closed(sent, answer):
    guard = await GuardProxy().start()
    reader, writer = await asyncio.open_connection("127.0.0.1", guard.port)
    writer.write(sent)
    assert await reader.read() == answer
    writer.close()
    await guard.aclose()
