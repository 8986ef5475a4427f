"""Helpers for tests that drive a real browser against loopback pages."""

import asyncio
import importlib.util
import time

import pytest

from markfetch_browsers.engines.executables import find_browser

TEXT = "The moon pulls the sea up the shore twice in every day, and the harbour master writes it all down. " * 4
SHELL = f"<title>App</title><div id=root></div><script>root.innerHTML = '<p>{TEXT}</p>'</script>"


def require_browser(library="playwright"):
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"needs {library}")
    if (executable := find_browser("")) is None:
        pytest.skip("needs Chromium")
    return executable


def scripted(code, body=""):
    """A page with enough text to settle at once, and a script."""
    return f"<article><p>{TEXT}</p>{body}</article><script>{code}</script>"


async def eventually(condition, seconds=45):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.05)
