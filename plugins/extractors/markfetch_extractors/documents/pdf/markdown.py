"""Writes a document's blocks as Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markfetch import code_block
from markfetch_extractors.documents import writing
from markfetch_extractors.documents.pdf.model import BREAK, LINK_END, LINK_START, LINK_TARGET, MARKER, Block

_LINK = re.compile(f"{LINK_START}([^{LINK_START}{LINK_TARGET}\n]*){LINK_TARGET}(\\d+){LINK_END}")
_LINK_RESUMED = re.compile(
    f"{LINK_TARGET}(\\d+){LINK_END}( ?){LINK_START}(?=[^{LINK_TARGET}]*{LINK_TARGET}\\1{LINK_END})"
)
_LINK_MARKS = re.compile(f"{LINK_START}|{LINK_TARGET}\\d+{LINK_END}")

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
# liteparse writes a formula as LaTeX, which escaping would spoil. No tag or link may pass as one.
_FORMULA = re.compile(r"(\$(?=[^$]*(?:\\[a-zA-Z]|[_^]\{))(?:(?!<[a-zA-Z/!?][^$]*>|\]\()[^$`]){1,1000}\$)")
_HEAD, _TAIL = re.compile(r"[^\W\d_]*$"), re.compile(r"[^\W\d_]*")


def plain(text: str) -> str:
    return _LINK_MARKS.sub("", text).replace(BREAK, "")


def write(pages: Sequence[Sequence[Block]], links: Sequence[str]) -> list[str]:
    written = ["".join(_blocks(page)).strip() for page in pages]
    for index, page in enumerate(written):
        if LINK_START in page or LINK_END in page:
            page = _LINK.sub(lambda link: writing.link(link[1], links[int(link[2])]), _LINK_RESUMED.sub(r"\2", page))
            written[index] = _LINK_MARKS.sub("", page)
    return _mend_hyphens(written)


def _blocks(blocks: Sequence[Block]) -> Iterator[str]:
    indents: list[float] = []
    for block in blocks:
        marker = MARKER.match(block.text) if block.kind == "item" else None
        if marker:
            yield "\n" if indents else "\n\n"
            while indents and block.left < indents[-1] - 0.7 * block.size:
                indents.pop()
            if indents and block.left > indents[-1] + 6 * block.size:  # The list goes on in the next column.
                indents.clear()
            if not indents or block.left > indents[-1] + 0.7 * block.size:
                indents.append(block.left)
            sign = f"{marker['number']}." if marker["number"] else "-"
            text = block.text[marker.end() :] if marker["number"] or marker["bullet"] else block.text
            yield f"{'   ' * (len(indents) - 1)}{sign} {writing.paragraph(_inline(text))}"
            continue
        indents.clear()
        yield "\n\n"
        if block.kind == "table":
            yield writing.table([list(map(_cell, row)) for row in block.rows])
        elif block.kind == "code" or (block.mono and block.kind == "paragraph"):
            yield code_block(plain(block.text))
        elif block.kind == "heading":
            yield f"{'#' * block.level} {_inline(_LINK_MARKS.sub('', block.text))}"
        else:
            yield writing.paragraph(_inline(block.text))


def _inline(text: str) -> str:
    if "$" not in text:
        return writing.inline(text)
    return "".join(part if index % 2 else writing.inline(part) for index, part in enumerate(_FORMULA.split(text)))


def _cell(text: str) -> str:
    return _inline(text).replace("|", "\\|") if "$" in text else writing.cell(text)


def _mend_hyphens(pages: list[str]) -> list[str]:
    """A hyphen at the end of a line goes if the document spells the word without it, or breaks words as a habit."""
    if not any(BREAK in page for page in pages):
        return pages
    tokens = {token for page in pages for token in page.lower().split() if BREAK not in token}
    known = set(_WORD.findall(" ".join(tokens)))
    pieces = [page.split(BREAK) for page in pages]
    halves = [[_halves(before, after) for before, after in pairwise(each)] for each in pieces]
    breaks = [pair for page in halves for pair in page]
    habit = 8 * sum((head + tail).lower() in known for head, tail in breaks) >= len(breaks)

    def joint(head: str, tail: str) -> str:
        capital = tail[:1].isupper() and not head.isupper()
        head, tail = head.lower(), tail.lower()
        if head + tail in known:
            return ""
        compound = f"{head}-{tail}" in known or (head in known and tail in known and len(head) > 2 < len(tail))
        return "-" if capital or compound or not habit else ""

    return [
        first + "".join(joint(*pair) + piece for pair, piece in zip(pairs, rest, strict=True))
        for (first, *rest), pairs in zip(pieces, halves, strict=True)
    ]


def _halves(before: str, after: str) -> tuple[str, str]:
    head, tail = _HEAD.search(before[-30:]), _TAIL.match(after)
    return head[0] if head else "", tail[0] if tail else ""
