"""Changes to a labelled page that leave its labels true. The sets have few small or plain pages; the web has many."""

from collections.abc import Sequence

import numpy as np

from markfetch_extractors.html.page import Page
from markfetch_extractors.selection.arrays import Floats, Indexes, Mask, within
from markfetch_extractors.selection.outline import Outline
from markfetch_extractors.selection.pruning import prune

_GRAFT_WORDS = range(25, 1500)


def _within(outline: Outline, of_blocks: Floats | Mask) -> Floats:
    values = np.zeros(len(outline.parent))
    values[outline.blocks] = of_blocks
    return within(values, outline.end)


def _furniture(outline: Outline, wanted: Mask) -> Mask:
    """The largest nodes that hold no content."""
    is_empty = _within(outline, wanted) == 0
    return is_empty & ~is_empty[outline.parent]


def _outer_elements(outline: Outline, nodes: Mask) -> Indexes:
    markup, node = outline.markup, outline.element_node
    places = outline.holders[nodes[node[outline.holders]]]
    outermost: Indexes = places[node[markup.parent[places]] != node[places]]
    return outermost


def spare_parts(outline: Outline, wanted: Mask, words: Floats, *, is_listing: bool) -> list[str]:
    """HTML that would be furniture on another page. A listing's entries pass for "related" ones there."""
    size = _within(outline, words)
    nodes = _furniture(outline, wanted)
    if is_listing:
        children = np.bincount(outline.parent, minlength=len(size))
        nodes |= (children > 4) & (size > 12 * children) & (_within(outline, wanted * words) > size / 2)
    nodes &= (size >= _GRAFT_WORDS.start) & (size < _GRAFT_WORDS.stop)
    return [outline.markup.elements[place].html for place in _outer_elements(outline, nodes)]


def graft(outline: Outline, wanted: Mask, parts: Sequence[str], random: np.random.Generator) -> None:
    """Put other pages' parts beside this one's furniture, outside its content."""
    first, last = outline.blocks[np.flatnonzero(wanted)[[0, -1]]]
    nodes = np.arange(len(outline.parent))
    spots = _outer_elements(outline, _furniture(outline, wanted) & ((nodes > last) | (nodes < first)))
    for place in random.choice(spots, random.integers(1, 4)) if len(spots) and parts else ():
        outline.markup.elements[place].insert_adjacent_html("afterend", parts[random.integers(len(parts))])


def thin_out(outline: Outline, wanted: Mask, random: np.random.Generator) -> None:
    """Take away parts of the furniture, or most of the content, or both."""
    goes = _furniture(outline, wanted) & (random.random(len(outline.parent)) < random.choice([0, 0.3, 0.6, 1]))
    keep = np.maximum.accumulate(outline.end * goes)[outline.blocks] <= outline.blocks
    if random.random() < 0.45:
        count = wanted.cumsum()
        keep &= (count <= random.choice([1, 2, 3, 5, 8, 12, 20, 40])) | ((count == count[-1]) & ~wanted)
    prune(outline, keep)


def make_plain(page: Page, random: np.random.Generator) -> None:
    """Take away hints that many pages do not give."""
    if random.random() < 0.25:
        page.tree.remove("head > meta" if random.random() < 0.6 else "head > *")
        page.json_ld, page.url = [], ""
    if random.random() < 0.15:
        for element in page.body.select("[class], [id]"):
            element.attrs.pop("class", None)
            element.attrs.pop("id", None)
    if random.random() < 0.1:
        for element in page.body.select("main, article, section, aside, header, footer"):
            element.tag = "div"
