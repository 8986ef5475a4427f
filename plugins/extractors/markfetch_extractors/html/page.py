"""A parsed page, reduced to what a visitor could see."""

from dataclasses import dataclass
from typing import Any

import turbohtml
from turbohtml import Element

from markfetch import Response
from markfetch_extractors.html import code, formulas, hydration, panels, tables, visibility
from markfetch_extractors.html.edits import make
from markfetch_extractors.metadata.json_ld import objects

# Their content is code, a drawing, a form's state, or a fall-back that no current browser shows.
_NEVER_TEXT = "script, style, template, svg, canvas, datalist, textarea:not([readonly]), noembed, noframes, rp"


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

    def text(self) -> str:
        """Every word in the body, for counting."""
        return self.body.to_text()


def load(response: Response) -> Page:
    """Parse a page. Attributes and visible boilerplate stay; scripts and hidden text go."""
    tree = turbohtml.parse(
        response.body,
        encoding=response.charset,
        detect_encoding=True,
        positions=False,
        scripting=True,
        allow_declarative_shadow_roots=False,
    )
    body = tree.find("body") or _list_frames(tree)
    hydration.complete(body, rendered=response.rendered)
    json_ld = objects(tree)
    formulas.reduce_to_tex(body)
    tables.name_icons(body)
    body.remove(_NEVER_TEXT)
    _set_aside_raw_text(tree, body)
    panels.label_tabs(body)
    hidden = visibility.remove_hidden(body, rendered=response.rendered)
    code.flatten_blocks(body)
    return Page(tree, body, response.url, tree.base_url(response.url), json_ld, hidden)


def _list_frames(tree: turbohtml.Document) -> Element:
    """A page of frames has no text of its own, so the reader gets their addresses."""
    links = [
        make("a", f"Frame: {each.attr('name') or each.attr('src')}", href=each.attr("src") or "")
        for each in tree.select("frame[src]")
    ]
    return Element("body", None, [Element("p", None, [link]) for link in links])


def _set_aside_raw_text(tree: turbohtml.Document, body: Element) -> None:
    for element in body.select("title, iframe, video, audio, select"):
        if element.tag == "title":
            # Stray markup in the head ends it early, which leaves the title in the body.
            (tree.find("head") or Element("head")).append(element)
        elif element.tag == "select":
            panels.fold_choices(element)
        else:
            sources = element.select("source")
            element.clear()
            element.extend(sources)
