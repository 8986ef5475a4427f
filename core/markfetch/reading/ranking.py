"""BM25 over character n-grams, and the judgement of whether a match means anything."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markfetch.reading.grams import Index, Keys, fold, grams, is_syllabic, plain

SATURATION = 0.9
LENGTH_WEIGHT = 0.75
# A long word has more grams than a short one, but does not mean that much more.
WORD_LENGTH_DISCOUNT = 0.3
# The share of a term's grams that a text must hold for the term to count as found: `retry` finds `retries`.
TERM_FOUND = 0.6
# The share of the query's weight that found terms must carry, for a text to be relevant and for it to be a good match.
RELEVANT = 0.15
GOOD = 0.35
IDENTIFIER_BONUS = 1.0
PHRASE_BONUS = 0.5

# They are rare in documents, so their rarity would pass for meaning.
_QUESTION_WORDS = frozenset(
    "a about an and are as at be by can could did do does for from has have how i if in is it many me much my of on or "  # noqa: SIM905
    "should that the there this to was were what when where which who whom whose why will with would you your".split()
)
_IDENTIFIER = re.compile(r"-{0,2}\w+(?:(?:[.:/-]|::)\w+)+|--\w+|\w*[_\d]\w*|\w*[a-z][A-Z]\w*|\w+(?:\+\+|#)", re.ASCII)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")


class Hits(NamedTuple):
    """The texts that share something with the query, best first, as columns."""

    sources: NDArray[np.intp]
    """Which index each is from."""
    numbers: NDArray[np.intp]
    scores: NDArray[np.float64]
    coverage: NDArray[np.float64]
    """The share of the query that each holds, from 0 to 1."""

    def where(self, kept: NDArray[np.bool_]) -> "Hits":
        return Hits._make(column[kept] for column in self)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.sources.tolist(), self.numbers.tolist(), strict=True))


class _Term(NamedTuple):
    word: str
    keys: Keys
    is_word: bool
    """False for a run of an unspaced script. It may straddle two words, so its absence says little."""


def rank(indexes: Sequence[Index], query: str) -> Hits:
    """Scores compare across the indexes."""
    terms = _terms(query)
    sizes = [len(index.texts) for index in indexes]
    if not terms or not (count := sum(sizes)):
        return Hits(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0))
    firsts = np.cumsum([0, *sizes])
    lengths = np.concatenate([index.lengths for index in indexes])
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / max(1, lengths.mean()))
    wanted = np.concatenate([term.keys for term in terms])
    places = zip(*(index.occurrences(wanted) for index in indexes), strict=True)
    scores, covered, total = np.zeros(count), np.zeros(count), 0.0
    whole: dict[str, NDArray[np.bool_]] = {}
    for word, term, is_word in terms:
        present, weight = np.zeros(count), 0.0
        for _ in term:
            numbers = np.concatenate([each + first for each, first in zip(next(places), firsts, strict=False)])
            times = np.bincount(numbers, minlength=count)
            holders = np.count_nonzero(times)
            rarity = math.log(1 + (count - holders + 0.5) / (holders + 0.5))
            scores += rarity / len(term) ** WORD_LENGTH_DISCOUNT * times / (times + damping)
            present += times > 0
            # In a short text every word is common, and one that is absent would outweigh them all.
            weight += math.log((count + 20) / (holders + 0.5))
        whole[word] = (present == len(term)) & whole.get(word, True)
        found = present >= TERM_FOUND * len(term)
        covered += weight * found
        total += weight if is_word or found.any() else weight / 3
    _favour_exact(scores, [text for index in indexes for text in index.texts], query, whole)
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    sources = firsts.searchsorted(order, "right") - 1
    return Hits(sources, order - firsts[sources], scores[order], covered[order] / total)


def _terms(query: str) -> list[_Term]:
    """The query's grams, grouped by word. Where a script does not mark its words, short runs stand in for them."""
    words = list(dict.fromkeys(plain(query).split()))
    terms = []
    for word in [word for word in words if word not in _QUESTION_WORDS] or words:
        codes = fold(f" {word}")
        keys, places = grams(codes)
        if (syllabic := is_syllabic(codes)).any():
            # A run of Latin letters among the syllables is a word; each syllable goes with the pair that it starts.
            groups = np.cumsum(syllabic | np.roll(syllabic, 1) & ~syllabic)[places]
            terms += [_Term(word, keys[groups == group], False) for group in np.unique(groups)]
        elif _UNSPACED.search(word):
            terms += [_Term(word, run, False) for run in np.array_split(keys, max(1, len(keys) // 3))]
        else:
            terms.append(_Term(word, keys, True))
    return terms


def _favour_exact(
    scores: NDArray[np.float64], texts: Sequence[str], query: str, whole: Mapping[str, NDArray[np.bool_]]
) -> None:
    """Grams cannot tell `max_retries` from `max_retries_total`, nor a phrase from its words apart.

    `whole` tells, for each word, which texts have all its grams. Only those need a closer look.
    """
    names = {found.lower() for found in _IDENTIFIER.findall(query) if not found.isdecimal()}
    bonuses = {" ".join(query.lower().strip("\"'`?").split()): PHRASE_BONUS}
    for exact, bonus in (bonuses | {name: IDENTIFIER_BONUS / len(names) for name in names}).items():
        pattern = re.compile(rf"{re.escape(exact)}(?<!\w{re.escape(exact)})(?!\w)", re.ASCII)
        candidates = np.logical_and.reduce(
            [scores > 0, *(whole[word] for word in plain(exact).split() if word in whole)]
        )
        for number in np.flatnonzero(candidates).tolist():
            if pattern.search(texts[number].lower().replace("\\", "")):
                scores[number] *= 1 + bonus
