"""Renders pages with Patchright, a build of Playwright that sites find harder to detect."""

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

PLUGIN = declare("patchright", priority=30, requires=("patchright",), extra="patchright")


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.engines.local import Patchright
    from markfetch_browsers.renderer import render_with

    return await render_with(Patchright, request, context)
