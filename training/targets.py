"""What the network should say of each block, and how much that matters."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from benchmarks.corpus import Label, words

from markfetch_extractors.selection.arrays import Floats, Indexes
from training.alignment import wanted_shares

_LEAST_FOUND = 0.4


@dataclass(frozen=True)
class Targets:
    wanted: Floats
    weights: Floats
    """0 where the label says nothing."""
    complete: bool


def targets(label: Label, blocks: list[list[str]], family: Indexes) -> Targets | None:
    """None if the label does not fit the page."""
    return _from_text(label, blocks, family) if "text" in label else _from_snippets(label, blocks, family)


def _from_text(label: Label, blocks: list[list[str]], family: Indexes) -> Targets | None:
    expected, is_manual = words(label["text"]), label["type"] == "documentation"
    wanted, sizes = wanted_shares(blocks, expected), np.array([len(block) for block in blocks], np.float32)
    found = np.cumsum(wanted * sizes)
    if found[-1] <= _LEAST_FOUND * len(expected):
        return None
    # Some labels stop in the middle of a long text. The network must not learn to do the same.
    stop = int(found.searchsorted(0.97 * found[-1])) + 1
    kept, seen, times = (
        np.bincount(family[:stop], values[:stop], family.max() + 1) for values in (wanted * sizes, sizes, wanted > 0.5)
    )
    skipped = ((kept > 0.6 * seen) & (times >= 2))[family] & (wanted < 0.5)
    goes_on = skipped & (np.arange(len(blocks)) >= stop)
    if is_manual:
        # Labels of documentation also leave out examples and whole sections, which its readers need.
        start = int(np.argmax(wanted > 0.5))
        inside = slice(start, max([stop, *(np.flatnonzero(goes_on) + 1)]))
        wanted[inside] = np.where(skipped[inside], 1, wanted[inside])
        if sizes[inside] @ (1 - wanted[inside]) > 0.1 * found[-1]:
            sizes[inside] *= wanted[inside] >= 0.5
        return Targets(wanted, sizes, complete=True)
    if sizes[goes_on].sum() > max(120, 0.2 * found[-1]):
        rest = slice(stop, np.flatnonzero(goes_on)[-1] + 1)
        sizes[rest] *= wanted[rest] >= 0.5
    return Targets(wanted, sizes, complete=True)


def _from_snippets(label: Label, blocks: list[list[str]], family: Indexes) -> Targets | None:
    texts = ["".join(f" {word}" for word in block) for block in blocks]
    page, ends = "".join(texts), list(accumulate(map(len, texts)))

    def places(snippet: str) -> list[slice]:
        text, found, start = " ".join(words(snippet)), [], -1
        while text and (start := page.find(text, start + 1)) >= 0 and len(found) < 20:
            found.append(slice(bisect_right(ends, start), bisect_right(ends, start + len(text) - 1) + 1))
        return found

    wanted, weights = np.zeros(len(blocks), np.float32), np.zeros(len(blocks), np.float32)
    for found in map(places, label["without"]):
        for place in found:
            weights[place] = 1 / len(found)
    sure = [found[0] for found in map(places, label["with"]) if len(found) == 1]
    if len(sure) > 1:
        between = np.arange(min(place.start for place in sure), max(place.stop for place in sure))
        alike = between[np.isin(family[between], [family[place.start] for place in sure]) & (weights[between] == 0)]
        wanted[alike], weights[alike] = 1, 1 / len(between)
    for place in sure:
        wanted[place] = weights[place] = 1
    return Targets(wanted, weights, complete=False) if weights.any() else None
