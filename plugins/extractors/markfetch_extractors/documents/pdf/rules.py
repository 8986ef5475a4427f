"""Finds the straight lines that a reader sees among a page's drawing commands."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from markfetch_extractors.documents.pdf.model import Box, Page, Rule

_THIN = 3.2
_MOST_RULES = 600
"""In one direction. More are a map or a drawing, and comparing them in pairs would take long."""


def add_graphics(page: Page, graphics: Any, turn: Callable[..., tuple[float, float, float, float]] | None) -> list[Box]:
    """Gives the page its rules and drawings, and returns the dots that may be bullets."""
    drawn: tuple[list[Rule], list[Rule]] = ([], [])
    edges: tuple[set[Rule], set[Rule]] = (set(), set())
    dots = []
    for shape in graphics.shapes:
        bounds = shape.bbox
        left, top, width, height = bounds.x, bounds.y, bounds.width, bounds.height
        right, bottom = left + width, top + height
        if turn:
            left, top, right, bottom = turn(left, top, right, bottom)
            width, height = right - left, bottom - top
        if 2 < width < 7 and abs(width - height) < 0.3 and (shape.has_curve or width > _THIN):
            dots.append(Box(left, top, right, bottom))
        elif shape.has_curve:
            page.drawings.append(Box(left, top, right, bottom))
        elif height <= _THIN < width:
            drawn[0].append(Rule((top + bottom) / 2, left, right))
        elif width <= _THIN < height:
            drawn[1].append(Rule((left + right) / 2, top, bottom))
        elif shape.fill and width > _THIN:
            page.fills.append(Box(left, top, right, bottom))
    for line in graphics.lines:
        left, top, right, bottom = line.x1, line.y1, line.x2, line.y2
        if turn:
            left, top, right, bottom = turn(left, top, right, bottom)
        down = abs(right - left) < abs(bottom - top)
        at, start, end = (left, top, bottom) if down else (top, left, right)
        if abs(end - start) > _THIN:
            rule = Rule(at, start, end) if start < end else Rule(at, end, start)
            if line.stroke:
                drawn[down].append(rule)
            else:
                edges[down].add(rule)
    across, down_rules = (_merged(drawn[side] + _slivers(edges[side])) for side in (0, 1))
    if len(across) <= _MOST_RULES >= len(down_rules):
        page.across, page.down = across, down_rules
    return dots


def stripes(page: Page) -> list[Rule]:
    """The edges of shaded rows, which stand in for rules."""
    rows = [fill for fill in page.fills if fill.bottom - fill.top < 100]
    found = _merged([Rule(y, fill.left, fill.right) for fill in rows for y in (fill.top, fill.bottom)])
    return found if 3 < len(found) <= _MOST_RULES else []


def _slivers(edges: set[Rule]) -> list[Rule]:
    """Two edges of filled areas that run close together: a thin bar, or the gap between two shaded cells."""
    ordered = sorted(edges, key=lambda edge: (round(edge.start), round(edge.end), edge.at))
    return [
        Rule((one.at + other.at) / 2, one.start, one.end)
        for one, other in pairwise(ordered)
        if 0.2 < other.at - one.at <= _THIN and abs(one.start - other.start) < 1 > abs(one.end - other.end)
    ]


def _merged(rules: list[Rule]) -> list[Rule]:
    """Pieces of one line, and the two halves of a double line, become one rule. The result is in order."""
    bands: list[list[Rule]] = []
    for rule in sorted(rules):
        if bands and rule.at - bands[-1][0].at <= 3:
            bands[-1].append(rule)
        else:
            bands.append([rule])
    merged = []
    for band in bands:
        at = (band[0].at + band[-1].at) / 2
        (start, end), *rest = sorted([rule[1:] for rule in band])
        for piece_start, piece_end in rest:
            if piece_start > end + 3.5:
                merged.append(Rule(at, start, end))
                start = piece_start
            end = max(end, piece_end)
        merged.append(Rule(at, start, end))
    return merged
