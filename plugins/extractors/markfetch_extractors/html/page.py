"""A parsed page, reduced to what a visitor could see."""

from dataclasses import dataclass
from typing import Any

import turbohtml
from turbohtml import Element

from markfetch import Response
from markfetch_extractors.html import hydration, panels, visibility

# Their content is code, a drawing, a form's state, or a fall-back that no current browser shows.
_NEVER_TEXT = (
    "script, style, template, svg, canvas, select, datalist, textarea, noembed, noframes, rp, "
    "video > :not(source), audio > :not(source)"
)


@dataclass
class Page:
    tree: turbohtml.Document
    body: Element
    url: str
    base_url: str
    json_ld: list[dict[str, Any]]
    """Every JSON-LD object, with graphs flattened."""
    hidden_removed: int = 0
    """Characters that no visitor could see."""


def load(response: Response) -> Page:
    """Parse a page. Attributes and visible boilerplate stay; scripts and hidden text go."""
    tree = turbohtml.parse(
        response.body,
        encoding=response.charset,
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
    body = tree.find("body") or Element("body")
    json_ld = _objects(tree.json_ld())
    hydration.complete(body, rendered=response.rendered)
    body.remove(_NEVER_TEXT)
    _set_aside_raw_text(body)
    panels.label_tabs(body)
    hidden = visibility.remove_hidden(body)
    return Page(tree, body, response.url, tree.base_url(response.url), json_ld, hidden)


def _objects(values: list[Any]) -> list[dict[str, Any]]:
    found = []
    pending = values[::-1]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending.extend(reversed(value))
        elif isinstance(value, dict):
            if "@graph" in value:
                pending.append(value["@graph"])
            if "@graph" not in value or "@type" in value:
                found.append(value)
    return found


def _set_aside_raw_text(body: Element) -> None:
    for element in body.select("title, iframe, video, audio"):
        if element.tag != "title":
            element.text = ""
        elif isinstance(head := body.previous_sibling, Element) or (head := body.parent and body.parent.find("head")):
            # Stray markup in the head ends it early, which leaves the title in the body.
            head.append(element)
