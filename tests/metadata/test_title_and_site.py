import pytest

from markfetch import Response
from markfetch_extractors import metadata
from markfetch_extractors.html.page import load

SITE = '<meta property="og:site_name" content="Shore Notes">'


@pytest.mark.parametrize(
    ("head", "body", "title"),
    [
        ("<title>Spring tides | Shore Notes</title>" + SITE, "", "Spring tides"),
        ("<title>Shore Notes – Spring tides</title>" + SITE, "", "Spring tides"),
        ("<title>Spring tides - Example.com</title>", "", "Spring tides"),
        ("<title>Tides - a short guide</title>", "", "Tides - a short guide"),
        (
            "<title>Spring tides | Shore Notes</title>" + SITE,
            "<h1>Shore Notes</h1><h1>Spring tides</h1>",
            "Spring tides",
        ),
        ("<title>Tides - The Sea Book</title>", "<h1>The Sea Book</h1><h2>Tides</h2>", "Tides"),
        ("<title>Best tide tables for 2020</title>", "<h1>The best tide tables</h1>", "The best tide tables"),
        ("<title>Tide tables online</title>", "<h1>Never get wet again.</h1>", "Tide tables online"),
        ("<title>Spring tides</title>", "<h1><span>3 May</span>Spring tides<button>Copy</button></h1>", "Spring tides"),
        ("", "<h1>Spring<br>tides<a href='#t'>¶</a></h1>", "Spring tides"),
        ("", "<h1>Learning C#</h1>", "Learning C#"),
        ("<title>春季大潮来临_海洋新闻网</title>", "<h1>春季大潮来临</h1>", "春季大潮来临"),
        ('<meta property="og:title" content="Salt &amp;amp; sand">', "", "Salt & sand"),
        ("<title>Ebb&copy=1 and flow</title>", "<h1>Ebb&amp;copy=1 and flow</h1>", "Ebb&copy=1 and flow"),
        ('<meta property="og:title" content="Be better"><title>Tide tables</title>', "", "Tide tables"),
        ("<title>Shore Notes</title>" + SITE, "", "Shore Notes"),
        ("<title>Tides\U000e0041\u202e\n today</title>", "", "Tides today"),
        ("<title>می\u200cرود</title>", "", "می\u200cرود"),
        ("", "<svg><title>Menu icon</title></svg>", None),
    ],
)
def test_title(read, head, body, title):
    assert read(body, head=head).title == title


def test_the_address_picks_the_heading_when_every_page_has_one_title(read):
    body = "<h1>Menu</h1><h1>Why the tide turns twice</h1>"
    found = read(body, head="<title>Welcome aboard</title>", url="https://example.com/why-the-tide-turns-twice")
    assert found.title == "Why the tide turns twice"


@pytest.mark.parametrize(
    ("head", "data", "name"),
    [
        (SITE, None, "Shore Notes"),
        ("", {"@type": "WebSite", "name": "Shore Notes"}, "Shore Notes"),
        ("", {"@type": "Article", "publisher": {"name": "Shore Press"}}, "Shore Press"),
        ("<title>Tides | Example</title>", None, "Example"),
        ("<title>Tides | Part two</title>", None, None),
    ],
)
def test_site_name(read, head, data, name):
    assert read(head=head, data=data).site_name == name


@pytest.mark.parametrize(
    ("head", "address"),
    [
        ('<link rel="Canonical" href="/a b">', "https://example.com/a%20b"),
        ('<base href="https://example.org/x/"><link rel="canonical" href="a">', "https://example.org/x/a"),
        ('<link rel="canonical" href="javascript:1"><meta property="og:url" content="/b">', "https://example.com/b"),
        ('<link rel="canonical" href="http://[broken">', None),
        ('<link rel="canonical" href="https://name:secret@example.com/">', None),
        ('<link rel="canonical" href="">', None),
    ],
)
def test_canonical_url(read, head, address):
    assert read(head=head).canonical_url == address


@pytest.mark.parametrize(
    ("lang", "head", "language"),
    [
        ("PT_br", "", "pt-BR"),
        ("zh-hant-tw", "", "zh-Hant-TW"),
        ("", '<meta property="og:locale" content="de_AT">', "de-AT"),
        ("{{ lang }}", '<meta http-equiv="Content-Language" content="fr, en">', "fr"),
        ("und", "", None),
        ("English", "", None),
    ],
)
def test_language(read, lang, head, language):
    assert read(head=head, lang=lang).language == language


@pytest.mark.parametrize(
    ("data", "body", "kind"),
    [
        (
            {"@graph": [{"@type": "WebSite"}, {"@type": "WebPage"}, {"@type": ["Thing", "NewsArticle"]}]},
            "",
            "NewsArticle",
        ),
        ([{"@type": "Review"}, {"@type": "https://schema.org/Product"}], "", "Product"),
        ([{"@type": "FAQPage", "mainEntity": {"@type": "Question"}}, {"@type": "WebPage"}], "", "WebPage"),
        ([{"@type": "Product", "name": name} for name in "abcd"] + [{"@type": "CollectionPage"}], "", "CollectionPage"),
        (None, '<div itemscope itemtype="http://schema.org/Recipe"></div>', "Recipe"),
        ([{"@type": "Organization"}, {"@type": "BreadcrumbList"}], "", None),
    ],
)
def test_schema_type(read, data, body, kind):
    assert read(body, data=data).schema_type == kind


def test_reading_leaves_the_tree_as_it_is():
    html = "<title>Tides</title><h1>Tides<br>now</h1><p class=byline>By <a href=/author/ada>Ada Lind</a> 3 May 2020"
    page = load(Response.from_text("https://example.com/a", html))
    before = page.tree.html
    assert metadata.read(page).author == "Ada Lind"
    assert page.tree.html == before
