import pytest

EXPECTED = "Rivers rose.[^1] Canals fell.[^2]\n\n[^1]: The *first* survey.\n\n[^2]: The second."
TEXT = "<p id=text>Rivers rose.{} Canals fell.{}</p>"
LINKED = TEXT.format(*(f'<sup id="r{n}"><a href="#n{n}">[{n}]</a></sup>' for n in (1, 2)))
UNLINKED = TEXT.format("<sup>1</sup>", "<sup>2</sup>")
PAGES = [
    LINKED + '<ol><li id="n1"><p>The <i>first</i> survey. <a href="#r1">↩</a></p><li id="n2">The second.</ol>',
    LINKED + '<p><a id="n1" href="#r1">[1]</a> The <i>first</i> survey.<p><a id="n2" href="#r2">[2]</a> The second.',
    LINKED + '<p><a name="n1">1.</a> The <i>first</i> survey.<br><a name="n2">2.</a> The second.',
    LINKED + '<div class="footnotes" hidden><p id="n1">The <i>first</i> survey.<p id="n2">The second.</div>',
    UNLINKED + "<p><sup>1</sup> The <i>first</i> survey.<p><sup>2</sup> The second.",
    UNLINKED + '<ol class="footnotes"><li>The <i>first</i> survey.<li>The second.</ol>',
]


@pytest.mark.parametrize("html", PAGES)
def test_each_style_gives_the_same_footnotes(md, html):
    assert md(html) == EXPECTED


@pytest.mark.parametrize("html", PAGES)
def test_notes_outside_the_kept_part_are_restored(md, html):
    assert md(html, selector="#text") == EXPECTED


def test_only_the_notes_that_are_referred_to_are_restored(md):
    html = '<p id=a>A<sup><a href="#n1">1</a></sup><p>B<sup><a href="#n2">2</a></sup><p id=n1>One.<p id=n2>Two.'
    assert md(html, selector="#a") == "A[^1]\n\n[^1]: One."


def test_a_note_of_two_paragraphs_and_a_bracket_after_its_mark(md):
    html = '<p>A<sup><a href="#n">7</a></sup>(b)<div id="n"><p>One.<p>Two.</div>'
    assert md(html) == "A[^7]\\(b)\n\n[^7]: One.\n\n    Two."


def test_powers_and_cross_references_are_not_footnotes(md):
    html = '<p>5 m<sup>1</sup>, see <a href="#e1">(1)</a>.<p id=e1><sup>1</sup> Text.'
    assert md(html) == "5 m<sup>1</sup>, see [(1)](#e1).\n\n<sup>1</sup> Text."
