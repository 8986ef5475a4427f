"""When the model's choice is not to be trusted, and what is given in its place."""

from html import unescape
from typing import cast

from turbohtml import Element, Text, parse_fragment

from markfetch_extractors.html.page import Page
from markfetch_extractors.selection.arrays import Floats, Mask
from markfetch_extractors.selection.outline import MARK, Outline

WIDENED = "The main content could not be told from the rest, so all but the page's menus is given."
FROM_DATA = "The page shows little text, so the text in its structured data is given too."
VAST = "The page is very large, so all but its menus is given."

_MOST_ELEMENTS = 40_000
_MOST_CHARS = 1_500_000
_FURNITURE = MARK["nav"] | MARK["footer"] | MARK["button"]
_NOT_PROSE = _FURNITURE | MARK["a"] | MARK["aside"] | MARK["header"]
_FEW_WORDS = 25
_SENTENCE_WORDS = 12
_THIN_SHARE = 0.15
_LEAST_DATA_CHARS = 200


def is_vast(body: Element) -> bool:
    """Such a page is nearly all content, and scoring it would take hundreds of megabytes."""
    return len(body.text) > _MOST_CHARS or cast("float", body.xpath("count(.//*)")) > _MOST_ELEMENTS


def widened(outline: Outline, words: Floats, keep: Mask) -> Mask | None:
    """A wider choice, if `keep` is a few words of a page that has much prose."""
    marks, kept = outline.block_marks, words[keep].sum()
    prose = words[(words >= _SENTENCE_WORDS) & (marks & _NOT_PROSE == 0)].sum()
    return keep | (marks & _FURNITURE == 0) if kept < min(_FEW_WORDS, _THIN_SHARE * prose) else None


def add_declared_text(page: Page) -> bool:
    """Pages that a script fills in often have their text in JSON-LD as well."""
    texts = [
        text
        for item in page.json_ld
        for text in (item.get("articleBody"), item.get("description") if item.get("@type") == "Product" else None)
        if isinstance(text, str) and len(text) >= _LEAST_DATA_CHARS
    ]
    if not texts:
        return False
    shown = " ".join(page.body.text.split())
    declared = max(texts, key=len)
    if len(declared) < 2 * len(shown):  # As on most articles, which then need not be parsed twice.
        return False
    # It may be markup or plain text. Only its text is taken, so nothing gets past the removal of scripts.
    plain = parse_fragment(declared).remove("script, style").to_text() if "</" in declared else unescape(declared)
    lines = [" ".join(line.split()) for line in plain.splitlines()]
    if sum(map(len, lines)) < 2 * len(shown):
        return False
    missing = [line for line in lines if line not in shown]
    page.body.extend(Element("p", None, [Text(text)]) for text in missing)
    return bool(missing)
