import asyncio
import threading

import pytest

from markfetch import SettingsError
from markfetch.doors.http import gate
from markfetch.doors.http.exposure import check_exposure
from serving import PATIENCE, article

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
GUARDED = [
    ("POST", "/mcp"),
    ("POST", "/search"),
    ("POST", "/extract"),
    ("POST", "/v1/youtube/search"),
    ("POST", "/v1/tools/call"),
    ("POST", "/admin/cache/purge"),
    ("GET", "/v1/tools"),
    ("GET", "/openapi.json"),
    ("GET", "/metrics"),
    ("GET", "/health/"),
    ("GET", "/unknown"),
]
ROUTES = [*GUARDED, ("GET", "/health")]


async def statuses(client, routes, **headers):
    return {(await client.request(method, path, headers=headers)).status_code for method, path in routes}


@pytest.mark.parametrize("bind", ["127.0.0.1", "0.0.0.0"])
async def test_host_and_origin_are_checked_on_every_route(serve, bind):
    client = await serve(server={"host": bind})
    assert await statuses(client, ROUTES, host="evil.test") == {421}
    assert await statuses(client, ROUTES, origin="http://evil.test") == {403}


async def test_which_hosts_and_origins_pass(serve):
    client = await serve(server={"allowed_hosts": "Fetch.test:3030, *.corp.test", "allowed_origins": "app://Desk/"})

    async def passes(**headers):
        return (await client.get("/health", headers=headers)).status_code == 200

    for host in ("localhost", "LOCALHOST:1", "localhost.", "[::1]:3030", "10.1.2.3:80", "fetch.test", "a.corp.test:1"):
        assert await passes(host=host), host
    for host in (
        "",
        "localhost.evil.test",
        "127.0.0.1.evil.test",
        "evilcorp.test",
        "evil.test@localhost",
        "a/.corp.test",
    ):
        assert not await passes(host=host), host
    for origin in ("http://localhost:5173", "http://127.0.0.1", "app://desk"):
        assert await passes(origin=origin), origin
    for origin in ("null", "http://10.1.2.3", "http://localhost.evil.test", "app://other", "https://fetch.test"):
        assert not await passes(origin=origin), origin
    assert await passes(host="fetch.test", origin="https://fetch.test")
    assert (
        "access-control-allow-origin"
        not in (await client.get("/health", headers={"origin": "http://localhost"})).headers
    )


async def test_cors_opens_origins_but_not_hosts_or_auth(serve):
    client = await serve(server={"cors": True}, auth={"keys": "key-one"})
    origin = {"origin": "https://app.test"}
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    preflight = await client.options("/mcp", headers=origin | asking)
    assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (200, "authorization")
    refused = await client.post("/mcp", json=PING, headers=origin)
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, "*")
    assert await statuses(client, ROUTES, host="evil.test") == {421}


async def test_a_key_is_needed_everywhere_but_health(serve):
    client = await serve(auth={"keys": "key-one, key-two"})
    for headers in ({}, {"authorization": "Bearer key-on"}, {"authorization": "Bearer"}, {"authorization": "key-one"}):
        assert await statuses(client, GUARDED, **headers) == {401}
    refused = await client.post("/mcp", headers={"x-api-key": "clé".encode()})
    assert (refused.json(), refused.headers["www-authenticate"]) == ({"detail": "Unauthorized"}, "Bearer")
    health = await client.get("/health")
    assert health.status_code == 200
    assert "key-one" not in health.text
    for offer in (
        {"headers": {"authorization": "Bearer key-one"}},
        {"headers": {"authorization": "bearer key-two"}},
        {"headers": {"x-api-key": "key-one"}},
        {"headers": {"api-key": "key-one"}},
        {"params": {"api_key": "key-two"}},
    ):
        assert (await client.post("/mcp", json=PING, **offer)).json()["result"] == {}


