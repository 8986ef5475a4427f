"""Wikipedia articles without their menus, banners, edit links and navigation boxes."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Request, Response, hookimpl
from markfetch_sites.handling import is_under, parsed, text_in, wants_main_content

if TYPE_CHECKING:
    from markfetch import Context

# These classes come from MediaWiki or from templates that the language editions share.
_FURNITURE = (
    "script, .mw-editsection, .mw-jump-link, .mw-empty-elt, .mw-cite-backlink, .printfooter, #toc, .toc, .tocright, "
    ".navbox, .navbox-styles, .vertical-navbox, .navbar, .sidebar, .navigation-only, .portal-bar, .portalbox, .portal, "
    ".sistersitebox, .side-box.metadata, .ambox, .dmbox, .asbox, .authority-control, .shortdescription, .catlinks, "
    ".noprint:not(.hatnote, .dablink, .ForceAgeToShow), .flagicon img, .sortkey, .Z3988, .cs1-maint, "
    ".cs1-hidden-error, .mw-indicators, .bandeau-portail, .navbox-container, "
    ".navileiste, #normdaten, .mw-editsection-like, .wikidata-linkback"
)

PLUGIN = Plugin(priority=5, hosts=("wikipedia.org",))


@hookimpl
async def fetch(request: Request, context: Context[None]) -> Document | None:
    """Here as well as in `extract`, so that it outranks a configured engine."""
    return await asyncio.to_thread(extract, await context.next(), request, context) if request.engine else None


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if not is_under(response.url, "wikipedia.org") or not wants_main_content(request):
        return None
    if response.status != 200 or not response.is_html:
        return None
    tree = parsed(response)
    content = tree.select_one("#mw-content-text:has(.mw-parser-output), body.mw-parser-output")
    if content is None or (head := tree.select_one("head")) is None:
        return None
    title = text_in(tree, "#firstHeading .mw-page-title-main:only-child", "#firstHeading", "title")
    content.remove(_FURNITURE)
    # Links to a picture's own page, and to articles that nobody has written.
    content.strip_tags("a.mw-file-description, a.new, a.mw-selflink")
    language = next((element.attr("lang") for element in (content, *tree.select("html")) if element.attr("lang")), "")
    page = f'<html lang="{escape(language or "")}">{head.html}<body><h1>{escape(title)}</h1>{content.inner_html}'
    document = context.extract(Response.from_text(response.url, page), extract_main=False)
    return replace(
        document, title=title, site_name="Wikipedia", extraction_method="wikipedia", page_word_count=None, attempts=()
    )
