"""Links: absolute, without tracking, and only where they lead somewhere."""

import re
from urllib.parse import quote, urljoin

from turbohtml import Element, Text

from markfetch_extractors.html.edits import BLOCKS, HEADINGS, discard, is_all_of
from markfetch_extractors.html.page import Page
from markfetch_extractors.links import clean_address

_UNSAFE = re.compile(
    r"[\x00-\x20\x7f-\xa0<>`\\|\"\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufdd0-\ufdef\ufeff\U000e0000-\U000e0fff]"
)
_PERMALINK_MARK = re.compile(
    r"[#¶§🔗⚓∞\ue000-\uf8ff\ufe0f\s]*|(?:perma|direct |anchor |copy )?link(?: to .*)?|anchor", re.I
)
_ORIGIN = re.compile(r"https?://[^/?#]+")
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)(?:$|\?)", re.IGNORECASE)
_ALL_BLOCKS = f"{BLOCKS}, br"


def normalise(root: Element, page: Page) -> None:
    here = page.url.partition("#")[0] + "#"
    base = page.base_url
    origin = found[0] if (found := _ORIGIN.match(base)) else ""
    for image in root.select("img"):
        image.attrs["src"] = _address(image.attr("src"), base, origin)
    links = root.select("a")
    addresses = [_address(link.attr("href"), base, origin) for link in links]
    for index, (link, address) in enumerate(zip(links, addresses, strict=True)):
        if address.startswith(here):
            address = address[len(here) - 1 :]
        text = link.text.strip()
        if len(text) < 200 and _is_permalink(link, address, text):
            discard(link)
            continue
        if not text:
            # An image's link is noise when it opens the image, or when the title beside it leads to the same place.
            useful = (
                link.find("img") is not None
                and address not in addresses[index + 1 : index + 4]
                and not _IMAGE_FILE.search(address)
            )
        else:
            useful = not (address.startswith("#") and (link.closest(HEADINGS) or link.select_one(HEADINGS)))
        if not useful or address in ("", "#", "#!"):
            _unlink(link)
        elif len(link.children) and link.select_one(BLOCKS) is not None:
            _move_into_card(link, address)
        else:
            link.attrs["href"] = address
            if link.attr("title") is not None:
                del link.attrs["title"]


def _address(given: str | None, base: str, origin: str) -> str:
    address = (given or "").strip().replace("\n", "").replace("\t", "")
    # Most addresses need no parsing, which would cost more than all else that is done to a link.
    if origin and address.startswith("/") and not address.startswith("//") and "/." not in address:
        address = origin + address
    elif address and not address.startswith(("https://", "http://")):
        try:
            address = urljoin(base, address) if address != "#" else ""
        except ValueError:
            return ""
    address = clean_address(address)
    if address.count("(") != address.count(")"):
        address = address.replace("(", "%28").replace(")", "%29")
    return _UNSAFE.sub(lambda found: quote(found[0]), address)


def _is_permalink(link: Element, address: str, text: str) -> bool:
    if not _PERMALINK_MARK.fullmatch(text) or link.find("img") is not None:
        return False
    if len(text) < 3:
        return (address.startswith("#") and link.closest("th") is None) or link.closest(HEADINGS) is not None
    heading = link.closest(HEADINGS)
    return heading is not None and address.startswith("#") and not is_all_of(heading, link)


def _unlink(link: Element) -> None:
    link.tag = "span"
    link.add_class("was-link")
    if (name := link.attr("name")) and not link.attr("id"):
        link.attrs["id"] = name


def _move_into_card(link: Element, address: str) -> None:
    """Markdown cannot link several blocks, so the link goes on their title."""
    _unlink(link)
    link.tag = "div"
    title = next((each for each in link.select(f'{HEADINGS}, [class*="title" i]') if each.text.strip()), link)
    if title.select_one(_ALL_BLOCKS) is None and title.closest("pre") is None:
        title.wrap_children(Element("a", {"href": address}))
        return
    texts = [node for node in title.descendants if isinstance(node, Text) and node.data.strip()]
    texts = [node for node in texts if node.parent is not None and node.parent.closest("pre, code, math") is None]
    target = next((node for node in texts if len(node.data.strip()) > 15), texts[0] if texts else link.find("img"))
    if target is not None:
        target.wrap(Element("a", {"href": address}))
