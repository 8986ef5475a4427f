"""Finds the headings among a document's paragraphs, and their levels."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from markfetch_extractors.documents.pdf.model import BULLETS, CAPTION, Block

Bookmarks = Mapping[int, Sequence[tuple[str, int]]]
"""By page number: titles and their levels."""

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+[^\W\d]|(?:[IVX]+|[A-H])\.\s+[A-Z]")
_NUMBERING = re.compile(r"^(?:(?:Chapter|Appendix) )?(?:[\dA-Z]|\d\d|[IVX]+)(?:\.\d+)*[.:]?\s+")
_WORD = re.compile(r"[^\W\d_]{2}")


def mark(pages: Sequence[list[Block]], bookmarks: Bookmarks) -> None:
    size, bold, _ = _body(block for page in pages for block in page)
    headings = []
    for number, page in enumerate(pages, 1):
        # An appendix or a covering letter may be set larger throughout.
        page_size, _, amount = _body(page)
        usual = max(size, page_size) if amount > 600 else size
        listed = {_key(title): level for title, level in bookmarks.get(number, ())}
        for block in page:
            if block.kind in ("paragraph", "item") and block.line_count < 4 and len(block.text) < 200:
                block.level = listed.pop(_key(block.text), 0) if listed else 0
                if block.level or _stands_out(block, usual, bold):
                    block.kind = "heading"
                    headings.append(block)
    _set_levels(headings)


def is_numbered(heading: str) -> bool:
    return bool(_NUMBERED.match(heading))


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", _NUMBERING.sub("", title)).casefold() or title


def _body(blocks: Iterable[Block]) -> tuple[float, bool, int]:
    """The size and weight of most of the text, and how many characters have them."""
    styles: Counter[tuple[float, bool]] = Counter()
    for block in blocks:
        if block.kind in ("paragraph", "item"):
            styles[round(block.size, 1), block.bold] += len(block.text)
    if not styles:
        return 0, False, 0
    # Notes and references can outweigh the text itself.
    most = max(styles.values())
    size, bold = max(style for style, amount in styles.items() if amount == most or amount > max(600, most / 2))
    return size, bold, styles[size, bold]


def _stands_out(block: Block, size: float, body_is_bold: bool) -> bool:
    text = block.text
    if text[0] in BULLETS or not _WORD.search(text) or CAPTION.match(text):
        return False
    sentence = text.endswith((".", ",", ";")) and not (text.isupper() and _NUMBERED.match(text))
    if block.size > 1.12 * size:
        return not sentence or block.bold or block.size > 1.4 * size
    if sentence or block.line_count > 2 or len(text) > 110 or block.size < 0.88 * size:
        return False
    numbered = _NUMBERED.match(text)
    if block.bold and not body_is_bold:
        # A line has the weight of its first letters, so `Label: and more` only looks bold.
        return bool(numbered) or not (": " in text or ". " in text or text.endswith(":") or block.kind == "item")
    return bool(numbered) and text.isupper()


def _set_levels(headings: list[Block]) -> None:
    """Larger is higher. Within one size the numbering decides, and the bookmarks overrule both."""

    def style(block: Block) -> tuple[int, int]:
        numbered = _NUMBERED.match(block.text)
        return -round(block.size), (numbered[1] or "").count(".") if numbered else 0

    ranks = {each: rank for rank, each in enumerate(sorted(set(map(style, headings))), 1)}
    listed: dict[tuple[int, int], Counter[int]] = {}
    for block in headings:
        if block.level:
            listed.setdefault(style(block), Counter())[block.level] += 1
    # What is larger than every bookmarked heading is the document's title.
    shift = int(bool(listed) and min(listed) > min(ranks))
    level, levels = 0, {}
    for each in ranks:
        if each in listed:
            level = listed[each].most_common(1)[0][0] + shift
        else:
            level = 1 if listed and each < min(listed) else level + 1
        levels[each] = level
    for block in headings:
        block.level = min(6, block.level + shift if block.level else levels[style(block)])
