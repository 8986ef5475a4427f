"""Block structure: headings, lists, callouts and the labels of panels."""

import re
from functools import cache

from turbohtml import Element, Text

from markfetch_extractors.html.edits import (
    BLOCKS,
    HEADINGS,
    discard,
    has_text,
    is_empty,
    make,
    names_of,
    neighbour,
    outermost,
    words_of,
)
from markfetch_extractors.html.footnotes import DEFINITION
from markfetch_extractors.html.panels import LABEL

# Blocks to a browser that the writer would run into their neighbours.
_PLAIN_BLOCKS = "form, fieldset, legend, center, hgroup, dialog, search, marquee, dir"
_NESTING = "ul, ol, menu, li, blockquote"
_DEEPEST = 14
_ROLES = {
    "table": "table",
    "grid": "table",
    "rowgroup": "tbody",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
_CALLOUTS = ':is(div, aside, section, blockquote, p, details):is([class], [data-callout], [role="note"])'
_CALLOUT = re.compile(r"admonition|callout|(?<![a-z])(?:alert|notecard|notice|hint|aside)(?![a-z])")
_CALLOUT_HINT = re.compile(r"dmonition|allout|lert|not[ei]|hint|aside|warning|caution|tip|important|danger")
_KINDS = ("warning", "caution", "danger", "important", "tip", "note", "info", "hint", "attention", "error", "success")
_KIND = re.compile(rf"(?<![a-z])(?:{'|'.join(_KINDS)})(?![a-z])")
_CALLOUT_TITLE = '[class*="title" i], [class*="heading" i], summary'


def normalise(root: Element) -> None:
    for element in root.select(f"{_PLAIN_BLOCKS}, [role]"):
        _rename(element)
    _quote_callouts(root)
    for panel in root.select(f"[{LABEL}]"):
        label = panel.attr(LABEL)
        if label and not is_empty(panel) and not words_of(panel.select_one(HEADINGS) or Text("")).startswith(label):
            holder = panel if panel.matches("div, section, li, td") else panel.wrap(Element("div"))
            holder.insert(0, Element("p", None, [make("strong", label)]))
    for heading in root.select(HEADINGS):
        _tidy_heading(heading)
    for term in root.select("dt, summary"):
        if term.select_one(f"{BLOCKS}, code, a") is None and len(term.text) < 200:
            term.wrap_children(Element("strong"))
    _remove_empty_blocks(root)
    for items in root.select('ol[reversed], ol[type="a" i], ol[type="i" i]'):
        _number(items)
    for item in reversed(root.select("li")):
        _tidy_item(item)
    _limit_nesting(root)
    for formula in root.select('math[display="block"]'):
        if formula.closest(f"td, th, a, {HEADINGS}") is None:
            formula.wrap(Element("div"))


def _rename(element: Element) -> None:
    role = element.attr("role")
    if element.matches(_PLAIN_BLOCKS):
        element.tag = "ul" if element.tag == "dir" else "div"
    elif role == "heading" and element.tag in ("div", "span", "p") and _reads_as_heading(element):
        level = element.attr("aria-level") or ""
        element.tag = f"h{level if level in ('1', '2', '3', '4', '5', '6') else 2}"
    elif role in ("table", "grid") and element.tag != "table" and element.find("table") is None:
        _build_table(element)


def _reads_as_heading(element: Element) -> bool:
    """Some sites give whole comments the role, so that screen readers can jump between them."""
    return element.select_one(f"{HEADINGS}, p, pre, li, blockquote") is None and len(words_of(element)) < 200


def _build_table(grid: Element) -> None:
    """A table made of divs with ARIA roles, if all its text is in cells."""
    rows = [row.select('[role$="cell"], [role$="header"]') for row in grid.select('[role="row"]')]
    in_cells = "".join(cell.text for cells in rows for cell in cells)
    if not rows or "".join(in_cells.split()) != "".join(grid.text.split()):
        return
    grid.clear()
    grid.tag = "table"
    for cells in rows:
        grid.append(row := Element("tr"))
        for cell in cells:
            cell.tag = _ROLES.get(cell.attr("role") or "", "td")
            row.append(cell)


def _quote_callouts(root: Element) -> None:
    inside: set[Element] = set()
    hints_at_one = cache(_CALLOUT_HINT.search)  # A page has far fewer class lists than boxes.
    declared_ones = set(root.select('[role="note"], [data-callout]:not([data-callout=""])'))
    for box in root.select(_CALLOUTS):
        classes = box.attr("class") or ""
        if not (hints_at_one(classes) or box in declared_ones):
            continue
        declared = box.attr("data-callout") or box.attr("data-callout-type") or box.attr("data-type") or ""
        names = f"{declared} {names_of(box)}".lower()
        kind = _KIND.search(names)
        if _CALLOUT.search(names):
            is_callout = bool(kind or box.attr("data-callout") or box.has_class("admonition"))
        else:
            is_callout = box.attr("role") == "note" or not set(_KINDS[:6]).isdisjoint(classes.split())
        # The parts of a callout are named after it, but one callout may hold another.
        if box in inside and not (box.has_class("admonition") or box.attr("data-callout")):
            continue
        if (
            is_callout
            and has_text(box)
            and box.find(["h1", "h2", DEFINITION]) is None
            and box.closest("td, th, a") is None
        ):
            inside.update(box.iter_elements())
            _quote(box, kind[0] if kind else declared)


def _quote(box: Element, kind: str) -> None:
    text = words_of(box)
    title = box.select_one(_CALLOUT_TITLE)
    label = words_of(title) if title is not None else ""
    if title is not None and label and text.startswith(label) and len(label) < min(len(text), 120):
        if title.select_one(f"a, code, math, {HEADINGS}") is None and not title.matches(HEADINGS):
            title.text = label
            title.wrap_children(Element("strong"))
            title.tag = "p"
        if kind in ("warning", "caution", "danger") and not _KIND.search(label.lower()):
            (title.find("strong") or title).insert(0, Text(f"{kind.capitalize()}: "))
    elif kind and not _KIND.search(text[:16].lower()):
        box.insert(0, Element("p", None, [make("strong", kind.capitalize())]))
    box.tag = (
        "div" if box.parent and isinstance(box.parent, Element) and box.parent.tag == "blockquote" else "blockquote"
    )


def _tidy_heading(heading: Element) -> None:
    if not has_text(heading):
        heading.tag = "div"
    elif heading.find(["pre", "table", "ul", "ol"]) is not None or len(heading.find_all("p", limit=3)) > 2:
        # An unclosed heading has swallowed the text below it.
        first = next((node for node in heading.children if isinstance(node, Element) and node.matches(BLOCKS)), None)
        if first is None:
            heading.tag = "div"
        else:
            heading.insert_after(first, *first.next_siblings)
            if not has_text(heading) or heading.select_one(BLOCKS) is not None:
                heading.tag = "div"
    else:
        heading.strip_tags("b:not([id]), strong:not([id])")


def _remove_empty_blocks(root: Element) -> None:
    """Inside a list or a quote, each would leave a line that holds only indentation."""
    for holder in outermost(root.select("li, blockquote")):
        for block in holder.select(BLOCKS):
            if (
                block.tag not in ("li", "tr", "caption")
                and is_empty(block)
                and (block.tag != "hr" or holder.tag == "li")
            ):
                block.tag = "span"
                block.insert_before(Text(" "))


def _limit_nesting(root: Element) -> None:
    """Parsers give up on deep nesting, so the writer would leave all of a long comment thread as HTML."""
    depths: dict[Element, int] = {}
    for element in root.select(_NESTING):
        above = element.parent.closest(_NESTING) if element.parent is not None else None
        in_list = element.tag == "li" and above is not None and above.tag not in ("li", "blockquote")
        # A list takes two levels, one of them for its items.
        levels = 0 if in_list else 1 if element.tag == "blockquote" else 2
        depths[element] = levels + (depths.get(above, 0) if above is not None else 0)
    for element, depth in depths.items():
        if depth > _DEEPEST:
            if element.tag == "li" and not isinstance(neighbour(element.children), Element):
                element.insert(0, Text("• "))
            element.tag = "div"


def _number(items: Element) -> None:
    """Markdown counts only upwards, in digits, but the text may refer to "item (b)" or count down to a winner."""
    listed = items.select(":scope > li")
    start, kind = items.attr("start") or "", items.attr("type") or ""
    step = -1 if items.attr("reversed") is not None else 1
    number = int(start[:9]) if start.isdecimal() else 1 if step == 1 else len(listed)
    items.tag = "ul"
    for item in listed:
        label = _numeral(number, kind.lower())
        first = neighbour(item.children)
        holder = first if isinstance(first, Element) and first.matches(f"p, div, {HEADINGS}") else item
        holder.insert(0, Text(f"({label.upper() if kind.isupper() else label}) "))
        number += step


def _numeral(number: int, kind: str) -> str:
    if kind == "a" and 0 < number <= 26:
        return chr(ord("a") + number - 1)
    if kind == "i" and 0 < number < 40:
        return "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
    return str(number)


def _tidy_item(item: Element) -> None:
    parent = item.parent
    if is_empty(item):
        if isinstance(parent, Element) and parent.tag == "ol" and item.next_sibling is not None:
            # An empty item still takes a number.
            item.clear()
        else:
            item.tag = "span"
            discard(item)
    elif item.closest("ul, ol, menu") is None:
        after = neighbour(item.next_siblings)
        if isinstance(after, Element) and after.tag == "ul" and not after.attrs:
            after.insert(0, item)
        else:
            item.wrap(Element("ul"))
