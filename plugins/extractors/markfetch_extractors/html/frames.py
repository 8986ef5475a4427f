"""Frames and embedded files, whose text is at another address. On some pages they are all there is."""

import re
from urllib.parse import urljoin

from markfetch import link_target
from markfetch_extractors.html.page import Page

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?)\b|//docs\.google\.com/", re.IGNORECASE)
_NO_TEXT = re.compile(
    r"youtube|player|video|captcha|tagmanager|doubleclick|widget|like|sync|/maps\b|\.(?:swf|svg)\b", re.IGNORECASE
)
_TINY = re.compile(r"[1-4]?\d(?:px)?")
_UNSEEN = re.compile(r"display:\s*none|visibility:\s*hidden|(?<!-)(?:width|height):\s*[01](?:px)?\s*(?:;|$)")
_FEW_WORDS = 100
_MOST = 3
_LONGEST = 500


def addresses(page: Page) -> list[str]:
    found = []
    for element in page.body.select("iframe, embed, object"):
        source = (element.attr("data-src") or element.attr("src") or element.attr("data") or "").strip()
        is_tiny = any(_TINY.fullmatch(element.attr(side) or "") for side in ("width", "height"))
        if is_tiny or element.attr("hidden") is not None or _UNSEEN.search(element.attr("style") or ""):
            continue
        if not source or len(source) > _LONGEST or _NO_TEXT.search(source):
            continue
        try:
            found.append(urljoin(page.base_url, source))
        except ValueError:
            continue
    return [link_target(url) for url in dict.fromkeys(found) if url.startswith(("http://", "https://"))]


def notes_on(found: list[str], markdown: str, words: int) -> tuple[str, ...]:
    """Beside a text of some length, a frame that holds no document is most often an advert or a widget."""
    unread = [url for url in found if (words < _FEW_WORDS or _DOCUMENT.search(url)) and url not in markdown]
    return (f"Embedded in the page, and not read: {' '.join(unread[:_MOST])}",) if unread else ()
