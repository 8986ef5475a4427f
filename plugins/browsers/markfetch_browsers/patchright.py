"""Renders pages with Patchright, a build of Playwright that sites find harder to detect."""

from typing import TYPE_CHECKING

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

if TYPE_CHECKING:
    from markfetch_browsers.engines import Engine


def _engine() -> type["Engine"]:
    from markfetch_browsers.engines.local import Patchright

    return Patchright


PLUGIN = declare("patchright", _engine, priority=30, requires=("patchright",), extra="patchright")


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.renderer import render_with

    return await render_with(_engine(), request, context)
