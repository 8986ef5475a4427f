"""Tells the labels of a chart from the cells of a table."""

from collections import defaultdict
from collections.abc import Sequence

from markfetch_extractors.documents.pdf.cells import is_figure
from markfetch_extractors.documents.pdf.model import Box, Page


def is_chart(box: Box, page: Page, rows: Sequence[Sequence[str]]) -> bool:
    """Whether these are only the labels around curves or bars."""
    used = sum(map(any, zip(*rows, strict=True)))
    full = sum(len(set(row) - {""}) for row in rows) > 0.7 * used * len(rows)
    if full and not all(is_figure(cell) for cell in rows[0] if cell):
        return False
    near = Box(box.left - 20, box.top - 20, box.right + 20, box.bottom + 20)
    for left, top, right, bottom in page.drawings:
        inside = near.left < left and right < near.right and near.top < top and bottom < near.bottom
        if inside and 20 < bottom - top < 0.95 * (box.bottom - box.top) and right - left > 20:
            return True
    # Bars stand on one line, are equally thick, and differ in length.
    lengths: defaultdict[tuple[str, int, int], set[int]] = defaultdict(set)
    for left, top, right, bottom in page.fills:
        if left < near.right and right > near.left and top < near.bottom and bottom > near.top:
            lengths["upright", round(bottom), round(right - left)].add(round(top))
            lengths["lying", round(left), round(bottom - top)].add(round(right))
    return any(len(each) > 4 for each in lengths.values())
