"""Joins pages or slides into one text, with a marker and an anchor for each."""

from collections.abc import Iterable, Sequence
from itertools import groupby


def join_pages(pages: Iterable[str], unit: str = "page") -> tuple[str, dict[str, int]]:
    parts, anchors, offset = [], {}, 0
    for number, page in enumerate(pages, 1):
        anchors[f"page={number}"] = offset
        parts.append(f"<!-- {unit} {number} -->\n\n{page}".rstrip())
        offset += len(parts[-1]) + 2
    return "\n\n".join(parts), anchors


def name_pages(numbers: Sequence[int]) -> str:
    """Such as `page 2` or `pages 2, 5-7`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    named = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{'pages' if len(numbers) > 1 else 'page'} {named}"
