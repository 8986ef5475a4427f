"""Labels a page's blocks by finding where its expected text stands."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

_SEED = 3
_COMMON_SEED = 40


def _runs(page: list[str], expected: list[str]) -> list[tuple[int, int, int]]:
    """Every longest run of words that the two share, as (length, place in page, place in expected)."""
    places = defaultdict(list)
    for place in range(len(expected) - _SEED + 1):
        places[tuple(expected[place : place + _SEED])].append(place)
    runs = []
    for start in range(len(page) - _SEED + 1):
        for place in places.get(tuple(page[start : start + _SEED]), [])[:_COMMON_SEED]:
            if start and place and page[start - 1] == expected[place - 1]:
                continue
            length, most = _SEED, min(len(page) - start, len(expected) - place)
            while length < most and page[start + length] == expected[place + length]:
                length += 1
            runs.append((length, start, place))
    return sorted(runs, key=lambda run: (-run[0], run[1]))


def wanted_shares(blocks: list[list[str]], expected: list[str]) -> NDArray[np.float32]:
    """The share of each block's words that the expected text has. Each expected word is used once."""
    page = [word for block in blocks for word in block]
    sizes = np.array([len(block) for block in blocks])
    ends = sizes.cumsum()
    matched, used = np.zeros(len(page), np.bool_), np.zeros(len(expected), np.bool_)
    for length, start, place in _runs(page, expected):
        free = ~(matched[start : start + length] | used[place : place + length])
        if free.sum() >= _SEED:
            matched[start : start + length] |= free
            used[place : place + length] |= free

    # Short or reworded blocks are matched by their words alone, nearest to the matched text first.
    spare: dict[str, int] = defaultdict(int)
    for place in np.flatnonzero(~used):
        spare[expected[place]] += 1
    found = np.array([matched[end - size : end].sum() for size, end in zip(sizes, ends, strict=True)], np.float32)
    anchors = np.flatnonzero(found > sizes / 2)
    if len(anchors):
        distance = np.abs(np.arange(len(blocks))[:, None] - anchors).min(axis=1)
        for block in np.argsort(distance, kind="stable"):
            rest = [page[at] for at in range(ends[block] - sizes[block], ends[block]) if not matched[at]]
            present = [word for word in set(rest) for _ in range(min(spare[word], rest.count(word)))]
            if len(present) + found[block] >= 0.75 * sizes[block] and (distance[block] <= 8 or len(present) > 4):
                found[block] += len(present)
                for word in present:
                    spare[word] -= 1
    return found / np.maximum(sizes, 1).astype(np.float32)
