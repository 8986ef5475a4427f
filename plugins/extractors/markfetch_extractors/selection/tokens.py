"""Cuts many strings into hashed tokens at once, with no Python step for each token."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from markfetch_extractors.selection.arrays import Indexes

HASH_BITS = 20
SPACE, LOWER, UPPER, DIGIT, IDEOGRAPH, FULL_STOP, COMMA, CURRENCY, SYMBOL = range(9)
KINDS = 9

# A token is known by its first eight characters, read as two 64-bit numbers. That also serves as a stemmer.
_MASKS = np.array([(1 << 16 * length) - 1 for length in range(5)], np.uint64)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


@dataclass(frozen=True)
class Tokens:
    counts: Indexes
    """How many are from each string."""
    hashes: Indexes
    kinds: NDArray[np.uint8]
    """The kind of each token's first character."""
    lengths: Indexes


@cache
def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """The kind and the folded form of each UTF-16 code unit."""
    folded = np.arange(1 << 16, dtype=np.uint16)
    characters = folded.astype(np.uint32).view("U1")
    kinds = np.where(np.strings.isalpha(characters), LOWER, SYMBOL).astype(np.uint8)
    kinds[0x300:0x370] = kinds[0x900:0xE00] = LOWER  # Accents and vowel signs belong to their words.
    capitals = np.flatnonzero(np.strings.isupper(characters[:0x600]))
    kinds[capitals], folded[capitals] = UPPER, [ord(chr(code).lower()[0]) for code in capitals]
    kinds[0xE00:0x1100] = kinds[0x1780:0x1800] = kinds[0x3040:0x3100] = kinds[0x3400:0xA000] = IDEOGRAPH
    digits = np.strings.isdecimal(characters)
    kinds[digits], folded[digits] = DIGIT, ord("0")
    kinds[np.strings.isspace(characters)] = kinds[0] = SPACE
    for kind, members in ((FULL_STOP, ".!?。！？।؟"), (COMMA, ",;，、；،"), (CURRENCY, "$€£¥₹₩₽￥")):
        kinds[list(map(ord, members))] = kind
    return kinds, folded


def _tokens(strings: Sequence[str], *, names: bool) -> Tokens:
    kind_of, folded = _tables()
    joined = "\0".join(strings)
    if joined.count("\0") >= len(strings):
        joined = "\0".join(string.replace("\0", " ") for string in strings)
    units = np.frombuffer(f"\0{joined}\0{' ' * 8}".encode("utf-16-le", "replace"), np.uint16)
    kinds = kind_of.take(units)
    in_word = (kinds - np.uint8(LOWER)) <= (UPPER if names else DIGIT) - LOWER
    continues = in_word[1:] & in_word[:-1]
    if names:
        continues &= kinds[1:] <= kinds[:-1]
    in_token = in_word if names else kinds != SPACE
    edges = np.flatnonzero(~continues & (in_token[1:] | in_token[:-1])) + 1
    chosen = np.flatnonzero(in_token[edges])
    starts = edges[chosen]
    lengths = edges[chosen + 1] - starts
    text = folded.take(units)
    windows = np.ndarray(len(text) - 3, np.uint64, text, strides=(2,))
    head = windows[starts] & _MASKS.take(lengths, mode="clip")
    tail = windows[starts + 4] & _MASKS.take(lengths - 4, mode="clip")
    mixed = head * _MIXERS[0] + tail * _MIXERS[1]
    mixed = (mixed ^ mixed >> np.uint64(29)) * _MIXERS[0]
    bounds = starts.searchsorted(np.flatnonzero(units == 0))
    hashes = (mixed >> np.uint64(64 - HASH_BITS)).astype(np.intp)
    return Tokens(bounds[1:] - bounds[:-1], hashes, kinds[starts], lengths)


def text_tokens(strings: Sequence[str]) -> Tokens:
    """Words and numbers; each ideograph and each punctuation mark is a token too."""
    return _tokens(strings, names=False)


def name_tokens(strings: Sequence[str]) -> Tokens:
    """The words in class names and addresses, cut at capitals, digits and punctuation."""
    return _tokens(strings, names=True)
