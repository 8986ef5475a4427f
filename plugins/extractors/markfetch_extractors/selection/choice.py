"""From each block's chance of being content to a choice that a reader can use."""

import re

import numpy as np

from markfetch_extractors.selection.arrays import Floats, Indexes, Mask, nearest_marked, running, within
from markfetch_extractors.selection.outline import MARK, Outline
from markfetch_extractors.selection.wording import Wording

_THRESHOLD_SCALE = {"service": 0.7, "listing": 0.7, "documentation": 0.7, "collection": 0.85, "article": 1.1}
"""The model is least sure of pages made of short pieces, so there a doubtful one is kept more readily."""
_BODY_SHARE = 0.6
_GAP_CHANCE, _GAP_CHANCE_IN_MANUALS = 0.2, 0.02
_RUNNING_TEXT = MARK["p"] | MARK["li"] | MARK["pre"] | MARK["table"] | MARK["blockquote"] | MARK["figure"]
_FEW_CLASSES = 15
"""A page with fewer class names than this is plain: written by hand, or by a tool that adds no furniture."""
_FLOW_CHANCE = 0.02
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_FLOW_TAGS = {
    "p",
    "ul",
    "ol",
    "dl",
    "table",
    "pre",
    "blockquote",
    "figure",
    "details",
    "div",
    "section",
    *_HEADINGS[1:],
}
_AUTHORED = "main > *, article > *, dl, details, blockquote, figure"
"""Unstyled, these are the author's even at the end of the text."""
_SET_APART = MARK["nav"] | MARK["button"] | MARK["footer"]
_SLIGHT_CHANCE = 0.05
_TABLE_CHANCE = 0.07
_LEAD_CHANCE = 0.15
_THIN_WORDS = 80
"""When less than this would be kept, the doubtful costs few tokens and may be all that the page is for."""
_LONGEST_CELL = 120
_LONGEST_LABEL = 14
_LARGEST_CARD = 40
_AUTHOR = (
    '[itemprop="author"], [rel="author"], [class*="author" i], [class*="username" i], [class*="user-name" i], '
    '[class*="creator"], a[href*="/user"], a[href*="/u/"], a[href*="member"], a[href*="profile"], a[href*="uid"], '
    '[class*="poster"], [class*="nickname"], dt > strong'
)
_PRICE = re.compile(r"[$€£¥₹₩₽￥] ?\d|\d\s?(?:[$€£¥₹₩₽円元]|kr\b|zł|Kč|CHF|EUR|USD)")


def choose(outline: Outline, wording: Wording, family: Indexes, chances: Floats, page_type: str) -> Mask:
    """Which blocks to keep. `family` has a value for each node, and `chances` for each block."""
    choice = _Choice(outline, wording, family, chances, page_type)
    choice.keep_flow()
    choice.fill_gaps(page_type)
    choice.keep_code()
    choice.keep_data_tables()
    if page_type in ("product", "collection", "listing"):
        choice.keep_prices(of_product=page_type == "product")
    if page_type == "forum":
        choice.keep_posts()
        choice.keep_authors()
    choice.keep_labels()
    choice.keep_headings()
    choice.keep_title()
    choice.keep_lead()
    choice.complete_structures()
    return choice.keep


def _family_mean(values: Floats | Mask, weights: Floats, family: Indexes) -> Floats:
    return np.bincount(family, values * weights)[family] / np.bincount(family, weights)[family]


def _evened(chances: Floats, words: Floats, family: Indexes) -> Floats:
    """Halfway to the mean of the blocks in the same role, so that a short reply or one card is not singled out."""
    return (chances + _family_mean(chances, np.sqrt(words), family)) / 2


def _threshold(chances: Floats, words: Floats) -> float:
    """Expected F1 is highest when the threshold is half of it, so an unclear page keeps more."""
    order = np.argsort(-chances)
    expected = np.cumsum(chances[order] * words[order])
    return float((expected / (np.cumsum(words[order]) + expected[-1])).max())


