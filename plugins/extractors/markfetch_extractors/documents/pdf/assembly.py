"""Builds a table from lines of text, by the white space between their columns."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, pairwise

from markfetch_extractors.documents.pdf.cells import Strip, holds_many_rows, is_list, is_value, merged, rows_of
from markfetch_extractors.documents.pdf.charts import is_chart
from markfetch_extractors.documents.pdf.headers import header_length, header_rows
from markfetch_extractors.documents.pdf.model import Box, Column, Line, Page, Rule, Span, Table
from markfetch_extractors.documents.pdf.phrases import TYPED_RULE, phrases, values_apart


def build(lines: Sequence[Line], box: Box, page: Page, framed: bool) -> Table | None:
    """`framed` is whether rules already suggest a table."""
    rules = [
        rule
        for rule in page.across
        if box.top + 2 < rule.at < box.bottom - 2 and rule.start < box.right and rule.end > box.left
    ]
    rows = []
    for line in lines:
        if all(TYPED_RULE.fullmatch(span.text) for span in line.spans):
            rules += [Rule(line.middle, span.left, span.right) for span in line.spans]
        elif cells := [part for phrase in phrases(line) for part in values_apart(phrase)]:
            rows.append((line, cells))
    columns = _columns([cells for _, cells in rows])
    if len(columns) < 2 or len(rows) < 2:
        return None
    placed = [_place(cells, columns) for _, cells in rows]
    strips = [Strip(line.middle, line.size, texts) for (line, _), (texts, _) in zip(rows, placed, strict=True)]
    if not _is_convincing(strips, [reach for _, reach in placed], framed, lines) or is_chart(
        box, page, [strip.cells for strip in strips]
    ):
        return None
    full = sorted(rule.at for rule in rules if rule.end - rule.start > 0.6 * (box.right - box.left))
    bands = [list(band) for _, band in groupby(strips, lambda strip: bisect_left(full, strip.middle))]
    head = header_length(bands, strips)
    table = header_rows(
        strips[:head], [cells for _, cells in rows[:head]], [reach for _, reach in placed], columns, rules
    )
    bands = [list(band) for _, band in groupby(strips[head:], lambda strip: bisect_left(full, strip.middle))]
    # With a rule under every row, only numbers can show that a band holds more than one.
    each_ruled = len(bands) > 2 or (len(bands) == 2 and framed)
    for band in bands:
        whole = (each_ruled and not holds_many_rows(band) and not is_list(band)) or len(band) == 1
        table += [merged(band)] if whole else rows_of(band)
    return Table(box, table, {span for line in lines for span in line.spans}) if len(table) > 1 else None


def _columns(rows: list[list[Span]]) -> list[Column]:
    """The fullest rows lay the columns down; the others widen them, unless they reach across two."""
    columns: list[Column] = []
    for cells in sorted(rows, key=lambda cells: (-len(cells), sum(cell.right - cell.left for cell in cells))):
        for cell in cells:
            touched = [column for column in columns if column[0] < cell.right and cell.left < column[1]]
            if len(touched) == 1:
                touched[0][:] = min(touched[0][0], cell.left), max(touched[0][1], cell.right)
            elif not touched and len(cells) > 1:
                columns.append([cell.left, cell.right])
    columns.sort()
    index = 0
    while index + 1 < len(columns):
        (left, gap_start), (gap_end, right) = columns[index : index + 2]
        apart = across = 0
        for cells in rows:
            near = [cell for cell in cells if cell.right > left and cell.left < right]
            if any(cell.left < gap_start and cell.right > gap_end for cell in near):
                across += len(cells) > 1 and len(near) == 1 and len(_cut(near[0], gap_start, gap_end)) == 1
            elif near:
                apart += near[0].left < gap_start and near[-1].right > gap_end
        # Never side by side, they are one column whose header is aligned differently; mostly bridged, a wide space.
        untitled = across and not any(
            cell.right > gap_end and cell.left < right for cells in rows[:1] for cell in cells
        )
        if not apart or across > 2 * apart or (across >= apart and apart == 1) or (untitled and 3 * across >= apart):
            columns[index : index + 2] = [[left, right]]
        else:
            index += 1
    return columns


def _cut(cell: Span, gap_start: float, gap_end: float) -> list[Span]:
    """Two cells, if an uncommonly wide space of this one lies in the gap between two columns."""
    for index, (before, after) in enumerate(pairwise(cell.words), 1):
        wide = after[0] - before[1] > (0.7 if cell.mono else 0.42) * cell.size
        if wide and before[1] < gap_end + 1 and after[0] > gap_start - 1:
            return [cell.part(cell.words[:index]), cell.part(cell.words[index:])]
    return [cell]


def _place(cells: list[Span], columns: list[Column]) -> tuple[list[str], dict[int, int]]:
    """Each column's text, and for text that reaches across columns, its first and last."""
    texts = [""] * len(columns)
    reach = {}
    waiting = cells[::-1]
    while waiting:
        cell = waiting.pop()
        touched = [index for index, (left, right) in enumerate(columns) if left < cell.right and cell.left < right]
        if len(touched) > 1:
            if len(parts := _cut(cell, columns[touched[0]][1], columns[touched[1]][0])) > 1:
                waiting += parts[::-1]
                continue
            reach[touched[0]] = touched[-1]
        elif not touched:
            distances = [max(left - cell.right, cell.left - right) for left, right in columns]
            touched = [distances.index(min(distances))]
        texts[touched[0]] = f"{texts[touched[0]]} {cell.text}".lstrip()
    return texts, reach


def _is_convincing(strips: list[Strip], reaches: list[dict[int, int]], framed: bool, lines: Sequence[Line]) -> bool:
    counts = [sum(map(bool, strip.cells)) for strip in strips]
    parted = [count for count, reach in zip(counts, reaches, strict=True) if count > 1 and not reach]
    if framed:
        return len(parted) > 1
    width = len(strips[0].cells)
    cells = [cell for strip in strips for cell in strip.cells if cell]
    values = sum(map(is_value, cells))
    if all(line.main.mono for line in lines) and 3 * values < len(cells):  # Code, with its comments lined up.
        return False
    if (
        2 * sum(len(cell) < 3 and not cell.isdecimal() for cell in cells) > len(cells)
        or sum("=" in cell and len(cell) < 25 for cell in cells) > len(parted) / 2
    ):
        return False  # A formula.
    enough = len(parted) > 2 or (
        len(parted) == 2 and min(parted) == width > 2 and (lines[0].main.bold or 3 * values > len(cells))
    )
    return enough and sum(parted) > 0.5 * width * len(parted) and 3 * len(parted) > len(strips)
