"""What each block's own text tells about it."""

import numpy as np

from markfetch_extractors.selection import tokens as tk
from markfetch_extractors.selection.arrays import Bags, Floats, Indexes, Mask
from markfetch_extractors.selection.outline import MARKED_TAGS, Outline

_TOKENS_READ = 32
_SLOTS = 1 << 15
_MARK_BITS = 1 << np.arange(len(MARKED_TAGS))


class Wording:
    """Each attribute has a row for each block."""

    def __init__(self, outline: Outline, title: str, summary: str) -> None:
        tokens = tk.text_tokens([*outline.markup.texts, title, summary])
        in_piece, firsts = tokens.counts[:-2], outline.block_starts[:-1]
        self._size = size = int(in_piece.sum())
        self._sizes = np.add.reduceat(in_piece, firsts)
        self._starts, self._filled = self._sizes.cumsum() - self._sizes, np.flatnonzero(self._sizes)

        slots = np.repeat(np.arange(len(in_piece)) * tk.KINDS, in_piece) + tokens.kinds[:size]
        by_kind = np.bincount(slots, minlength=len(in_piece) * tk.KINDS).reshape(-1, tk.KINDS)
        # A word in a script without spaces is about two characters.
        piece_words = by_kind[:, tk.LOWER : tk.IDEOGRAPH].sum(axis=1) + by_kind[:, tk.IDEOGRAPH] / 2
        marked = (outline.piece_marks[:, None] & _MARK_BITS > 0) * piece_words[:, None]
        own = np.add.reduceat(np.concatenate([by_kind, marked], axis=1), firsts)
        self.words: Floats = np.maximum(np.add.reduceat(piece_words, firsts), 0.25)
        self.has_digits: Mask = own[:, tk.DIGIT] > 0
        self.linked: Floats = own[:, tk.KINDS] / self.words
        """The share of its words that are in links."""
        echoes = self._echoes(tokens, size + int(tokens.counts[-2]))
        self.in_title: Floats = echoes[0]
        self.in_summary: Floats = echoes[1]
        self.echoed: Floats = echoes[3] / np.maximum(self._sizes, 1)
        """The share of its tokens that the page has elsewhere too, in the same order."""
        others = np.array([*echoes, *(self.words * trait for trait in self._repeats(tokens.hashes[:size]))])
        self.counts: Floats = np.concatenate([own[:, tk.LOWER :], others.T], axis=1)
        """How many of its words or tokens have each property."""
        is_early = np.arange(size) - self._starts.repeat(self._sizes) < _TOKENS_READ
        self.opening = Bags(tokens.hashes[:size][is_early], np.minimum(self._sizes, _TOKENS_READ))

    def _total(self, values: Floats | Mask | Indexes) -> Floats:
        totals = np.zeros(len(self._sizes))
        totals[self._filled] = np.add.reduceat(values, self._starts[self._filled], dtype=np.float64)
        return totals

    def _echoes(self, tokens: tk.Tokens, summary_start: int) -> list[Floats]:
        """How much of each block is also in the title, the summary, and the rest of the page."""
        size, slots = self._size, tokens.hashes % _SLOTS
        triples = slots.copy()
        triples[2:] = (slots[2:] + 31 * slots[1:-1] + 977 * slots[:-2]) % _SLOTS
        quoted = np.zeros((3, _SLOTS), np.bool_)
        quoted[0, slots[size:summary_start]] = True
        quoted[1, triples[size:summary_start]] = True
        quoted[2, triples[summary_start:]] = True
        slots, triples, kinds = slots[:size], triples[:size], tokens.kinds[:size]
        in_title = quoted[0][slots] & (kinds <= tk.IDEOGRAPH)
        is_telling = (tokens.lengths[:size] > 3) | (kinds == tk.IDEOGRAPH)
        frequency = np.bincount(slots)[slots]
        echoes = [
            in_title, quoted[2][triples], quoted[1][triples], np.bincount(triples)[triples] > 1,
            in_title & is_telling, np.log(frequency, dtype=np.float32) * is_telling, (frequency == 1) & is_telling,
        ]  # fmt: skip
        return [self._total(echo) for echo in echoes]

    def _repeats(self, hashes: Indexes) -> list[Floats | Mask]:
        """Whether the same text came before, comes again, and how often; and whether it is long or short."""
        _, first, same, times = np.unique(self._total(hashes), True, True, True)
        came_before, times = first[same] < np.arange(len(same)), times[same]
        return [came_before, ~came_before & (times > 1), np.log(times), self.words > 25, self.words < 5]
