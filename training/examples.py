"""Labelled pages, and variations of them, as the network sees them."""

from collections import defaultdict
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
from training import variation
from training.targets import Targets, targets

SETS = ("wcxb", "chinese", "multilingual")
VARIATIONS = 8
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
    varied: bool


def read_examples(folder: Path, seed: int) -> list[Example]:
    examples, labelled = [], []
    # Parts move only within a fold, so that a held-out site stays unseen.
    parts: dict[int, list[str]] = defaultdict(list)
    for label, body in (page for name in SETS for page in labelled_pages(folder / f"{name}.tar.xz")):
        page, outline = _load(label, body)
        if outline is None:
            continue
        features, texts, starts = describe(page, outline)[0], outline.markup.texts, outline.block_starts
        blocks = [words(" ".join(texts[starts[block] : starts[block + 1]])) for block in range(len(outline.blocks))]
        if (aims := targets(label, blocks, features.family[outline.blocks])) is None:
            continue
        examples.append(_example(label, outline, features, aims, varied=False))
        if aims.complete and (wanted := aims.wanted > 0.5).any():
            labelled.append((label, body, aims))
            spare = variation.spare_parts(outline, wanted, aims.weights, is_listing=label["type"] == "listing")
            parts[fold_of(label["url"])] += spare
    random = np.random.default_rng(seed)
    varied = (_varied(*each, parts[fold_of(each[0]["url"])], random) for each in labelled for _ in range(VARIATIONS))
    return [*examples, *filter(None, varied)]


def _load(label: Label, body: bytes) -> tuple[Page, Outline | None]:
    page = load(Response(label["url"], body))
    remove_menus(page.body)
    return page, read_outline(page.body)


def _varied(label: Label, body: bytes, aims: Targets, parts: list[str], random: np.random.Generator) -> Example | None:
    page, outline = _load(label, body)
    assert outline is not None
    origin = dict(zip(outline.markup.pieces, outline.piece_block.tolist(), strict=True))
    wanted = aims.wanted > 0.5
    if random.random() < 0.35 and label["type"] in ("article", "forum", "product", "documentation"):
        variation.graft(outline, wanted, parts, random)
    variation.thin_out(outline, wanted, random)
    variation.make_plain(page, random)
    if (outline := read_outline(page.body)) is None:
        return None
    features, wording = describe(page, outline)
    was = np.array([origin.get(outline.markup.pieces[start], -1) for start in outline.block_starts[:-1]])
    weights = np.where(was < 0, wording.words, aims.weights[was])
    return _example(label, outline, features, Targets(aims.wanted[was] * (was >= 0), weights, True), varied=True)


def _example(label: Label, outline: Outline, features: Features, aims: Targets, *, varied: bool) -> Example:
    wanted, weights = np.zeros((2, len(outline.parent)), np.float32)
    wanted[outline.blocks], weights[outline.blocks] = aims.wanted, aims.weights
    page_type = PAGE_TYPES.index(label["type"]) if aims.complete else UNKNOWN_TYPE
    url = label["url"]
    return Example(site_of(url), fold_of(url), page_type, features, wanted, weights, aims.complete, varied)
