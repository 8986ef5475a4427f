"""A text as passages: pieces small enough to rank, and large enough to read alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from markfetch.reading.paging import Part, first_part
from markfetch.reading.structure import MAX_TITLE, Heading, Span, Structure, shortened

MIN_CHARS = 300
MAX_CHARS = 1400
MAX_BLOCK_CHARS = 2400
MAX_PATH_CHARS = 160
GAP = "[…]"

_BLANK_LINES = re.compile(r"\n[ \t\r]*\n[\r\n]*")
_PAGE_MARKER = re.compile(r"<!-- (?:page|slide) \d{1,6} -->")
_PAGE_MARKER_CHARS = len("<!-- slide 999999 -->\n\n")
_TEXT = re.compile(r"\S")


class Passage(NamedTuple):
    part: Part
    heading: Heading | None
    is_paged: bool = False
    """Its text has page markers, so it is shown with that of its page."""


def passages_of(structure: Structure) -> list[Passage]:
    passages, is_paged = [], bool(_PAGE_MARKER.match(structure.text))
    owners: list[Heading | None] = [None, *structure.headings]
    for heading, following in pairwise([*owners, None]):
        end = following.start if following else len(structure.text)
        # A heading too long for its label is text as well.
        start = 0 if heading is None else heading.body if len(heading.source) <= MAX_TITLE else heading.start
        parts = list(_parts(structure, Span(start, end)))
        if heading and not parts and not (following and following.parent is heading):
            parts = [Part(end, end)]
        passages += [Passage(part, heading, is_paged) for part in parts]
    return passages


def _parts(structure: Structure, span: Span) -> Iterator[Part]:
    text, start = structure.text, span.start
    while _TEXT.search(text, start, span.end):
        limit = min(start + MAX_CHARS, span.end)
        blank = _BLANK_LINES.search(text, start + MIN_CHARS, limit)
        end = blank.end() if blank else limit
        # Code and tables stay whole, and with the words that introduce them.
        block = structure.block_across(end + 1 if blank else end)
        if block and block.start >= start and block.end - start <= MAX_BLOCK_CHARS:
            part = Part(start, block.end)
        elif (blank or end == span.end) and not structure.block_across(end) and not structure.block_across(start):
            part = Part(start, end)
        else:
            part = first_part(structure, Span(start, span.end), MAX_CHARS)
        yield part
        start = part.end


def label(heading: Heading | None) -> str:
    """The heading path above a passage, with the handle that reads the whole section."""
    if heading is None:
        return ""
    above = [each for each in heading.path[:-1] if not each.is_title]
    # One too long for a label is in its first passage, whole.
    own = heading.text if len(heading.text) <= MAX_TITLE else shortened(heading.text, MAX_TITLE // 3)
    path = " > ".join([*(each.title for each in above), own])
    if len(path) > MAX_PATH_CHARS:
        path = " > ".join([*(shortened(each.text, 24) for each in above), own])
    return f"### {path} [{heading.handle}]\n\n"


def cost(passage: Passage) -> int:
    """The most characters that it can add to a rendering."""
    start, end, before, after = passage.part
    lead = max(len(label(passage.heading)), len(GAP) + 2) + _PAGE_MARKER_CHARS * passage.is_paged
    return lead + len(before) + end - start + len(after) + 4


def _page_marker(text: str, offset: int) -> re.Match[str] | None:
    """That of the page which holds the offset."""
    end = offset + len("<!-- ")
    while (start := text.rfind("<!-- ", 0, end)) >= 0:
        if marker := _PAGE_MARKER.match(text, start):
            return marker
        end = start
    return None


def _is_mid_line(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and "\n" not in text[offset - 1 : offset + 1]


def render(text: str, passages: Sequence[Passage]) -> str:
    """In page order, with neighbours joined, and gaps and cut lines marked."""
    runs: list[Passage] = []
    for passage in sorted(passages, key=lambda each: each.part):
        if runs and runs[-1].heading is passage.heading and runs[-1].part.end == passage.part.start:
            runs[-1] = passage._replace(part=runs[-1].part._replace(end=passage.part.end, after=passage.part.after))
        else:
            runs.append(passage)
    pieces = []
    for index, (part, heading, is_paged) in enumerate(runs):
        lead = f"{GAP}\n\n" if index and runs[index - 1].heading is heading else label(heading)
        marker = _page_marker(text, part.start) if is_paged else None
        if marker and not _PAGE_MARKER.match(part.of(text).lstrip()):
            lead += f"{marker[0]}\n\n"
        opens = "…" * (not part.before and _is_mid_line(text, part.start))
        closes = "…" * (not part.after and _is_mid_line(text, part.end))
        pieces.append((lead + opens + part.of(text).lstrip("\r\n")).rstrip() + closes)
    return "\n\n".join(pieces)
