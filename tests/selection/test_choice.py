"""The rules that hold whatever the model says.

Here it says yes to text that starts with `+`, perhaps to text that starts with `?`, and no to the rest.
"""

import numpy as np
import pytest

import markfetch
from markfetch_extractors.selection import model as model_module
from markfetch_extractors.selection import safety_net
from markfetch_extractors.selection.tokens import text_tokens

STYLED = "".join(f'<span class="style-{n}"></span>' for n in range(20))


@pytest.fixture
def extract(monkeypatch):
    def run(body, page_type="article", opening="+" + "word " * 90, styles=STYLED):
        class Scripted:
            def predict(self, features):
                firsts = features.text.items.take(features.text.sizes.cumsum() - features.text.sizes, mode="clip")
                yes, perhaps = text_tokens(["+", "?"]).hashes
                return np.select([firsts == yes, firsts == perhaps], [0.99, 0.3], 0.01), page_type

        monkeypatch.setattr(model_module, "bundled", Scripted)
        return markfetch.extract(f"<body><p>{opening}</p>{body}{styles}</body>")

    return run


def after_opening(document):
    return document.markdown.partition("\n\n")[2].replace("\\+", "+")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<ul><li>+a b c<li>d<li>+e f g</ul>", "- +a b c\n- d\n- +e f g"),
        ("<ul><li>+a<li>b c d e f<li>g h i j k<li>l m n o p</ul>", ""),
        ("<table><tr><th>k<th>+v w<tr><td>+a b<td>1</table>", "| k | +v w |\n| --- | --- |\n| +a b | 1 |"),
        ("<pre>one\n\n\ntwo</pre><pre>three</pre>", "```\none\n\n\ntwo\n```\n\n```\nthree\n```"),
        ("<div><h2>Kept</h2><p>+text</p></div><div><h2>Gone</h2><p>menu</p></div>", "## Kept\n\n+text"),
        (
            "<div><h2>A</h2><h3>B</h3><div>no</div><h3>+C</h3><p>+a b c d e f</p></div>",
            "## A\n\n### +C\n\n+a b c d e f",
        ),
        ("<details><summary>Size</summary><p>+small</p></details>", "**Size**\n\n+small"),
        ("<h2>Flat</h2><p>+text</p>", "## Flat\n\n+text"),
        ("<div>+one<div>advert</div>+two</div>", "+one\n\n+two"),
        ("<div>+one<br><br>share <a href='/x'>this</a></div>", "+one"),
    ],
)
def test_structures_stay_or_go_whole(extract, body, expected):
    assert after_opening(extract(body)) == expected


def test_a_picture_stays_only_amid_kept_text(extract):
    def picture(name):
        return f'<figure><img src="https://example.com/{name}.jpg" alt="{name}"><figcaption>By us</figcaption></figure>'

    markdown = extract(f"{picture('inside')}<p>+more</p><div><p>menu</p>{picture('outside')}</div>").markdown
    assert "inside.jpg" in markdown
    assert "outside.jpg" not in markdown


def test_only_a_kept_post_keeps_its_author(extract):
    posts = "".join(
        f'<div class="post"><div class="author">{name}</div><div class="rank">Novice</div>{text}</div>'
        for name, text in (("ann", "<p>+first</p>"), ("bo", "<p>+second</p>"))
    )
    assert after_opening(extract(posts, "forum")) == "ann\n\n+first\n\nbo\n\n+second"


def test_a_kept_card_keeps_its_price(extract):
    cards = "".join(f'<div class="card"><p>+lamp</p><div>{n},99 €</div><div>Compare</div></div>' for n in (1, 2, 3))
    assert after_opening(extract(cards, "collection")) == "+lamp\n\n1,99 €\n\n+lamp\n\n2,99 €\n\n+lamp\n\n3,99 €"


def test_a_thin_choice_is_widened_with_a_note(extract):
    document = extract(f"<div>{'real text ' * 40}</div><footer>Imprint</footer>", opening="+Sign in")
    assert "real text" in document.markdown
    assert "Imprint" not in document.markdown
    assert document.notes == (safety_net.WIDENED,)


def test_a_plain_page_keeps_all_that_stands_unstyled_beside_its_text(extract):
    body = "<ul><li><a href='/a'>one</a></ul><p>two</p><div class='advert'>buy</div><footer><p>Imprint</p></footer>"
    assert after_opening(extract(body, styles="")) == "- [one](/a)\n\ntwo"
    assert after_opening(extract(body)) == ""


def test_a_gap_that_is_filled_takes_in_its_whole_table(extract):
    table = "<div class='wide'><table><tr><td>?a<td>b<tr><td>c<td>d</table></div>"
    markdown = extract(f"{table}<p>+{'word ' * 90}</p>").markdown
    assert "| ?a | b |" in markdown
    assert "| c | d |" in markdown


def test_a_doubtful_table_with_headers_is_kept(extract):
    table = "<div class='plans'><table><tr><th>?Plan<th>Price<tr><td>Basic<td>9</table></div>"
    assert after_opening(extract(table)) == "| ?Plan | Price |\n| --- | --- |\n| Basic | 9 |"


def test_a_doubtful_summary_is_kept_under_the_title_but_not_after_the_text(extract):
    summary = f"<div class='summary'>?{'gist ' * 20}</div>"
    text = f"<div class='text'><p>+{'word ' * 900}</p></div>"
    assert "gist" in extract(f"<h1>+Tides</h1>{summary}{text}", opening="").markdown
    assert "gist" not in extract(f"<h1>+Tides</h1>{text}{summary}", opening="").markdown


def test_a_short_page_keeps_its_doubtful_list_of_chapters(extract):
    chapters = "<div class='toc'><ul><li><a href='/1'>?One</a><li><a href='/2'>?Two</a></ul></div>"
    assert after_opening(extract(chapters, opening="+" + "word " * 30)) == "- [?One](/1)\n- [?Two](/2)"
    assert after_opening(extract(chapters)) == ""


def test_a_thread_is_not_kept_in_part(extract):
    texts = ["+yes it is", "+so it is", "?no", "?why not", "?because"]
    posts = "".join(f'<div class="post"><div class="text">{text}</div></div>' for text in texts)
    assert after_opening(extract(posts, "forum")) == "\n\n".join(texts)


def test_an_article_keeps_its_doubtful_unstyled_ending(extract):
    ending = "<ul><li><a href='/a'>?Further reading</a></ul><p class='promo'>?Subscribe</p>"
    assert after_opening(extract(f"<article><p>+text</p>{ending}</article>")) == "+text\n\n- [?Further reading](/a)"
