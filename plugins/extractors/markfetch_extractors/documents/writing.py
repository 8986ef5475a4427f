"""Writes outside text as Markdown in which it stays text."""

import re
from collections.abc import Sequence
from itertools import compress, count

from markfetch import link_target
from markfetch_extractors.invisible import INVISIBLE, strip_invisible

# Only what could start markup, since each backslash costs the reader a token.
# Invisible characters are removed later, so one may hide anything.
_INLINE = re.compile(
    r"[\\`*_<&\]~](?:(?<=\\)(?![\w ])|(?<=`)|(?<=\*)(?:(?<! \*)|(?! ))|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))"
    r"|(?<=<)(?=[A-Za-z/!?])|(?<=\])(?=[(:])|(?<=~)(?=~)"
    rf"|(?<=&)(?=[#\w{INVISIBLE}]++;)|(?=[{INVISIBLE}]))"
)
_LINE_START = re.compile(r"#{1,6}(?: |$)|>|[-+](?: |$)|[-=]{3,}\s*$|\d{1,9}(?=[.)](?: |$))")
_NEEDS_CARE = re.compile(r"[\\`*_<&\]~|\r\n\v\f\x85\u2028\u2029]")
_MOST_TITLE_ROWS = 6
_MOST_PADDING = 20


def inline(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def one_line(text: str) -> str:
    return inline(" ".join(text.split()))


def paragraph(markdown: str) -> str:
    """A line of inline Markdown, kept from being read as a heading, quote, list or rule."""
    shown = markdown if markdown[:1].isalpha() else strip_invisible(markdown)[0].lstrip()
    start = _LINE_START.match(shown)
    if start is None:
        return markdown
    at = start.end() if shown[0].isdigit() else 0
    return f"{shown[:at]}\\{shown[at:]}"


def link(label: str, url: str) -> str:
    """`label` is inline Markdown."""
    if label.count("[") != label.count("]") or "\\]" in label:
        label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", label)
    return f"[{label}]({link_target(url)})"


def cell(text: str) -> str:
    if not _NEEDS_CARE.search(text):
        return text.strip()
    return "<br>".join(filter(None, map(str.strip, inline(text).replace("|", "\\|").splitlines())))


def table(rows: Sequence[Sequence[str]]) -> str:
    """Cells that are already Markdown, without empty rows and columns. The first row is the header."""
    rows = [row for row in rows if any(row)]
    if not rows:
        return ""
    widest = max(map(len, rows))
    filled: set[int] = set()
    for row in rows:
        filled.update(compress(count(), row))
        if len(filled) == widest:
            break
    else:
        kept = [index in filled for index in range(widest)]
        rows = [list(compress(row, kept)) for row in rows]
    width = len(filled)
    # Readers fill out a short row themselves; doing it all here would let one wide row multiply the output.
    lines = [f"| {' | '.join(row)} |{'  |' * min(width - len(row), _MOST_PADDING)}" for row in rows]
    lines[0] += "  |" * (width - len(rows[0]) - _MOST_PADDING)
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def sheet(rows: Sequence[Sequence[str]]) -> str:
    """A table as people lay one out in a spreadsheet, where a title above it is not its header."""
    titles: list[str] = []
    for index, row in enumerate(rows):
        values = list(filter(None, row))
        if len(values) > 1:
            set_apart = index > 0 and (len(rows[index - 1]) < 2 or not any(rows[index - 1]))
            if titles and (set_apart or len(values) > 2):
                return "\n\n".join([*map(paragraph, titles), table(rows[index:])])
            break
        titles += values
        if len(titles) > _MOST_TITLE_ROWS:
            break
    return table(rows)


def labelled_list(label: str, items: Sequence[str]) -> str:
    return "\n".join([f"{label}:\n", *(f"- {paragraph(one_line(item))}" for item in items)]) if items else ""
