"""Real markfetch and Redis processes on loopback, for tests of the service."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from uuid import uuid4

import httpx
import pytest

PATIENCE = 90
ENVIRONMENT = {
    "MARKFETCH_ALLOW_HOSTS": "127.0.0.1",
    "RATE_LIMIT_PER_DOMAIN": "0",
    # ddgs connects from native code, and a browser is a process of its own.
    "MARKFETCH_PLUGINS__DISABLED": "ddgs,playwright,patchright,scrapling,cdp",
}


def article(title="Tides", paragraphs=4):
    text = "The moon pulls the sea toward it, and so the water rises twice in each day along every open coast."
    body = "".join(f"<h2>Part {n}</h2><p>{title} {n}. {text} {text}</p>" for n in range(paragraphs))
    return f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{body}</article></body></html>"


def eventually(check, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.03)
    return result


class Service:
    """`markfetch --http` on a free port."""

    def __init__(self, log, *flags, **environment):
        self._log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "markfetch", *(flags or ("--http", "--port", "0"))],
                env=os.environ | ENVIRONMENT | environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.client = httpx.Client(timeout=PATIENCE, trust_env=False, verify=False)

    def wait_until_ready(self):
        found = eventually(lambda: re.search(r"listening on (\S+)", self.log) or self.process.poll() is not None)
        assert found is not True, self.log
        self.url = self.client.base_url = found[1]
        assert self.client.get("/health").status_code == 200
        return self

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def extract(self, *urls, **fields):
        # A new connection each time, so that any worker may answer.
        return self.client.post("/extract", json={"urls": urls, **fields}, headers={"connection": "close"})

    def close(self):
        self.client.close()
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()


class Conversation:
    """`markfetch` on stdio."""

    def __init__(self, *flags, **environment):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "markfetch", *flags]
        self.process = subprocess.Popen(command, env=os.environ | ENVIRONMENT | environment, **pipes)
        self._watchdog = threading.Timer(PATIENCE, self.process.kill)
        self._watchdog.start()

    def __enter__(self):
        client = {"name": "test", "version": "1"}
        self.send("initialize", 0, protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        assert self.read()["result"]["serverInfo"]["name"] == "markfetch"
        self.send("notifications/initialized")
        return self

    def __exit__(self, *exception):
        self._watchdog.cancel()
        self.process.kill()
        self.process.__exit__(*exception)

    def send(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def fetch(self, id, url):
        self.send("tools/call", id, name="web_fetch", arguments={"url": url})

    def read(self):
        return json.loads(self.process.stdout.readline())

    def answer(self, id):
        """The text of a tool's reply. Replies to other calls are passed over."""
        reply = next(message for message in iter(self.read, None) if message.get("id") == id)
        return reply["result"]["content"][0]["text"]

    def call(self, name, **arguments):
        self.send("tools/call", id := uuid4().hex, name=name, arguments=arguments)
        return self.answer(id)


class RedisServer:
    def __init__(self, folder):
        pytest.importorskip("redis")
        if not shutil.which("redis-server"):
            pytest.skip("needs Redis (redis-server)")
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}"
        self._folder = folder
        self.start()

    def start(self):
        log = self._folder / "redis.log"
        log.write_text("")
        options = {"bind": "127.0.0.1", "port": self.port, "dir": self._folder, "logfile": log, "appendonly": "yes"}
        self.process = subprocess.Popen(
            ["redis-server", *(part for name, value in options.items() for part in (f"--{name}", str(value)))]
        )
        eventually(lambda: "Ready to accept" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()

    def command(self, *words):
        import redis

        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*words)

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE)
