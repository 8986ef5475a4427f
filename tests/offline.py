"""Keeps ddgs on loopback. It connects from native code (primp), which the suite's audit hook cannot see."""

import socket
from urllib.parse import urlsplit

import pytest


def _checked(client_class):
    def is_ours(url):
        return urlsplit(url).hostname == "127.0.0.1"

    class LoopbackClient:
        def __init__(self, **options):
            if options.get("proxy") and not is_ours(options["proxy"]):
                pytest.fail("A test gave ddgs a proxy that is not on loopback.")
            # A redirect would be followed out of sight.
            self._client = client_class(**options | {"follow_redirects": False})

        def headers_update(self, headers):
            self._client.headers_update(headers)

        def request(self, method, url, **options):
            if not is_ours(url):
                pytest.fail(f"ddgs tried to reach {urlsplit(url).hostname!r}; only loopback is allowed.")
            return self._client.request(method, url, **options)

    return LoopbackClient


@pytest.fixture(scope="session")
def closed_port():
    """The address of a port that the suite holds and never listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def _ddgs_on_loopback(_own_home, closed_port, monkeypatch):
    import primp

    monkeypatch.setattr(primp, "Client", _checked(primp.Client))
    # For subprocesses, which the class above cannot reach.
    monkeypatch.setenv("MARKFETCH_DDGS__BASE_URL", closed_port)
