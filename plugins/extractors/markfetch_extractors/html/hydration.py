"""Puts content where the browser would: streamed chunks, shadow roots, and pages served inside noscript."""

import re
from itertools import islice

from turbohtml import Comment, Element, Node

_STREAMED_ID = re.compile(r"(.*)S:([0-9a-f]+)")
_ASKS_FOR_SCRIPTS = re.compile(r"java\s?script|\bJS\b|browser", re.IGNORECASE)
_HEX = re.compile(r"(?:[0-9a-f]{2}){2,300}")
_ONE_TAG = re.compile(r"<[^<>]*>")
_MOST_FALLBACK_NODES = 100
_LONGEST_NOTICE = 400


def complete(body: Element, *, rendered: bool) -> None:
    found = body.select('template, noscript, [id*="S:"], [data-cfemail]')
    placeholders = {name: each for each in found if each.tag == "template" and (name := each.attr("id"))}
    hosts: set[Node | None] = set()
    has_image: dict[Node | None, bool] = {}
    # Flattening a shadow root adds the templates that were inside it to the list.
    for element in found:
        parent = element.parent
        if element.tag == "noscript":
            if parent not in has_image:
                has_image[parent] = parent is not None and parent.find("img") is not None
            if rendered or not _reveal_noscript(element, has_image[parent]):
                element.extract()
        elif element.tag == "template":
            if element.attr("shadowrootmode") and isinstance(parent, Element) and parent not in hosts:
                hosts.add(parent)
                found += _flatten_shadow_root(element, parent)
        elif coded := element.attr("data-cfemail"):
            _decode_email(element, coded)
        elif streamed := _STREAMED_ID.fullmatch(element.attr("id") or ""):
            prefix, number = streamed.groups()
            _place_chunk(element, placeholders.get(f"{prefix}B:{number}"), placeholders.get(f"{prefix}P:{number}"))


def _decode_email(element: Element, coded: str) -> None:
    """Cloudflare's script shows an address that the HTML holds as bytes masked by the first of them."""
    if _HEX.fullmatch(coded):
        mask, *masked = bytes.fromhex(coded)
        link = element.closest('a[href*="email-protection"]') or element
        element.text = bytes(byte ^ mask for byte in masked).decode(errors="replace")
        link.tag = "span"


def _place_chunk(chunk: Element, boundary: Element | None, slot: Element | None) -> None:
    """React sends late content in a hidden element, with a script that swaps it for a placeholder."""
    target = boundary or slot
    if target is None or target.parent is None or chunk in target.ancestors:
        chunk.attrs.pop("hidden", None)
        return
    if boundary is not None:
        for node in _fallback(boundary):
            node.extract()
    target.replace_with(*chunk.children)
    chunk.extract()


def _fallback(boundary: Element) -> list[Node]:
    """The spinner that stands between a boundary and its closing comment."""
    nodes: list[Node] = []
    depth = 0
    for node in islice(boundary.next_siblings, _MOST_FALLBACK_NODES):
        if isinstance(node, Comment) and node.data.startswith(("$", "/$")):
            depth += -1 if node.data == "/$" else 1
            if depth < 0:
                return nodes
        nodes.append(node)
    return []


def _flatten_shadow_root(template: Element, host: Element) -> list[Element]:
    """Returns the shadow roots that this one holds."""
    shadow = [node for content in template.children for node in content.children]
    template.extract()
    assigned: dict[str, list[Node]] = {}
    for node in host.children:
        assigned.setdefault((isinstance(node, Element) and node.attr("slot")) or "", []).append(node)
    host.insert(0, wrapper := Element("span"))
    wrapper.extend(shadow)
    nested = wrapper.select("template[shadowrootmode]")
    for slot in wrapper.select("slot"):
        if nodes := assigned.pop(slot.attr("name") or "", None):
            slot.replace_with(*nodes)
    wrapper.unwrap()
    return nested


def _reveal_noscript(noscript: Element, has_image: bool) -> bool:
    """Forums serve whole threads in noscript; most other pages use it for a notice or a copy of a lazy image."""
    markup = noscript.text.strip()
    if has_image and _ONE_TAG.fullmatch(markup):
        return False
    noscript.tag = "div"
    noscript.set_inner_html(markup)
    noscript.remove("style, iframe").strip_tags("noscript")
    if text := noscript.text.strip():
        return len(text) > _LONGEST_NOTICE or not _ASKS_FOR_SCRIPTS.search(text)
    noscript.tag = "span"
    return not has_image and noscript.find("img") is not None
