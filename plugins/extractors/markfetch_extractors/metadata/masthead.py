"""The short texts around the page's heading, where bylines and dates stand."""

import re
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from markfetch_extractors.metadata.text import line

_PARAGRAPH = 160
_NODES_AFTER, _TEXTS_AFTER, _PARAGRAPHS_AFTER = 400, 40, 3
_NODES_BEFORE, _TEXTS_BEFORE = 60, 6
ASIDES = re.compile(
    r"comment|related|recommend|recent|popular|latest|testimonial|review|caption|credit|sidebar|(?<![a-z])nav", re.I
)
"""Class names of the parts that speak of other people and other pages."""


class Snippet(NamedTuple):
    text: str
    element: Element


class Masthead:
    def __init__(self, heading: Element | None) -> None:
        self._heading = heading

    @cached_property
    def after(self) -> list[Snippet]:
        """Texts from the heading to the first few paragraphs."""
        found: list[Snippet] = []
        paragraphs = 0
        for node in islice(self._heading.following if self._heading else (), _NODES_AFTER):
            if type(node) is Text and not (data := node.data).isspace() and (snippet := _snippet(node, data)):
                if len(snippet.text) >= _PARAGRAPH:
                    paragraphs += 1
                    snippet = snippet._replace(text="¶")
                found.append(snippet)
                if len(found) == _TEXTS_AFTER or paragraphs == _PARAGRAPHS_AFTER:
                    break
        return found

    @cached_property
    def before(self) -> list[Snippet]:
        """The last texts before the heading, in reading order."""
        found: list[Snippet] = []
        for node in islice(self._heading.preceding if self._heading else (), _NODES_BEFORE):
            if type(node) is Text and not (data := node.data).isspace() and (snippet := _snippet(node, data)):
                if len(snippet.text) >= _PARAGRAPH or len(found) == _TEXTS_BEFORE:
                    break
                found.append(snippet)
        return found[::-1]


def _snippet(node: Node, data: str) -> Snippet | None:
    parent, text = node.parent, line(data, _PARAGRAPH + 10)
    return Snippet(text, parent) if text and isinstance(parent, Element) else None


def labels(element: Element, levels: int) -> str:
    """The tag and class names of an element and its nearest ancestors, in lower case."""
    names = []
    node: Node | None = element
    for _ in range(levels):
        if not isinstance(node, Element) or node.tag in ("body", "article", "main"):
            break
        names.append(f"{node.tag} {(node.attr('class') or '')[:200]}")
        node = node.parent
    return " ".join(names).lower()
