"""The bundled model on pages of each type, written for these tests."""

import json

import pytest

import markfetch
from markfetch_extractors.selection import safety_net

SENTENCES = [
    "The harbour wall was rebuilt after the winter storms, and the work took most of two summers.",
    "Boats now moor along its inner face, where the water stays calm even when the wind is from the west.",
    "A survey last spring found that the channel had silted up by almost a metre since it was dredged.",
    "The trustees have asked for tenders, but they warn that the cost may be more than they can raise.",
    "Fishermen say that they already lose an hour on each tide while they wait for enough depth.",
    "If nothing is done, the lifeboat will have to be kept at a mooring outside the wall.",
]
MENU = "".join(
    f'<li><a href="/{name}">{name.title()}</a></li>' for name in ("home", "news", "shop", "about", "contact")
)
FURNITURE = ["Accept all cookies", "All rights reserved", "Contact", "Subscribe to our newsletter"]


def paragraphs(count, start=0):
    return [f"{SENTENCES[n % 6]} {SENTENCES[(n + 2) % 6]} That was note {n}." for n in range(start, start + count)]


def prose(count, start=0):
    return "".join(f"<p>{text}</p>" for text in paragraphs(count, start))


def read(content, title="Harbour", head="", url="https://example.com/a"):
    page = f"""<!doctype html><title>{title}</title>{head}<body>
    <div class="cookie-banner"><p>We use cookies to improve your visit.</p><a href="#">Accept all cookies</a></div>
    <header class="site-header"><nav><ul>{MENU}</ul></nav></header>{content}
    <footer class="site-footer"><form class="newsletter"><p>Subscribe to our newsletter</p><input></form>
    <p>© 2024 Example Ltd. All rights reserved.</p></footer>"""
    document = markfetch.extract(page, url=url)
    assert document.extraction_method == "native"
    assert [text for text in FURNITURE if text in document.markdown] == []
    return document


def test_an_article_loses_its_sidebar_and_keeps_its_pictures():
    related = "".join(f'<li><a href="/story-{n}">Another story from the coast, part {n}</a></li>' for n in range(6))
    markdown = read(
        f"""<main><article><h1>Harbour</h1>{prose(3)}<figure><img src="/wall.jpg" alt="The wall at low tide"></figure>
        <h2>What comes next</h2>{prose(3, 3)}</article></main>
        <aside class="sidebar"><h3>Most read</h3><ul>{related}</ul></aside>"""
    ).markdown
    picture = "![The wall at low tide](https://example.com/wall.jpg)"
    assert markdown.split("\n\n") == ["# Harbour", *paragraphs(3), picture, "## What comes next", *paragraphs(3, 3)]


def test_the_end_of_a_long_page_is_kept():
    sections = "".join(f"<section><h2>Part {n}</h2>{prose(4, 4 * n)}</section>" for n in range(150))
    markdown = read(f"<main><h1>Harbour</h1>{sections}</main>").markdown
    assert markdown.count("\n## Part ") == 150
    assert markdown.count("That was note") == 600


def test_documentation_keeps_code_tables_and_lists_of_links():
    markdown = read(
        f"""<div class="docs-content"><h1>Harbour</h1>{prose(2)}<h2 id="related">Related settings</h2>
        <table><tr><th>Key<th>Default<tr><td>depth<td>3<tr><td>cookies<td>off</table>{prose(1, 2)}
        <ul><li>Open the gate at high water.<li><a href="/gate">Gates</a><li>Close it again.</ul>
        <pre class="comment sidebar">tide --depth 3\ntide --share</pre>{prose(1, 3)}</div>"""
    ).markdown
    assert "## Related settings\n\n| Key | Default |" in markdown
    assert "| cookies | off |" in markdown
    assert "- Open the gate at high water.\n- [Gates](https://example.com/gate)\n- Close it again." in markdown
    assert "tide --depth 3\ntide --share" in markdown


def test_a_thread_keeps_each_post_with_its_author():
    replies = [*paragraphs(4), "Same here, thanks.", *paragraphs(2, 4)]
    posts = "".join(
        f"""<div class="post"><div class="post-profile"><a class="username" href="/member/{n}">sailor{n}</a>
        <div class="post-count">Posts: {40 + n}</div></div><div class="post-body"><div class="content">{text}</div>
        <div class="post-buttons"><a href="/reply">Reply</a> <a href="/quote">Quote</a></div></div></div>"""
        for n, text in enumerate(replies)
    )
    markdown = read(f'<h1>Harbour</h1><div class="thread">{posts}</div>', url="https://example.com/forum/t/1").markdown
    places = [markdown.index(text) for n, reply in enumerate(replies) for text in (f"sailor{n}", reply)]
    assert places == sorted(places)


