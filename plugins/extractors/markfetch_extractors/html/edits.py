"""Small tree edits that several normalising steps need."""

import re
from collections.abc import Iterable
from itertools import islice

from turbohtml import Element, Node, Text

HEADINGS = "h1, h2, h3, h4, h5, h6"
BLOCKS = (
    f"{HEADINGS}, p, div, ul, ol, li, dl, dt, dd, pre, blockquote, table, caption, tr, hr, figure, figcaption, "
    "section, article, aside, header, footer, main, nav, details, summary, address"
)

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(node: Node) -> str:
    """A node's text on one line."""
    return " ".join(node.text.split())


def names_of(element: Element) -> str:
    """An element's classes and id in lower case, with camelCase split."""
    return _CAMEL_CASE.sub("-", f"{element.attr('class') or ''} {element.attr('id') or ''}").lower()


def has_text(node: Node) -> bool:
    """Stops at the first word, so asking it of nested elements stays cheap."""
    return next(node.stripped_strings, None) is not None


def first_text(element: Element) -> Text | None:
    """The first text node inside it that is not blank."""
    return next((node for node in element.descendants if isinstance(node, Text) and node.data.strip()), None)


def is_all_of(whole: Element, part: Element) -> bool:
    """Whether `part`, which is inside `whole`, holds all its text. The cost does not depend on the size of `whole`."""
    strings = list(part.stripped_strings)
    return list(islice(whole.stripped_strings, len(strings) + 1)) == strings


def is_empty(element: Element) -> bool:
    return not has_text(element) and element.find("img") is None


def make(tag: str, text: str, **attributes: str) -> Element:
    return Element(tag, attributes, [Text(text)])


def discard(element: Element) -> None:
    """Remove an element, and leave its ids behind for fragments to find."""
    for each in (element, *element.select("[id], a[name]")):
        if element.parent is not None and (name := each.attr("id") or each.attr("name")):
            element.insert_before(Element("span", {"id": name}))
    element.extract()


def outermost(elements: Iterable[Element]) -> list[Element]:
    """Those that are not inside another. `elements` are in document order."""
    kept: list[Element] = []
    inside: set[Element] = set()
    for element in elements:
        if element not in inside:
            kept.append(element)
            inside = set(element.iter_elements())
    return kept


def neighbour(siblings: Iterable[Node]) -> Node | None:
    """The first sibling that is an element or visible text."""
    for node in siblings:
        if isinstance(node, Element) or (isinstance(node, Text) and node.data.strip()):
            return node
    return None
