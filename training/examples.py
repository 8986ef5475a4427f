"""Labelled pages as the network sees them, each also cut down to a short page and to a bare one."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from benchmarks.corpus import Label, fold_of, labelled_pages, site_of, words

from markfetch import Response
from markfetch_extractors.html.page import Page, load
from markfetch_extractors.selection.arrays import Floats
from markfetch_extractors.selection.features import Features, describe
from markfetch_extractors.selection.landmarks import remove_menus
from markfetch_extractors.selection.network import PAGE_TYPES
from markfetch_extractors.selection.outline import Outline, read_outline
from markfetch_extractors.selection.pruning import prune
from training.targets import Targets, targets

SETS = ("wcxb", "chinese", "multilingual")
UNKNOWN_TYPE = -100


@dataclass(frozen=True)
class Example:
    site: str
    fold: int
    page_type: int
    features: Features
    wanted: Floats
    weights: Floats
    """Like `wanted`, a value for each node."""
    complete: bool
    reduced: bool


def read_examples(folder: Path, seed: int) -> list[Example]:
    random = np.random.default_rng(seed)
    return [
        example
        for name in SETS
        for label, body in labelled_pages(folder / f"{name}.tar.xz")
        for example in _examples(label, load(Response(label["url"], body)), random)
    ]


def _examples(label: Label, page: Page, random: np.random.Generator) -> Iterator[Example]:
    remove_menus(page.body)
    if (outline := read_outline(page.body)) is None:
        return
    features, texts, starts = describe(page, outline), outline.markup.texts, outline.block_starts
    blocks = [words(" ".join(texts[starts[block] : starts[block + 1]])) for block in range(len(outline.blocks))]
    if (aims := targets(label, blocks, features.family[outline.blocks])) is None:
        return
    yield _example(label, outline, features, aims, reduced=False)

    # The sets have few small or plain pages, and the web has many.
    for shorten in (False, True) if aims.complete else ():
        origin = dict(zip(outline.markup.pieces, outline.piece_block.tolist(), strict=True))
        if not _reduce(page, outline, aims.wanted > 0.5, shorten, random) or not (outline := read_outline(page.body)):
            return
        left = [origin[outline.markup.pieces[start]] for start in outline.block_starts[:-1]]
        aims = Targets(aims.wanted[left], aims.weights[left], complete=True)
        yield _example(label, outline, describe(page, outline), aims, reduced=True)


def _reduce(page: Page, outline: Outline, wanted: Floats, shorten: bool, random: np.random.Generator) -> bool:
    places = np.flatnonzero(wanted)
    if not len(places):
        return False
    if shorten:
        keep = wanted.cumsum() <= random.choice([1, 2, 3, 5, 8, 12])
        keep[places[-1] + 1 :] = True
        keep &= wanted | (random.random() < 0.6)
    else:
        # Whole groups go, as when a page has fewer parts around its content.
        has_content = np.zeros(len(outline.parent) + 1)
        has_content[outline.blocks[places] + 1] = 1
        has_content = has_content.cumsum()
        is_empty = has_content[outline.end] == has_content[:-1]
        goes = is_empty & ~is_empty[outline.parent] & (random.random(len(is_empty)) < random.choice([0.4, 0.7, 1]))
        gone_until = np.maximum.accumulate(outline.end * goes)
        keep = gone_until[outline.blocks] <= outline.blocks
    prune(outline, keep)
    if random.random() < 0.3:
        page.tree.remove("head > *")
        page.json_ld, page.url = [], ""
    if random.random() < 0.25:
        for element in page.body.select("[class], [id]"):
            element.attrs.pop("class", None)
            element.attrs.pop("id", None)
    return True


def _example(label: Label, outline: Outline, features: Features, aims: Targets, *, reduced: bool) -> Example:
    wanted, weights = np.zeros((2, len(outline.parent)), np.float32)
    wanted[outline.blocks], weights[outline.blocks] = aims.wanted, aims.weights
    page_type = PAGE_TYPES.index(label["type"]) if aims.complete else UNKNOWN_TYPE
    url = label["url"]
    return Example(site_of(url), fold_of(url), page_type, features, wanted, weights, aims.complete, reduced)
