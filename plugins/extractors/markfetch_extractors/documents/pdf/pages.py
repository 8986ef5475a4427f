"""Turns what liteparse reports about a page into spans and rules."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from markfetch_extractors.documents.pdf import rules
from markfetch_extractors.documents.pdf.glyphs import Glyphs
from markfetch_extractors.documents.pdf.model import (
    LINK_END,
    LINK_START,
    LINK_TARGET,
    Box,
    Page,
    Span,
    Word,
    is_right_to_left,
)

if TYPE_CHECKING:
    from liteparse.types import AnnotationRect, ParsedPage, TextItem, WordBox

Turn = Callable[[float, float, float, float], tuple[float, float, float, float]]

_BOLD = re.compile(
    r"bold|black|heavy|demi|-medi(?:ital)?$|[-.]bd?(?:it?)?$|(?:cm|sf)(?:ss)?bx|cmb\d|(?-i:T[BZ]I?$)", re.I
)
_MONO = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|(?:cm|sf|ec|[t1]x)tt|nimbusmon|code(?:pro|-|$)", re.I
)
_CONTROLS = re.compile("[\0-\x1f\x7f\ufffe\uffff]")
_WIDE_GAP = 0.75
"""In ems. Spaces between words are narrower, and those between cells wider."""


def page_of(parsed: Any, glyphs: Glyphs, links: dict[str, int]) -> Page:
    """`parsed` is liteparse's native page, each attribute of which is a fresh copy.

    `links` numbers the addresses met so far, and gains this page's.
    """
    directions: dict[int, list[TextItem]] = {}
    slanted: list[TextItem] = []
    items = parsed.text_items
    unseen = glyphs.unseen(items)
    shown = [item for place, item in enumerate(items) if place not in unseen] if unseen else items
    for item in (*shown, *glyphs.beyond_16_bits(items)):
        if 25 < (rotation := item.rotation) % 90 < 65:  # A watermark, or a chart's label.
            slanted.append(item)
        else:
            directions.setdefault(round(rotation / 90) % 4, []).append(item)
    main = max(directions, key=lambda key: sum([len(item.text) for item in directions[key]]), default=0)
    turn = _turn(main, parsed)
    spans = _spans(directions.pop(main, []), turn, glyphs)
    page = Page(parsed.page_num, parsed.width if main % 2 else parsed.height, spans)
    page.hidden = sum(len(items[place].text.strip()) for place in unseen)
    page.turned = [_spans(each, _turn(direction, parsed), glyphs) for direction, each in directions.items()]
    page.turned.append(_spans(slanted, None, glyphs))
    # What is typed into a form is among the items; what is ticked is not.
    if boxes := [
        field for field in parsed.form_fields or () if field.rect and field.field_type in ("checkbox", "radio")
    ]:
        size = body_size(page.spans) or 10
        for field in boxes:
            left, top, right, bottom = _box(field.rect, turn)
            sign = "☒" if field.checked else "☐"
            page.spans.append(Span(left, right, (top + bottom) / 2, size, sign, [(left, right, sign)]))
    if graphics := parsed.vector_graphics:
        _add_bullets(page, rules.add_graphics(page, graphics, turn))
    for note in parsed.annotations or ():
        if note.uri and note.rect and note.uri.startswith(("http://", "https://", "mailto:")):
            for rect in note.quadpoint_rects or [note.rect]:
                _add_link(page, _box(rect, turn), note.uri, links)
    return page


def _turn(quarters: int, page: ParsedPage) -> Turn | None:
    """What brings a box upright, for text that is turned clockwise by so many quarters."""
    width, height = page.width, page.height
    turns: list[Turn | None] = [
        None,
        lambda left, top, right, bottom: (top, width - right, bottom, width - left),
        lambda left, top, right, bottom: (width - right, height - bottom, width - left, height - top),
        lambda left, top, right, bottom: (height - bottom, left, height - top, right),
    ]
    return turns[quarters]


def _box(rect: AnnotationRect, turn: Turn | None) -> Box:
    box = rect.x, rect.y, rect.x + rect.width, rect.y + rect.height
    return Box(*(turn(*box) if turn else box))


@lru_cache(maxsize=512)
def _style(font: str) -> tuple[bool, bool]:
    name = font.rpartition("+")[2]
    return bool(_BOLD.search(name)), bool(_MONO.search(name))


def _spans(items: Sequence[TextItem], turn: Turn | None, glyphs: Glyphs) -> list[Span]:
    spans = []
    for item in items:
        text, boxes, height = item.text, item.words, item.height
        if not (text := (text if text.isprintable() else _CONTROLS.sub("", text)).strip()):
            continue
        # The nominal size leaves out the text matrix; the scaled one wavers where letters are stretched to justify.
        size, nominal = item.font_height or height or 1, item.font_size or 0
        size = nominal if abs(nominal - size) < 0.05 * size else size
        if len(boxes) > 2 and not turn and not text[0].isalpha() and 0 < boxes[0].height < 0.8 * boxes[1].height:
            size *= boxes[1].height / boxes[0].height  # The size is the first letter's, here a footnote's number.
        bold, mono = _style(item.font_name or "")
        if turn:
            pieces: Sequence[WordBox | TextItem] = boxes or [item]
            for box in pieces:
                left, top, right, bottom = turn(box.x, box.y, box.x + box.width, box.y + box.height)
                if text := _CONTROLS.sub("", box.text).strip():
                    spans.append(Span(left, right, (top + bottom) / 2, size, text, [(left, right, text)], bold, mono))
            continue
        words = [(left := box.x, left + box.width, box.text) for box in boxes]
        middle = item.y + height / 2
        if height > 1.25 * size and boxes:  # A raised or lowered letter stretches the box.
            lowest = min(boxes, key=lambda box: (len(box.text) < 3, box.height))
            middle = lowest.y + lowest.height / 2
        span = Span(item.x, item.x + item.width, middle, size, text, words, bold, mono)
        # The words of a formula, or of right-to-left text, do not add up to the item.
        divisible = (
            " ".join([word[2] for word in words]) == text and words[0][0] <= words[-1][0] and not is_right_to_left(text)
        )
        if respelt := glyphs.respellings(text, boxes, size, height):
            for index, spelling in respelt.items():
                span.text = span.text.replace(words[index][2], spelling, 1)
                words[index] = (*words[index][:2], spelling)
            span.text = " ".join([word[2] for word in words]) if divisible else span.text
        if not divisible:
            span.words = [(span.left, span.right, span.text)]
        spans += _split(span) if len(span.words) > 1 else [span]
    return _rejoined(spans) if turn else spans


def _split(span: Span) -> list[Span]:
    words, gap = span.words, (1.0 if span.mono else _WIDE_GAP) * span.size
    cuts = [index for index in range(1, len(words)) if words[index][0] - words[index - 1][1] > gap]
    if not cuts:
        return [span]
    return [span.part(words[start:end]) for start, end in zip([0, *cuts], [*cuts, len(words)], strict=True)]


def _rejoined(pieces: list[Span]) -> list[Span]:
    """Turned text arrives in words or single letters."""
    spans: list[Span] = []
    for piece in sorted(pieces, key=lambda piece: (round(piece.middle / 2), piece.left)):
        last = spans[-1] if spans and abs(spans[-1].middle - piece.middle) < 2 else None
        if last is None or not -piece.size < piece.left - last.right < _WIDE_GAP * piece.size:
            spans.append(piece)
        elif piece.left - last.right < 0.12 * piece.size:
            spans[-1] = last.part([*last.words[:-1], (last.words[-1][0], piece.right, last.words[-1][2] + piece.text)])
        else:
            spans[-1] = last.part(last.words + piece.words)
    return spans


def _add_bullets(page: Page, dots: list[Box]) -> None:
    """Browsers draw a list's bullets instead of writing them."""
    if len(dots) > 100:  # A scatter plot.
        return
    for dot in dots:
        middle = (dot.top + dot.bottom) / 2
        for span in page.spans:
            if abs(span.middle - middle) < 0.3 * span.size and 0 < span.left - dot.right < 1.2 * span.size:
                span.words.insert(0, (dot.left, dot.right, "•"))
                span.left, span.text = dot.left, f"• {span.text}"
                break


def _add_link(page: Page, box: Box, url: str, links: dict[str, int]) -> None:
    for span in page.spans:
        if box.top < span.middle < box.bottom and span.left < box.right and span.right > box.left:
            words: list[Word] = span.words
            inside = [index for index, word in enumerate(words) if box.left < (word[0] + word[1]) / 2 < box.right]
            label = " ".join(words[index][2] for index in inside)
            # An address that is written out needs no link.
            written_out = re.search("[/@]", label) and label.strip(".,;()<>") in url
            if not inside or written_out or LINK_START in label or LINK_END in label:
                continue
            first, last = inside[0], inside[-1]
            words[first] = (*words[first][:2], LINK_START + words[first][2])
            bare = words[last][2].rstrip(".,;:")
            target = f"{LINK_TARGET}{links.setdefault(url, len(links))}{LINK_END}"
            words[last] = (*words[last][:2], bare + target + words[last][2][len(bare) :])
            span.text = " ".join(word[2] for word in words)


def body_size(spans: Sequence[Span]) -> float:
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[round(span.size, 1)] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=0)
