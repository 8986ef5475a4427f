"""Reading order: cuts a page into columns of text."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from markfetch_extractors.documents.pdf.model import BULLETS, MARKER, Line, Span, is_right_to_left, lines_of

_MOST_DEPTH = 12


def in_order(spans: list[Span], depth: int = 0) -> Iterator[list[Line]]:
    """The lines of each region that is read from top to bottom."""
    cut = _best_cut(spans) if depth < _MOST_DEPTH and len(spans) > 3 else None
    if cut is None:
        if spans:
            yield lines_of(spans)
        return
    for part in cut:
        yield from in_order(part, depth + 1)


def _best_cut(spans: list[Span]) -> list[list[Span]] | None:
    """What is above a gutter, on its two sides, and below it."""
    margin = min([span.left for span in spans])
    starts: Counter[int] = Counter()
    for span in spans:
        if span.left > margin + 50:
            starts[int(span.left)] += (
                3 if span.table else len(span.words) > 2 or len(span.text) > 12 or span.text[0] in BULLETS
            )
    edges = [edge for edge, _ in starts.most_common(6) if starts[edge] + starts[edge + 1] + starts[edge - 1] > 1]
    if not edges:
        return None
    ordered = sorted(spans, key=lambda span: span.middle)
    best, best_score = None, 0.0
    # A column's first lines may be indented, or hang: the gutter is then further left.
    for x in sorted({edge - back for edge in edges for back in (3, 18)}):
        for run in _clear_runs(ordered, x):
            left, right = [span for span in run if span.left < x], [span for span in run if span.left >= x]
            if left and right and len(run) > best_score and (score := _score(left, right)) > best_score:
                best, best_score = (left, right), score
    if best is None:
        return None
    left, right = best
    inside = {*left, *right}
    top = min(left[0].middle, right[0].middle)
    above = [span for span in ordered if span not in inside and span.middle <= top]
    below = [span for span in ordered if span not in inside and span.middle > top]
    if below:  # A heading for what follows may be too short to cross the gutter.
        end = max(span.bottom for span in right)
        for index, (before, span) in enumerate(pairwise(left), 1):
            if span.top > end and span.top - before.bottom > span.size and len(left) - index < 4:
                left, below = left[:index], left[index:] + below
                break
    sides = [right, left] if is_right_to_left("".join(span.text for span in right[:20])) else [left, right]
    return [above, *sides, below]


def _clear_runs(ordered: list[Span], x: float) -> Iterator[list[Span]]:
    """The stretches of the page in which nothing crosses `x`."""
    run: list[Span] = []
    blocked_to = -1e9
    for span in ordered:
        if span.left < x < span.right:
            while run and run[-1].middle > span.top:
                run.pop()
            if len(run) > 3:
                yield run
            run, blocked_to = [], max(blocked_to, span.bottom)
        elif span.middle > blocked_to:
            run.append(span)
    if len(run) > 3:
        yield run


def _score(left: list[Span], right: list[Span]) -> float:
    """How many spans the gutter parts, if its sides are texts of their own and not the cells of shared rows."""
    gutter = min([span.left for span in right]) - max([span.right for span in left])
    if gutter < 5:
        return 0
    (left_lines, left_prose, left_width), (right_lines, right_prose, right_width) = _survey(left), _survey(right)
    if min(left_width, right_width) < 45:
        return 0
    heights = {round(line.middle) for line in left_lines}
    level = sum(not heights.isdisjoint(range(round(line.middle) - 1, round(line.middle) + 2)) for line in right_lines)
    fewer = min(len(left_lines), len(right_lines))
    tables = any(span.table for span in left), any(span.table for span in right)
    balanced = min(left_width, right_width) > 0.4 * max(left_width, right_width)
    flowing = [
        prose > 1 and 4 * prose >= len(lines) for prose, lines in ((left_prose, left_lines), (right_prose, right_lines))
    ]
    if (
        (all(flowing) and balanced and left_prose + right_prose > 4)
        or (min(left_prose, right_prose) > 5 and balanced)
        or (_is_list(left_lines) and _is_list(right_lines))
        or (any(tables) and (all(tables) or max(left_prose, right_prose) > 2))
        or (any(flowing) and fewer > 3 and level < 0.5 * fewer and _is_plain(left_lines) and _is_plain(right_lines))
        or (flowing[0] and left_prose > 7 and len(right_lines) < 0.5 * len(left_lines) and right_prose > 0)
    ):
        return len(left) + len(right) + min(gutter, 30) / 100 - 1
    return 0


def _is_list(lines: list[Line]) -> bool:
    return sum(not line.main.table and MARKER.match(line.text) is not None for line in lines) > max(1, len(lines) / 2)


def _is_plain(lines: list[Line]) -> bool:
    return 3 * sum(len(line.spans) > 2 for line in lines) < len(lines)


def _survey(spans: list[Span]) -> tuple[list[Line], int, float]:
    """A side's lines, how many of them are running text or items of a list, and its width."""
    lines = lines_of(spans)
    width = max([line.right for line in lines]) - min([line.left for line in lines])
    prose = 0
    for line in lines:
        if line.main.table:
            continue
        first = line.spans[0]
        for span in line.spans[1:]:
            if span.left - first.right > 1.5 * line.size:
                break
            first = span
        length = first.right - line.left
        # Where the side has columns of its own, its first is measured.
        wide = length > 0.7 * width or length > 14 * line.size
        marked = MARKER.match(line.text) is not None
        prose += marked or (wide and length > 8 * line.size)
    return lines, prose, width
