"""Finds the line of Markdown on which each element with an id begins.

A mark goes into the element's first text, and is taken out of what the writer returns. It stands just after a letter
or a number, where it changes neither the escaping nor the emphasis around it.
"""

import re
from itertools import chain

from turbohtml import Element, Text

_PLACE = re.compile(r"(?<![&#\w])[^\W\d_]|\d(?![\w.);])")
_MARK = re.compile("\ufdd0(\\d+)(\\^?)\ufdd1")


def mark(root: Element) -> list[list[str]]:
    """Returns the ids that each mark stands for."""
    groups: list[list[str]] = []
    known: dict[Element | Text, list[str] | None] = {}
    # In reverse, so that a run of empty anchors is crossed once.
    for element in reversed(root.select("[id], a[name]")):
        group = None
        for node in chain(element.descendants, element.following):
            if isinstance(node, Element | Text) and node in known:
                group = known[node]
                break
            if isinstance(node, Text) and _insert(node, len(groups)):
                groups.append(group := [])
                known[node] = group
                break
        known[element] = group
        if group is not None:
            group += filter(None, (element.attr("id"), element.attr("name") if element.tag == "a" else None))
    return groups


def _insert(node: Text, number: int) -> bool:
    data = node.data
    if data.isspace() or not isinstance(parent := node.parent, Element):
        return False
    if parent.matches("pre > code"):
        # A code block begins on the line above, with its fence.
        end = len(data.partition("\n")[0].rstrip("`"))
        node.data = f"{data[:end]}\ufdd0{number}^\ufdd1{data[end:]}"
        return True
    if parent.tag == "math":
        node.data = f"{data}\ufdd0{number}\ufdd1"
        return True
    if (place := _PLACE.search(data)) is None or (parent.tag == "a" and parent.attr("href") == data.strip()):
        return False
    node.data = f"{data[: place.end()]}\ufdd0{number}\ufdd1{data[place.end() :]}"
    return True


def resolve(markdown: str, groups: list[list[str]]) -> tuple[str, dict[str, int]]:
    """The Markdown without its marks, and each id's offset in it."""
    pieces = _MARK.split(markdown)
    anchors: dict[str, int] = {}
    length = line = previous_line = 0
    for index in range(0, len(pieces) - 1, 3):
        text, number, above = pieces[index : index + 3]
        if (last := text.rfind("\n")) >= 0:
            before_last = text.rfind("\n", 0, last)
            previous_line, line = length + before_last + 1 if before_last >= 0 else line, length + last + 1
        length += len(text)
        for name in groups[int(number)]:
            anchors.setdefault(name, previous_line if above else line)
    return "".join(pieces[::3]), anchors
