"""Cuts a text into parts that add up to the whole."""

import re
from bisect import bisect_right
from typing import NamedTuple

from markfetch.reading.structure import Block, Span, Structure

_LAST_BLANK_LINE = re.compile(r".*\n[ \t\r>]*\n", re.DOTALL)
_LAST_SENTENCE = re.compile(r".*(?:[.!?؟।] |[。！？])", re.DOTALL)


class Part(NamedTuple):
    """`text[start:end]`, with the fence or header row that makes a piece of a block readable alone."""

    start: int
    end: int
    before: str = ""
    after: str = ""

    def of(self, text: str) -> str:
        return self.before + text[self.start : self.end] + self.after


def first_part(structure: Structure, span: Span, room: int) -> Part:
    """As much from the start of the span as fits `room` characters and ends at a natural place. Never empty."""
    start = span.start
    block = structure.block_across(start)
    before = block.opening if block and start >= block.inside and _is_repeatable(block, room) else ""
    limit = start + max(1, room - len(before))
    if span.end <= limit:
        return Part(start, span.end, before)
    block = structure.block_across(limit)
    if block is None:
        return Part(start, _cut_in_prose(structure, start, limit), before)
    # A block that the next part can hold whole goes there; so does one that could barely begin here.
    if block.start > start and (block.end - block.start <= room or limit - block.inside < room // 2):
        return Part(start, _before_its_headings(structure, start, block.start, block.end - room), before)
    if not _is_repeatable(block, room):
        return Part(start, _cut_in_lines(structure.text, start, limit), before)
    # The last line stays for the next part, so that it is never a bare closing fence.
    reserve = len(block.closing) + 1 if block.closing else 0
    floor = max(start, block.inside)
    limit = max(floor + 1, min(limit - reserve, block.last - 1))
    end = structure.text.rfind("\n", floor, limit) + 1 or _cut_in_lines(structure.text, floor, limit)
    after = block.closing if structure.text[end - 1] == "\n" or not block.closing else "\n" + block.closing
    return Part(start, end, before, after)


def _is_repeatable(block: Block, room: int) -> bool:
    return len(block.opening) + len(block.closing) + 2 <= room * 3 // 4 and block.inside < block.last


def _cut_in_prose(structure: Structure, start: int, limit: int) -> int:
    text, half = structure.text, (start + limit) // 2
    index = bisect_right(structure.heading_starts, limit)
    if index and (end := structure.heading_starts[index - 1]) > half:
        return _before_its_headings(structure, start, end, start)
    blank = _LAST_BLANK_LINE.match(text, start, limit)
    end = blank.end() if blank else start
    # Any blank line in a block that ends before the limit gives way to the block's end.
    if (index := bisect_right(structure.block_starts, limit - 1)) and structure.blocks[index - 1].end > end:
        end = structure.blocks[index - 1].end
    # A paragraph is cut only when no part could hold it.
    if end > half or (end > start and _paragraph_ends_by(text, limit, end + limit - start)):
        return _before_its_headings(structure, start, end, start)
    return _cut_in_lines(text, end, limit)


def _paragraph_ends_by(text: str, offset: int, limit: int) -> bool:
    return limit >= len(text) or text.find("\n\n", offset - 1, limit) >= 0


def _cut_in_lines(text: str, start: int, limit: int) -> int:
    if (end := text.rfind("\n", start + (limit - start) // 4, limit) + 1) > start:
        return end
    half = (start + limit) // 2
    sentence = _LAST_SENTENCE.match(text, half, limit)
    return sentence.end() if sentence else text.rfind(" ", half, limit) + 1 or limit


def _before_its_headings(structure: Structure, start: int, end: int, earliest: int) -> int:
    """Moves a cut up past any headings that it would leave with no text under them."""
    heading = structure.heading_at(end - 1)
    for _ in range(6):
        if not heading or heading.start <= max(start, earliest) or structure.text[heading.body : end].strip():
            break
        end, heading = heading.start, structure.heading_at(heading.start - 1)
    return end
