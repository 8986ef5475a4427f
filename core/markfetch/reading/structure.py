"""The shape of a Markdown text: its headings, and the blocks that must not be cut."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from markfetch.fences import fenced_blocks

# Each alternative starts at a line break, which lets the engine skip through prose.
_LINE = re.compile(
    r"\n(?:(?P<hashes>#{1,6})[ \t]+(?P<title>\S.*)"
    r"|(?P<underline>={3,}+|-{3,}+)[ \t\r]*+(?=\n|\Z)"
    r"|[ \t>]*+(?P<rule>[|:-][-|: \t]*+)\r?(?=\n|\Z))"
)
_TABLE_ROWS = re.compile(r"(?:(?!#{1,6} )[^\n|]*+\|.*+\n?)*+")
# An escaped bracket opens no link, and a run of them must not each be read to the end.
LINK = re.compile(r"!?\[(?<!\\\[)((?:[^\[\]\\]|\\.)*+)\]\(((?:[^()\n]|\([^()\n]*+\))*+)\)")
_MARKUP = re.compile(r"[\[\\*`¶\u200b#]")
_DECORATION = re.compile(r"\\([!-/:-@\[-`{-~])|[*`¶\u200b]|\s\{ ?#[^{}]*\}$|\s#+$")
MAX_TITLE = 120


class Span(NamedTuple):
    start: int
    end: int


@dataclass(eq=False)
class Heading:
    number: int
    level: int
    source: str
    start: int
    body: int
    """Where the text under it starts."""
    end: int
    """Where its section ends, subsections included."""
    parent: "Heading | None"
    depth: int
    is_title: bool = False
    """It is the first heading, and all the others are under it."""

    @property
    def handle(self) -> str:
        return f"s{self.number}"

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @cached_property
    def text(self) -> str:
        return heading_text(self.source)

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @property
    def title(self) -> str:
        return shortened(self.text, MAX_TITLE)

    @property
    def path(self) -> list["Heading"]:
        return [*self.parent.path, self] if self.parent else [self]


class Block(NamedTuple):
    """A code block or table. A piece of it is made whole by `opening` before it and `closing` after it."""

    start: int
    inside: int
    """Where the opening fence, or the table's header, ends."""
    last: int
    """Where the closing fence starts."""
    end: int
    opening: str
    closing: str


def heading_text(source: str) -> str:
    """Without its links' addresses, emphasis, escapes and permalink sign."""
    text = source[:1000]
    if _MARKUP.search(text):
        text = _DECORATION.sub(lambda found: found[1] or "", LINK.sub(r"\1", text))
    return " ".join(text.split())


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


class Structure:
    def __init__(self, text: str) -> None:
        self.text = text
        self.headings: list[Heading] = []
        self.blocks: list[Block] = []
        self._scan()
        if self.headings:
            self.headings[0].is_title = self.headings[0].level == 1 and self.headings[0].end == len(text)
        self.heading_starts = [heading.start for heading in self.headings]
        self.block_starts = [block.start for block in self.blocks]

    @property
    def span(self) -> Span:
        return Span(0, len(self.text))

    def heading_at(self, offset: int) -> Heading | None:
        """The innermost heading whose section holds the offset."""
        index = bisect_right(self.heading_starts, offset)
        return self.headings[index - 1] if index else None

    def headings_in(self, span: Span) -> list[Heading]:
        starts = self.heading_starts
        return self.headings[bisect_right(starts, span.start - 1) : bisect_right(starts, span.end - 1)]

    def block_across(self, offset: int) -> Block | None:
        """The block that a cut at the offset would split."""
        index = bisect_right(self.block_starts, offset - 1)
        return self.blocks[index - 1] if index and offset < self.blocks[index - 1].end else None

    def _scan(self) -> None:
        # With a line break put in front, a match starts at its line's offset in `text`, and ends at the next line's.
        shifted, place = f"\n{self.text}", 0
        for start, inside, last, end, fence, info in fenced_blocks(self.text):
            self._scan_prose(shifted, place, start)
            # One that is indented and never closed may be no code at all.
            if last < end or fence[0] in "`~":
                self.blocks.append(Block(start, inside, last, end, f"{fence}{info}\n", f"{fence}\n"))
            place = end
        self._scan_prose(shifted, place, len(shifted))

    def _scan_prose(self, shifted: str, taken: int, limit: int) -> None:
        for line in _LINE.finditer(shifted, taken, limit):
            start, end = line.start(), min(line.end(), len(self.text))
            if start < taken:
                continue
            if line["hashes"]:
                self._add_heading(len(line["hashes"]), line["title"], start, end)
                taken = end
            elif start and (above := self.text.rfind("\n", 0, start - 1) + 1) >= taken:
                taken = self._add_underlined(line, above, start, end, limit) or taken

    def _add_underlined(self, line: re.Match[str], above: int, start: int, end: int, limit: int) -> int | None:
        """A table's header row, or a heading in the underlined style. Returns where it ends."""
        text, first = self.text, self.text[above:start]
        if line["rule"]:
            if "|" not in first or "|" not in line["rule"] or "-" not in line["rule"]:
                return None
            rows = _TABLE_ROWS.match(text, end, limit)
            last = rows.end() if rows else end
            self.blocks.append(Block(above, end, last, last, text[above:end], ""))
            return last
        if (
            not first.strip()
            or first.startswith(("- ", "* ", ">", "|", " "))
            or text[max(0, above - 2) : above].strip()
        ):
            return None
        self._add_heading(1 if line["underline"][0] == "=" else 2, first.strip(), above, end)
        return end

    def _add_heading(self, level: int, source: str, start: int, body: int) -> None:
        parent = self.headings[-1] if self.headings else None
        while parent and parent.level >= level:
            parent.end, parent = start, parent.parent
        number, depth = len(self.headings) + 1, parent.depth + 1 if parent else 0
        self.headings.append(Heading(number, level, source, start, body, len(self.text), parent, depth))
