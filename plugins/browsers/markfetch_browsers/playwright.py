"""Renders pages with Playwright."""

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

PLUGIN = declare("playwright", priority=40, requires=("playwright",), extra="playwright")


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.engines.local import Playwright
    from markfetch_browsers.renderer import render_with

    return await render_with(Playwright, request, context)
