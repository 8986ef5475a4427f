"""Scores Markdown against a document's expected text, headings and tables.

Both sides are rendered as CommonMark with tables, and compared as words: NFKC, case-folded, letters and digits only.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import lxml.html
from markdown_it import MarkdownIt
from rapidfuzz.distance import Indel

T = TypeVar("T", bound=Hashable)

Cell = tuple[int, int, int, int, str]
"""First row, first column, last row, last column, text."""
Relations = Counter[tuple[str, str, int]]

_RENDERER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def key(text: str) -> str:
    return "".join(words(text))


@dataclass(frozen=True)
class Reading:
    words: list[str]
    headings: Counter[str]
    relations: Relations


def read(markdown: str) -> Reading:
    html = _RENDERER.render(re.sub(r"\[\^[^\]\s]+\]:?", " ", markdown))
    html = re.sub(r"(?=<br|</t[dh]>)|[\0-\x08\x0b-\x1f\ufffe\uffff]", " ", html)
    root = lxml.html.fromstring(f"<div>{html}</div>")
    headings = (key(each.text_content()) for each in root.iter("h1", "h2", "h3", "h4", "h5", "h6"))
    tables = (
        [(y, x, y, x, cell.text_content()) for y, row in enumerate(table.iter("tr")) for x, cell in enumerate(row)]
        for table in root.iter("table")
    )
    return Reading(words(root.text_content()), Counter(filter(None, headings)), relations(tables))


def relations(tables: Iterable[Sequence[Cell]]) -> Relations:
    """Each cell with the next that has text, to its right and below it: the adjacency measure of ICDAR 2013."""
    found: Relations = Counter()
    for cells in tables:
        keys = [key(cell[4]) for cell in cells]
        lines: dict[tuple[int, int], dict[int, int]] = {}
        for index, (top, left, bottom, right, _) in enumerate(cells):
            for y in range(top, bottom + 1) if keys[index] else ():
                for x in range(left, right + 1):
                    lines.setdefault((0, y), {})[x] = lines.setdefault((1, x), {})[y] = index
        pairs = {
            (first, second, direction)
            for (direction, _), line in lines.items()
            for first, second in pairwise(line[place] for place in sorted(line))
            if first != second
        }
        found.update((keys[first], keys[second], direction) for first, second, direction in pairs)
    return found


def f1(expected: Counter[T], found: Counter[T]) -> float:
    return 2 * (expected & found).total() / (expected.total() + found.total())


def recall(expected: Sequence[str], found: Sequence[str]) -> float:
    return (Counter(expected) & Counter(found)).total() / len(expected)


def order(expected: Sequence[str], found: Sequence[str]) -> float:
    """Twice the longest common subsequence over the two lengths."""
    return float(Indel.normalized_similarity(expected, found))
