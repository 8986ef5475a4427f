"""Trained weights, and the numpy arithmetic that runs the network on them."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markfetch_extractors.selection import network
from markfetch_extractors.selection.arrays import Bags, Floats, Indexes, in_pairs, running
from markfetch_extractors.selection.features import Features
from markfetch_extractors.selection.tokens import HASH_BITS

VOCABULARIES = ("text", "names")
_TEMPERATURE = 1.5
"""The network is surer on its training sites than it should be on others."""
_ROWS_AT_ONCE = 16
"""A larger product wakes the BLAS library's threads, whose idle spinning costs more than all the rest."""


def rows_by_hash(hashes: Indexes) -> NDArray[np.uint16]:
    """Each token's row among a vocabulary's vectors. Row 0 is for unknown tokens."""
    rows = np.zeros(1 << HASH_BITS, np.uint16)
    rows[hashes] = np.arange(1, len(hashes) + 1)
    return rows


class Model:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._weights = {name: arrays[name].astype(np.float32) for name in arrays if not name.endswith(".hashes")}
        self._rows = {name: rows_by_hash(arrays[f"{name}.hashes"]) for name in VOCABULARIES}

    def predict(self, page: Features) -> tuple[Floats, str]:
        """Each node's chance of being content, and the type of the page."""
        scores, types = network.run(self, page)
        return network.sigmoid(scores[-1][:, 0] / _TEMPERATURE), network.PAGE_TYPES[int(types.argmax())]

    def layer(self, name: str, *inputs: Floats) -> Floats:
        weights, count = self._weights[f"{name}.weights"], len(inputs[0])
        joined = np.empty((count + -count % _ROWS_AT_ONCE, len(weights)), np.float32)
        np.concatenate(inputs, axis=1, out=joined[:count])
        joined[count:] = 0
        product = joined.reshape(-1, _ROWS_AT_ONCE, len(weights)) @ weights
        result: Floats = product.reshape(len(joined), -1)[:count] + self._weights[f"{name}.bias"]
        return result

    def embed(self, vocabulary: str, tokens: Bags) -> Floats:
        rows = self._rows[vocabulary].take(tokens.items).astype(np.intp)
        return self.pool(self._weights[f"{vocabulary}.vectors"], Bags(rows, tokens.sizes))

    def pool(self, values: Floats, rows: Bags) -> Floats:
        sums = np.zeros((len(rows.sizes), values.shape[1]), np.float32)
        filled = np.flatnonzero(rows.sizes)
        starts = (rows.sizes.cumsum() - rows.sizes)[filled]
        in_pairs(sums)[filled] = np.add.reduceat(in_pairs(values.take(rows.items, axis=0)), starts)
        return sums

    def take(self, values: Floats, rows: Indexes) -> Floats:
        return values.take(rows, axis=0)

    def running(self, values: Floats) -> Floats:
        return running(values)

    def scale(self, values: Floats, factors: Floats) -> Floats:
        return np.multiply(values, factors[:, None], dtype=np.float32)

    def activate(self, values: Floats) -> Floats:
        return np.maximum(values, 0)

    def normalise(self, values: Floats) -> Floats:
        return self.scale(values, (np.einsum("ij,ij->i", values, values) / values.shape[1] + 1e-3) ** -0.5)

    def constant(self, values: Floats) -> Floats:
        return values


@cache
def bundled() -> Model:
    with files(__package__).joinpath("model.npz").open("rb") as stream:
        return Model(np.load(stream))
