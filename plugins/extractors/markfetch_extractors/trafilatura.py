"""Main content as trafilatura finds it."""

from __future__ import annotations

import warnings
from functools import cache
from typing import TYPE_CHECKING, Any

from markfetch import Context, Document, Plugin, Request, Response, hookimpl

if TYPE_CHECKING:
    from markfetch_extractors.html.page import Page

PLUGIN = Plugin(priority=20, requires=("trafilatura",), install="trafilatura")


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if not response.is_html or not request.extract_main or request.selector:
        return None
    from markfetch_extractors.html.fallback import extract_with

    return extract_with(_convert, response, request, context)


@cache
def _library() -> Any:
    with warnings.catch_warnings():
        # Its downloader, which is never used here, warns of a missing SOCKS package.
        warnings.filterwarnings("ignore", "SOCKS support")
        import trafilatura
    return trafilatura


def _convert(page: Page) -> Document:
    from markfetch_extractors.html.fallback import write_html

    # Its HTML, so that one writer answers for escaping and tables.
    html = _library().extract(
        f"<html>{page.body.html}</html>",
        output_format="html",
        include_formatting=True,
        include_links=True,
        include_images=True,
    )
    return write_html(html or "", page.url)
