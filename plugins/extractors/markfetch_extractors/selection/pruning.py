"""Takes the blocks that were not chosen out of the page."""

import numpy as np
from turbohtml import Element

from markfetch_extractors.selection.arrays import Mask
from markfetch_extractors.selection.outline import Outline

_PICTURE_TAGS = frozenset({"figure", "picture"})
_ITEM_TAGS = frozenset({"li", "dt", "dd", "tr", "tbody", "thead", "tfoot", "caption"})


def prune(outline: Outline, keep: Mask) -> None:
    """`keep` has a value for each block. What has no text, such as a picture, stays if it is amid kept text."""
    markup = outline.markup
    kept_piece = keep[outline.piece_block]
    running = np.concatenate([[0], kept_piece.cumsum()])
    first, end, parent = markup.first_piece, markup.end_piece, markup.parent
    kept, size = running[end] - running[first], end - first
    mixed = (kept > 0) & (kept < size)
    mixed[0] = True

    # The neighbours that count are those within the same parent.
    padded = np.concatenate([kept_piece, [False]])
    kept_before, kept_after = padded[first - 1], padded[end]
    opens, closes = first == first[parent], end == end[parent]
    amid = (kept_before | opens) & (kept_after | closes)
    beside = (kept_before & ~opens | kept_after & ~closes) & (2 * kept[parent] > size[parent])
    unwanted = mixed[parent] & (kept == 0) & ((size > 0) | ~(amid | beside))
    unwanted[0] = False
    divides = (size > 0) & (running[first] > running[first[parent]]) & (running[end] < running[end[parent]])
    for place in np.flatnonzero(unwanted).tolist():
        element = markup.elements[place]
        if element.tag in _PICTURE_TAGS and amid[place] and (picture := element.find("img")) is not None:
            element.clear()
            element.append(picture)
        elif element.tag in ("td", "th"):
            element.clear()  # The other cells must stay in their columns.
        elif divides[place] and element.tag not in _ITEM_TAGS:
            element.replace_with(Element("div"))  # Or the text on its two sides would run together.
        else:
            element.extract()
    for place in np.flatnonzero(~kept_piece & mixed[markup.piece_parent]).tolist():
        markup.pieces[place].data = " "
