"""Keeps a document's anchors right when its Markdown is changed."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate


def realign(anchors: Mapping[str, int], before: str, after: str) -> dict[str, int]:
    """Move each anchor to the start of the line that its own line has become."""
    old, new = before.split("\n"), after.split("\n")
    old_starts, new_starts = ([0, *accumulate(len(line) + 1 for line in lines)] for lines in (old, new))
    landmarks = [(0, 0), *_unchanged_lines(old, new), (len(old), len(new))]
    moved = {}
    for name, offset in anchors.items():
        line = min(bisect_right(old_starts, offset), len(old)) - 1
        index = bisect_right(landmarks, line, key=lambda pair: pair[0]) - 1
        (old_from, new_from), (_, new_limit) = landmarks[index : index + 2]
        moved[name] = new_starts[min(new_from + line - old_from, max(new_from, new_limit - 1))]
    return moved


def _unchanged_lines(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Places of the lines that stand once in each text, in the same order. Linear, unlike a full diff."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new) if new_counts[line] == 1 and old_counts[line] == 1}
    pairs: list[tuple[int, int]] = []
    for index, line in enumerate(old):
        if line in places and (not pairs or places[line] > pairs[-1][1]):
            pairs.append((index, places[line]))
    return pairs
