"""Renders pages in a browser that is already running, over the Chrome DevTools Protocol."""

from typing import TYPE_CHECKING

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

if TYPE_CHECKING:
    from markfetch_browsers.engines import Engine


def _engine() -> type["Engine"]:
    from markfetch_browsers.engines.remote import Remote

    return Remote


PLUGIN = declare("cdp", _engine, priority=10, requires=("playwright",), extra="playwright")


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.renderer import render_with

    return await render_with(_engine(), request, context)
