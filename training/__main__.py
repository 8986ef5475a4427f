"""Trains the bundled model, or with --folds one model for each fold of sites, for cross-validation."""

import argparse
from pathlib import Path

import numpy as np
import torch
from benchmarks.corpus import DATA, FOLDS

from markfetch_extractors import selection
from training.examples import read_examples
from training.fitting import fit

SEED = 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the page sets")
    parser.add_argument("--folds", type=Path, metavar="FOLDER", help="write the folds' models here")
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # Sums are then made in one order, so a run can be repeated.
    examples = read_examples(arguments.data, SEED)
    outputs: dict[int | None, Path] = {None: Path(selection.__file__).with_name("model.npz")}
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        outputs = {fold: arguments.folds / f"{fold}.npz" for fold in range(FOLDS)}
    for held_out, path in outputs.items():
        np.savez(path, allow_pickle=False, **fit([each for each in examples if each.fold != held_out], SEED))
        print(f"Wrote {path} ({path.stat().st_size:,} bytes)")


if __name__ == "__main__":
    main()
