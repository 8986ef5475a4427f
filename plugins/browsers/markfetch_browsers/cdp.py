"""Renders pages in a browser that is already running, over the Chrome DevTools Protocol."""

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

PLUGIN = declare("cdp", priority=10, requires=("playwright",), extra="playwright")


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.engines.remote import Remote
    from markfetch_browsers.renderer import render_with

    return await render_with(Remote, request, context)
