"""An inverted index of character n-grams, which needs no word splitter and no stemmer."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

SHARD_CHARS = 250_000
# Past this, the index is made again for each query, a shard at a time, so that memory stays flat.
MAX_KEPT_CHARS = 4_000_000

SPACE = ord(" ")
_NUMBER_BITS = np.uint64(24)
_NUMBER_MASK = np.uint64((1 << 24) - 1)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_KANA_AND_HAN = (0x3040, 0x9FFF)
_HANGUL = (0xAC00, 0xD7A3)
_DROPPED = 0


def _folded(character: str) -> int:
    """Lower case without accents; a space for punctuation; nothing for what only decorates a word."""
    code = ord(character)
    if character in "\\\u00ad\u0640\u200c\u200d" or 0x300 <= code <= 0x36F or 0x64B <= code <= 0x652:
        return _DROPPED
    if character != "_" and unicodedata.category(character)[0] not in "LMN":
        return SPACE
    if code < 0x900 or 0x1E00 <= code <= 0x1FFF or code >= 0xFB00:
        character = unicodedata.normalize("NFKD", character)[0]
    folded = ord(character.replace("ı", "i").replace("ς", "σ").lower()[0])
    return folded if folded <= 0xFFFF else code


@cache
def _folded_row(row: int) -> NDArray[np.uint16]:
    return np.array([_folded(chr(code)) for code in range(row << 8, (row + 1) << 8)], np.uint16)


def fold(text: str) -> NDArray[np.uint16]:
    """One code for each character. A zero marks one to drop."""
    units = np.frombuffer(text.encode("utf-16-le", "replace"), np.uint16)
    # Few texts touch more than a few of Unicode's rows, so only those are worked out.
    rows = [0] if text.isascii() else np.flatnonzero(np.bincount(units >> 8)).tolist()
    table = np.zeros(1 << 16, np.uint16)
    for row in rows:
        table[row << 8 : (row + 1) << 8] = _folded_row(row)
    return table.take(units)


def plain(text: str) -> str:
    """The words of a text as the index sees them."""
    codes = fold(unicodedata.normalize("NFC", text))
    return " ".join(codes[codes != _DROPPED].tobytes().decode("utf-16-le", "replace").split())


def is_syllabic(codes: NDArray[np.uint16]) -> NDArray[np.bool_]:
    """Scripts in which two characters say as much as four letters."""
    return ((codes >= _KANA_AND_HAN[0]) & (codes <= _KANA_AND_HAN[1])) | ((codes >= _HANGUL[0]) & (codes <= _HANGUL[1]))


def grams(codes: NDArray[np.uint16]) -> tuple[Keys, NDArray[np.intp]]:
    """Each gram's hash, and where it starts. `codes` must begin with a space.

    A gram is four letters of one word, counting the spaces around it; in syllabic scripts, one character and two.
    """
    size = len(codes)
    syllabic = is_syllabic(codes)
    letters = np.full(size + 3, SPACE, np.uint16)
    letters[:size] = np.where(syllabic, SPACE, codes)
    word = letters != SPACE
    # Four 16-bit codes side by side are one 64-bit number.
    windows = np.ndarray((size,), "<u8", letters.astype("<u2", copy=False), strides=(2,))
    places = np.flatnonzero(word[1:-2] & (word[2:-1] | ~word[:-3]))
    values = windows[places]
    values[~word[2:-1][places]] &= np.uint64((1 << 48) - 1)  # A word of one letter.
    if syllabic.any():
        ones, twos = np.flatnonzero(syllabic), np.flatnonzero(syllabic[:-1] & syllabic[1:])
        pairs = codes[twos].astype(np.uint64) << np.uint64(16) | codes[twos + 1]
        values, places = np.concatenate([values, codes[ones], pairs]), np.concatenate([places, ones, twos])
    values ^= values >> np.uint64(29)
    values *= _MIX
    values &= ~_NUMBER_MASK
    return values, places


class Index:
    """Each entry is a gram's hash with a text's number in its low bits, so one sort groups them by gram."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = [unicodedata.normalize("NFC", _LINK_TARGET.sub(" ", text)) for text in texts]
        self.lengths = np.array([len(text) for text in self.texts], np.float32)
        self._kept = list(self._shards()) if self.lengths.sum() <= MAX_KEPT_CHARS else None

    def occurrences(self, wanted: Keys) -> list[NDArray[np.intp]]:
        """For each gram, the number of the text of each of its occurrences."""
        found: list[list[Keys]] = [[wanted[:0]] for _ in wanted]
        for shard in self._shards() if self._kept is None else self._kept:
            starts, ends = shard.searchsorted(wanted).tolist(), shard.searchsorted(wanted | _NUMBER_MASK).tolist()
            for pieces, start, end in zip(found, starts, ends, strict=True):
                pieces.append(shard[start:end] & _NUMBER_MASK)
        return [np.concatenate(pieces).astype(np.intp) for pieces in found]

    def _shards(self) -> Iterator[Keys]:
        first = size = 0
        for number, text in enumerate(self.texts, 1):
            size += len(text)
            if size >= SHARD_CHARS or number == len(self.texts):
                yield self._shard(first, number)
                first, size = number, 0

    def _shard(self, first: int, end: int) -> Keys:
        texts = self.texts[first:end]
        codes = fold(" " + " ".join(texts))
        units = [1 + (len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2) for text in texts]
        kept = codes != _DROPPED
        numbers = np.repeat(np.arange(first, end, dtype=np.uint32), units)[kept]
        keys, places = grams(codes[kept])
        # A word's first gram starts on the character before it, which is why each text owns the space in front.
        keys |= numbers[places]
        keys.sort()
        return keys
