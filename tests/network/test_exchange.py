"""One HTTP exchange, against servers on loopback."""

import asyncio
import gzip
import os
import socket
import subprocess
import sys
import threading
import time
import zlib
from email.utils import formatdate

import brotli
import httpcore
import pytest

from markfetch import FetchError, InvalidRequestError, PolicyError, StatusError, TooLargeError, UnreadableError
from markfetch.host import Host
from markfetch.net import backend

TEXT = "The tide turns. " * 200 + "End."


def moved(site, path, target, status=302, **headers):
    return site.serve(path, status=status, headers={"location": target, **headers})


def raw(site, path, data):
    def route(handler):
        handler.wfile.write(data)
        handler.close_connection = True

    return site.handle(path, route)


async def test_a_forbidden_address_gets_no_request_at_all(web, site, make_site):
    inside = make_site("127.0.0.2")
    secret = inside.serve("/secret", "secret")
    for url in (
        secret,
        f"http://0x7f.2:{inside.port}/secret",
        f"http://[::ffff:127.0.0.2]:{inside.port}/secret",
        moved(site, "/redirect", secret),
        site.serve("/refresh", f'<meta http-equiv="refresh" content="0;url={secret}">'),
    ):
        with pytest.raises(PolicyError, match="private or reserved"):
            await web.fetch(url)
    assert not inside.seen


async def test_robots_txt_cannot_lead_to_a_forbidden_address(web, site, make_site):
    inside = make_site("127.0.0.2")
    moved(site, "/robots.txt", inside.url)
    assert (await web.fetch(site.serve("/a", "open"))).markdown == "open"
    assert not inside.seen


async def test_a_name_that_changes_its_answer_is_checked_again_at_the_socket(make_web, make_site, names, monkeypatch):
    monkeypatch.setattr("markfetch.net.dialer.DNS_SECONDS", 0)
    inside, answers = make_site("127.0.0.2"), iter([["127.0.0.1"]])
    names["shifty.test"] = lambda: next(answers, ["127.0.0.2"])
    with pytest.raises(PolicyError):
        await make_web().fetch(f"http://shifty.test:{inside.port}/", respect_robots=False)
    assert not inside.seen


async def test_one_look_up_and_one_connection_serve_many_pages(web, site, names):
    asked = []
    names["a.test"] = lambda: asked.append(1) or ["127.0.0.1"]
    site.serve("/b", TEXT)
    site.serve("/a", "Moved.", status=301, headers={"location": "/b"})
    for path in ("/a", "/b"):
        await web.fetch(f"http://a.test:{site.port}{path}")
    assert (len(asked), len({seen.client_port for seen in site.seen})) == (1, 1)
    assert site.seen[-1].headers["host"] == f"a.test:{site.port}"


async def test_the_next_address_is_tried(make_web, site, names):
    names["a.test"] = ["127.0.0.3", "127.0.0.1"]
    site.serve("/", "second")
    web = make_web(network={"allow_hosts": ["a.test"]})
    assert (await web.fetch(f"http://a.test:{site.port}/")).markdown == "second"


async def test_allowing_one_loopback_address_allows_localhost(web, site):
    site.serve("/", "here")
    assert (await web.fetch(f"http://localhost:{site.port}")).markdown == "here"


async def test_an_unknown_name(web, monkeypatch):
    def fail(*arguments, **options):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(FetchError, match=r"nowhere\.test could not be resolved"):
        await web.fetch("https://nowhere.test")


async def test_a_closed_port(web, closed_port):
    with pytest.raises(FetchError, match="refused"):
        await web.fetch(closed_port)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
async def test_redirects_end_at_the_final_url(web, site, status):
    final = site.serve("/docs/new", "arrived")
    assert (await web.fetch(moved(site, "/docs/old", "new#part", status))).url == final


@pytest.mark.parametrize(("sent", "asked"), [("/café ü".encode(), "/caf%C3%A9%20%C3%BC"), (b"/caf\xe9", "/caf%E9")])
async def test_a_location_that_is_not_ascii_keeps_its_bytes(web, site, sent, asked):
    site.serve(asked, "found")
    assert (await web.fetch(moved(site, "/a", sent.decode("latin-1")))).markdown == "found"


