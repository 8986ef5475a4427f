"""Main content as Mozilla's Readability algorithm finds it, by readability-lxml."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markfetch import Context, Document, Plugin, Request, Response, hookimpl

if TYPE_CHECKING:
    from markfetch_extractors.html.page import Page

PLUGIN = Plugin(priority=30, requires=("readability",), install="readability-lxml")


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if not response.is_html or not request.extract_main or request.selector:
        return None
    from markfetch_extractors.html.fallback import extract_with

    return extract_with(_convert, response, request, context)


def _convert(page: Page) -> Document:
    import readability

    from markfetch_extractors.html.fallback import write_html

    if not page.body.text.strip():
        return Document("")
    return write_html(readability.Document(f"<html>{page.body.html}</html>").summary(html_partial=True), page.url)
