"""Accuracy and CPU time of HTML extraction, bytes to Markdown with metadata, beside the peers in one run.

    python -m training --folds FOLDER
    python benchmarks/extraction.py wcxb markfetch trafilatura rs_trafilatura --folds FOLDER

With --folds, each page is read by a model that has seen no page of its site. Without it the bundled model runs, which
was trained on `wcxb`, `chinese` and `multilingual`, so only times are shown for those. The extractors take turns on
each page. rs-trafilatura has a wheel for Python 3.12 only.
"""

import argparse
import json
import logging
import re
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from corpus import DATA, FOLDS, fold_of, labelled_pages
from page_scores import Extracted, judge

from markfetch import extract
from markfetch_extractors.selection import model


def markfetch(page: bytes, url: str) -> Extracted:
    document = extract(page, url=url)
    return document.markdown, document.title, document.author, document.published_date


def trafilatura(page: bytes, url: str) -> Extracted:
    import trafilatura

    text = trafilatura.extract(page, url=url, output_format="markdown", include_links=True, with_metadata=True) or ""
    head, _, body = text.partition("\n---\n")
    fields = {key: value.strip('"') for key, value in re.findall(r"^(\w+): (.*)$", head, re.MULTILINE)}
    return body, fields.get("title"), fields.get("author"), fields.get("date")


def rs_trafilatura(page: bytes, url: str) -> Extracted:
    """Its plain text, which scores higher than its Markdown."""
    import rs_trafilatura

    document = rs_trafilatura.extract_bytes(page, url=url)
    return document.main_content, document.title, document.author, document.date


EXTRACTORS: dict[str, Callable[[bytes, str], Extracted]] = {
    each.__name__: each for each in (markfetch, trafilatura, rs_trafilatura)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["wcxb", "chinese", "multilingual", "markup"])
    parser.add_argument("extractors", nargs="+", choices=EXTRACTORS)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the page sets")
    parser.add_argument("--folds", type=Path, metavar="FOLDER", help="the models for cross-validation")
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    arguments = parser.parse_args()
    logging.disable(logging.CRITICAL)
    folds = arguments.folds
    models = [model.Model(np.load(folds / f"{fold}.npz")) if folds else model.bundled() for fold in range(FOLDS)]
    pages = labelled_pages(arguments.data / f"{arguments.set}.tar.xz")[:: arguments.every]
    columns: dict[str, defaultdict[str, list[float]]] = {name: defaultdict(list) for name in arguments.extractors}
    for name in columns:
        EXTRACTORS[name](pages[0][1], pages[0][0]["url"])  # So that imports are not timed.
    for label, page in pages:
        for name, figures in columns.items():
            with patch.object(model, "bundled", lambda url=label["url"]: models[fold_of(url)]):
                started = time.process_time()
                try:
                    extracted = EXTRACTORS[name](page, label["url"])
                except Exception:
                    extracted = "", None, None, None
                    figures["errors"].append(1)
                figures["cpu_ms"].append(1000 * (time.process_time() - started))
            if name != "markfetch" or folds or arguments.set == "markup":
                for figure, value in judge(label, page, extracted).items():
                    figures[figure].append(value)
    for name, figures in columns.items():
        errors = len(figures.pop("errors", []))
        means = {figure: round(mean(values), 3) for figure, values in sorted(figures.items())}
        print(json.dumps({"extractor": name, "pages": len(pages), "errors": errors, **means}))


if __name__ == "__main__":
    main()
