"""Decides which lines of a table make one row."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from markfetch_extractors.documents.pdf.model import join_lines

_VALUE = re.compile(
    r"[-+<>≤≥±~(\[$€£¥ ]*[.,]*\d[\d.,%)\]*†‡ €⁰¹²³⁴-⁹]*[a-zA-Z]?|[-*†‡#.…]{1,3}|[nN]\.?/?[aA]\.?|\([A-Z]+\)"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_UNFINISHED = re.compile(r"(?:[,/&-]|\b(?:and|or|of|the|for|in|to|with|by|on|a))$")


class Strip(NamedTuple):
    """One line of text, divided among the columns."""

    middle: float
    size: float
    cells: list[str]


def is_value(text: str) -> bool:
    """A number, or a sign that stands for one."""
    return bool(_VALUE.fullmatch(text))


def is_figure(text: str) -> bool:
    """A value that a header would not hold, as it might a year."""
    return is_value(text) and not _YEAR.fullmatch(text)


def merged(strips: Sequence[Strip]) -> list[str]:
    if len(strips) == 1:
        return strips[0].cells
    return [join_lines(column) for column in zip(*(strip.cells for strip in strips), strict=True)]


def holds_many_rows(strips: Sequence[Strip]) -> bool:
    """Whether the lines between two rules are rows of their own, not one row's wrapped text."""
    full = [strip.cells for strip in strips if sum(map(bool, strip.cells)) > 1]
    with_values = [cells for cells in full if any(map(is_value, cells[1:]))]
    labelled = [cells for cells in with_values if cells[0] and not cells[0][0].islower()]
    return len(labelled) > 1 or (len(with_values) > 2 and 2 * len(with_values) > len(full))


def spaced_groups(strips: Sequence[Strip]) -> list[list[Strip]]:
    """The lines, parted wherever every column has more space than there is between the lines of one cell."""
    links = []
    for column in zip(*(strip.cells for strip in strips), strict=True):
        filled = [index for index, text in enumerate(column) if text]
        links += [(strips[after].middle - strips[before].middle, before, after) for before, after in pairwise(filled)]
    size = strips[0].size
    pitch = min((step for step, _, _ in links if step > 0.9 * size), default=0)
    tight = 1.1 * pitch if pitch < 1.45 * size else 0
    bound = {index for step, before, after in links if step < tight for index in range(before, after)}
    groups = [[strips[0]]]
    for index, (before, strip) in enumerate(pairwise(strips)):
        if index in bound or strip.middle - before.middle < max(tight, 0.85 * size):
            groups[-1].append(strip)
        else:
            groups.append([strip])
    return groups


def is_list(strips: Sequence[Strip]) -> bool:
    """Lines that each fill every column, with none running on from the last."""
    return len(strips) > 2 and all(all(strip.cells) and not strip.cells[0][0].islower() for strip in strips)


def rows_of(strips: Sequence[Strip]) -> list[list[str]]:
    """For lines with no rules between them: by the space between rows if there is any, and otherwise by their sense."""
    groups = spaced_groups(strips)
    if len(groups) > 1 and not any(_has_stacked_values(group) or is_list(group) for group in groups):
        rows = [merged(group) for group in groups]
        # Text that is double-spaced throughout has lines without a label that belong to the row above.
        if any(len(group) > 1 for group in groups) or all(row[0] for row in rows):
            return rows
    steps = [after.middle - before.middle for before, after in pairwise(strips)]
    loose = sorted(steps)[len(steps) * 4 // 5] if steps else 0
    groups = [[strips[0]]]
    for strip, step in zip(strips[1:], steps, strict=True):
        if _continues(groups[-1], strip, step, tight=step < 0.85 * loose):
            groups[-1].append(strip)
        else:
            groups.append([strip])
    return [merged(group) for group in groups]


def _has_stacked_values(strips: Sequence[Strip]) -> bool:
    columns = zip(*(strip.cells for strip in strips), strict=True)
    return len(strips) > 1 and any(sum(map(is_value, column)) > 1 for column in columns)


def _continues(group: list[Strip], strip: Strip, step: float, tight: bool) -> bool:
    row = merged(group[-3:]) if len(group) < 4 else merged([group[0], group[-1]])
    shared = [(above, cell) for above, cell in zip(row, strip.cells, strict=True) if above and cell]
    if step < 0.85 * strip.size and not shared:  # Set midway beside a cell of two lines.
        return True
    if step > 1.7 * strip.size or any(is_value(above) and is_value(cell) for above, cell in shared):
        return False
    label, has_rest, had_rest = strip.cells[0], any(strip.cells[1:]), any(row[1:])
    if not label:
        return not any(is_value(cell) for _, cell in shared) and (bool(shared) or tight or not had_rest)
    if not row[0]:
        return tight and not shared
    runs_on = (label[0].islower() and not row[0][0].islower()) or label[0] == "(" or bool(_UNFINISHED.search(row[0]))
    if has_rest and had_rest:
        wraps = all(cell[0].islower() or _UNFINISHED.search(above) for above, cell in shared)
        return (tight or (runs_on and wraps)) and not any(map(is_value, strip.cells))
    return runs_on or (tight and (had_rest or step < 1.15 * strip.size) and not row[0].endswith(":"))
