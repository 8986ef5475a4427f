"""Restores what liteparse changes or drops: dashes, superscripts, and every character above U+FFFF."""

from __future__ import annotations

import ctypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from markfetch_extractors.documents.pdf.model import SUPERSCRIPTS

if TYPE_CHECKING:
    from liteparse.types import TextItem, WordBox

_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")
_ENDS_IN_DIGIT = re.compile(r"\d(?<=\S.)[.,;:)]?(?!\S)")
_INNER_DASH = re.compile(r"\w[–—]\w")
_WHITE = re.compile("..(?:f.){3}")
_MOST_PIXELS = 1000
_AS_LITEPARSE = str.maketrans("–—‘’“”", "--''\"\"")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Glyphs:
    """One page's characters as PDFium has them."""

    def __init__(self, page: Any) -> None:
        from pypdfium2 import raw

        self._source, self._page = page, page.get_textpage()
        self._box, self._quarters = page.get_bbox(), page.get_rotation() // 90
        count = max(self._page.count_chars(), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        length = raw.FPDFText_GetText(self._page, 0, count, units)
        self._text = bytes(units)[: 2 * length].decode("utf-16-le", "replace").rstrip("\0")
        self._dashed = self._dashed_words()
        self._gapped: dict[str, str] = {}

    def is_stamped_scan(self) -> bool:
        """Whether a picture fills the page, with no more text than a stamp or a number has."""
        return len(self._text) <= 80 and self._is_picture()

    def unseen(self, items: Sequence[TextItem]) -> set[int]:
        """The places of the items that are white on white. Only drawing the page tells what lies behind them."""
        white = {place: item for place, item in enumerate(items) if _WHITE.fullmatch(item.fill_color or "")}
        if not white or self._is_picture():  # A scan's text layer may have any colour, and scans are slow to draw.
            return set()
        scale = min(1, _MOST_PIXELS / max(self._source.get_size()))
        with closing(self._source.render(scale, grayscale=True, may_draw_forms=False)) as bitmap:
            pixels, stride = bytes(bitmap.buffer), bitmap.stride
            rows = [pixels[start : start + bitmap.width] for start in range(0, len(pixels), stride)]

        def is_blank(item: TextItem) -> bool:
            top, left = max(0, int(item.y * scale)), max(0, int(item.x * scale))
            bottom, right = top + int(item.height * scale) + 1, left + int(item.width * scale) + 1
            return min(b"".join(row[left:right] for row in rows[top:bottom]), default=0) >= 0xF0

        return {place for place, item in white.items() if is_blank(item)}

    def _is_picture(self) -> bool:
        from pypdfium2 import raw

        width, height = self._source.get_size()
        pictures = (each.get_bounds() for each in self._source.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        return any((right - left) * (top - bottom) > 0.7 * width * height for left, bottom, right, top in pictures)

    def respellings(self, text: str, words: Sequence[WordBox], size: float, height: float) -> dict[int, str]:
        """The true spelling of some of an item's words, by their place in it."""
        found = {}
        if self._dashed and "-" in text:
            found = {index: self._dashed[word.text] for index, word in enumerate(words) if word.text in self._dashed}
        if self._gapped:
            found |= {index: self._gapped[word.text] for index, word in enumerate(words) if word.text in self._gapped}
        # A word of an odd height may end in a raised digit: read plainly, 10⁶ would be 106.
        if (len(words) > 1 or height > 1.2 * size) and _ENDS_IN_DIGIT.search(text) and "$" not in text:
            usual = min([word.height for word in words]) if len(words) > 1 else 0
            for index, word in enumerate(words):
                if word.height > usual + 0.02 and _ENDS_IN_DIGIT.search(word.text) and index not in found:
                    found[index] = self._with_superscripts(word)
        return found

    def _dashed_words(self) -> dict[str, str]:
        """By their spelling in liteparse, where `this—that` has become one hyphenated word."""
        if "–" not in self._text and "—" not in self._text:
            return {}
        words = set(self._text.split())
        dashed = {
            word.translate(_AS_LITEPARSE): word for word in words if not word.isascii() and _INNER_DASH.search(word)
        }
        return {folded: word.translate(_PLAIN_QUOTES) for folded, word in dashed.items() if folded not in words}

    def _with_superscripts(self, word: WordBox) -> str:
        from pypdfium2 import raw

        left, _, _, top = self._box
        first = raw.FPDFText_GetCharIndexAtPos(
            self._page, left + word.x + 1, top - word.y - word.height / 2, 2, word.height / 2
        )
        if first < 0 or self._quarters:
            return word.text
        x, y, baselines = ctypes.c_double(), ctypes.c_double(), []
        for index, character in enumerate(word.text, first):
            if character.isalnum() and raw.FPDFText_GetUnicode(self._page, index) != ord(character):
                return word.text
            raw.FPDFText_GetCharOrigin(self._page, index, x, y)
            baselines.append(y.value)
        return "".join(
            character.translate(SUPERSCRIPTS) if baseline > baselines[0] + 0.15 * word.height else character
            for character, baseline in zip(word.text, baselines, strict=True)
        )

    def beyond_16_bits(self, items: Sequence[TextItem]) -> Iterator[TextItem]:
        """The letters of formulas, emoji and rarer Chinese characters. Those inside a word become respellings."""
        from liteparse.types import TextItem, WordBox
        from pypdfium2 import raw

        if not _BEYOND_16_BITS.search(self._text):
            return
        inside = self._find_gapped(items)
        for earlier, found in enumerate(_BEYOND_16_BITS.finditer(self._text)):
            if found.start() in inside:
                continue
            if (index := raw.FPDFText_GetCharIndexFromTextIndex(self._page, found.start() + earlier)) < 0:
                continue
            box = self._on_screen(*self._page.get_charbox(index, loose=True))
            # The nominal size leaves out the text matrix, so it is believed only near the height of the box.
            size = raw.FPDFText_GetFontSize(self._page, index)
            size = size if 0.3 * box[3] < size < 1.1 * box[3] else box[3] / 1.2
            yield TextItem(found[0], *box, font_height=size, words=[WordBox(found[0], *box)])

    def _find_gapped(self, items: Sequence[TextItem]) -> set[int]:
        """Notes the words that have lost their middle, as `f(𝑥)` does, and returns their places in the text."""
        written = Counter(
            word.text for item in items if not item.rotation and "$" not in item.text for word in item.words
        )
        tokens: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
        for token in re.finditer(r"\S+", self._text):
            tokens[_BEYOND_16_BITS.sub("", token[0])].append(token)
        places: set[int] = set()
        for rest, found in tokens.items():
            whole = found[0][0]
            if rest not in whole and written[rest] == len(found) and all(token[0] == whole for token in found):
                self._gapped[rest] = whole
                places.update(*(range(*token.span()) for token in found))
        return places

    def _on_screen(self, left: float, bottom: float, right: float, top: float) -> tuple[float, float, float, float]:
        """Left, top, width and height, as the page is shown."""
        margins = [left - self._box[0], self._box[3] - top, self._box[2] - right, bottom - self._box[1]]
        sides = (right - left, top - bottom) if self._quarters % 2 == 0 else (top - bottom, right - left)
        return margins[-self._quarters], margins[1 - self._quarters], *sides
