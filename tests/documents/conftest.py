import asyncio

import pytest

from markfetch import Markfetch, Settings


@pytest.fixture(scope="module")
def extract():
    """One host for a whole module, so that its worker starts once."""
    web = Markfetch(Settings(environ={}))
    yield web.extract
    asyncio.run(web.aclose())
