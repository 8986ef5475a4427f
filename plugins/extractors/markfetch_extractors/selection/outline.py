"""A page as a tree of text blocks and the groups that hold them."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from turbohtml import Element, Node, Text

from markfetch_extractors.selection.arrays import Indexes, nearest_marked, numbered

_BLOCK_TAGS = (
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup",
    "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot",
    "th", "thead", "tr", "ul",
)  # fmt: skip
# Text inherits a mark from each of these tags around it.
MARKED_TAGS = (
    ("a",), ("button", "label"), ("b", "strong"), ("i", "em", "small"), ("code", "kbd"), ("pre", "math"), ("h1",),
    ("h2",), ("h3", "h4", "h5", "h6"), ("p",), ("li", "dd", "dt"), ("table",), ("blockquote",), ("figure",),
    ("nav",), ("header",), ("footer",), ("aside",), ("form",), ("main",), ("article",), ("time",),
)  # fmt: skip
MARK = {tag: 1 << bit for bit, tags in enumerate(MARKED_TAGS) for tag in tags}
HEADING = MARK["h1"] | MARK["h2"] | MARK["h3"]
_BLOCK, _BREAK = 1 << len(MARKED_TAGS), 2 << len(MARKED_TAGS)
_TRAITS = MARK | {tag: MARK.get(tag, 0) | _BLOCK for tag in _BLOCK_TAGS} | {"br": _BREAK}


@dataclass(frozen=True)
class Markup:
    """The elements and the pieces of text under a root, each in document order. A place is an element's number."""

    elements: list[Element]
    places: dict[Node | None, int]
    tag_names: list[str]
    tags: Indexes
    """Each element's index in `tag_names`."""
    parent: Indexes
    first_piece: Indexes
    end_piece: Indexes
    pieces: list[Text]
    texts: list[str]
    piece_parent: Indexes

    def by_tag(self, values: Mapping[str, int]) -> Indexes:
        """For each element, the value of its tag, or 0."""
        return np.array([values.get(name, 0) for name in self.tag_names], np.intp).take(self.tags)

    def with_tag(self, *names: str) -> Indexes:
        """The places of such elements that have text."""
        return np.flatnonzero(self.by_tag(dict.fromkeys(names, 1)) * (self.end_piece - self.first_piece))


@dataclass(frozen=True)
class Outline:
    """Nodes are blocks and groups, in document order; node 0 is the page. Wrappers of the same text are one node."""

    markup: Markup
    parent: Indexes
    end: Indexes
    """The node after each node's last descendant."""
    blocks: Indexes
    """The node of each block."""
    block_starts: Indexes
    """The first piece of each block, and then the number of pieces."""
    piece_block: Indexes
    piece_marks: Indexes
    holders: Indexes
    """The places of the elements that have text."""
    element_node: Indexes
    """For an element without text, the node of its nearest ancestor with some."""

    @property
    def block_marks(self) -> Indexes:
        return self.piece_marks[self.block_starts[:-1]]

    def text(self, block: int) -> str:
        return "".join(self.markup.texts[self.block_starts[block] : self.block_starts[block + 1]])

    def span(self, place: int) -> tuple[int, int]:
        """The first block of an element, and the block after its last. They are equal if it has no text."""
        first, end = self.markup.first_piece[place], self.markup.end_piece[place]
        return (int(self.piece_block[first]), int(self.piece_block[end - 1]) + 1) if first < end else (0, 0)


def read_outline(root: Element) -> Outline | None:
    """None if there is no text."""
    markup = _scan(root)
    if not markup.pieces:
        return None
    piece_marks, opens_block = _cut_into_blocks(markup)
    piece_block = opens_block.cumsum() - 1
    count = int(piece_block[-1]) + 1
    has_text = markup.end_piece > markup.first_piece
    holders = np.flatnonzero(has_text)
    first, last = piece_block[markup.first_piece[holders]], piece_block[markup.end_piece[holders] - 1]
    last[0] = count  # The page is a node of its own even when it is one block.

    # Sorted by first block and then by falling size, spans of blocks are in document order.
    singles = np.arange(count) * count + count
    keys, nodes = np.unique(np.concatenate([singles, first * (count + 1) + count - last]), return_inverse=True)
    end = np.searchsorted(keys // (count + 1), count - keys % (count + 1), "right")
    element_node = np.zeros(len(has_text), np.intp)
    element_node[holders] = nodes[count:]
    return Outline(
        markup=markup,
        parent=_parents(end.tolist()),
        end=end,
        blocks=nodes[:count],
        block_starts=np.append(np.flatnonzero(opens_block), len(piece_block)),
        piece_block=piece_block,
        piece_marks=piece_marks,
        holders=holders,
        element_node=element_node[nearest_marked(has_text, markup.parent)],
    )


def _scan(root: Element) -> Markup:
    """The one pass over the page that is made in Python."""
    elements, first_piece = [root], [0]
    pieces: list[Text] = []
    texts: list[str] = []
    count = 0
    for node in root.descendants:
        if type(node) is Element:
            elements.append(node)
            first_piece.append(count)
        elif type(node) is Text and (text := node.data) and not text.isspace():
            pieces.append(node)
            texts.append(text)
            count += 1
    places: dict[Node | None, int] = dict(zip(elements, range(len(elements)), strict=True))
    parent_of = attrgetter("parent")
    parents = [0, *map(places.__getitem__, map(parent_of, elements[1:]))]
    piece_parent = np.fromiter(map(places.__getitem__, map(parent_of, pieces)), np.intp, count)
    sizes = np.bincount(piece_parent, minlength=len(elements)).tolist()
    for place in range(len(elements) - 1, 0, -1):
        sizes[parents[place]] += sizes[place]
    names, tags = numbered(map(attrgetter("tag"), elements))
    parent, first, size = (np.fromiter(values, np.intp, len(elements)) for values in (parents, first_piece, sizes))
    return Markup(elements, places, names, tags, parent, first, first + size, pieces, texts, piece_parent)


def _cut_into_blocks(markup: Markup) -> tuple[Indexes, Indexes]:
    """Each piece's marks, and whether it opens a block: it is in another block element, or after an empty line."""
    traits = markup.by_tag(_TRAITS)
    marks, above = traits, markup.parent
    while above.any():
        marks, above = marks | marks[above], above[above]
    can_cut = marks[markup.parent] & MARK["pre"] == 0
    owner = nearest_marked((traits & _BLOCK > 0) & can_cut, markup.parent)[markup.piece_parent]
    line_breaks = np.bincount(markup.first_piece[(traits == _BREAK) & can_cut], minlength=len(owner))
    opens_block = line_breaks[: len(owner)] > 1
    opens_block[1:] |= owner[1:] != owner[:-1]
    opens_block[0] = True
    return marks[markup.piece_parent], opens_block.astype(np.intp)


def _parents(ends: list[int]) -> Indexes:
    parents = [0] * len(ends)
    for node in range(1, len(ends)):
        parent = node - 1
        while ends[parent] <= node:
            parent = parents[parent]
        parents[node] = parent
    return np.array(parents)
