"""Fits the network to examples."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from markfetch_extractors.selection import network
from markfetch_extractors.selection.arrays import Bags, Floats, Indexes, within
from markfetch_extractors.selection.features import Features
from markfetch_extractors.selection.model import VOCABULARIES
from training.examples import Example
from training.learner import Learner

SNIPPET_WEIGHT = 0.4
STEPS = 5000
PAGES_A_STEP = 4
FEWEST_SITES = 8
"""A word or class name is learned only if this many sites use it, so nothing is keyed to a site."""
WORDLESS, NAMELESS = 0.15, 0.08
"""How often a page is shown as if in an unknown language, and as if its class names were scrambled."""
AVERAGING = 0.998
WORD_DECAY, LAYER_DECAY = 0.3, 0.1
LAYER_RATE, WORD_RATE = 3e-3, 1.4e-2
OTHER_TYPES, VARIED, SNIPPETS = 1.6, 0.075, 0.5
"""How often these come up, for each time that a fully labelled article does."""


def fit(examples: list[Example], seed: int) -> dict[str, NDArray[Any]]:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    vocabularies = {name: _vocabulary(examples, name) for name in VOCABULARIES}
    learner = Learner(vocabularies, np.concatenate([example.features.numbers[::5] for example in examples]))
    network.run(learner, examples[0].features)
    average = deepcopy(learner)
    groups = [
        {"params": learner.vectors.parameters(), "lr": WORD_RATE, "weight_decay": WORD_DECAY},
        {"params": learner.layers.parameters(), "lr": LAYER_RATE, "weight_decay": LAYER_DECAY},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 60, 1 - 0.85 * step / STEPS))
    stream = _stream(examples, random)
    for step in range(STEPS):
        optimiser.zero_grad()
        _loss(learner, [next(stream) for _ in range(PAGES_A_STEP)], random).backward()
        torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            for mean, latest in zip(average.parameters(), learner.parameters(), strict=True):
                mean.lerp_(latest, max(1 - AVERAGING, 1 / (step + 1)))
    return average.arrays()


def _vocabulary(examples: list[Example], name: str) -> Indexes:
    by_site = defaultdict(list)
    for example in examples:
        if not example.varied:
            by_site[example.site].append(getattr(example.features, name).items)
    each = [np.unique(np.concatenate(tokens)) for tokens in by_site.values()]
    hashes, sites = np.unique(np.concatenate(each), return_counts=True)
    common: Indexes = hashes[sites >= FEWEST_SITES]
    return common


def _stream(examples: list[Example], random: np.random.Generator) -> Iterator[Example]:
    """Rare types come up more often; varied, thinly labelled and huge pages less."""
    rates = np.array(
        [
            (OTHER_TYPES if example.page_type > 0 else 1)
            * (VARIED if example.varied else 1 if example.complete else SNIPPETS)
            * min(1, 900 / len(example.wanted))
            for example in examples
        ]
    )
    while True:
        chosen = np.repeat(np.arange(len(examples)), (rates + random.random(len(examples))).astype(int))
        yield from (examples[index] for index in random.permutation(chosen))


def _disguised(page: Features, random: np.random.Generator) -> Features:
    if random.random() < WORDLESS:
        page = replace(page, text=replace(page.text, items=np.zeros_like(page.text.items)))
    if random.random() < NAMELESS:
        tags = (page.names.sizes.cumsum() - page.names.sizes)[page.names.sizes > 0]
        items = np.zeros_like(page.names.items)
        items[tags] = page.names.items[tags]
        page = replace(page, names=replace(page.names, items=items))
    return page


def _end_to_end(pages: list[Features]) -> Features:
    def joined(parts: list[Any], counts: list[int] | None = None) -> Any:
        offsets = np.cumsum([0, *counts[:-1]]) if counts else None
        return np.concatenate(
            parts if offsets is None else [part + at for part, at in zip(parts, offsets, strict=True)]
        )

    def bags(parts: list[Bags], counts: list[int] | None = None) -> Bags:
        return Bags(joined([part.items for part in parts], counts), joined([part.sizes for part in parts]))

    nodes = [len(page.end) for page in pages]
    return Features(
        numbers=joined([page.numbers for page in pages]),
        words=joined([page.words for page in pages]),
        text=bags([page.text for page in pages]),
        names=bags([page.names for page in pages]),
        uses=bags([page.uses for page in pages], [len(page.names.sizes) for page in pages]),
        neighbours=joined([page.neighbours for page in pages], nodes),
        end=joined([page.end for page in pages], nodes),
        root=joined([page.root for page in pages], nodes),
        depth=joined([page.depth for page in pages]),
        family=joined([page.family for page in pages], [page.family.max() + 1 for page in pages]),
    )


def _aims(example: Example) -> Floats:
    """Each node's target and weight. As in the score, a word counts for more on a page with little content."""
    if not example.complete:
        return np.array([example.wanted, SNIPPET_WEIGHT * example.weights / example.weights.sum()])
    end, is_group = example.features.end, example.features.words == 0
    weights = example.weights**0.75
    weights = weights / (0.7 * weights @ example.wanted + 0.3 * weights.sum() + 3)
    shares = within(example.wanted * example.weights, end) / (within(example.weights, end) + 1e-3)
    group_weights = is_group * np.sqrt(within(weights, end).clip(0))
    weights = weights + 0.3 * group_weights / (group_weights.sum() + 1e-3)
    return np.array([np.where(is_group, shares.clip(0, 1), example.wanted), weights])


def _loss(learner: Learner, batch: list[Example], random: np.random.Generator) -> torch.Tensor:
    scores, types = network.run(learner, _end_to_end([_disguised(example.features, random) for example in batch]))
    wanted, weights = torch.from_numpy(np.concatenate([_aims(example) for example in batch], axis=1, dtype=np.float32))
    *earlier, last = (
        functional.binary_cross_entropy_with_logits(score[:, 0], wanted, weights, reduction="sum") for score in scores
    )
    type_loss = functional.cross_entropy(types, torch.tensor([example.page_type for example in batch]), reduction="sum")
    chances = scores[-1][:, 0].sigmoid().split([len(example.wanted) for example in batch])
    f1_loss = sum(1 - _expected_f1(*pair) for pair in zip(batch, chances, strict=True) if pair[0].complete)
    return (last + 0.25 * sum(earlier) + 0.1 * type_loss + 0.5 * f1_loss) / len(batch)


def _expected_f1(example: Example, chances: torch.Tensor) -> torch.Tensor:
    words = torch.from_numpy(example.weights)
    wanted = torch.from_numpy(example.wanted) * words
    return 2 * (chances @ wanted) / (chances @ words + wanted.sum() + 1)