async def test_a_hash_route_survives_a_redirect(web, site):
    final = site.serve("/app/", TEXT, type="text/plain")
    assert (await web.fetch(moved(site, "/app", "/app/") + "#/inbox")).url == final + "#/inbox"


@pytest.mark.parametrize("target", ["file:///nothing", "ftp://127.0.0.1/", "http://a:b@127.0.0.1/", "http://["])
async def test_a_redirect_out_of_the_web(web, site, target):
    with pytest.raises(PolicyError, match="not a plain http"):
        await web.fetch(moved(site, "/a", target))


async def test_a_redirect_loop(web, site):
    with pytest.raises(FetchError, match="redirects more than 10"):
        await web.fetch(moved(site, "/a", "/a"))


async def test_a_redirect_whose_body_never_ends_is_followed(web, site):
    def route(handler):
        handler.wfile.write(b"HTTP/1.1 302 Found\r\nlocation: /b\r\ncontent-length: 100\r\n\r\n")

    site.serve("/b", "arrived")
    assert (await web.fetch(site.handle("/a", route))).markdown == "arrived"


@pytest.mark.parametrize(
    ("head", "followed"),
    [
        ("""<META HTTP-EQUIV=Refresh CONTENT="0; URL='/b'">""", True),
        ('<meta http-equiv="refresh" content="30;url=/b">', False),
        ('<meta http-equiv="refresh" content="0">', False),
        ('<noscript><meta http-equiv="refresh" content="0;url=/b"></noscript>', False),
        ('<!-- <meta http-equiv="refresh" content="0;url=/b"> -->', False),
        ('<meta http-equiv="refresh" content="0;url=zoommtg://join">', False),
    ],
)
async def test_only_an_immediate_refresh_is_a_redirect(web, site, head, followed):
    site.serve("/b", "there")
    assert (await web.fetch(site.serve("/a", f"{head}<p>here"))).markdown == ("there" if followed else "here")


@pytest.mark.parametrize("value", ["1", "é"])
async def test_cookies_last_for_one_chain(web, site, value):
    cookie = f"seen={value}".encode().decode("latin-1")
    page = site.serve("/b", "page")
    await web.fetch(moved(site, "/a", "/b", **{"set-cookie": cookie}))
    await web.fetch(page)
    assert [seen.headers.get("cookie") for seen in site.hits("/b")] == [cookie, None]


async def test_caller_headers_stay_at_their_origin(web, site, make_site):
    other = make_site()
    moved(site, "/b", other.serve("/c", "page"))
    document = await web.fetch(moved(site, "/a", "/b"), headers={"X-Api-Key": "k", "Cookie": "s=1"})
    assert [seen.headers.get("x-api-key") for seen in site.seen] == [None, "k", "k"]  # robots.txt comes first.
    assert not any({"x-api-key", "cookie"} & set(seen.headers) for seen in other.seen)
    assert document.credentialed


async def test_configured_cookies_do_not_follow_a_redirect_to_plain_http(make_web, site, make_site, authority):
    secure = make_site(tls=authority.serving())
    web = make_web(extract={"domain_overrides": {"127.0.0.1": {"cookies": {"s": "1"}}}})
    await web.fetch(moved(secure, "/a", site.serve("/b", "page")))
    assert secure.hits("/a")[0].headers["cookie"] == "s=1"
    assert "cookie" not in site.hits("/b")[0].headers


@pytest.mark.parametrize(("is_private", "cookie"), [(True, "s=1"), (False, None)])
async def test_configured_cookies_use_plain_http_on_private_networks_alone(
    make_web, site, monkeypatch, is_private, cookie
):
    monkeypatch.setattr("markfetch.net.dialer.is_local", lambda address: is_private)
    await make_web(extract={"domain_overrides": {"127.0.0.1": {"cookies": {"s": "1"}}}}).fetch(site.serve("/a", "page"))
    assert site.hits("/a")[0].headers.get("cookie") == cookie


@pytest.mark.parametrize("headers", [{"a": "b\r\nc: d"}, {"a b": "c"}, {"Host": "other"}, {"a": "é"}])
async def test_headers_that_would_corrupt_the_request(web, site, headers):
    with pytest.raises(InvalidRequestError, match="header"):
        await web.fetch(site.url, headers=headers)
    assert not site.seen


