"""Site plugins meet loopback servers only. Replies written here are synthetic; recordings are named so."""

import pytest

from markfetch.testing import EXTRACTORS


@pytest.fixture
def web_with(kit):
    """A Markfetch with one site plugin and the usual extractors. Its API may be at `site`."""

    def make(*plugins, network=None, **sections):
        network = {"allow_hosts": ["127.0.0.1"], **(network or {})}
        return kit.web([*plugins, *EXTRACTORS, "notebook"], network=network, **sections)

    return make


@pytest.fixture
def generic(kit):
    """Serves the page that the generic path finds at a URL."""
    return lambda url: kit.serve(
        url, "<title>Generic</title><article><p>" + "The generic page has plenty to say. " * 12
    )


@pytest.fixture
def recorded(shared):
    return lambda name: (shared / "recorded" / name).read_bytes()
