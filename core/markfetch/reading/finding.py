"""The passages that best answer a query, from one text or several, within one budget."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from markfetch.document import Document
from markfetch.reading.paging import first_part
from markfetch.reading.passages import Passage, cost, render
from markfetch.reading.structure import Span
from markfetch.reading.text import Text

# A passage that scores less than this share of the best is padding.
WORTH_SHOWING = 0.4
# A weak match is most often no answer at all, so it gets few passages.
MAX_WEAK = 4
MIN_EXCERPT = 60
TRIMMED = 450
MIN_TRIMMED = 250
MAX_TRIMS = 4
MAX_MISSES = 10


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
    `within` is for a single text.
    """
    findings = [Finding(text) for text in texts]
    leads, rest = _candidates(findings, query, within, each)
    candidates = leads + rest
    trims, misses = MAX_TRIMS, 0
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
        elif position >= len(leads) and (misses := misses + 1) > MAX_MISSES:
            break
    return findings


def excerpts(documents: Sequence[Document], query: str, budget: int) -> list[str]:
    """The best passages of each document, at most `budget` characters in all. Empty where nothing is relevant."""
    return [str(finding) for finding in find([Text(document.markdown) for document in documents], query, budget)]


def _candidates(
    findings: list[Finding], query: str, within: Span | None, each: bool
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The passages that must be shown, and those that may, as text and passage numbers. Fills in the judgements."""
    import numpy as np

    from markfetch.reading.ranking import GOOD, RELEVANT, rank

    hits = rank([finding.text.index for finding in findings], query)
    if within:
        passages = findings[0].text.passages
        first = bisect_right(passages, within.start, key=lambda passage: passage.part.end)
        # A heading with no text under it has an empty passage, at its section's very end.
        end = bisect_right(passages, (within.end, within.end), key=lambda passage: passage.part[:2])
        hits = hits.where((first <= hits.numbers) & (hits.numbers < end))
    coverage = np.zeros(len(findings))
    np.maximum.at(coverage, hits.sources, hits.coverage)
    # A weak match is worth reading only if no other text has a far better one.
    enough = max(RELEVANT, min(GOOD, coverage.max(initial=0) / 2))
    hits = hits.where((coverage[hits.sources] >= enough) & (hits.coverage > 0))
    if not len(hits.scores):
        return [], []
    sources, bests = np.unique(hits.sources, return_index=True)
    leading = np.zeros(len(hits.scores), bool)
    leading[bests if each else 0] = True
    worthy = leading | (hits.scores >= WORTH_SHOWING * hits.scores[0])
    weak = coverage[hits.sources] < GOOD
    worthy &= leading | ~weak | (np.arange(len(weak)) < MAX_WEAK)
    counts = np.bincount(hits.sources[worthy], minlength=len(findings))
    for source, best in zip(sources.tolist(), bests.tolist(), strict=True):
        finding = findings[source]
        finding.matching, finding.score = int(counts[source]), float(hits.scores[best])
        finding.weak = bool(coverage[source] < GOOD)
    return hits.where(leading).pairs(), hits.where(worthy & ~leading).pairs()


def _narrowed(text: Text, passage: Passage | None, query: str, room: int) -> Passage | None:
    """The passage, or the best stretch of it that fits."""
    from markfetch.reading.grams import Index
    from markfetch.reading.ranking import rank

    if passage is None or cost(passage) <= room:
        return passage
    heading, (start, end, _, _) = passage.heading, passage.part
    if room - cost(passage) + end - start < 2 * MIN_EXCERPT:
        heading = None
    room -= cost(Passage(passage.part._replace(end=start, before="", after=""), heading, passage.is_paged))
    if room < MIN_EXCERPT or start == end:
        return None
    # The stretches overlap, so that the answer is whole in one of them.
    stretches = []
    while start < end:
        stretches.append(first_part(text, Span(start, end), room))
        start = first_part(text, Span(start, end), room // 2).end
    hits = rank([Index([text.text[each.start : each.end] for each in stretches])], query)
    return Passage(stretches[hits.numbers[0] if len(hits.numbers) else 0], heading, passage.is_paged)
