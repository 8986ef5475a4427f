"""The `kit` fixture. Turn it on with `pytest_plugins = ["markfetch.testing.fixtures"]`; it needs pytest-asyncio.

It is no `pytest11` entry point, which would load it into the test runs of every project that merely uses markfetch.
"""

import logging
from collections.abc import AsyncIterator

import pytest
import pytest_asyncio

from markfetch.testing.kit import Kit


@pytest_asyncio.fixture
async def kit(caplog: pytest.LogCaptureFixture) -> AsyncIterator[Kit]:
    # The host survives a plugin's crash, and tells only its debug log why. A failing test should show that traceback.
    caplog.set_level(logging.DEBUG, "markfetch.pipeline.cascade")
    async with Kit() as made:
        yield made
