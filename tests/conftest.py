"""Fixtures for the whole suite, which may connect to loopback only."""

import asyncio
import errno
import logging
import os
import sys
import time
from ipaddress import ip_address
from pathlib import Path

import pytest

from markfetch import Settings
from markfetch.logs import PACKAGES
from markfetch.settings.sources import merge
from markfetch.testing import Site
from offline import _ddgs_on_loopback, closed_port  # noqa: F401

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        address = ip_address(host)
    except ValueError:
        return host in ("localhost", None)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _loopback_only(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host is not None and not _is_loopback(host):
        pytest.fail(f"A test tried to reach {host!r}; only loopback is allowed.")


sys.addaudithook(_loopback_only)


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's settings, proxy or snapshots."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("MARKFETCH_", "FORAGE_")) or name.upper().endswith("_PROXY") or name == "PORT":
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("SNAPSHOT_DIR", str(home / "snapshots"))


@pytest.fixture(autouse=True)
def _own_logging():
    """A command that runs in this process sets up logging, on a stream that ends with its test."""
    root = logging.getLogger()
    handlers = root.handlers[:]
    yield
    root.handlers[:] = handlers
    logging.captureWarnings(False)
    for package in PACKAGES:
        logging.getLogger(package).setLevel(logging.NOTSET)


@pytest.fixture
def shared():
    """The folder of outside data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the outside data in ../shared")
    return SHARED


@pytest.fixture
async def skip_ahead(monkeypatch):
    """Moves the monotonic clock on, from any thread. So a time limit can be one that no loaded machine reaches."""
    loop, now, skipped = asyncio.get_running_loop(), time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(skipped))
    return lambda seconds: loop.call_soon_threadsafe(skipped.append, seconds)


@pytest.fixture
def make_site():
    """Starts a loopback web server; 127.0.0.1 is allowed by `make_settings`, and 127.0.0.2 is not."""
    sites = []

    def make(address="127.0.0.1", **options):
        try:
            sites.append(Site(address, **options))
        except OSError as error:
            if error.errno != errno.EADDRNOTAVAIL:
                raise
            pytest.skip(f"needs the loopback address {address}, which macOS lacks until it is added to lo0")
        return sites[-1]

    yield make
    for each in sites:
        each.close()


@pytest.fixture
def site(make_site):
    return make_site()


def _with_loopback_allowed(sections):
    return merge({"network": {"allow_hosts": ["127.0.0.1"]}, "policy": {"rate_limit_per_domain": 0}}, sections)


@pytest.fixture
def make_settings():
    return lambda **sections: Settings(**_with_loopback_allowed(sections))


@pytest.fixture
def make_web(kit):
    """Builds a Markfetch from settings sections and, optionally, `using` a list of plugins."""
    kit.offline = False  # Tests of the network need the real look-up. The audit hook keeps it on loopback.
    return lambda using=None, **sections: kit.web(using, **_with_loopback_allowed({"environ": os.environ, **sections}))


@pytest.fixture
async def web(make_web):
    return make_web()


def _fail_required_skip(report):
    """CI sets TESTS_REQUIRE=Chromium,Redis, so that those tests cannot pass by being skipped."""
    required = [word.lower() for word in os.environ.get("TESTS_REQUIRE", "").split(",") if word]
    if report.skipped and isinstance(report.longrepr, tuple):
        reason = report.longrepr[2]
        if any(word in reason.lower() for word in required):
            report.outcome, report.longrepr = "failed", f"TESTS_REQUIRE forbids this skip. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_required_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_required_skip((yield))
