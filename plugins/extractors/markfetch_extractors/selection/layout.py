"""Where each node of an outline stands among the others."""

import numpy as np

from markfetch_extractors.selection.arrays import Floats, Indexes, running
from markfetch_extractors.selection.outline import HEADING, Outline

# Greater amounts look alike, so that the end of a long page is judged as its middle is.
_DEEP, _FAR, _LARGE = 12, 100, 3000


def families(outline: Outline, shapes: Indexes) -> tuple[Indexes, Indexes]:
    """A number shared by the nodes at one path of shapes, such as the prices of all cards; and each node's depth."""
    known: dict[tuple[int, int], int] = {}
    family, depth = [0], [0]
    paths: list[dict[int, int]] = [{}]
    for parent, shape in zip(outline.parent.tolist()[1:], shapes.tolist()[1:], strict=True):
        above = family[parent]
        if (found := known.get((above, shape))) is None:
            # A reply inside a reply starts the path again, so that all replies are one family.
            found = known[above, shape] = paths[above].get(shape) or len(paths)
            if found == len(paths):
                paths.append(
                    {**paths[above], shape: found} if shape > 0 and len(paths[above]) < _DEEP else paths[above]
                )
        family.append(found)
        depth.append(depth[parent] + 1)
    return np.array(family), np.array(depth)


def neighbours(outline: Outline) -> Indexes:
    """Parent, grandparent, both siblings, the blocks before and after, the last heading, and the first block inside.

    Where there is none, the page stands in.
    """
    parent, end, count = outline.parent, outline.end, len(outline.parent)
    after = np.where(end < end[parent], end, 0)
    before = np.zeros(count, np.intp)
    before[after] = np.arange(count)
    before[0] = 0
    blocks = np.concatenate([[0], outline.blocks, [0]])
    passed = outline.blocks.searchsorted(np.arange(count + 1))
    headings = np.maximum.accumulate(np.append(0, outline.blocks * (outline.block_marks & HEADING > 0)))
    here = passed[:-1]
    return np.array(
        [parent, parent[parent], before, after, blocks[here], blocks[passed[end] + 1], headings[here], blocks[here + 1]]
    ).T


def measures(outline: Outline, words: Floats, family: Indexes, depth: Indexes, headline: int) -> Floats:
    """Sizes, positions and repetition, a column each. `headline` is the node that names the page."""
    parent, end, count = outline.parent, outline.end, len(words)
    nodes, is_block = np.arange(count), words > 0
    words_before, blocks_before = running(words), running(is_block)
    before, size, blocks = (
        words_before[:-1],
        words_before[end] - words_before[:-1],
        blocks_before[end] - blocks_before[:-1],
    )
    total, parent_size = size[0], size[parent]
    _, first, twins, times = np.unique(parent * count + family, True, True, True)
    around = np.flatnonzero((nodes <= headline) & (end > headline))
    common = around[np.minimum(around.searchsorted(nodes, "right"), (-end[around]).searchsorted(-nodes)) - 1]
    members, family_size = np.bincount(family)[family], np.bincount(family, size)[family]
    shares = [
        is_block, size / total, size / parent_size, before / total, (before + size) / total, nodes / count,
        (before - before[parent]) / parent_size, nodes == parent + 1, end == end[parent], first[twins] == nodes,
        family_size / total, np.bincount(twins, size)[twins] / parent_size, nodes < headline, common == nodes,
        size[common] / total,
    ]  # fmt: skip
    amounts = [
        (size, _LARGE), (blocks, _LARGE), (size / blocks, _LARGE), (depth, _DEEP),
        (np.bincount(parent, minlength=count), _FAR), (times[twins], _FAR), (members, _FAR),
        (family_size / members, _FAR), (depth - depth[common], _DEEP), (depth[headline] - depth[common], _DEEP),
        (np.abs(nodes - headline), _FAR),
    ]  # fmt: skip
    capped = np.array([np.minimum(amount, most) for amount, most in amounts], np.float32)
    return np.concatenate([np.array(shares, np.float32), np.log1p(capped) / 3]).T
