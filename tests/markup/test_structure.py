import re

import pytest

CASES = {
    "nested and numbered lists": (
        '<ol start="3"><li><p>a</p><ul><li><a href="/b">b</a></ul><li>c</ol>',
        "3. a\n   - [b](https://example.com/b)\n4. c",
    ),
    "empty items and blocks": ("<ul><li><div></div><div>a</div><hr><li><li>b</ul>", "- a\n\n- b"),
    "a comment with a heading's role": ('<div role="heading" aria-level="3"><p>a</p><p>b</p></div>', "a\n\nb"),
    "styled labels side by side": ('<p><em>Album</em><span class="label">Maker</span>', "*Album* Maker"),
    "items without a list": ("<li>a</li><li>b</li>", "- a\n- b"),
    "lettered and reversed lists": (
        '<ol type="a"><li>x<li><p>y</ol><p>and</p><ol reversed><li>x<li>y</ol>',
        "- (a) x\n- (b) y\n\nand\n\n- (2) x\n- (1) y",
    ),
    "an address that does not parse": (
        '<base href="//["><p><a href="//[bad">a</a> <a href="/b">b</a>',
        "a [b](https://example.com/b)",
    ),
    "masked e-mail address": (
        '<p><a href="/cdn-cgi/l/email-protection" data-cfemail="016041632f62">[hidden]</a>',
        "a@b.c",
    ),
    "frames": ('<frameset><frame name="text" src="/t"></frameset>', "[Frame: text](https://example.com/t)"),
    "text to copy": ("<textarea readonly>a\n b</textarea><textarea>Your comment</textarea>", "```\na\n b\n```"),
    "padded code": ("<p>a<code> b </code>c", "a `b` c"),
    "task list": ('<ul><li><input type="checkbox" checked> a<li><input type="checkbox">b</ul>', "- [x] a\n- [ ] b"),
    "definitions": ("<dl><dt>Term<dd>Meaning</dl>", "**Term**\n\nMeaning"),
    "admonition": (
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Hot.</p></div>',
        "> **Warning**\n>\n> Hot.",
    ),
    "callout without a title": ('<div class="alert alert-danger">Hot.</div>', "> **Danger**\n>\n> Hot."),
    "warning with its own title": (
        '<aside class="callout callout-warning"><div class="callout-title">Backups</div>Make one.</aside>',
        "> **Warning: Backups**\n>\n> Make one.",
    ),
    "permalinks": (
        '<h2><a href="#a"><b>One</b></a></h2><h2>Two<a class="headerlink" href="#b">¶</a></h2><h3> </h3>',
        "## One\n\n## Two",
    ),
    "heading by role": ('<div role="heading" aria-level="3">Part</div>', "### Part"),
    "unclosed heading": ("<h2>Title<ul><li>a</ul>", "## Title\n\n- a"),
    "superscripts": (
        "<p>10<sup>6</sup> H<sub>2</sub>O 1<sup>st</sup> X<sup>®</sup>",
        "10<sup>6</sup> H<sub>2</sub>O 1st X®",
    ),
    "struck prices": (
        '<p><s>$9</s> <span style="text-decoration:line-through">$8</span> <span class="old-price">$7</span> $6',
        "~~$9~~ ~~$8~~ ~~$7~~ $6",
    ),
    "a price for screen readers": (
        '<p><span class="a-offscreen">$19.99</span><span aria-hidden="true">$19<sup>99</sup></span>',
        "$19.99",
    ),
    "emphasis outside ASCII": ("<p><b>سلام</b> <i>très</i> <b>注意：</b>小心", "**سلام** *très* **注意**：小心"),
    "doubled and split emphasis": ("<p><b><strong>a</strong></b><span><b>b</b></span> <b> </b><i>,</i>", "**ab** ,"),
    "word order": ("<p>a <b><i>b</i></b></p><p>c</p>", "a **_b_**\n\nc"),
    "elements set apart by style": (
        '<p><span class="k">Price</span><span class="v">$5</span> <span class="cap">T</span><span>he</span>',
        "Price $5 The",
    ),
    "line breaks": ("<div><br>a<br>b<br> <br>c</div><form>d</form>e", "a  \nb\n\nc\n\nd\n\ne"),
    "odd spaces": ("<p>&nbsp;</p><p>a&nbsp;b&#8239;</p>", "a b"),
    "ruby": ("<p><ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "漢(kan)"),
    "links that lead nowhere": ('<p><a href=" JavaScript:go()">a</a> <a href="#">b</a> <a href="/c"></a>', "a b"),
    "tracking": (
        '<p><a title="t" href="?utm_source=x&q=1&fbclid=y#z">a</a> <a href="https://b.example/?gclid=1">b</a>',
        "[a](https://example.com/docs/page?q=1#z) [b](https://b.example/)",
    ),
    "base": ('<base href="/v2/"><p><a href="a (1">a</a>', "[a](https://example.com/v2/a%20%281)"),
    "card": ('<a href="/p"><div><h3>Name</h3><p>Text</p></div></a>', "### [Name](https://example.com/p)\n\nText"),
    "inline image data": ('<img alt="A chart" src="data:image/png;base64,AAAA"><img src="data:,a">', "![A chart]()"),
    "lazy image": ('<img alt="A map" src="data:," data-src="m.png">', "![A map](https://example.com/docs/m.png)"),
    "placeholder files": (
        '<p><img src="/clear.gif"><img alt="A map" src="/grey-placeholder.png" srcset="/m.png 2x"></p>',
        "![A map](https://example.com/m.png)",
    ),
    "decoration": (
        '<div>a<img src="/i.png" alt=""><img src="/t.gif" width="1" height="1"><img class="avatar" src="/u" alt="Al">'
        '<img class="emoji" src="/e.png" alt="🙂"></div>',
        "a🙂",
    ),
    "lightbox": (
        '<a href="/big.jpg"><img src="/small.jpg" alt="A weir"></a><img src="/big.jpg" alt="Zoomed">',
        "![A weir](https://example.com/small.jpg)",
    ),
    "video": (
        '<iframe src="https://www.youtube.com/embed/abcdefghijk">No frames</iframe><iframe src="/ad"></iframe>',
        "[Video](https://www.youtube.com/watch?v=abcdefghijk)",
    ),
}


@pytest.mark.parametrize(("html", "expected"), CASES.values(), ids=CASES)
def test_markup(md, html, expected):
    assert md(html) == expected


@pytest.mark.parametrize(
    "opening", ["<ul><li>{} ", "<ol><li><blockquote>{} ", "<blockquote>{} ", "<blockquote><ul><ul><li>{} "]
)
def test_a_deep_thread_is_still_markdown(md, opening):
    markdown = md("".join(opening.format(f"reply{number}") for number in range(30)))
    assert re.findall(r"reply\d+|<", markdown) == [f"reply{number}" for number in range(30)]


def test_ids_map_to_their_lines(convert):
    document = convert(
        """<p>Intro</p><a name="old"></a><section id="part"><h2 id="head"><a id="gone" href="#head">#</a>1. Part</h2>
        <ul><li>a<li id="item"><b>é</b></ul><div id="code"><pre>x\ny</pre></div><p id="sum"><math alttext="x^2"></math>
        <table><tr><th>A<th>B<tr id="row"><td>12<td>2</table><p>See<sup><a href="#n">1</a></sup><p id="n">Note."""
    )
    lines = {name: document.markdown[offset:].partition("\n")[0] for name, offset in document.anchors.items()}
    assert lines == {
        **dict.fromkeys(["old", "part", "head", "gone"], "## 1. Part"),
        "item": "- **é**",
        "code": "```",
        "sum": "$x^2$",
        "row": "| 12 | 2 |",
        "n": "[^1]: Note.",
    }


@pytest.mark.parametrize("engine", ["native", "markdownify"])
@pytest.mark.parametrize("opening", ["<div>", "<code><div>", "<ul><li>", "<math><mfrac>", "<table><tr><td>"])
def test_deep_nesting_loses_nothing(md, engine, opening):
    assert "bottom" in md(opening * 1000 + "bottom", engine=engine)


@pytest.mark.parametrize(
    ("words", "html", "named"),
    [
        (2, '<iframe src="/hours"></iframe><iframe src="/t" width="1" height="1"></iframe>', "/hours"),
        (0, '<embed src="/a.pdf"><object data="/a.pdf"></object>', "/a.pdf"),
        (200, '<iframe src="/advert"></iframe><iframe src="/viewer?file=a.pdf"></iframe>', "/viewer?file=a.pdf"),
        (200, '<iframe src="/advert"></iframe>', None),
        (2, '<iframe src="/t" hidden></iframe><iframe src="about:blank"></iframe>', None),
    ],
)
def test_embedded_content_that_may_be_the_point_is_named(convert, words, html, named):
    notes = convert(f"<p>{'word ' * words}</p>{html}").notes
    assert notes == ((f"Embedded in the page, and not read: https://example.com{named}",) if named else ())


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href="https://a.test/"><img class="icon" src="/i.png" alt="Tides"></a>', "[Tides](https://a.test/)"),
        (
            '<a href="https://a.test/">Tides</a> <a href="https://a.test/"><img class="icon" alt="Tides"></a>',
            "[Tides](https://a.test/)",
        ),
        ('Tides <a><img class="icon" src="/i.png" alt="Wave"></a>', "Tides"),
        ('<span class="fact">2026</span><span class="fact">1h 54m</span>', "2026 1h 54m"),
        ('<span class="year">20</span><span class="rest">26</span>', "2026"),
    ],
)
def test_icons_and_facts_in_a_row(md, html, expected):
    assert md(f"<p>{html}</p>") == expected
