"""Tells a page's main content from its furniture."""

from markfetch_extractors.html.page import Page


def keep_main_content(page: Page) -> tuple[str, ...]:
    """Prune `page.body` in place. Returns notes for the reader."""
    page.body.remove("nav, footer")
    return ()