async def test_one_keys_snapshots_and_signed_in_pages_are_its_own(serve, site):
    client = await serve(auth={"keys": "key-one,key-two"})
    url = site.handle("/me", lambda asked: asked.reply(article(asked.seen.headers.get("cookie", "Public"))))

    async def call(key, name, **arguments):
        request = {**PING, "method": "tools/call", "params": {"name": name, "arguments": {"url": url, **arguments}}}
        reply = await client.post("/mcp", json=request, headers={"authorization": f"Bearer {key}"})
        return reply.json()["result"]["content"][0]["text"]

    assert "user=Alice" in await call("key-one", "web_fetch", headers={"Cookie": "user=Alice"})
    assert "baseline" in await call("key-one", "web_diff")
    site.serve("/me", article("Later"))
    theirs = await call("key-two", "web_diff") + await call("key-two", "web_fetch")
    assert "baseline" in theirs
    assert "Alice" not in theirs
    assert "Public" not in theirs
    assert "Public" in await call("key-one", "web_diff")
    assert not [seen for seen in site.seen if "authorization" in seen.headers], "our key must not travel on"


async def raw(client, text):
    reader, writer = await asyncio.open_connection("127.0.0.1", client.base_url.port)
    writer.write(text.encode())
    return reader, writer


async def test_a_large_body_is_refused_before_it_is_read(serve, monkeypatch):
    monkeypatch.setattr(gate, "BODY_WITHIN", 0.2)
    client = await serve(server={"max_request_bytes": 1000})
    for path in ("/mcp", "/extract"):
        for rest, status in (
            ("content-length: 5000000000\r\n\r\n", b"413"),
            (f"transfer-encoding: chunked\r\n\r\n3e9\r\n{'x' * 1001}\r\n", b"413"),
            (f"x-endless: {'x' * 70_000}", b"400"),
            ("content-length: 10\r\n\r\n{", b"408"),
        ):
            reader, writer = await raw(client, f"POST {path} HTTP/1.1\r\nhost: localhost\r\n{rest}")
            assert status in await reader.readline()
            writer.close()


@pytest.mark.parametrize("door", ["rest", "stream", "mcp"])
async def test_a_full_service_refuses_and_a_hang_up_frees_the_place(serve, site, door):
    client = await serve(server={"max_in_flight": 1}, network={"timeout": 600})
    arrived, dropped = threading.Event(), threading.Event()

    def hold(asked):
        arrived.set()
        asked.rfile.read(1)
        dropped.set()

    url = site.handle("/slow", hold)
    call = {**PING, "method": "tools/call", "params": {"name": "web_fetch", "arguments": {"url": url}}}
    path, body = ("/mcp", call) if door == "mcp" else ("/extract", {"urls": [url], "stream": door == "stream"})
    first = asyncio.create_task(client.post(path, json=body))
    assert await asyncio.to_thread(arrived.wait, PATIENCE)
    refused = await client.post("/mcp", json=PING)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert (await client.get("/health")).status_code == 200
    assert "markfetch_requests_in_flight 1.0" in (await client.get("/metrics")).text

    first.cancel()
    assert await asyncio.to_thread(dropped.wait, 30), "the download should stop"
    assert (await client.post("/mcp", json=PING)).status_code == 200


def test_an_open_proxy_must_be_asked_for_by_name(make_settings, caplog):
    for host in ("0.0.0.0", "::", "192.168.1.4", "fetch.test"):
        with pytest.raises(SettingsError, match="MARKFETCH_AUTH_ENABLED=false"):
            check_exposure(make_settings(server={"host": host}))
    with pytest.raises(SettingsError, match="no keys"):
        check_exposure(make_settings(auth={"enabled": True, "keys": " , "}))
    check_exposure(make_settings(server={"host": "0.0.0.0"}, auth={"keys": "key-one"}))
    check_exposure(make_settings(server={"host": "::1"}))
    assert not caplog.text
    check_exposure(make_settings(server={"host": "0.0.0.0"}, auth={"enabled": False}))
    assert "Auth is off" in caplog.text


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("server", "allowed_hosts", "https://fetch.test/"),
        ("server", "allowed_origins", "*"),
        ("server", "allowed_origins", "app.test"),
        ("server", "workers", 0),
        ("auth", "keys", [""]),
        ("tools", "search_name", "web search"),
    ],
)
def test_bad_settings_are_named(make_settings, section, key, value):
    with pytest.raises(SettingsError, match=f"{section}.{key}"):
        make_settings(**{section: {key: value}})