class _Choice:
    def __init__(self, outline: Outline, wording: Wording, family: Indexes, chances: Floats, page_type: str) -> None:
        self._outline, self._wording, self._family = outline, wording, family
        self._words = words = wording.words
        self._marks = outline.block_marks
        self._body = outline.markup.elements[0]
        chances = chances.copy() if page_type == "article" else _evened(chances, words, family[outline.blocks])
        self._chances = chances
        self._lists_and_tables = outline.markup.with_tag("table", "ul", "ol", "dl")
        self._is_text = (self._marks & _SET_APART == 0) & (wording.linked < 0.5)
        self._is_prose = self._is_text & (words > _LONGEST_LABEL)
        linked_title = MARK["a"] | MARK["h1"]
        self._is_logo = (self._marks & linked_title == linked_title) & (chances < 4 * _SLIGHT_CHANCE)
        chances[(self._marks & MARK["nav"] > 0) & (wording.linked > 0.5)] /= 4  # The page's own word for a menu.
        threshold = _threshold(chances, words) * _THRESHOLD_SCALE.get(page_type, 1)
        if words[chances >= threshold].sum() < _THIN_WORDS:
            threshold /= 2
        for structure in self._divided_structures(chances >= threshold):
            chances[structure] = (chances[structure] * words[structure]).sum() / words[structure].sum()
        self.keep: Mask = chances >= threshold

    def _spans(self, places: Indexes) -> tuple[Indexes, Indexes]:
        """The first blocks of elements that have text, and the blocks after their last."""
        markup, block_of = self._outline.markup, self._outline.piece_block
        return block_of[markup.first_piece[places]], block_of[markup.end_piece[places] - 1] + 1

    def _matching(self, selector: str) -> Indexes:
        markup = self._outline.markup
        places = np.array([markup.places[element] for element in self._body.select(selector)], np.intp)
        return places[markup.end_piece[places] > markup.first_piece[places]]

    def _divided_structures(self, keep: Mask) -> list[slice]:
        """Tables and lists that would be kept in part. Those that lay out a page or its cards may be."""
        firsts, ends = self._spans(places := self._lists_and_tables)
        kept_before = running(keep)
        kept = kept_before[ends] - kept_before[firsts]
        found, covered = [], 0
        for index in np.flatnonzero((kept > 0) & (kept < ends - firsts)).tolist():
            element, first, end = self._outline.markup.elements[places[index]], int(firsts[index]), int(ends[index])
            if first < covered:
                continue
            is_whole = end - first <= 2 * len(element.find_all(["li", "dd", "dt", "td", "th"]))
            if element.tag == "table":
                holds_data = self._words[first:end].max() < _LONGEST_CELL or element.find("th") is not None
                is_whole = is_whole and holds_data and element.find(["table", "h1", "form"]) is None
            if is_whole:
                found.append(slice(first, covered := end))
        return found

    def _homes(self, keep: Mask) -> Indexes:
        """For each block, the smallest node around it in which something is kept."""
        outline = self._outline
        kept = np.zeros(len(outline.parent))
        kept[outline.blocks] = keep
        return nearest_marked(within(kept, outline.end) > 0, outline.parent)[outline.blocks]

    def complete_structures(self) -> None:
        for structure in self._divided_structures(self.keep):
            self.keep[structure] = True

    def keep_data_tables(self) -> None:
        """Furniture is seldom a table with headers, and its facts are seldom found elsewhere."""
        if "th" not in self._outline.markup.tag_names:
            return
        firsts, ends = self._spans(self._matching("table:has(th):not(:has(table, form))"))
        for table in map(slice, firsts.tolist(), ends.tolist()):
            linked, chance = np.average([self._wording.linked[table], self._chances[table]], 1, self._words[table])
            self.keep[table] |= linked < 0.3 and chance > _TABLE_CHANCE and self._marks[table.start] & _SET_APART == 0

    def keep_flow(self) -> None:
        """What stands unstyled among kept paragraphs and headings is by their author, as furniture has classes."""
        outline, markup = self._outline, self._outline.markup
        firsts, _ = self._spans(places := markup.with_tag("p", "h1", "h2", "h3"))
        is_flow = np.zeros(len(markup.parent), np.bool_)
        is_flow[markup.parent[places[self.keep[firsts]]]] = True
        classed = self._body.find_all(class_=True, limit=10 * _FEW_CLASSES)
        is_plain = len({element.attr("class") for element in classed}) < _FEW_CLASSES
        children = markup.with_tag(*_FLOW_TAGS)
        firsts, ends = self._spans(children := children[is_flow[markup.parent[children]]])
        kept_before = running(self.keep)
        for index in np.flatnonzero(kept_before[ends] - kept_before[firsts] < ends - firsts).tolist():
            place, blocks = children[index], slice(firsts[index], ends[index])
            element = markup.elements[place]
            is_styled = element.tag in ("div", "section") or any(map(element.attr, ("class", "id", "role")))
            first, end = outline.span(markup.parent[place])
            is_inside = kept_before[first] < kept_before[blocks.start] and kept_before[blocks.stop] < kept_before[end]
            if is_plain or (not is_styled and (is_inside or element.matches(_AUTHORED))):
                least = 0 if is_plain and not is_styled else _FLOW_CHANCE
                self.keep[blocks] |= (self._chances[blocks] >= least) & (self._marks[blocks] & _SET_APART == 0)

    def fill_gaps(self, page_type: str) -> None:
        """Text in the middle of a group that is mostly kept goes only if the model is very sure."""
        outline, words = self._outline, self._words
        kept_before, words_before = running(self.keep * words), running(words)
        passed = outline.blocks.searchsorted(np.arange(len(outline.parent) + 1))
        first, end = passed[:-1], passed[outline.end]
        kept = kept_before[end] - kept_before[first]
        is_body = kept > _BODY_SHARE * (words_before[end] - words_before[first])
        # The stretch from a body's first kept block to its last.
        opening = kept_before.searchsorted(kept_before[first[is_body]], "right") - 1
        closing = kept_before.searchsorted(kept_before[end[is_body]])
        bounds = np.bincount(opening, minlength=len(words) + 1) - np.bincount(closing, minlength=len(words) + 1)
        is_text = self._is_prose | ((self._marks & _RUNNING_TEXT > 0) & self._is_text)
        if page_type == "forum":  # Signatures and quoted posts are there already; an outside quotation is not.
            is_text &= (self._wording.echoed < 0.3) & (words > _LONGEST_LABEL)
        least = _GAP_CHANCE_IN_MANUALS if page_type == "documentation" else _GAP_CHANCE
        self.keep |= (bounds.cumsum()[:-1] > 0) & is_text & (self._chances > least)

    def keep_code(self) -> None:
        """Code belongs to the kept text beside it, as does the code beside that."""
        is_code = self._marks & MARK["pre"] > 0
        if (is_code & ~self.keep).any():
            kept_before, prose = running(self.keep), np.flatnonzero(~is_code)
            bounds = np.concatenate([[0, 0], prose, [len(is_code) - 1] * 2])
            code = np.flatnonzero(is_code)
            passed = prose.searchsorted(code)
            self.keep[code] |= kept_before[bounds[passed + 3] + 1] > kept_before[bounds[passed]]

    def keep_prices(self, *, of_product: bool) -> None:
        """A kept card keeps its prices, and a product the first price under its name."""
        outline, family = self._outline, self._family
        short = np.flatnonzero(self._wording.has_digits & (self._words <= _LONGEST_LABEL))
        prices = short[[bool(_PRICE.search(outline.text(block))) for block in short.tolist()]]
        cards = self._homes(self.keep)[prices]
        is_card = (np.bincount(family)[family[cards]] > 2) & (outline.end[cards] - cards < _LARGEST_CARD)
        self.keep[prices[is_card]] = True
        if of_product and len(titles := np.flatnonzero(self._marks & MARK["h1"])):
            self.keep[prices[(prices > titles[0]) & (prices < titles[0] + _LARGEST_CARD / 2)][:1]] = True

    def keep_posts(self) -> None:
        """Replies in one style stay together: half a conversation misleads. Signatures repeat, so they still go."""
        share = _family_mean(self.keep, self._words, self._family[self._outline.blocks])
        is_post = self._is_text & (self._chances > 2 * _SLIGHT_CHANCE) & (self._wording.echoed < 0.5)
        self.keep |= is_post & (share > 0.25)

    def keep_authors(self) -> None:
        """Each kept post keeps the first name that stands in it."""
        firsts, ends = self._spans(self._matching(_AUTHOR))
        named = np.unique(firsts[ends - firsts == 1])
        named = named[(self._words[named] <= _LONGEST_LABEL) & (self._marks[named] & MARK["nav"] == 0)]
        named = named[[len(self._outline.text(block).strip()) > 1 for block in named.tolist()]]
        is_kept = self.keep & (self._chances > 0.5)
        is_kept[named] = False
        # A name belongs to the nearest prose, so that a dropped comment does not leave its author behind.
        is_prose = is_kept | (self._is_prose & (self._wording.echoed < 0.5))
        homes = self._homes(is_kept)[named]
        owned = (homes > 0) & (homes == self._homes(is_prose)[named])
        self.keep[named[owned][np.unique(homes[owned], return_index=True)[1]]] = True

    def keep_labels(self) -> None:
        """An answer keeps its question, and a panel its name."""
        outline, markup = self._outline, self._outline.markup
        for block in np.flatnonzero(self.keep[1:] & ~self.keep[:-1] & (self._words[:-1] < 2 * _LONGEST_LABEL)).tolist():
            element = markup.elements[markup.piece_parent[outline.block_starts[block]]]
            is_label = element.closest("summary, dt") is not None or outline.text(block).rstrip().endswith(("?", "？"))
            if is_label and (self._chances[block] > _SLIGHT_CHANCE or element.closest("details, dl") is not None):
                self.keep[block] = True

    def keep_headings(self) -> None:
        """A heading stays with the section that it opens."""
        outline, keep = self._outline, self.keep
        firsts, starts = self._spans(places := outline.markup.with_tag(*_HEADINGS))
        kept_before, words_before = running(keep * self._words), running(self._words)
        section_ends = [len(keep)] * 7
        for place, first, start in zip(places[::-1], firsts[::-1].tolist(), starts[::-1].tolist(), strict=True):
            rank = int(outline.markup.elements[place].tag[1])
            end = section_ends[rank]
            section_ends[rank:] = [first] * (7 - rank)
            if start >= end or keep[first] or self._is_logo[first] or kept_before[end] == kept_before[start]:
                continue
            # A section also ends with the group that holds the heading and what follows it.
            group = node = outline.blocks[first]
            while outline.end[group] <= outline.blocks[start]:
                group = outline.parent[group]
            end = min(end, outline.blocks.searchsorted(outline.end[group]))
            share = (kept_before[end] - kept_before[start]) / (words_before[end] - words_before[start])
            if (keep[start] or share > 0.7) and (
                group or not outline.parent[node] or self._chances[first] > _SLIGHT_CHANCE
            ):
                keep[first:start] = True

    def keep_title(self) -> None:
        """The last top heading before the content, which bylines and buttons often part from it."""
        firsts, ends = self._spans(self._outline.markup.with_tag("h1"))
        if not self.keep[firsts].any():
            kept_before = running(self.keep * self._words)
            for index in np.flatnonzero((kept_before[firsts] <= kept_before[-1] / 4) & ~self._is_logo[firsts])[-1:]:
                self.keep[firsts[index] : ends[index]] = True

    def keep_lead(self) -> None:
        """A summary under the title, which often stands apart from the body."""
        lead = slice(self.keep.argmax(), (self.keep & self._is_prose).argmax())
        self.keep[lead] |= self._is_prose[lead] & (self._chances[lead] > _LEAD_CHANCE)
