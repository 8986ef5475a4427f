"""The network's arithmetic in PyTorch, with the noise that keeps it from learning its pages by heart."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from markfetch_extractors.selection.arrays import Bags, Floats, Indexes
from markfetch_extractors.selection.model import rows_by_hash
from markfetch_extractors.selection.network import PAGE_TYPES

WORD_WIDTH = 16
STATE_WIDTH = 40
MESSAGE_WIDTH = 16
UNIT_DROPOUT = 0.1
WORD_DROPOUT = 0.25


def _tensor(values: Tensor | Floats) -> Tensor:
    return values if isinstance(values, Tensor) else torch.from_numpy(values.astype(np.float32, copy=False))


class Learner(nn.Module):
    """Its layers are made when the network first asks for them."""

    def __init__(self, vocabularies: dict[str, Indexes], numbers: Floats) -> None:
        super().__init__()
        self._hashes = vocabularies
        self._rows = {name: rows_by_hash(hashes) for name, hashes in vocabularies.items()}
        self._centre, self._spread = numbers.mean(axis=0), numbers.std(axis=0) + 0.15
        self.vectors = nn.ParameterDict(
            {name: 0.03 * torch.randn(len(hashes) + 1, WORD_WIDTH) for name, hashes in vocabularies.items()}
        )
        self.layers = nn.ModuleDict()

    def layer(self, name: str, *inputs: Any) -> Tensor:
        if name == "input":
            inputs = ((inputs[0] - self._centre) / self._spread, *inputs[1:])
        joined = torch.cat([_tensor(part) for part in inputs], dim=1)
        kind, key = name.rstrip("0123456789"), f"{name}_layer"
        if key not in self.layers:
            width = {"score": 1, "type": len(PAGE_TYPES), "message": MESSAGE_WIDTH}.get(kind, STATE_WIDTH)
            self.layers[key] = nn.Linear(joined.shape[1], width)
        weights, bias = self.layers[key].parameters()
        if self.training and kind in ("message", "update"):
            weights = weights * (torch.rand(joined.shape[1]) > UNIT_DROPOUT) / (1 - UNIT_DROPOUT)
        return functional.linear(joined, weights, bias)

    def embed(self, vocabulary: str, tokens: Bags) -> Tensor:
        vectors, rows = self.vectors[vocabulary], self._rows[vocabulary][tokens.items].astype(np.intp)
        factors = np.ones(len(vectors), np.float32)
        if self.training:
            factors = (torch.rand(len(vectors)) > WORD_DROPOUT).numpy() / np.float32(1 - WORD_DROPOUT)
        factors[0] = 0
        used = factors[rows] > 0
        sizes = np.bincount(np.repeat(np.arange(len(tokens.sizes)), tokens.sizes)[used], minlength=len(tokens.sizes))
        return self.pool(self.scale(vectors, factors), Bags(rows[used], sizes))

    def pool(self, values: Tensor, rows: Bags) -> Tensor:
        starts = torch.from_numpy(rows.sizes.cumsum() - rows.sizes)
        return functional.embedding_bag(torch.from_numpy(rows.items), values, starts, mode="sum")

    def take(self, values: Tensor, rows: Indexes) -> Tensor:
        return values.index_select(0, torch.from_numpy(rows))

    def running(self, values: Tensor) -> Tensor:
        return functional.pad(values, (0, 0, 1, 0)).cumsum(0)

    def scale(self, values: Tensor, factors: Floats) -> Tensor:
        return values * _tensor(factors)[:, None]

    def activate(self, values: Tensor) -> Tensor:
        return values.relu()

    def normalise(self, values: Tensor) -> Tensor:
        return values * (values.square().mean(1, keepdim=True) + 1e-3).rsqrt()

    def constant(self, values: Tensor) -> Floats:
        return values.detach().numpy()

    def arrays(self) -> dict[str, NDArray[Any]]:
        """What `Model` reads. The scaling of the numbers is folded into the first layer."""
        arrays: dict[str, NDArray[Any]] = {}
        for key, layer in self.layers.items():
            weights, bias = (self.constant(part).copy() for part in layer.parameters())
            if key == "input_layer":
                weights[:, : len(self._centre)] /= self._spread
                bias -= weights[:, : len(self._centre)] @ self._centre
            name = key.removesuffix("_layer")
            arrays |= {f"{name}.weights": weights.T.copy(), f"{name}.bias": bias}
        for name, vectors in self.vectors.items():
            arrays[f"{name}.vectors"] = self.constant(vectors).astype(np.float16)
            arrays[f"{name}.vectors"][0] = 0
            arrays[f"{name}.hashes"] = self._hashes[name].astype(np.uint32)
        return arrays
