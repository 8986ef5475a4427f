"""The real process, spoken to as a client would."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from serving import ENVIRONMENT, PATIENCE, article

NOISY_PLUGIN = """
import atexit, os, sys, threading
from markfetch import hookimpl
print("noise at import")
os.write(1, b"noise from C\\n")
atexit.register(print, "noise at exit")

sys.modules["markfetch.doors.mcp"].EXIT_WITHIN = int(os.environ.get("EXIT_WITHIN", 60))

@hookimpl
def postprocess(document):
    print("noise in a call")
    print("frameworks:", [name for name in ("fastapi", "prometheus_client", "redis") if name in sys.modules])
    if "Stuck" in document.markdown:
        print("stuck", flush=True)
        threading.Event().wait()
    return document
"""


class Conversation:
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


@pytest.fixture
def noisy(tmp_path):
    """The environment that installs the plugin above."""
    (tmp_path / "noisy.py").write_text(NOISY_PLUGIN)
    (info := tmp_path / "noisy-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: noisy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[markfetch.plugins]\nnoisy = noisy\n")
    return {"PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}


def test_a_whole_conversation(site, noisy):
    arrived, dropped = threading.Event(), threading.Event()
    slow = site.handle("/slow", lambda asked: (arrived.set(), asked.rfile.read(1), dropped.set()))
    environment = {"PORT": "tcp://not-ours", "PYTHONIOENCODING": "cp1252", "FETCH_TIMEOUT_MS": "600000"}
    with Conversation("--stdio", FORAGE_EXTRACT_NAME="web_extract", **environment, **noisy) as server:
        server.send("tools/list", 1)
        assert "web_extract" in [tool["name"] for tool in server.read()["result"]["tools"]]

        server.fetch(2, slow)
        assert arrived.wait(PATIENCE)
        server.send("notifications/cancelled", requestId=2)
        assert dropped.wait(30), "cancelling should stop the download"
        server.process.stdin.write(b"not JSON \xff\n")
        server.fetch(3, site.serve("/page", article("潮汐")))
        reply = next(message for message in iter(server.read, None) if message.get("id") == 3)
        assert "潮汐 1." in reply["result"]["content"][0]["text"]
        assert "structuredContent" not in reply["result"]

        arrived.clear()
        server.fetch(4, slow)
        assert arrived.wait(PATIENCE)
        rest, log = server.process.communicate()
    assert server.process.returncode == 0
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in rest.splitlines())
    assert log.count(b"noise") == 4
    assert b"frameworks: []" in log
    assert b"Traceback" not in log


def test_a_stuck_thread_does_not_keep_the_process(site, noisy):
    with Conversation(EXIT_WITHIN="1", **noisy) as server:
        server.fetch(1, site.serve("/page", article("Stuck")))
        assert any(line.strip() == b"stuck" for line in server.process.stderr)
        server.process.communicate()
    assert server.process.returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_sigterm_with_stdin_still_open():
    with Conversation() as server:
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait() == 0
        assert b"Traceback" not in server.process.stderr.read()
