"""Amazon product pages, in every country."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from markfetch import Block, Document, FetchError, Plugin, RateLimitError, Request, Response, UnavailableError, hookimpl
from markfetch_sites.handling import host_of, wants_main_content

if TYPE_CHECKING:
    from markfetch import Context

_SHOP = re.compile(r"(?:(?:www|smile|m)\.)?amazon\.(?:com?\.)?[a-z]{2,3}")
_PRODUCT = re.compile(
    r"/(?:dp|gp/product|gp/aw/d|exec/obidos/ASIN|d)/(?:product/)?([A-Z0-9]{10})(?:[/?#]|$)", re.IGNORECASE
)
_SHORTENERS = ("amzn.to", "amzn.eu", "amzn.asia", "amzn.in", "amzn.com", "a.co")
_WALL_BYTES = 50_000

PLUGIN = Plugin(priority=5, hosts=("amazon.*", *_SHORTENERS), timeout=120)


@hookimpl
async def fetch(request: Request, context: Context[None]) -> Document | None:
    if not wants_main_content(request) or not (_asin(request.url) or host_of(request.url) in _SHORTENERS):
        return None
    page = await context.next()
    if page.status != 200 or not _asin(page.url) or detect_block(page):
        return None
    static = await asyncio.to_thread(extract, page, request, context)
    if static is None:
        raise FetchError("The page does not have the layout of a product.")
    if "price" in static.extra or static.extra.get("available") is False or page.rendered:
        return replace(static, notes=(*page.notes, *static.notes))
    try:
        shown = await context.render(replace(request, url=page.url))
        rendered = await asyncio.to_thread(extract, shown, request, context)
        cause = "A browser was shown a CAPTCHA." if detect_block(shown) else "A browser found none either."
    except (UnavailableError, FetchError, RateLimitError) as error:
        rendered, cause = None, f"A browser might find one. {error}"
    if rendered and "price" in rendered.extra:
        return rendered
    return replace(static, notes=(*page.notes, *static.notes, cause))


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if not (asin := _asin(response.url)) or not wants_main_content(request):
        return None
    from markfetch_sites.amazon.product import product

    return product(response, asin, context)


@hookimpl
def detect_block(response: Response) -> Block | None:
    if len(response.body) > _WALL_BYTES or not _SHOP.fullmatch(host_of(response.url)):
        return None
    if re.search(rb"""<form[^>]{0,200}/errors/validateCaptcha|id=["']captchacharacters""", response.body):
        return Block("captcha")
    # Its "Sorry" page, with the paragraph that it addresses to programs.
    return Block("amazon") if response.status != 404 and b"api-services-support@amazon.com" in response.body else None


def _asin(url: str) -> str | None:
    found = "amazon." in url and _SHOP.fullmatch(host_of(url)) and _PRODUCT.search(url.partition("?")[0])
    return found[1].upper() if found else None
