"""Search backends meet loopback servers only. Replies written here are synthetic; recordings are named so."""

import pytest


@pytest.fixture
def recorded(shared):
    return lambda name: (shared / "recorded" / name).read_bytes()
