"""However odd a page is, laying it out loses no word."""

import random
import unicodedata

import pytest

from markfetch_extractors.documents.pdf import headings, markdown
from markfetch_extractors.documents.pdf.model import Box, Page, Rule, Span
from markfetch_extractors.documents.pdf.reader import lay_out


def random_page(chance):
    xs = sorted(chance.sample(range(40, 520, 20), chance.randint(2, 6)))
    ys = list(range(100, 100 + chance.randint(2, 20) * 14, 14))
    page, count = Page(1, 792, []), 1000
    for y in ys:
        for x in chance.sample(xs, chance.randint(0, len(xs))):
            size, words = chance.choice([10, 10, 10, 7, 16]), []
            for index in range(chance.choice([1, 1, 1, 2, 8])):
                count += 1
                word = chance.choice(["{}", "w{}", "W{}", "{}.", "({})", "w{}-", "{}.....", "• {}"]).format(count)
                words.append((x + 3 + 26 * index, x + 26 * (index + 1), word))
            middle = y + chance.choice([7, 7, 7, 2, 12])
            style = {"bold": chance.random() < 0.1, "mono": chance.random() < 0.1}
            page.spans.append(Span(0, 0, middle, size, "", [], **style).part(words))
    ruled, sided, shaded = (chance.choice([0, 0.4, 1]) for _ in range(3))
    page.across = [Rule(y, chance.choice([xs[0], xs[0], xs[1]]), 560) for y in ys if chance.random() < ruled]
    page.down = [Rule(x, chance.choice(ys[:2]), chance.choice(ys[-2:])) for x in xs if chance.random() < sided]
    page.fills = [Box(xs[0], y, 560, y + 14) for y in ys[::2] if chance.random() < shaded]
    return page, {str(number) for number in range(1001, count + 1)}


@pytest.mark.parametrize("seed", range(4))
def test_every_word_is_kept(seed):
    chance = random.Random(seed)
    for _ in range(300):
        page, numbers = random_page(chance)
        blocks = [lay_out(page)]
        headings.mark(blocks, {})
        [written] = markdown.write(blocks, [])
        written = unicodedata.normalize("NFKC", written)  # Some numbers are rightly taken for superscripts.
        assert {number for number in numbers if number not in written} == set()