async def test_headers_copied_from_a_browser_work(web, site):
    await web.fetch(site.serve("/a", "page"), headers=["Accept-Encoding: zstd", "Connection: keep-alive", "DNT: 1"])
    assert (site.seen[-1].headers["accept-encoding"], site.seen[-1].headers["dnt"]) == ("gzip, br", "1")


@pytest.mark.parametrize(
    ("encoding", "encode"),
    [
        ("gzip", gzip.compress),
        ("GZIP", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:]) + b"\0\0"),
        ("br", brotli.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("utf-8", bytes),
    ],
)
@pytest.mark.parametrize("repeats", [1, 1000])
async def test_content_encodings(web, site, encoding, encode, repeats):
    text = TEXT * repeats
    url = site.serve("/a", encode(text.encode()), type="text/plain", headers={"content-encoding": encoding})
    assert (await web.fetch(url)).markdown == text


@pytest.mark.parametrize(
    ("encoding", "body", "cause"),
    [
        ("gzip", gzip.compress(TEXT.encode())[:-20], "cut short"),
        ("br", brotli.compress(TEXT.encode())[:-3], "cut short"),
        ("gzip", b"not gzip", "not valid gzip"),
        ("br", b"\xff" * 40, "not valid br"),
        ("gzip, gzip", gzip.compress(gzip.compress(b"a")), "not offered"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_damaged_encodings(web, site, encoding, body, cause):
    with pytest.raises(FetchError, match=cause):
        await web.fetch(site.serve("/a", body, headers={"content-encoding": encoding}))


@pytest.mark.parametrize("encoding", ["identity", "gzip", "br"])
@pytest.mark.parametrize("type", ["text/plain", "application/octet-stream"])
async def test_the_size_limit_is_exact(make_web, site, encoding, type):
    encode = {"identity": bytes, "gzip": gzip.compress, "br": brotli.compress}[encoding]
    web, reply = (
        make_web(extract={"max_response_bytes": 1000}),
        {"type": type, "headers": {"content-encoding": encoding}},
    )
    assert len((await web.fetch(site.serve("/fits", encode(b"a" * 1000), **reply))).markdown) == 1000
    with pytest.raises(TooLargeError, match=r"1,000 bytes.*max_response_bytes"):
        await web.fetch(site.serve("/over", encode(b"a" * 1001), **reply))


async def test_a_declared_size_is_refused_unread(web, site):
    url = site.serve("/a", type="application/pdf", headers={"content-length": 10**12})
    with pytest.raises(TooLargeError, match="max_document_bytes"):
        await web.fetch(url)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's memory accounting")
@pytest.mark.parametrize("type", ["text/html", "application/pdf"])
def test_a_400_mb_gzip_bomb_stays_under_350_mb(site, type):
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(b"a" * 1_000_000) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(b"a" * 1_000_000) + packer.flush(zlib.Z_FULL_FLUSH)
    url = site.serve("/bomb", start + block * 399, type=type, headers={"content-encoding": "gzip"})
    script = (
        "import atexit, pathlib, markfetch.doors.cli as cli\n"
        "atexit.register(lambda: print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0]))\n"
        "cli.main()"
    )
    environ = os.environ | {"MARKFETCH_ALLOW_HOSTS": "127.0.0.1"}
    done = subprocess.run([sys.executable, "-c", script, "fetch", url], env=environ, capture_output=True, text=True)
    assert "larger than" in done.stderr
    assert int(done.stdout.split()[-1]) < 350_000


async def test_a_dripping_body_meets_the_deadline(make_web, site):
    def drip(handler):
        handler.reply(headers={"content-length": 1000})
        for _ in range(1000):
            handler.wfile.write(b"a")
            time.sleep(0.05)

    with pytest.raises(FetchError, match=r"within 0\.3 seconds"):
        await make_web(network={"timeout": 0.3}).fetch(site.handle("/a", drip), respect_robots=False)


async def test_redirects_share_the_deadline(make_web, site):
    for step in range(4):
        site.serve(f"/{step}", status=302, headers={"location": f"/{step + 1}"}, delay=0.2)
    site.serve("/4", "late")
    with pytest.raises(FetchError, match="within"):
        await make_web(network={"timeout": 0.5}).fetch(f"{site.url}/0", respect_robots=False)


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"SSH-2.0-OpenSSH\r\n\r\n",
        b"HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nhalf",
        b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n",
    ],
)
async def test_a_broken_answer_is_tried_twice_and_never_kept(web, site, answer):
    with pytest.raises(FetchError, match="broke off"):
        await web.fetch(raw(site, "/a", answer))
    assert len(site.hits("/a")) == 2
    assert (await web.fetch(site.serve("/a", "whole"))).markdown == "whole"


async def test_one_dropped_connection_goes_unnoticed(web, site):
    def route(handler):
        handler.close_connection = True
        site.serve("/a", "second time")

    assert (await web.fetch(site.handle("/a", route))).markdown == "second time"


async def test_the_last_of_repeated_content_types_counts(web, site):
    answer = b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\ncontent-type: text/markdown\r\n\r\n# A"
    assert (await web.fetch(raw(site, "/a", answer))).extraction_method == "markdown"


@pytest.mark.parametrize("wait", ["0", formatdate(0, usegmt=True)])
async def test_a_short_retry_after_is_waited_out(web, site, wait):
    def route(handler):
        site.serve("/a", "now")
        handler.reply(status=429, headers={"retry-after": wait})

    assert (await web.fetch(site.handle("/a", route))).markdown == "now"


@pytest.mark.parametrize(("wait", "requests"), [("120", 1), ("0", 2)])
async def test_a_long_or_repeated_retry_after_is_reported(web, site, wait, requests):
    with pytest.raises(StatusError, match=f"wait of {wait} seconds"):
        await web.fetch(site.serve("/a", status=503, headers={"retry-after": wait}))
    assert len(site.hits("/a")) == requests


@pytest.mark.parametrize(
    ("status", "words"), [(404, "404 Not Found. Check"), (401, "sign-in"), (500, "Try again"), (599, "HTTP 599.")]
)
async def test_error_statuses(web, site, status, words):
    with pytest.raises(StatusError, match=words):
        await web.fetch(site.serve("/a", TEXT, status=status))


@pytest.mark.parametrize(("type", "named"), [("image/png", "image/png"), ("text/html", "binary data")])
async def test_binary_data_is_refused(web, site, type, named):
    with pytest.raises(UnreadableError, match=named):
        await web.fetch(site.serve("/a", b"\x89PNG\r\n" + bytes(range(256)), type=type))


async def test_certificates_are_checked(make_web, make_site, authority, names):
    site = make_site(tls=authority.serving("a.test"))
    site.serve("/", "secure")
    names.update(dict.fromkeys(["a.test", "a.test.", "b.test"], ("127.0.0.1",)))
    web = make_web()
    for name in ("a.test", "a.test."):
        assert (await web.fetch(f"https://{name}:{site.port}")).markdown == "secure"
    with pytest.raises(FetchError, match=r"certificate of b\.test is not trusted"):
        await web.fetch(f"https://b.test:{site.port}")
    # Without a scheme too: a bad certificate is no reason to try plain http.
    with pytest.raises(FetchError, match=r"not trusted.*network\.ca_file"):
        await make_web(network={"ca_file": None}).fetch(f"a.test:{site.port}")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep their authorities elsewhere")
async def test_the_systems_authorities_are_trusted(make_web, make_site, authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    url = make_site(tls=authority.serving()).serve("/", "secure")
    assert (await make_web(network={"ca_file": None}).fetch(url)).markdown == "secure"


async def test_a_bare_host_is_tried_over_https_and_then_http(web, site, make_site, authority):
    for server in (site, make_site(tls=authority.serving())):
        url = server.serve("/a", "page")
        assert (await web.fetch(f" 127.0.0.1:{server.port}/a ")).url == url


async def test_https_is_never_given_up_when_named_or_when_headers_are_sent(web, site):
    for url, headers in ((f"https://127.0.0.1:{site.port}", {}), (f"127.0.0.1:{site.port}", {"x-key": "k"})):
        with pytest.raises(FetchError, match="use http://"):
            await web.fetch(url, headers=headers)
    assert not site.seen


@pytest.mark.parametrize("name", ["xn--ls8h.test", "xn--bcher-kva.test", "under_score.test"])
async def test_unusual_names(web, site, names, name):
    names[name] = ["127.0.0.1"]
    site.serve("/b", "page")
    moved(site, "/a", "/b", **{"set-cookie": "a=1"})
    assert (await web.fetch(f"http://{name}:{site.port}/a")).markdown == "page"


async def test_many_requests_at_once(web, site):
    urls = [site.serve(f"/{number}", f"page {number}") for number in range(60)]
    documents = await asyncio.gather(*map(web.fetch, urls))
    assert [document.markdown for document in documents] == [f"page {number}" for number in range(60)]


async def test_a_look_up_does_not_queue_behind_conversions(web, site, monkeypatch):
    real, release = socket.getaddrinfo, threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **options: real("127.0.0.1", *rest, **options))
    site.handle("/a", lambda handler: (release.set(), handler.reply("page")))
    busy = asyncio.gather(*(asyncio.to_thread(release.wait, 30) for _ in range(40)))
    assert (await web.fetch(f"http://a.test:{site.port}/a")).markdown == "page"
    assert all(await busy)


def test_one_client_serves_several_event_loops(site, monkeypatch):
    monkeypatch.setenv("MARKFETCH_ALLOW_HOSTS", "127.0.0.1")
    script = (
        "import asyncio, sys, markfetch\n"
        "web = markfetch.Markfetch()\n"
        "print(*(asyncio.run(web.fetch(url)).markdown for url in sys.argv[1:]))"
    )
    urls = [site.serve(f"/{name}", name, type="text/plain") for name in ("one", "two")]
    done = subprocess.run([sys.executable, "-c", script, *urls], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("one two\n", "")


async def test_cancelling_at_any_moment_strands_no_connection(make_settings, site):
    host, url = Host(make_settings(), ["text"]), site.serve("/a", "page", headers={"connection": "close"})
    for steps in range(60):
        task = asyncio.create_task(host.http.exchange(url, timeout=30))
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
    assert (await host.http.exchange(url, timeout=30)).body == b"page"
    assert [transport._pool.connections for transport in host.http._transports.values()] == [[]]
    await host.aclose()


@pytest.mark.parametrize("secure", [False, True])
async def test_requests_do_not_compete_for_one_idle_connection(web, make_site, authority, monkeypatch, secure):
    site, turned_away = make_site(tls=authority.serving() if secure else None), []
    await web.fetch(site.serve("/warm", "page"))
    monkeypatch.setattr(httpcore.ConnectionNotAvailable, "__init__", lambda error: turned_away.append(error))
    await asyncio.gather(*(web.fetch(site.serve(f"/{number}", "page")) for number in range(10)))
    assert turned_away == []


async def test_busy_connections_do_not_cost_an_idle_one_its_place(web, make_site, monkeypatch):
    monkeypatch.setattr(backend, "MAX_IDLE", 1)
    slow, quick, arrived, release = make_site(), make_site(), threading.Event(), threading.Event()
    held = slow.handle("/held", lambda handler: (arrived.set(), release.wait(30), handler.reply("page")))
    waiting = asyncio.create_task(web.fetch(held))
    await asyncio.to_thread(arrived.wait, 30)
    for path in ("/a", "/b"):
        await web.fetch(quick.serve(path, "page"))
    release.set()
    await waiting
    assert len({seen.client_port for seen in quick.seen}) == 1


async def test_requests_past_the_limit_wait_and_idle_connections_make_room(web, make_site, monkeypatch):
    monkeypatch.setattr(backend, "MAX_CONNECTIONS", 2)
    urls = [site.serve(f"/{number}", "page") for site in (make_site(), make_site(), make_site()) for number in (1, 2)]
    assert [page.markdown for page in await asyncio.gather(*map(web.fetch, urls))] == ["page"] * 6
    assert [len(transport._pool.connections) <= 2 for transport in web._host.http._transports.values()] == [True]
