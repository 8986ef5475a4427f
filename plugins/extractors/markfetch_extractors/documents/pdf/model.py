"""Things on a page. Units are points, from the top left corner."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

BREAK = "\x04"
"""Stands for a hyphen at the end of a line, until the whole text shows whether it belongs to the word."""
LINK_START, LINK_TARGET, LINK_END = "\x01", "\x02", "\x03"

BULLETS = "•◦▪▫‣⁃●○■□◆◇►▸➢➤✓✔∙·\uf0a7\uf0b7\uf0d8\uf0fc\uf076\uf06e\uf0a8"
MARKER = re.compile(
    rf"(?:(?P<bullet>[{BULLETS}]\s*|[-o]\s+)|\*+\s+|(?P<number>\d{{1,3}})[.)]\s+|\(?(?:[a-z]|[ivx]+|\d\d?)\)\s+|[a-z]\.\s+|\[\d+\]\s+)(?=\S)"
)
CAPTION = re.compile(
    r"(?:table|tabelle|tableau|tabla|fig(?:ure|ura|\.)|abbildung|exhibit|chart)\s+[A-Z]{0,2}[-.]?[\dIVX]|(?:sources?|notes?)\s*[:.]",
    re.I,
)

LEADER = re.compile(r"(?: ?[.·]){4,}|…{2,}\.*")
"""Dots that lead the eye to a number."""
SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")

_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEADER_AND_PAGE = re.compile(r"(?:(?: ?[.·]){4}|……) ?(?:\d{1,4}|[ivx]+)$")
_LEFT = attrgetter("left")

Kind = Literal["paragraph", "heading", "item", "code", "table", "entry"]
"""An entry is a line of a table of contents."""
Column = list[float]
"""A table column's left and right."""
Word = tuple[float, float, str]
"""Left, right, text."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, span: Span) -> bool:
        return self.top <= span.middle <= self.bottom and self.left <= (span.left + span.right) / 2 <= self.right


class Rule(NamedTuple):
    """A horizontal line at y = `at`, or a vertical one at x = `at`."""

    at: float
    start: float
    end: float


@dataclass(slots=True, eq=False)
class Span:
    """Words on one line with no wide gap between them, or a whole table."""

    left: float
    right: float
    middle: float
    size: float
    text: str
    words: list[Word]
    bold: bool = False
    mono: bool = False
    table: Table | None = None

    @property
    def top(self) -> float:
        return self.table.box.top if self.table else self.middle - self.size / 2

    @property
    def bottom(self) -> float:
        return self.table.box.bottom if self.table else self.middle + self.size / 2

    def part(self, words: list[Word]) -> Span:
        text = " ".join([word[2] for word in words])
        return Span(words[0][0], words[-1][1], self.middle, self.size, text, words, self.bold, self.mono)


@dataclass(slots=True, eq=False)
class Table:
    box: Box
    rows: list[list[str]]
    sources: set[Span]
    """The spans that it was read from."""

    def as_span(self) -> Span:
        return Span(self.box.left, self.box.right, self.box.top, 0, "", [], table=self)


class Line:
    """Spans at one height, from left to right. It takes its style from the longest."""

    __slots__ = ("left", "main", "middle", "right", "size", "spans")

    def __init__(self, spans: list[Span]) -> None:
        self.spans = spans
        self.main = spans[0]
        self.right = self.main.right
        if len(spans) > 1:
            spans.sort(key=_LEFT)
            self.main = max(spans, key=lambda span: span.right - span.left)
            self.right = max([span.right for span in spans])
        self.left, self.middle, self.size = spans[0].left, self.main.middle, self.main.size

    @property
    def text(self) -> str:
        return join_spans(self.spans)


@dataclass(slots=True)
class Page:
    number: int
    height: float
    spans: list[Span]
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    drawings: list[Box] = field(default_factory=list)
    """Curves, which charts have and tables do not."""
    fills: list[Box] = field(default_factory=list)
    """Shaded cells, or the bars of a chart."""
    turned: list[list[Span]] = field(default_factory=list)
    """Text in other directions than the page's own, each turned upright."""
    hidden: int = 0
    """Characters left out because no reader could see them."""


@dataclass(slots=True)
class Block:
    kind: Kind
    text: str = ""
    size: float = 0
    bold: bool = False
    left: float = 0
    mono: bool = False
    line_count: int = 1
    level: int = 0
    rows: Sequence[Sequence[str]] = ()


def lines_of(spans: Iterable[Span]) -> list[Line]:
    groups: list[list[Span]] = []
    anchor = None
    for span in sorted(spans, key=attrgetter("middle")):
        if anchor and span.size and anchor.size and span.middle - anchor.middle < 0.5 * max(span.size, anchor.size):
            groups[-1].append(span)
            if span.size > 1.1 * anchor.size and len(span.text) > 1:  # The line began with a superscript.
                anchor = span
        else:
            groups.append([span])
            anchor = span
    return [Line(group) for group in groups]


def is_contents_entry(text: str) -> bool:
    return bool(_LEADER_AND_PAGE.search(text[-20:]))


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 3 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)


def join_spans(spans: Sequence[Span]) -> str:
    """The text of one line's spans, which are given from left to right."""
    if len(spans) == 1:
        return spans[0].text
    if any(span.right < before.right - 1 for before, span in pairwise(spans)):
        # One lies inside another, as a restored character does in the gap that it left.
        words = sorted(((word, span) for span in spans for word in span.words), key=lambda pair: pair[0][0])
        spans = [span.part([word]) for word, span in words]
    parts = [spans[0].text]
    for before, span in pairwise(spans):
        gap, raised = span.left - before.right, before.middle - span.middle > 0.15 * before.size
        if raised and gap < 0.3 * before.size and span.size < 0.85 * before.size and span.text.lstrip("-").isdecimal():
            parts.append(span.text.translate(SUPERSCRIPTS))
        else:
            unspaced = before.text[-1] > "\u2fff" and _UNSPACED.match(span.text)
            parts += ["" if gap < (0.45 if unspaced else 0.12) * max(span.size, before.size) else " ", span.text]
    text = "".join(parts)
    return "".join(reversed(parts)) if is_right_to_left(text) else text


def join_lines(lines: Iterable[str]) -> str:
    parts: list[str] = []
    for line in filter(None, lines):
        if parts:
            last = parts[-1]
            if last[-1] in "-\xad" and len(last) > 1 and last[-2] != " ":
                if last[-1] == "\xad" or (last[-2].isalpha() and line[0].isalpha()):
                    parts[-1] = last[:-1] + (BREAK if last[-1] == "-" else "")
            elif not _runs_on(last, line):
                parts.append(" ")
        parts.append(line)
    return "".join(parts)


def _runs_on(before: str, after: str) -> bool:
    """Whether a line was broken where there is no space: in Chinese or Japanese, or inside an address."""
    if before[-1] > "\u2fff":
        return bool(_UNSPACED.match(before[-1]) and _UNSPACED.match(after))
    if before[-1] in "/._=?&" and "://" in (address := before.rpartition(" ")[2]) and LINK_END not in address:
        return bool(re.match(r"[a-z\d%][\w%-]*[/.=_-]\w", after))
    return False
