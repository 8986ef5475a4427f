"""Renders pages with Scrapling's stealth profile and its Cloudflare solver."""

from typing import TYPE_CHECKING

from markfetch import Context, Request, Response, hookimpl
from markfetch_browsers.settings import BrowserSettings, declare

if TYPE_CHECKING:
    from markfetch_browsers.engines import Engine


def _engine() -> type["Engine"]:
    from markfetch_browsers.engines.stealthy import Scrapling

    return Scrapling


PLUGIN = declare(
    "scrapling", _engine, priority=20, requires=("scrapling", "patchright", "curl_cffi"), extra="scrapling"
)


@hookimpl
async def render(request: Request, context: Context[BrowserSettings]) -> Response | None:
    from markfetch_browsers.renderer import render_with

    return await render_with(_engine(), request, context)
