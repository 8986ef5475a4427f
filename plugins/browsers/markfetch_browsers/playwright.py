"""Renders pages with Playwright."""

from typing import TYPE_CHECKING

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

if TYPE_CHECKING:
    from markfetch_browsers.engines import Engine


def _engine() -> type["Engine"]:
    from markfetch_browsers.engines.local import Playwright

    return Playwright


PLUGIN = declare("playwright", _engine, priority=40, requires=("playwright",), extra="playwright")


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.renderer import render_with

    return await render_with(_engine(), request, context)
