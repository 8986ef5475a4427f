"""Unified diffs, in time that grows with the texts and not with their square, as difflib's can."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

CONTEXT_LINES = 3
# A stretch with no unique line that needs more edits than this is shown as replaced whole.
MAX_EDITS = 400
MAX_DEPTH = 4

Pair = tuple[int, int]


class Difference(NamedTuple):
    hunks: str
    added: int
    removed: int


class _Edit(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def compare(before: str, after: str) -> Difference:
    old, new = before.split("\n"), after.split("\n")
    edits, (last_old, last_new) = [], (0, 0)
    for at_old, at_new in [*_common_lines(old, new), (len(old), len(new))]:
        if at_old > last_old or at_new > last_new:
            edits.append(_Edit(last_old, at_old, last_new, at_new))
        last_old, last_new = at_old + 1, at_new + 1
    groups: list[list[_Edit]] = []
    for edit in edits:
        if groups and edit.old_start - groups[-1][-1].old_end <= 2 * CONTEXT_LINES:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return Difference(
        "".join(f"{line}\n" for group in groups for line in _hunk(old, new, group)),
        sum(edit.new_end - edit.new_start for edit in edits),
        sum(edit.old_end - edit.old_start for edit in edits),
    )


def _hunk(old: list[str], new: list[str], edits: list[_Edit]) -> Iterator[str]:
    first, last = edits[0], edits[-1]
    lead, trail = min(CONTEXT_LINES, first.old_start), min(CONTEXT_LINES, len(old) - last.old_end)
    old_count, new_count = last.old_end - first.old_start, last.new_end - first.new_start
    yield (
        f"@@ -{first.old_start - lead + 1},{lead + old_count + trail}"
        f" +{first.new_start - lead + 1},{lead + new_count + trail} @@"
    )
    place = first.old_start - lead
    for edit in edits:
        yield from (f" {line}" for line in old[place : edit.old_start])
        yield from (f"-{line}" for line in old[edit.old_start : edit.old_end])
        yield from (f"+{line}" for line in new[edit.new_start : edit.new_end])
        place = edit.old_end
    yield from (f" {line}" for line in old[place : place + trail])


def _common_lines(old: list[str], new: list[str], depth: int = 0) -> Iterator[Pair]:
    """Lines that stand once in each text are matched first, then those that stand once in a stretch between them."""
    landmarks = _landmarks(old, new) if old != new and depth < MAX_DEPTH else []
    if not landmarks:
        yield from _shortest_edit(old, new)
        return
    from_old = from_new = 0
    for at_old, at_new in [*landmarks, (len(old), len(new))]:
        between = _common_lines(old[from_old:at_old], new[from_new:at_new], depth + 1)
        yield from ((from_old + x, from_new + y) for x, y in between)
        if at_old < len(old):
            yield at_old, at_new
        from_old, from_new = at_old + 1, at_new + 1


def _landmarks(old: list[str], new: list[str]) -> list[Pair]:
    """The longest run of unique lines that both texts have in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if new_counts[line] == 1 == old_counts[line]}
    ends: list[int] = []
    before: dict[int, tuple[int, int | None]] = {}
    for at_old, line in enumerate(old):
        if (at_new := places.get(line)) is not None:
            length = bisect_left(ends, at_new)
            before[at_new] = at_old, ends[length - 1] if length else None
            ends[length : length + 1] = [at_new]
    run, place = [], ends[-1] if ends else None
    while place is not None:
        run.append((before[place][0], place))
        place = before[place][1]
    return run[::-1]


def _shortest_edit(old: list[str], new: list[str]) -> list[Pair]:
    """The lines that Myers's algorithm keeps."""
    if old == new:
        return [(at, at) for at in range(len(old))]
    if set(old).isdisjoint(new):
        return []
    # For each diagonal x - y: how far along `old` it has got, and the runs of equal lines on the way, as a chain.
    reached: dict[int, tuple[int, _Run | None]] = {1: (0, None)}
    for edits in range(MAX_EDITS):
        for diagonal in range(-edits, edits + 1, 2):
            inserts = diagonal == -edits or (diagonal != edits and reached[diagonal - 1][0] < reached[diagonal + 1][0])
            x, runs = reached[diagonal + 1] if inserts else reached[diagonal - 1]
            start = x = x + (not inserts)
            while x < len(old) and x - diagonal < len(new) and old[x] == new[x - diagonal]:
                x += 1
            reached[diagonal] = x, (runs := _Run(start, x, diagonal, runs) if x > start else runs)
            if x >= len(old) and x - diagonal >= len(new):
                pairs: list[Pair] = []
                while runs:
                    pairs += ((at, at - runs.diagonal) for at in reversed(range(runs.start, runs.end)))
                    runs = runs.earlier
                return pairs[::-1]
    return []


class _Run(NamedTuple):
    start: int
    end: int
    diagonal: int
    earlier: "_Run | None"
