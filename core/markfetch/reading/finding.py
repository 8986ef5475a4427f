"""The passages that best answer a query, from one text or several, within one budget."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markfetch.document import Document
from markfetch.reading.paging import first_part
from markfetch.reading.passages import Passage, cost, render
from markfetch.reading.structure import Span
from markfetch.reading.text import Text

# A passage that scores less than this share of the best is padding.
WORTH_SHOWING = 0.4
MIN_EXCERPT = 60
TRIMMED = 450
MIN_TRIMMED = 250
MAX_TRIMS = 4


@dataclass
class Finding:
    """What one text has to say."""

    text: Text
    chosen: list[Passage] = field(default_factory=list)
    matching: int = 0
    """How many passages were worth showing, chosen or not."""
    weak: bool = False
    score: float = 0

    def __str__(self) -> str:
        return render(self.text.text, self.chosen)


def find(
    texts: Sequence[Text],
    query: str,
    budget: int,
    *,
    within: Span | None = None,
    each: bool = True,
    entry_costs: Sequence[int] | None = None,
) -> list[Finding]:
    """One finding a text. With `each`, every relevant text shows its best passage before any shows a second.

    `entry_costs` is what the caller spends on a text, such as its address, if it shows anything at all.
    """
    from markfetch.reading.ranking import GOOD, RELEVANT, rank

    findings = [Finding(text) for text in texts]
    hits = rank([text.index for text in texts], query)
    if within:
        hits = [hit for hit in hits if _overlaps(texts[hit.source].passages[hit.number], within)]
    coverage = [0.0] * len(texts)
    for source, _, score, covered in hits:
        if covered > coverage[source]:
            coverage[source] = covered
        if not findings[source].score:
            findings[source].score = score
    relevant = [number for number, covered in enumerate(coverage) if covered >= RELEVANT]
    best = max((findings[number].score for number in relevant), default=0)
    leads: list[tuple[int, int]] = []
    rest: list[tuple[int, int]] = []
    for source, number, score, covered in hits:
        finding = findings[source]
        if coverage[source] < RELEVANT:
            continue
        if not finding.matching and (each or not leads):
            leads.append((source, number))
        elif score >= WORTH_SHOWING * best and covered:
            rest.append((source, number))
        else:
            continue
        finding.matching += 1
        finding.weak = coverage[source] < GOOD
    candidates = leads + rest
    trims = MAX_TRIMS
    for position, (source, number) in enumerate(candidates):
        finding = findings[source]
        passage: Passage | None = finding.text.passages[number]
        entry = entry_costs[source] if entry_costs and not finding.chosen else 0
        room = budget - entry
        if position < len(leads):
            passage = _narrowed(finding.text, passage, query, budget // (len(leads) - position) - entry)
        elif passage and trims and room >= MIN_TRIMMED:
            # As room runs out, the heart of several passages finds more answers than the whole of one.
            share = room if position + 1 == len(candidates) else max(room // 2, min(room, TRIMMED))
            trims -= cost(passage) > share
            passage = _narrowed(finding.text, passage, query, share)
        if passage and passage.part.end - passage.part.start < room and cost(passage) <= room:
            finding.chosen.append(passage)
            budget = room - cost(passage)
        if budget < MIN_EXCERPT:
            break
    return findings


def excerpts(documents: Sequence[Document], query: str, budget: int) -> list[str]:
    """The best passages of each document, at most `budget` characters in all. Empty where nothing is relevant."""
    return [str(finding) for finding in find([Text(document.markdown) for document in documents], query, budget)]


def _overlaps(passage: Passage, span: Span) -> bool:
    start, end = passage.part[:2]
    return span.start < end and (start < span.end or start == end == span.end)


def _narrowed(text: Text, passage: Passage | None, query: str, room: int) -> Passage | None:
    """The passage, or the best stretch of it that fits."""
    from markfetch.reading.grams import Index
    from markfetch.reading.ranking import rank

    if passage is None or cost(passage) <= room:
        return passage
    heading, (start, end, _, _) = passage.heading, passage.part
    if room - cost(passage) + end - start < 2 * MIN_EXCERPT:
        heading = None
    room -= cost(Passage(passage.part._replace(end=start, before="", after=""), heading))
    if room < MIN_EXCERPT or start == end:
        return None
    # The stretches overlap, so that the answer is whole in one of them.
    stretches = []
    while start < end:
        stretches.append(first_part(text, Span(start, end), room))
        start = first_part(text, Span(start, end), room // 2).end
    hits = rank([Index([text.text[each.start : each.end] for each in stretches])], query)
    return Passage(stretches[hits[0].number if hits else 0], heading)
