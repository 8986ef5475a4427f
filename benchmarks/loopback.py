"""Saved pages on loopback, and the settings under which markfetch reads them."""

import os
import random
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BROWSERS = "playwright,patchright,scrapling,cdp"

_META_REFRESH = re.compile(rb"(?i)http-equiv\W{1,9}refresh")


class Pages(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # A command may exit before it has read its answer.
            super().handle()

    def log_message(self, *_arguments: object) -> None:
        pass


@contextmanager
def serving(folder: Path, handler: type[Pages] = Pages) -> Iterator[str]:
    """Gives the origin."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def environment(origin: str, snapshots: str) -> dict[str, str]:
    """The defaults, except that loopback is allowed, the rate limit is off and no browser starts.

    The proxy variables point at the page server, so that a page which redirects to the internet is not followed there.
    """
    return {
        "MARKFETCH_CONFIG": os.devnull,
        "MARKFETCH_ALLOW_HOSTS": "127.0.0.1",
        "MARKFETCH_PLUGINS__DISABLED": BROWSERS,
        "MARKFETCH_DDGS__BASE_URL": origin,
        "MARKFETCH_LOG_LEVEL": "warning",
        "RATE_LIMIT_PER_DOMAIN": "0",
        "SNAPSHOT_DIR": snapshots,
        "ALL_PROXY": origin,
        "NO_PROXY": "127.0.0.1",
    } | {name: value for name, value in os.environ.items() if name == "PYTHONPYCACHEPREFIX"}


def sample(folder: Path, count: int) -> list[Path]:
    """The same pages each time."""
    files = sorted(folder.glob("*.html"))
    return random.Random(0).sample(files, min(count, len(files)))


def sample_without_redirects(folder: Path, count: int) -> list[Path]:
    """A meta refresh would lead off this machine."""
    return [file for file in sample(folder, count) if not _META_REFRESH.search(file.read_bytes())]
