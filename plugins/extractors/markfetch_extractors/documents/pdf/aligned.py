"""Finds the tables whose columns are shown by white space alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

from markfetch_extractors.documents.pdf.assembly import build
from markfetch_extractors.documents.pdf.cells import (
    is_value,
)
from markfetch_extractors.documents.pdf.model import (
    CAPTION,
    MARKER,
    Box,
    Line,
    Page,
    Rule,
    Span,
    Table,
    is_contents_entry,
    lines_of,
)
from markfetch_extractors.documents.pdf.phrases import TYPED_RULE, phrases

_LABEL = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?|[A-Z]\.|[IVX]+\.|[*†‡]+|.")


def between_rules(page: Page) -> Iterator[Table]:
    """Tables that have horizontal rules of one width between their rows, or above and below them."""
    stacks: list[list[Rule]] = []
    for rule in page.across:
        if rule.end - rule.start > 60:
            like = (each for each in stacks if abs(each[0].start - rule.start) < 6 > abs(each[0].end - rule.end))
            if stack := next(like, None):
                stack.append(rule)
            else:
                stacks.append([rule])
    for stack in sorted((stack for stack in stacks if len(stack) > 1), key=lambda each: each[0].start - each[0].end):
        left, right = stack[0].start - 4, stack[0].end + 4
        near = [span for span in page.spans if span.right > left + 4 and span.left < right - 4]
        bands = [
            (above.at, below.at, lines_of(span for span in near if above.at < span.middle < below.at))
            for above, below in pairwise(stack)
        ]
        for tabular, run in groupby([(_may_be_rows(*band, left, right), band) for band in bands], itemgetter(0)):
            if tabular and (inside := [band for _, band in run]):
                rows = [line for band in inside for line in band[2]]
                top, bottom = inside[0][0], inside[-1][1]
                if not any(len(line.spans) > 1 for line in rows):
                    continue
                # The outer rules are often left out.
                head = _beyond(top, -1, near, left, right) if top == stack[0].at else []
                foot = _beyond(bottom, 1, near, left, right) if bottom == stack[-1].at and len(inside) > 1 else []
                box = Box(
                    left + 4, head[-1].main.top if head else top, right - 4, foot[-1].main.bottom if foot else bottom
                )
                if table := build(head[::-1] + rows + foot, box, page, framed=True):
                    yield table


def _beyond(edge: float, direction: int, near: list[Span], left: float, right: float) -> list[Line]:
    """The lines of one more row, if there is one just past a table's first or last rule. The nearest comes first."""
    found: list[Line] = []
    for line in lines_of(span for span in near if 0 < direction * (span.middle - edge) < 90)[::direction]:
        if abs(line.middle - edge) > (1.45 if found else 1.7) * line.size or not line.size:
            break
        if (
            line.left < left - 4
            or line.right > right + 12
            or CAPTION.match(line.spans[0].text)
            or _is_prose(line, left, right)
        ):
            break
        found.append(line)
        edge = line.middle
    parted = [index for index, line in enumerate(found) if _is_parted(phrases(line))]
    while parted and len(found) > parted[-1] + 1 and found[-1].left < left + 15:
        found.pop()
    return found if parted else []


def _is_prose(line: Line, left: float, right: float) -> bool:
    return (
        len(line.main.words) > 6
        and line.main.left < left + 4 * line.size
        and line.main.right > left + 0.8 * (right - left)
    )


def _may_be_rows(top: float, bottom: float, lines: list[Line], left: float, right: float) -> bool:
    if not lines:
        return bottom - top < 20
    if any(line.left < left - 4 or line.right > right + 12 or line.main.table for line in lines):
        return False
    if any(CAPTION.match(line.spans[0].text) and len(line.spans) < 3 for line in lines):
        return False
    if max(lines[0].middle - top, bottom - lines[-1].middle) > 3.5 * lines[0].size:
        return False
    # A cell that is centred beside a taller one shares no line with it.
    narrowest = min(line.right for line in lines)
    parted = sum(len(line.spans) > 1 or line.left > narrowest for line in lines)
    prose = sum(_is_prose(line, left, right) for line in lines)
    if not parted:  # The name of a group of rows sits closely between its rules; a heading between tables does not.
        return not prose and bottom - top < (1.3 * len(lines) + 1.1) * lines[0].size and len(lines) < 3
    # Rules above and below two columns of text make no table.
    wordy = sum(all(len(span.words) > 4 for span in line.spans) for line in lines)
    return prose <= parted // 8 and (len(lines) < 8 or 2 * wordy < len(lines))


def among_lines(lines: list[Line], page: Page) -> list[Line]:
    """The lines of one column of text, with each run that is a table replaced by it."""
    cells = [
        phrases(line) if len(line.spans) > 1 and not is_contents_entry(line.text) else [line.main] for line in lines
    ]
    found: list[Line] = []
    index = 0
    while index < len(lines):
        end = _run_end(lines, cells, index) if _is_parted(cells[index]) else index
        if end - index > 1:
            run = lines[index:end]
            box = Box(
                min(line.left for line in run), run[0].main.top, max(line.right for line in run), run[-1].main.bottom
            )
            table = build(run, box, page, framed=False)
            found += [Line([table.as_span()])] if table else run
            index = end
        else:
            found.append(lines[index])
            index += 1
    return found


def _is_parted(cells: Sequence[Span]) -> bool:
    if (
        len(cells) == 2
        and len(cells[0].words) == 1
        and (_LABEL.fullmatch(cells[0].text) or MARKER.match(f"{cells[0].text} x"))
    ):
        return is_value(cells[1].text)
    if len(cells) < 2 or CAPTION.match(cells[0].text):
        return False
    # Justified text has wide gaps too, but not this wide.
    widest = max(after.left - before.right for before, after in pairwise(cells))
    return widest > 1.3 * cells[0].size or sum(is_value(cell.text) for cell in cells) > 1


def _run_end(lines: list[Line], cells: list[list[Span]], start: int) -> int:
    """One past the last line that may belong to the table that begins at `start`."""
    end, last = start + 1, cells[start]
    for index in range(start + 1, len(lines)):
        line, step = lines[index], lines[index].middle - lines[index - 1].middle
        if not cells[index] or TYPED_RULE.fullmatch(line.main.text):
            continue
        if (
            line.main.table
            or step > 3.2 * line.size
            or line.size > 1.3 * last[0].size
            or CAPTION.match(line.spans[0].text)
        ):
            break
        if _is_parted(cells[index]):
            end, last = index + 1, cells[index]
        elif index - end > 4 or (line.left < last[0].right and line.right > last[1].left and len(line.main.words) > 4):
            break
        elif end == index and step < 1.4 * line.size and (line.left > last[0].right or line.text[0].islower()):
            end += 1  # The rest of a wrapped cell.
    return end
