"""Renders pages with Scrapling's stealth profile and its Cloudflare solver."""

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

PLUGIN = declare("scrapling", priority=20, requires=("scrapling", "patchright", "curl_cffi"), extra="scrapling")


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.engines.stealthy import Scrapling
    from markfetch_browsers.renderer import render_with

    return await render_with(Scrapling, request, context)
