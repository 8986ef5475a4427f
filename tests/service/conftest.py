import asyncio
import socket
from functools import partial

import httpx
import pytest
import uvicorn

from markfetch.doors.http.app import build_app
from markfetch.doors.http.server import uvicorn_config
from markfetch.host import Host
from serving import ENVIRONMENT, PATIENCE, RedisServer, Service


@pytest.fixture
def make_host(make_settings):
    def make(using=None, **sections):
        return Host(make_settings(plugins={"disabled": ENVIRONMENT["MARKFETCH_PLUGINS__DISABLED"]}, **sections), using)

    return make


@pytest.fixture
async def serve(make_host):
    """Runs the service in this process, on a real socket, and gives a client for it."""
    running = []

    async def start(using=None, **sections):
        listener = socket.socket(proto=socket.IPPROTO_TCP)
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        host = make_host(using, **sections)
        server = uvicorn.Server(uvicorn_config(host.settings.server, partial(build_app, host)))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = httpx.AsyncClient(base_url=url, timeout=PATIENCE, trust_env=False, verify=False)
        running.append((server, asyncio.create_task(server.serve([listener])), client))
        return client

    yield start
    for server, task, client in reversed(running):
        await client.aclose()
        server.should_exit = True
        await task


@pytest.fixture
def launch(tmp_path):
    """Starts the service as a process of its own."""
    services = []

    def start(*flags, **environment):
        services.append(Service(tmp_path / f"service-{len(services)}.log", *flags, **environment))
        return services[-1]

    yield start
    for service in services:
        service.close()


@pytest.fixture
def redis_server(tmp_path):
    server = RedisServer(tmp_path)
    yield server
    server.stop()
