"""Gathers the lines of a column into paragraphs, list items and code."""

from collections.abc import Iterator
from itertools import pairwise

from markfetch_extractors.documents.pdf.model import (
    LEADER,
    MARKER,
    Block,
    Kind,
    Line,
    is_contents_entry,
    is_right_to_left,
    join_lines,
)

_SENTENCE_ENDS = tuple('.!?:。！？"')


def blocks_of(lines: list[Line]) -> Iterator[Block]:
    leading = _leading(lines)
    right = max([line.right for line in lines])
    stretch: list[Line] = []
    for line in lines:
        if stretch and not _follows(stretch[-1], line, leading):
            yield from _blocks(stretch, right)
            stretch = []
        stretch.append(line)
    yield from _blocks(stretch, right)


def _leading(lines: list[Line]) -> float:
    """The usual step from line to line, in ems. It is surest before a line that begins in mid-sentence."""
    steps = [
        (step, after.spans[0].text[0].islower() and len(before.main.words) > 5)
        for before, after in pairwise(lines)
        if before.size and after.size and 0.9 < (step := (after.middle - before.middle) / after.size) < 2.6
    ]
    if sure := sorted(step for step, runs_on in steps if runs_on):
        return sure[len(sure) // 2]
    return sorted(steps)[len(steps) // 4][0] if len(steps) > 3 else 1.3


def _is_code(line: Line) -> bool:
    return line.main.mono and all(span.mono for span in line.spans)


def _is_bold(line: Line) -> bool:
    return line.main.bold and all(span.bold or len(span.text) < 4 for span in line.spans)


def _follows(before: Line, line: Line, leading: float) -> bool:
    """Whether two lines are in one size, with no more than the usual space between them."""
    if before.main.table or line.main.table:
        return False
    step = (line.middle - before.middle) / max(line.size, before.size)
    if _is_code(before) and _is_code(line):
        return step < 3.2
    # A line has the style of its first letters, which may be a word of code in a sentence.
    same_size = abs(line.size - before.size) < (0.3 if before.main.mono != line.main.mono else 0.07) * line.size
    # Or a footnote's raised number.
    same_size = same_size or (
        0.6 * line.size < before.size < line.size and not before.main.text[0].isalpha() and len(before.main.words) > 3
    )
    return same_size and step < 1.2 * leading + 0.05


def _blocks(stretch: list[Line], column_right: float) -> Iterator[Block]:
    if table := stretch[0].main.table:
        yield Block("table", rows=table.rows)
        return
    # A quotation or an abstract has a margin of its own; a few short lines, such as an address, do not.
    right = max([line.right for line in stretch])
    if len(stretch) < 3 or right - stretch[0].left < 0.6 * (column_right - stretch[0].left):
        right = column_right
    groups = [[stretch[0]]]
    texts = [[stretch[0].text]]
    for line in stretch[1:]:
        text = line.text
        if _begins(groups[-1], texts[-1], line, text, right):
            groups.append([])
            texts.append([])
        groups[-1].append(line)
        texts[-1].append(text)
    for group, parts in zip(groups, texts, strict=True):
        first = group[0]
        if len(group) > 1 and all(map(_is_code, group)):
            yield Block("code", _code(group), first.size)
        else:
            size = max([line.size for line in group])
            kind: Kind = "item" if MARKER.match(parts[0]) else "paragraph"
            text = join_lines(parts)
            if is_contents_entry(text):
                kind, text = "entry", LEADER.sub(" … ", text).replace("  ", " ")
            elif (
                len(first.spans) > 1
                and first.spans[-1].text.isdecimal()
                and first.spans[-1].left - first.spans[-2].right > 5 * size
            ):
                kind = "entry" if kind == "paragraph" else kind
            mono = len(group) == 1 and len(first.spans) == 1 and first.main.mono and first.right < right - 2 * size
            yield Block(kind, text, size, all(map(_is_bold, group)), first.left, mono, len(group))


def _begins(group: list[Line], texts: list[str], line: Line, text: str, right: float) -> bool:
    before, size = group[-1], line.size
    if _is_code(line) and _is_code(before) and _is_code(group[0]):
        return False
    if is_contents_entry(texts[-1]):
        return True
    if is_right_to_left(text):
        return before.left > line.left + 4 * size and texts[-1].endswith(_SENTENCE_ENDS)
    ended = texts[-1].endswith(_SENTENCE_ENDS)
    word_left, word_right, word = line.spans[0].words[0]
    # The next word would have fitted, so the line was ended on purpose.
    short = right - before.right > (word_right - word_left if word.isascii() else size) + 1.5 * size
    in_item = MARKER.match(texts[0]) is not None
    if marker := MARKER.match(text):
        return ended or short or in_item or (bool(marker["bullet"]) and text[0] not in "-o")
    if _is_bold(before) != _is_bold(line) and (short or (ended and _is_bold(line))):
        return True
    centred = abs(before.left + before.right - line.left - line.right) < size and abs(before.left - line.left) > 2
    title = (_is_bold(before) and _is_bold(line)) or size > 17
    if (
        title
        and not text[0].isdigit()
        and (centred or (not ended and right - before.right < 0.35 * (right - before.left)))
    ):
        return False  # Titles are broken by eye.
    if centred:
        return ended and short
    if short:
        return not (text[0].islower() and not ended and right - before.right < 0.4 * (right - before.left))
    if in_item:
        return line.left < group[0].left - 0.5 * size or (
            len(group) > 1 and line.left < before.left - 0.5 * size and ended
        )
    return len(group) > 1 and abs(line.left - before.left) > 0.7 * size and ended


def _code(lines: list[Line]) -> str:
    """With the spaces and blank lines that the places of the words imply."""
    margin = min(line.left for line in lines)
    longest = max((span for line in lines for span in line.spans), key=lambda span: len(span.text))
    pitch = max((longest.right - longest.left) / len(longest.text), 1)
    written = []
    for index, line in enumerate(lines):
        if index and line.middle - lines[index - 1].middle > 1.9 * line.size:
            written.append("")
        text, end = "", margin
        for span in line.spans:
            text += " " * min(round((span.left - end) / pitch), 120) + span.text
            end = span.right
        written.append(text)
    return "\n".join(written)


def rejoin(blocks: list[Block], more: list[Block]) -> None:
    """Adds the next column's blocks, mending a paragraph that runs on from the foot of the last."""
    if blocks and more:
        last, first = blocks[-1], more[0]
        runs_on = last.kind in ("paragraph", "item") and first.kind == "paragraph" and first.text[0].islower()
        if runs_on and not last.text.endswith(_SENTENCE_ENDS) and abs(last.size - first.size) < 0.5:
            last.text = join_lines([last.text, first.text])
            last.line_count += first.line_count
            more = more[1:]
    blocks += more
