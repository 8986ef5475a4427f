"""What the extractors built on other libraries share: the same hidden text and links come out of their input."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from markfetch import Context, Document, Request, Response
from markfetch_extractors import metadata
from markfetch_extractors.html.page import Page, load
from markfetch_extractors.html.scope import keep_matches
from markfetch_extractors.html.writer import clean, write


def extract_with(
    convert: Callable[[Page], Document], response: Response, request: Request, context: Context[Any]
) -> Document:
    page = load(response)
    about = metadata.read(page)
    page_words = context.count_words(page.text())
    if request.selector:
        keep_matches(page, request.selector)
    clean(page)
    document = convert(page)
    hidden = page.hidden_removed + document.hidden_removed
    return replace(document, page_word_count=page_words, hidden_removed=hidden, **about.fields())


def write_html(html: str, url: str) -> Document:
    """The part of a page that a library has chosen, through the native writer."""
    return write(load(Response.from_text(url, html)))
