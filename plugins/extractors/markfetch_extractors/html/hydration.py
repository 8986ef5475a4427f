"""Puts content where the browser would: streamed chunks, shadow roots, and pages served inside noscript."""

import re

from turbohtml import Comment, Element, Node

_STREAMED_ID = re.compile(r"(.*)S:([0-9a-f]+)")
_ASKS_FOR_SCRIPTS = re.compile(r"java\s?script|\bJS\b|browser", re.IGNORECASE)
_ONE_TAG = re.compile(r"<[^<>]*>")
_LONGEST_NOTICE = 400


def complete(body: Element, *, rendered: bool) -> None:
    found = body.select('template, noscript, [id*="S:"]')
    placeholders = {name: each for each in found if each.tag == "template" and (name := each.attr("id"))}
    for element in found:
        if element.tag == "noscript":
            _settle_noscript(element, rendered)
        elif element.tag == "template":
            if element.attr("shadowrootmode") or element.attr("shadowroot"):
                _flatten_shadow_root(element)
        elif streamed := _STREAMED_ID.fullmatch(element.attr("id") or ""):
            prefix, number = streamed.groups()
            _place_chunk(element, placeholders.get(f"{prefix}B:{number}"), placeholders.get(f"{prefix}P:{number}"))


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
    for node in boundary.next_siblings:
        if isinstance(node, Comment) and node.data.startswith(("$", "/$")):
            depth += -1 if node.data == "/$" else 1
            if depth < 0:
                return nodes
        nodes.append(node)
    return []


def _flatten_shadow_root(template: Element) -> None:
    host = template.parent
    if not isinstance(host, Element):
        return
    shadow = [node for content in template.children for node in content.children]
    template.extract()
    assigned: dict[str, list[Node]] = {}
    for node in host.children:
        assigned.setdefault((isinstance(node, Element) and node.attr("slot")) or "", []).append(node)
    wrapper = Element("span")
    host.insert(0, wrapper)
    wrapper.extend(shadow)
    nested = wrapper.select("template[shadowrootmode]")
    for slot in wrapper.select("slot"):
        if nodes := assigned.pop(slot.attr("name") or "", None):
            slot.replace_with(*nodes)
    wrapper.unwrap()
    for each in nested:
        if sum(1 for _ in each.ancestors) < 200:
            _flatten_shadow_root(each)


def _settle_noscript(noscript: Element, rendered: bool) -> None:
    """Forums serve whole threads in noscript; most other pages use it for a notice or a copy of a lazy image."""
    markup = noscript.text.strip()
    has_image = noscript.parent is not None and noscript.parent.find("img") is not None
    if not rendered and not (has_image and _ONE_TAG.fullmatch(markup)):
        noscript.tag = "div"
        noscript.set_inner_html(markup)
        noscript.remove("style, iframe, noscript")
        text = noscript.text.strip()
        if len(text) > _LONGEST_NOTICE or (text and not _ASKS_FOR_SCRIPTS.search(text)):
            return
        if not text and not has_image and noscript.find("img") is not None:
            noscript.tag = "span"
            return
    noscript.extract()
