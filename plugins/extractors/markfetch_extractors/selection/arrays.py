"""Array types and sums over a tree whose nodes are in document order."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
T = TypeVar("T")


@dataclass(frozen=True)
class Bags:
    """A list of lists of numbers: all the items, and how many are in each list."""

    items: Indexes
    sizes: Indexes


def numbered(values: Iterable[T]) -> tuple[list[T], Indexes]:
    """The distinct values in order of appearance, and each value's index among them."""
    known: defaultdict[T, int] = defaultdict(count().__next__)
    indexes = np.fromiter(map(known.__getitem__, values), np.intp)
    return list(known), indexes


def in_pairs(rows: Floats) -> NDArray[Any]:
    """The same memory as complex numbers, if its columns pair up. numpy then sums down two columns at once."""
    return rows.view(f"c{2 * rows.itemsize}") if rows.ndim == 2 and rows.shape[1] % 2 == 0 else rows


def running(values: NDArray[Any]) -> Floats:
    """Row n is the sum of the rows before n. There is one row more than in `values`."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    sums[1:] = values
    paired = in_pairs(sums)
    paired.cumsum(axis=0, out=paired)
    return sums


def within(values: NDArray[Any], end: Indexes) -> Floats:
    """Each node's value summed with those of its descendants."""
    sums = running(values)
    return sums.take(end, axis=0) - sums[:-1]


def nearest_marked(marked: Mask, parent: Indexes) -> Indexes:
    """For each node, itself or its nearest marked ancestor; failing those, the root."""
    nearest = np.where(marked, np.arange(len(marked)), parent)
    while ((further := nearest[nearest]) != nearest).any():
        nearest = further
    return nearest