def test_a_product_keeps_its_price():
    markdown = read(
        f"""<main><div class="product"><h1 class="product-title">Harbour lamp</h1><div class="price">$49.00</div>
        <button>Add to cart</button><div class="product-description">{prose(2)}</div></div></main>""",
        title="Harbour lamp",
        head='<meta property="og:type" content="product">',
        url="https://example.com/products/lamp",
    ).markdown
    assert markdown.startswith("# Harbour lamp\n\n$49.00")
    assert paragraphs(2)[1] in markdown


def test_a_collection_keeps_every_card_with_its_price():
    cards = "".join(
        f"""<li class="product-card"><a href="/products/{n}"><img src="/{n}.jpg" alt=""></a>
        <h3 class="product-card__title"><a href="/products/{n}">Brass lamp, model {n}</a></h3>
        <div class="price">${20 + n}.00</div></li>"""
        for n in range(24)
    )
    page = f'<main><h1>Lamps</h1>{prose(1)}<ul class="product-grid">{cards}</ul></main>'
    markdown = read(page, title="Lamps", url="https://example.com/collections/lamps").markdown
    assert [n for n in range(24) if f"model {n}]" not in markdown or f"${20 + n}.00" not in markdown] == []


@pytest.mark.parametrize(
    "sentence",
    [
        "港口的防波堤在冬季风暴之后重建，工程持续了将近两个夏天。渔民说每次涨潮都要多等一个小时。",
        "Стену гавани восстановили после зимних штормов, и работа заняла почти два лета.",
        "أعيد بناء جدار الميناء بعد عواصف الشتاء، واستغرق العمل معظم صيفين كاملين.",
        "กำแพงท่าเรือถูกสร้างขึ้นใหม่หลังพายุฤดูหนาว และงานนี้ใช้เวลาเกือบสองฤดูร้อน",
        "बंदरगाह की दीवार सर्दियों के तूफ़ानों के बाद फिर से बनाई गई, और इसमें दो गर्मियाँ लगीं।",
    ],
)
def test_any_language_without_telling_class_names(sentence):
    text = "".join(f"<p>{sentence} {n} {sentence}</p>" for n in range(5))
    assert read(f'<div class="a1"><div class="b7">{text}</div></div>').markdown.count(sentence) == 10


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>Hi</p>", "Hi"),
        ("<h1>Closed</h1><p>Back on Monday.</p>", "# Closed\n\nBack on Monday."),
        ("<ul><li>one<li>two</ul><p>End</p>", "- one\n- two\n\nEnd"),
        ("<h1>A</h1><p>b</p><h2>C</h2><p>d</p><blockquote>e</blockquote>", "# A\n\nb\n\n## C\n\nd\n\n> e"),
        ('<p>See</p><p><a href="https://example.org/">this</a></p>', "See\n\n[this](https://example.org/)"),
        ("<body>…</body>", "…"),
        ("<body><img src='https://example.org/a.png' alt='A map'></body>", "![A map](https://example.org/a.png)"),
        ("<body></body>", ""),
    ],
)
def test_a_tiny_page_is_kept_whole(page, expected):
    assert markfetch.extract(page).markdown == expected


def test_a_page_that_is_one_menu_keeps_it():
    links = "".join(f'<li><a href="/{n}">Chapter {n}</a></li>' for n in range(30))
    assert markfetch.extract(f"<body><nav><ul>{links}</ul></nav>").markdown.count("Chapter") == 30


def test_text_that_is_only_in_structured_data_is_given_with_a_note():
    body = "\n".join(["# not a heading", *paragraphs(3)])
    data = json.dumps({"@type": "NewsArticle", "articleBody": body})
    document = read("<main><h1>Harbour</h1></main>", head=f'<script type="application/ld+json">{data}</script>')
    assert document.markdown.split("\n\n")[-5:] == ["# Harbour", r"\# not a heading", *paragraphs(3)]
    assert document.notes == (safety_net.FROM_DATA,)


def test_deep_nesting_needs_no_recursion():
    page = "".join(f"<div><p>{text}</p>" for text in paragraphs(3000))
    assert markfetch.extract(page).markdown.count("That was note") == 3000


def test_structured_data_does_not_repeat_the_text_that_is_shown():
    data = json.dumps({"@type": "NewsArticle", "articleBody": (" " * 900).join(paragraphs(3))})
    head = f'<script type="application/ld+json">{data}</script>'
    document = read(f"<main><h1>Harbour</h1>{prose(3)}</main>", head=head)
    assert (document.markdown.count("That was note"), document.notes) == (3, ())
