"""The links of a page."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from markfetch.errors import InvalidRequestError
from markfetch.escaping import link_target, markdown_link, one_line
from markfetch.exchange import Response
from markfetch.fences import prose_spans
from markfetch.net.urls import normalise, site_of, without_fragment
from markfetch.reading.structure import LINK, heading_text, shortened

MAX_TEXT = 120

_IMAGE = re.compile(r"!\[((?:[^\[\]\\]|\\.)*+)\]\([^()\n]*+\)")
_MARKDOWN_LINK = re.compile(
    rf"{LINK.pattern}|^ {{0,3}}\[([^\]\n^]+)\]: +(\S+)|(https?://(?:[^\s<>()\"`\\]|\([^\s()]*+\))++)", re.MULTILINE
)


@dataclass(frozen=True)
class Link:
    url: str
    text: str = ""
    internal: bool = False
    """Whether it stays on the page's host."""

    def __str__(self) -> str:
        return markdown_link(self.text, self.url) if self.text else f"<{link_target(self.url)}>"


def short_name(text: str) -> str:
    return shortened(one_line(text), MAX_TEXT)


def in_html(response: Response) -> tuple[str, list[Link]]:
    """The page's title, and its links in order."""
    import turbohtml

    tree = turbohtml.parse(response.body, encoding=response.charset, detect_encoding=True, positions=False)
    title = tree.select_one("head > title") or tree.select_one("h1")

    def found() -> Iterator[tuple[str, str]]:
        for anchor in tree.select("a[href], area[href], frame[src]"):
            anchor.remove("script, style, [hidden]")
            text = anchor.text.strip() or anchor.attr("aria-label") or anchor.attr("title") or anchor.attr("alt")
            if not text and (image := anchor.select_one("img[alt]")):
                text = image.attr("alt")
            yield anchor.attr("href") or anchor.attr("src") or "", text or ""

    return short_name(title.text if title else ""), _distinct(found(), response.url, tree.base_url(response.url))


def in_markdown(markdown: str, url: str) -> list[Link]:
    """Addresses in code blocks are examples, not links."""
    prose = _IMAGE.sub(r"\1", "".join(markdown[start:end] for start, end in prose_spans(markdown)))

    def found() -> Iterator[tuple[str, str]]:
        for text, target, name, reference, bare in _MARKDOWN_LINK.findall(prose):
            target = (target or reference or bare.rstrip(".,;:!?*]'|")).strip()
            address = target[1:].partition(">")[0] if target.startswith("<") else target.partition(' "')[0]
            yield re.sub(r"\\([()])", r"\1", address), heading_text(text or name)

    return _distinct(found(), url, url)


def _distinct(found: Iterable[tuple[str, str]], page: str, base: str) -> list[Link]:
    site = site_of(page)
    links: dict[str, Link] = {}
    resolved: dict[str, str | None] = {}
    for written, text in found:
        if not (written := written.strip()) or not (written := without_fragment(written)):
            continue
        if written not in resolved:
            resolved[written] = _resolve(base, written)
        if (url := resolved[written]) and not (url in links and links[url].text):
            links[url] = Link(url, short_name(text), site_of(url) == site)
    return list(links.values())


def _resolve(base: str, written: str) -> str | None:
    try:
        url = urljoin(base, written)
        if url.lower().startswith(("mailto:", "tel:", "ftp:")):
            return url if url.isprintable() and urlsplit(url) else None
        return normalise(url) if url.lower().startswith(("http:", "https:")) else None
    except (ValueError, InvalidRequestError):
        return None
