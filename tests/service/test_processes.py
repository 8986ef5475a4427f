"""The HTTP service as operators run it: real processes, signals, workers and replicas."""

import json
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
from mcp import Client

from serving import PATIENCE, article, eventually

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")


def refuses_connections(service):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", service.client.base_url.port)) != 0


def assert_connections_are_spread(service):
    workers = [each for each in psutil.Process(service.process.pid).children() if "spawn_main" in str(each.cmdline())]

    def held():
        return [sum(each.status == "ESTABLISHED" for each in worker.net_connections()) for worker in workers]

    with ExitStack() as burst:
        for _ in range(100):
            burst.enter_context(socket.create_connection(("127.0.0.1", service.client.base_url.port)))
        eventually(lambda: sum(held()) >= 100)
        assert len(workers) == 2
        assert min(held()) >= 20


def tool(service, name, **arguments):
    return service.client.post("/v1/tools/call", json={"name": name, "arguments": arguments}).json()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_python_client_with_and_without_progress(serve, site, mode):
    urls = [site.serve(f"/{n}", article()) for n in range(3)]
    progress = []

    async def note(done, total, _message):
        progress.append((done, total))

    async with Client(str((await serve()).base_url.join("/mcp")), mode=mode) as client:
        assert (await client.list_tools()).tools[0].annotations.read_only_hint
        assert "## Part 1" in (await client.call_tool("web_fetch", {"url": urls[0]})).content[0].text
        assert not (await client.call_tool("web_fetch_batch", {"urls": urls}, progress_callback=note)).is_error
    assert progress == [(1, 3), (2, 3), (3, 3)]


@posix
def test_port_starts_http_and_sigterm_lets_calls_finish(launch, site):
    service = launch("--cors", PORT="0", MARKFETCH_API_KEYS="key-of-alice", FORAGE_LOG_LEVEL="DEBUG").wait_until_ready()
    release = threading.Event()
    url = site.handle("/slow", lambda asked: release.wait(PATIENCE) and asked.reply(article()))
    arguments = {"url": url + "?token=page-token", "headers": ["X-Secret: header-secret"]}
    params = {"name": "web_fetch", "arguments": arguments, "_meta": {"progressToken": 1}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    post = service.client.post
    with ThreadPoolExecutor() as pool:
        accept = {"accept": "application/json, text/event-stream"}
        mcp = pool.submit(post, "/mcp?api_key=key-of-alice", json=call, headers=accept)
        rest = pool.submit(post, "/extract", json={"urls": [url]}, headers={"x-api-key": "key-of-alice"})
        eventually(lambda: len(site.hits("/slow")) == 2)
        service.process.terminate()
        eventually(lambda: refuses_connections(service))
        threading.Timer(1, release.set).start()  # The SDK's streams look for a shutdown twice a second.
        assert "## Part 1" in mcp.result().text
        assert "## Part 1" in rest.result().json()["data"][0]["content"]
    assert service.process.wait(PATIENCE) == 0
    assert "POST /extract 200" in service.log
    assert not [word for word in ("key-of-alice", "page-token", "header-secret", "Traceback") if word in service.log]


def test_start_up_faults_are_one_line(launch, site):
    taken, exposed = launch("--port", str(site.port)), launch("--http", "--host", "0.0.0.0")
    for service, complaint in ((taken, "Cannot listen"), (exposed, "MARKFETCH_API_KEYS")):
        assert service.process.wait(PATIENCE) == 1
        assert complaint in service.log.splitlines()[-1]
        assert "Traceback" not in service.log


@posix
def test_workers_without_redis_share_the_limit_cache_and_metrics(launch, site, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    service = launch("--port", "0", "--workers", "2", RATE_LIMIT_PER_DOMAIN="2", TMPDIR=str(temporary))
    service.wait_until_ready()
    if sys.platform == "linux":
        assert_connections_are_spread(service)
    assert launch("--port", str(service.client.base_url.port), "--workers", "2").process.wait(PATIENCE) == 1
    urls = [site.serve(f"/{n}", article()) for n in range(16)]
    with ThreadPoolExecutor(16) as pool:
        items = list(pool.map(lambda url: service.extract(url).json()["data"][0], urls))
        fetched = [each["url"] for each in items if "content" in each]
        assert len(fetched) == 4, json.dumps(items)[:500]
        assert set(pool.map(lambda url: service.extract(url).headers["x-forage-cache"], fetched * 4)) == {"hit"}
    assert all(each["retry_after"] > 0 for each in items if "error" in each)
    counted = 'markfetch_requests_total{route="/extract",status="200"} 32.0'
    eventually(lambda: counted in service.client.get("/metrics").text)

    service.process.kill()
    eventually(lambda: refuses_connections(service))


def test_two_replicas_on_one_redis(launch, redis_server, site):
    environment = {"MARKFETCH_REDIS_URL": redis_server.url, "RATE_LIMIT_PER_DOMAIN": "3"}
    one, other = replicas = [each.wait_until_ready() for each in [launch(**environment), launch(**environment)]]
    url = site.serve("/page", article("First"), delay=0.3)
    with ThreadPoolExecutor() as pool:
        uses = pool.map(lambda replica: replica.extract(url).headers["x-forage-cache"], replicas)
        assert sorted(uses) == ["hit", "miss"]
    assert [len(site.hits(path)) for path in ("/page", "/robots.txt")] == [1, 1]

    eventually(lambda: redis_server.command("KEYS", "markfetch:snapshot:*"))
    site.serve("/page", article("Second"))
    assert "First 1." in tool(other, "web_diff", url=url)["result"]["formatted_text"]

    redis_server.stop()
    site.serve("/page", article("Third"))
    assert "Redis is unavailable" in tool(one, "web_diff", url=url)["result"]["error"]
    assert one.extract(url).json()["data"][0]["title"] == "Third"
    assert one.client.post("/admin/cache/purge").status_code == 503
    assert "WARNING markfetch.state.redis: Redis is unavailable" in one.log

    redis_server.start()
    diff = tool(other, "web_diff", url=url)["result"]["formatted_text"]
    assert ("Second 1." in diff, "Third 1." in diff) == (True, True), "the baseline is the one from before the outage"

    eventually(lambda: one.client.post("/admin/cache/purge").status_code == 200)
    left = 6 - redis_server.command("ZCARD", *redis_server.command("KEYS", "markfetch:turns:*"))
    items = [replicas[n % 2].extract(site.serve(f"/{n}", article())).json()["data"][0] for n in range(6)]
    assert left == 3
    assert ["content" in each for each in items] == [True] * 3 + [False] * 3
