import asyncio
from types import SimpleNamespace

import pytest

from chromium import require_browser
from markfetch import Request
from markfetch_browsers.engines.local import Playwright
from markfetch_browsers.renderer import RESOURCE, Renderer

# CI machines often forbid the user namespaces that the sandbox needs, and are slow.
BROWSER = {"engine": "playwright", "sandbox": False, "launch_timeout": 90, "timeout": 90}


@pytest.fixture(scope="session")
def _shared_renderer():
    require_browser()
    renderer = Renderer(Playwright)
    yield renderer
    asyncio.run(renderer.aclose())


@pytest.fixture
def own_browser(make_web):
    """Builds a Markfetch with a browser of its own, for tests of how it is launched and closed."""

    def make(browser=(), **sections):
        settings = BROWSER | dict(browser)
        require_browser({"cdp": "playwright", "obscura": "playwright"}.get(settings["engine"], settings["engine"]))
        return make_web(browser=settings, **sections)

    return make


@pytest.fixture
def browse(own_browser, _shared_renderer):
    """Builds a Markfetch that borrows the one shared browser."""

    def make(**sections):
        web = own_browser(**sections)
        web._host.resource(RESOURCE, lambda: SimpleNamespace(engine=Playwright, render=_shared_renderer.render))
        return web

    return make


@pytest.fixture
def render():
    """The browser's own response, before extraction."""

    async def run(web, url, **options):
        response, _ = await web._host.response(Request(url, force_render=True, fresh=True, **options))
        return response

    return run
