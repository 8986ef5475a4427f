"""Divides a line into the pieces that may be cells."""

import re
from itertools import pairwise

from markfetch_extractors.documents.pdf.cells import (
    is_value,
)
from markfetch_extractors.documents.pdf.model import (
    LEADER,
    Line,
    Span,
    join_spans,
)

TYPED_RULE = re.compile(r"[-_=]{5,}")


def phrases(line: Line) -> list[Span]:
    """The line's would-be cells: spans that nearly touch are one, and dots that lead the eye are none."""
    found: list[Span] = []
    for span in line.spans:
        if ".." in span.text or ". ." in span.text or "……" in span.text:
            kept = _without_leader(span, alone=not found)
            if kept is None:
                continue
            span = kept
        last = found[-1] if found else None
        if last and (span.left - last.right < 0.45 * line.size or last.text in ("$", "€", "£", "•")):
            found[-1] = last.part(last.words + span.words)
            found[-1].text = join_spans([last, span])
        else:
            found.append(span)
    return found


def _without_leader(span: Span, alone: bool) -> Span | None:
    if not LEADER.search(span.text):
        return span if alone or span.text not in (". .", ". . .") else None
    words = [
        (left, left + (right - left) * len(kept) / len(text), LEADER.sub(" ", kept).strip())
        for left, right, text in span.words
        if (kept := text.rstrip(".·… "))
    ]
    return span.part(words) if words else None


def values_apart(phrase: Span) -> list[Span]:
    """Numbers of neighbouring columns may be only a space apart. Groups of thousands are not such numbers."""
    words = phrase.words
    if len(words) < 2 or not all(is_value(word[2]) and word[2][-1] != "," for word in words):
        return [phrase]
    if min(after[0] - before[1] for before, after in pairwise(words)) < 0.45 * phrase.size:
        return [phrase]
    return [phrase.part([word]) for word in words]
