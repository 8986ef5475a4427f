"""All that the network is told about a page."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np

from markfetch_extractors.html.page import Page
from markfetch_extractors.selection import layout
from markfetch_extractors.selection.arrays import Bags, Floats, Indexes, within
from markfetch_extractors.selection.naming import read_naming
from markfetch_extractors.selection.outline import HEADING, MARK, Outline
from markfetch_extractors.selection.wording import Wording

_COUNTED_TAGS = {"img": 1, "input": 2, "button": 2, "a": 3, "p": 4, "h1": 5, "h2": 6, "h3": 6, "h4": 6, "br": 7}
_MOST_COUNTED = 300
_LONGEST_HEADLINE = 40


@dataclass(frozen=True)
class Features:
    """A row for each node. In training, several pages are laid end to end."""

    numbers: Floats
    words: Floats
    """Of each block. Groups have 0."""
    text: Bags
    names: Bags
    uses: Bags
    """See `Naming`."""
    neighbours: Indexes
    end: Indexes
    root: Indexes
    depth: Indexes
    family: Indexes


def describe(page: Page, outline: Outline) -> tuple[Features, Wording]:
    count, blocks = len(outline.parent), outline.blocks
    title, summary, page_name = _self_description(page)
    wording, naming = Wording(outline, title, summary), read_naming(outline, page_name)
    family, depth = layout.families(outline, naming.shapes)
    words, tokens = np.zeros(count), np.zeros(count, np.intp)
    words[blocks], tokens[blocks] = wording.words, wording.opening.sizes

    width = max(_COUNTED_TAGS.values()) + 1
    columns = outline.markup.by_tag(_COUNTED_TAGS)
    amounts = np.zeros((count, width + 3 + wording.counts.shape[1]))
    amounts[:, :width] = np.bincount(outline.element_node * width + columns, minlength=count * width).reshape(count, -1)
    amounts[blocks, width:] = np.column_stack([wording.in_title, wording.in_summary, wording.words, wording.counts])
    sums = within(amounts, outline.end).astype(np.float32)
    numbers = [
        np.log1p(sums[:, : width + 2].clip(0, _MOST_COUNTED)) / 2,
        (sums[:, width + 3 :] / np.maximum(sums[:, width + 2, None], 1)).clip(0, 4),
        layout.measures(outline, words, family, depth, _headline(outline, wording)),
    ]
    features = Features(
        numbers=np.concatenate(numbers, axis=1),
        words=words,
        text=Bags(wording.opening.items, tokens),
        names=naming.names,
        uses=naming.uses,
        neighbours=layout.neighbours(outline),
        end=outline.end,
        root=np.zeros(count, np.intp),
        depth=depth,
        family=family,
    )
    return features, wording


def _self_description(page: Page) -> tuple[str, str, str]:
    """The page's title, its summaries, and words that hint at its type."""
    head = page.tree.find("head") or page.body
    title = head.find("title")
    said = {meta.attr("name") or meta.attr("property"): meta.attr("content") for meta in head.iter_elements("meta")}
    items = page.json_ld[:10]
    summaries = [said.get("description"), said.get("og:description"), *(item.get("description") for item in items)]
    folders = [part for part in urlsplit(page.url).path.split("/")[1:4] if part.count("-") < 2]
    hints = [said.get("og:type"), said.get("generator"), *(item.get("@type") for item in items), *folders]
    return (
        title.text[:300] if title else "",
        " ".join(dict.fromkeys(summary[:600] for summary in summaries if isinstance(summary, str))),
        " ".join(dict.fromkeys(hint[:30] for hint in hints if isinstance(hint, str))),
    )


def _headline(outline: Outline, wording: Wording) -> int:
    """The node that most likely names the page."""
    marks = outline.block_marks
    likeness = wording.in_title**2 / (wording.words + 1) + 0.5
    weight = 1 + 4 * (marks & MARK["h1"] > 0) + (marks & HEADING > 0) - 0.5 * (marks & MARK["a"] > 0)
    return int(outline.blocks[np.argmax(likeness * weight * (wording.words < _LONGEST_HEADLINE))])
