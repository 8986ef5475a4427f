"""The network that scores blocks. It is written once: numpy runs it here, and PyTorch runs it in training."""

from typing import Any, Protocol

import numpy as np

from markfetch_extractors.selection.arrays import Bags, Floats, Indexes, running, within
from markfetch_extractors.selection.features import Features

PAGE_TYPES = ("article", "service", "forum", "listing", "product", "collection", "documentation")
ROUNDS = 2

Tensor = Any
"""A numpy array or a PyTorch tensor, with a row for each node."""


class Arithmetic(Protocol):
    def layer(self, name: str, *inputs: Tensor) -> Tensor:
        """The inputs side by side, times the named weights, plus the bias."""

    def embed(self, vocabulary: str, tokens: Bags) -> Tensor:
        """The sum of each bag's word vectors."""

    def pool(self, values: Tensor, rows: Bags) -> Tensor:
        """The sum of the rows that each bag lists."""

    def take(self, values: Tensor, rows: Indexes) -> Tensor: ...

    def running(self, values: Tensor) -> Tensor:
        """As `arrays.running`."""

    def scale(self, values: Tensor, factors: Floats) -> Tensor:
        """Each row times its factor."""

    def activate(self, values: Tensor) -> Tensor: ...

    def normalise(self, values: Tensor) -> Tensor:
        """Each row divided by its root mean square."""

    def constant(self, values: Tensor) -> Floats:
        """As an array, through which nothing is learned."""


def sigmoid(scores: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(scores / 2)
    return chances


class _Tree:
    """Ways for nodes to hear from one another, each in linear time whatever the depth."""

    def __init__(self, ops: Arithmetic, page: Features) -> None:
        self._ops, self._page = ops, page
        self._closing = np.argsort(page.end, kind="stable")
        self._closed = page.end[self._closing].searchsorted(np.arange(len(page.end)), "right")
        self._families = Bags(np.argsort(page.family, kind="stable"), np.bincount(page.family))
        # The second bound keeps sums in range on pages far deeper than any in training.
        self._depth_damping = np.minimum((page.depth + 1.0) ** -0.5, 4 / (page.depth + 1.0))
        self._weight = np.sqrt(page.words)
        self._weight_within = within(self._weight, page.end)
        self._size = within(page.words, page.end)
        self._family_size = np.bincount(page.family, self._size)[page.family]

    def descendants(self, values: Tensor) -> Tensor:
        ops = self._ops
        sums = ops.running(ops.scale(values, self._weight))
        return ops.scale(ops.take(sums, self._page.end) - sums[:-1], 1 / self._weight_within)

    def ancestors(self, values: Tensor) -> Tensor:
        """A node's ancestors are the nodes that have opened and not yet closed."""
        ops = self._ops
        closed = ops.take(ops.running(ops.take(values, self._closing)), self._closed)
        return ops.scale(ops.running(values)[1:] - closed, self._depth_damping)

    def family(self, values: Tensor) -> Tensor:
        ops = self._ops
        return ops.take(ops.scale(ops.pool(values, self._families), 1 / self._families.sizes), self._page.family)

    def standing(self, chances: Floats) -> Floats:
        """Where each node lies in the content, as that is now guessed."""
        page = self._page
        sums = running(chances * page.words)
        inside = sums[page.end] - sums[:-1]
        total = inside[page.root] + 1
        share, before = inside / total, (sums[:-1] - sums[page.root]) / total
        in_family = np.bincount(page.family, inside)[page.family]
        measures = [
            chances, share, inside / self._size, before, before + share, in_family / self._family_size,
            in_family / total, share[page.neighbours[:, 0]], np.log(np.minimum(total, 1000)) / 3 - 2,
        ]  # fmt: skip
        return np.array(measures, np.float32).T


def run(ops: Arithmetic, page: Features) -> tuple[list[Tensor], Tensor]:
    """Each round's score for each node, and each page's score for each of PAGE_TYPES."""

    def damped(sums: Tensor, bags: Bags) -> Tensor:
        return ops.scale(sums, np.maximum(bags.sizes, 1.0) ** -0.5)

    tree, count = _Tree(ops, page), len(page.end)
    text = damped(ops.embed("text", page.text), page.text)
    names = damped(ops.pool(damped(ops.embed("names", page.names), page.names), page.uses), page.uses)
    state = ops.activate(ops.layer("input", page.numbers, text, names.reshape(count, -1), tree.ancestors(names[::2])))
    scores = [ops.layer("score0", state)]
    for turn in range(1, ROUNDS + 1):
        standing = tree.standing(sigmoid(ops.constant(scores[-1])[:, 0]))
        message = ops.layer(f"message{turn}", state, standing)
        inside = tree.descendants(message)
        heard = [
            ops.take(message, page.neighbours.ravel()).reshape(count, -1),
            inside,
            ops.take(inside + message, page.root),
            tree.ancestors(message),
            tree.family(message),
        ]
        mixed = ops.activate(ops.layer(f"mix{turn}", state, standing, *heard))
        state = ops.normalise(state + ops.layer(f"update{turn}", mixed))
        scores.append(ops.layer(f"score{turn}", state))
    return scores, ops.layer("type", ops.take(state, np.flatnonzero(page.depth == 0)))
