"""Removes running headers, footers, page numbers and line numbers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from markfetch_extractors.documents.pdf.model import CAPTION, Line, Page, lines_of
from markfetch_extractors.documents.pdf.pages import body_size

_MARGIN = 0.14
_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(r"(?:[Pp]age |Seite |- ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/|von) ?\d{1,4}| ?-)?")


class Furniture:
    """Learns from each batch of pages, so that a long document need not be held at once."""

    def __init__(self, page_count: int) -> None:
        self._page_count = page_count
        self._pages: defaultdict[Hashable, set[int]] = defaultdict(set)

    def remove(self, pages: Sequence[Page]) -> None:
        for page in pages:
            _remove_line_numbers(page)
        found = [(page, edge, [list(_signs(line, page)) for line in edge]) for page in pages for edge in _edges(page)]
        for page, _, signs in found:
            for sign in (sign for each in signs for sign in each):
                self._pages[sign].add(page.number)
        for page, edge, signs in found:
            doomed = set()
            for line, each in zip(edge, signs, strict=True):
                if not (self._is_page_number(line, page) or any(map(self._recurs, each))):
                    break
                doomed.update(line.spans)
            # A page that has nothing else is not running anything.
            if doomed and len(doomed) < len(page.spans):
                page.spans = [span for span in page.spans if span not in doomed]

    def _recurs(self, sign: Hashable) -> bool:
        return len(self._pages[sign]) >= (2 if self._page_count < 7 else 3)

    @staticmethod
    def _is_page_number(line: Line, page: Page) -> bool:
        text = line.text
        return bool(_PAGE_NUMBER.fullmatch(text)) and (not text.isdecimal() or int(text) < page.number + 1000)


def _remove_line_numbers(page: Page) -> None:
    """Those of a manuscript. Unlike the numbers of rows, they stand beside lines that begin in mid-sentence."""
    margin = min([span.left for span in page.spans if not span.text.isdecimal()], default=0)
    numbers = [span for span in page.spans if span.right < margin and span.text.isdecimal() and len(span.text) < 6]
    numbers.sort(key=lambda span: span.middle)
    if len(numbers) < 10 or any(int(after.text) != int(before.text) + 1 for before, after in pairwise(numbers)):
        return
    rest = [span for span in page.spans if span not in numbers]
    running = sum(
        line.left < margin + 5 and line.text[0].islower() and len(line.main.words) > 7 for line in lines_of(rest)
    )
    if 4 * running > len(numbers):
        page.spans = rest


def _edges(page: Page) -> Iterator[list[Line]]:
    """The lines in the top margin and in the bottom one, outermost first, that white space parts from the text."""
    largest = 1.25 * body_size(page.spans)
    for from_top in (True, False):
        depths = {span: span.middle if from_top else page.height - span.middle for span in page.spans}
        lines = lines_of(span for span, depth in depths.items() if depth < 2 * _MARGIN * page.height)
        lines = lines if from_top else lines[::-1]
        count = 0
        for index, line in enumerate(lines[:4]):
            if depths[line.main] > _MARGIN * page.height or len(line.spans) > 4 or CAPTION.match(line.text):
                break
            numbered = any(span.text.isdecimal() for span in line.spans)
            if line.size > (1.2 if numbered else 1) * largest and from_top and len(line.text) > 4:
                break  # A title, though it may be repeated.
            if _is_in_grid(line, page):
                break
            if index + 1 == len(lines) or abs(lines[index + 1].middle - line.middle) > 1.8 * line.size:
                count = index + 1
        yield lines[:count]


def _is_in_grid(line: Line, page: Page) -> bool:
    """A table's header row comes again on every page too."""
    return sum(rule.start < line.middle < rule.end for rule in page.down) > 2


def _signs(line: Line, page: Page) -> Iterator[Hashable]:
    """What it would share with its like on other pages: its text, with any one number counting the pages."""
    text = line.text
    for place in {int(line.middle // 6), int((line.middle + 3) // 6)}:
        yield place, text
        for number in _NUMBER.finditer(text):
            lead = int(number[0]) - page.number
            yield place, text[: number.start()], lead, text[number.end() :]
            # A page number set apart beside the name of the section, which changes.
            if len(line.spans) > 1 and number[0] == line.spans[-1].text:
                yield place, lead
