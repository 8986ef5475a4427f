"""Array types and sums over a tree whose nodes are in document order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Bags:
    """A list of lists of numbers: all the items, and how many are in each list."""

    items: Indexes
    sizes: Indexes


def running(values: NDArray[Any]) -> Floats:
    """Row n is the sum of the rows before n. There is one row more than in `values`."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    sums[1:] = values
    return sums.cumsum(axis=0, out=sums)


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
