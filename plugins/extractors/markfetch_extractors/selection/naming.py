"""What a page's authors called its parts: tags, classes, ids, roles and link targets."""

from dataclasses import dataclass
from itertools import repeat, starmap

import numpy as np
from turbohtml import Element

from markfetch_extractors.selection.arrays import Bags, Indexes, numbered
from markfetch_extractors.selection.outline import Outline
from markfetch_extractors.selection.tokens import name_tokens

_ATTRIBUTES = ("id", "role", "itemprop", "aria-label", "data-testid")
# Names are cut at digits, which would make all headings alike.
_SPELLING = {f"h{rank}": f"h{letter}" for rank, letter in enumerate("uvwxyz", 1)}


@dataclass(frozen=True)
class Naming:
    names: Bags
    """The tokens of each distinct name. Many elements share one."""
    uses: Bags
    """For node n, bag 2n has the names of the elements that hold all of it, and bag 2n + 1 those of its parts."""
    shapes: Indexes
    """Equal for nodes whose outermost elements have the same tag and first class. Positive if there is a class."""


def _shape(tag: str, classes: str | None) -> int:
    return abs(hash((tag, classes.partition(" ")[0].rstrip("0123456789")))) >> 1 if classes else -(abs(hash(tag)) >> 1)


def read_naming(outline: Outline, page_name: str) -> Naming:
    markup, holders, count = outline.markup, outline.holders, len(outline.parent)
    elements, places = markup.elements, markup.places
    class_lists = map(Element.attr, map(elements.__getitem__, holders.tolist()), repeat("class"))
    tags = map(markup.tag_names.__getitem__, markup.tags[holders].tolist())
    known, name_of = numbered(zip(tags, class_lists, strict=True))
    # The x keeps tags apart from classes of the same name.
    names = [f"x{_SPELLING.get(tag, tag)} {(classes or '')[:120]}" for tag, classes in known]
    shape_of = np.fromiter(starmap(_shape, known), np.intp, len(known))

    pieces = np.zeros(count, np.intp)
    pieces[outline.blocks] = outline.block_starts[1:] - outline.block_starts[:-1]
    size = markup.end_piece - markup.first_piece
    bag = 2 * outline.element_node + (size < pieces[outline.element_node])
    is_whole = bag[holders] % 2 == 0
    shapes = np.zeros(count, np.intp)
    shapes[outline.element_node[holders[is_whole]][::-1]] = shape_of[name_of][is_whole][::-1]

    named: list[int] = []
    for attribute in _ATTRIBUTES:
        found = elements[0].select(f"[{attribute}]")
        named += [places[element] for element in found]
        names += [(element.attr(attribute) or "")[:50] for element in found]
    links = markup.with_tag("a").tolist()
    targets = [elements[link].attr("href") or "#" for link in links]
    names += ["xfragment" if target[0] == "#" else target[:50] for target in targets]
    others = np.array(named + links, np.intp)
    bags = bag[others]
    bags[len(named) :] |= 1
    has_text = size[others] > 0

    names.append(page_name)
    uses = np.concatenate([name_of, len(known) + np.flatnonzero(has_text), [len(names) - 1]])
    pairs = np.sort(np.concatenate([bag[holders], bags[has_text], [1]]) * len(names) + uses)
    pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
    tokens = name_tokens(names)
    return Naming(
        Bags(tokens.hashes, tokens.counts),
        Bags(pairs % len(names), np.bincount(pairs // len(names), minlength=2 * count)),
        shapes,
    )
