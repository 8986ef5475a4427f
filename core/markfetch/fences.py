"""Where a Markdown text has fenced code."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

# These start at a line break, which lets the engine skip through prose.
_FENCE = re.compile(
    r"\n(?P<margin>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) [ >]*+)*+)(?P<marks>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)"
)
_AT_THE_EDGE = re.compile(r"\n[^ \t>\r\n]")
_LIST_MARKER = re.compile(r"[^\s>]")


class Fenced(NamedTuple):
    """A code block. Each offset is the start of a line, or the end of the text."""

    start: int
    inside: int
    last: int
    """Where the closing fence starts: at `end`, if there is none."""
    end: int
    fence: str
    """A line that would close it."""
    info: str


def fenced_blocks(markdown: str) -> Iterator[Fenced]:
    if "`" not in markdown and "~" not in markdown:
        return
    # With a line break put in front, a match starts at its line's offset in `markdown`, and ends at the next line's.
    text, size = f"\n{markdown}", len(markdown)
    place = edge = 0
    while opener := _FENCE.search(text, place):
        limit = len(text)
        # In a quote or a list, a block ends with it, closed or not.
        if opener["margin"].strip() or _width(opener) > 3:
            if edge < opener.end():
                edge = found.start() if (found := _AT_THE_EDGE.search(text, opener.end())) else limit
            limit = edge
        closer = next((line for line in _FENCE.finditer(text, opener.end(), limit) if _closes(opener, line)), None)
        last, place = closer.span() if closer else (limit, limit)
        fence = _LIST_MARKER.sub(" ", opener["margin"]) + opener["marks"]
        yield Fenced(opener.start(), min(opener.end(), size), min(last, size), min(place, size), fence, opener["info"])


def prose_spans(markdown: str) -> Iterator[tuple[int, int]]:
    """The start and end of each run of lines that is outside fenced code."""
    start = 0
    for block in fenced_blocks(markdown):
        if start < block.start:
            yield start, block.start
        start = block.end
    if start < len(markdown):
        yield start, len(markdown)


def in_prose(markdown: str, change: Callable[[str], str]) -> str:
    """With `change` applied to each run of lines that is outside fenced code."""
    pieces, done = [], 0
    for start, end in prose_spans(markdown):
        pieces += [markdown[done:start], change(markdown[start:end])]
        done = end
    return "".join([*pieces, markdown[done:]])


def with_fence_closed(markdown: str) -> str:
    """So that code which is left open at the end cannot swallow what is put after it."""
    blocks = list(fenced_blocks(markdown))
    return f"{markdown}\n{blocks[-1].fence}" if blocks and blocks[-1].last == len(markdown) else markdown


def _width(line: re.Match[str]) -> int:
    return len(line["margin"].expandtabs(4))


def _closes(opener: re.Match[str], line: re.Match[str]) -> bool:
    if not line["marks"].startswith(opener["marks"]) or line["info"].strip() or line["margin"].strip(" \t>"):
        return False
    return line["margin"].count(">") == opener["margin"].count(">") and _width(line) <= _width(opener) + 3
