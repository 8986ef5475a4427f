"""The real process, spoken to as a client would."""

import json
import signal
import sys
import threading

import pytest

from serving import PATIENCE, Conversation, article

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
