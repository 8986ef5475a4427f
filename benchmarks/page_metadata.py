"""Title, author and date of web pages: how often they are right, and the CPU time beside trafilatura's.

    python benchmarks/page_metadata.py [--every N] [--data FOLDER]

Data, in ../shared/corpus: the development part of WCXB 1.0 (Murrough Foley, CC BY 4.0) and of trafilatura's evaluation
set (Adrien Barbaresi and contributors, Apache-2.0). A title or author is right when its word F1 against the label is at
least 0.8, and a date when it is the same day. `right` and `wrong` are shares of the pages with a label, and the rest
got no value. `unlabelled` is the share of the pages without a label that got a value all the same. Pages without a
labelled title have no metadata labels at all and are left out.

Sites are split in two by a hash of their domain. The rules were tuned on one half; the other is held out.

Time is the CPU time of `metadata.read` on a freshly loaded page, against trafilatura's whole extraction with metadata,
on every Nth WCXB page in turn. Loading the page, JSON-LD included, is shared with extraction and is not counted.
"""

import argparse
import hashlib
import logging
import re
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import trafilatura
from corpus import DATA, Label, labelled_pages, site_of
from page_scores import is_right

from markfetch import Response
from markfetch_extractors import metadata
from markfetch_extractors.html.page import load

Labelled = tuple[Label, bytes]


def titled_pages(archive: Path) -> list[Labelled]:
    return [(label, body) for label, body in labelled_pages(archive) if label.get("title")]


def half(url: str) -> str:
    return "held out" if hashlib.sha256(site_of(url).encode()).digest()[0] % 2 else "tuned on"


def accuracy(name: str, pages: list[Labelled]) -> None:
    outcomes: defaultdict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for label, body in pages:
        found = metadata.read(load(Response(label["url"], body)))
        for field, value in (("title", found.title), ("author", found.author), ("date", found.published_date)):
            wanted = label.get(field)
            for part in (half(label["url"]), "all"):
                if not wanted:
                    outcomes[part, field, "unlabelled"].append(bool(value))
                elif field != "date" or re.match(r"\d{4}-\d\d-\d\d", wanted):
                    right = is_right(field, value or "", wanted)
                    outcomes[part, field, "right"].append(right)
                    outcomes[part, field, "wrong"].append(bool(value) and not right)
    for part in ("tuned on", "held out", "all"):
        for field in ("title", "author", "date"):
            columns = ((kind, outcomes[part, field, kind]) for kind in ("right", "wrong", "unlabelled"))
            shares = "  ".join(f"{kind} {mean(values):.3f} of {len(values):4}" for kind, values in columns if values)
            print(f"{name:13}{part:10}{field:8}{shares}")


def cost(pages: list[Labelled]) -> None:
    ours, theirs = [], []
    for label, body in pages:
        page = load(Response(label["url"], body))
        started = time.process_time()
        metadata.read(page)
        between = time.process_time()
        trafilatura.extract(body, url=label["url"], output_format="markdown", include_links=True, with_metadata=True)
        ours.append(between - started)
        theirs.append(time.process_time() - between)
    own, peer = mean(ours[1:]), mean(theirs[1:])  # the first page warms both up
    print(f"CPU a page: {own * 1000:.2f} ms, {own / peer:.2%} of trafilatura's {peer * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--every", type=int, default=4, help="time every Nth page")
    parser.add_argument("--data", type=Path, default=DATA)
    args = parser.parse_args()
    logging.disable(logging.CRITICAL)
    wcxb = titled_pages(args.data / "wcxb.tar.xz")
    accuracy("wcxb", wcxb)
    accuracy("multilingual", titled_pages(args.data / "multilingual.tar.xz"))
    cost(wcxb[:: args.every])


if __name__ == "__main__":
    main()
