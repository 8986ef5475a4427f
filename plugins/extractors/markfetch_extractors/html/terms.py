"""The entries of a reference page, such as functions and options, as headings.

Manuals write them as definition lists. As headings they are in the outline, can be read as sections, and name the
passages that a query finds in them.
"""

from turbohtml import Element, Text

from markfetch_extractors.html.edits import BLOCKS, HEADINGS, has_text, neighbour

_DEEPEST = 6
_MAX_TERM_CHARS = 600
# Below these, a list reads as part of its section.
_MIN_ENTRIES = 4
_MIN_ENTRY_CHARS = 150


def promote(root: Element) -> None:
    if root.select_one("dl > dt[id]") is None:
        return
    level = 1
    levels: dict[Element, int] = {}
    for element in root.select(f"{HEADINGS}, dl"):
        if element.tag != "dl":
            level = int(element.tag[1])
        elif element.parent is not None:
            # Inside a list, a cell or a quote, a heading would begin no section.
            outer = element.parent.closest("dl, li, td, th, blockquote")
            above = level if outer is None else levels.get(outer, _DEEPEST)
            if above < _DEEPEST and _is_reference(element):
                levels[element] = above + 1
    for entries, level in levels.items():
        for term in reversed(entries.select(":scope > dt")):
            _make_heading(term, level)
        for part in (entries, *entries.select(":scope > dd")):
            part.tag = "div"


def _is_reference(entries: Element) -> bool:
    terms = entries.select(":scope > dt")
    if not any(term.attr("id") for term in terms):
        return False
    if any(term.select_one(BLOCKS) is not None or len(term.text) > _MAX_TERM_CHARS for term in terms):
        return False
    # Sphinx gives each signature a list of its own.
    if terms[0].has_class("sig"):
        return True
    count = len(entries.select(":scope > dd"))
    return count >= _MIN_ENTRIES and len(entries.text) >= _MIN_ENTRY_CHARS * count


def _make_heading(term: Element, level: int) -> None:
    """Terms that share a definition, such as `-a` and `--all`, share its heading."""
    before = neighbour(term.previous_siblings)
    if isinstance(before, Element) and before.tag == "dt":
        if has_text(before) and has_text(term):
            last = [node for node in before.descendants if isinstance(node, Text) and node.data.strip()][-1]
            last.data = last.data.rstrip()
            if isinstance(end := before.children[-1], Text) and end.data.isspace():
                end.extract()
            before.append(Text(", "))
        term.tag = "span"
        before.append(term)
    else:
        term.tag = f"h{level}"
