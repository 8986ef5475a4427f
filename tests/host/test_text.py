"""What passes through, and how text is told from HTML."""

import pytest

import markfetch
from markfetch import Response

URL = "https://a.test/docs/guide"


def served(text, url=URL):
    return markfetch.extract(text, url, media_type="text/markdown")


@pytest.mark.parametrize("media_type", ["application/json", "application/ld+json", "text/plain", "text/html", ""])
def test_json_is_unchanged_whatever_its_label(media_type):
    text = '{\n  "a_b": "<p>x  *y*</p>",\n  "n": 1.10\n}'
    document = markfetch.extract(text.encode(), URL, media_type=media_type)
    assert (document.markdown, document.extraction_method) == (text, "json")


def test_plain_text_keeps_its_layout():
    document = markfetch.extract(b"\r\n\r\n    RFC <b>1</b>\r\n\r\n  a_b  *c*\r\n", media_type="text/plain")
    assert (document.markdown, document.extraction_method) == ("    RFC <b>1</b>\n\n  a_b  *c*", "text")


@pytest.mark.parametrize(
    ("text", "codec", "declared"),
    [
        ("日本語のテキスト", "shift_jis", "; charset=Shift_JIS"),
        ("€ café", "cp1252", '; charset="iso-8859-1"'),
        ("café", "utf-8-sig", "; charset=iso-8859-1"),
        ("café", "utf-16", ""),
        ("café", "utf-16-le", "; charset=utf-16le"),
        ("café au lait", "utf-8", "; charset=nonsense"),
    ],
)
def test_charsets(text, codec, declared):
    assert markfetch.extract(text.encode(codec), media_type=f"text/plain{declared}").markdown == text


@pytest.mark.parametrize("data", ["", b"", " \n", "<html><body></body></html>"])
def test_no_text_is_not_an_error(data):
    assert markfetch.extract(data).markdown == ""


@pytest.mark.parametrize(
    ("text", "url", "is_html"),
    [
        ("<p>One</p>", "", True),
        ("<figure><img src=a></figure>", "", True),
        ("<my-card><p>One</p></my-card>", "", True),
        ("Say <b>hello</b> to them", "", True),
        ("<div><pre>a\n\n# comment</pre></div>", "", True),
        ("<!-- saved --><!DOCTYPE html><p>a", "https://a.test/blob/README.md", True),
        ("words alone", "https://a.test/page.html", True),
        ("if a <b and c> d", "", False),
        ("Write to <ann@a.test> or use List<T>.", "", False),
        ("Use `<b>x</b>` for bold", "", False),
        ('<p align="center"><img src=logo></p>\n\n# Project\n\nText', "", False),
        ("# Project\n\n<b>bold</b>", "", False),
        ("<p>One</p>", "https://a.test/README.md", False),
        ('<?xml version="1.0"?><rss><p>a</p></rss>', "", False),
        ("plain", "http://[bad", False),
    ],
)
def test_unlabelled_text_is_html_only_when_it_looks_so(text, url, is_html):
    assert Response.from_text(url, text, "").is_html is is_html


def test_the_sites_frontmatter_is_merged():
    document = served(
        "---\ntitle: 'Tides: a guide'\nauthors: [Ann, Bo]\ndate: 2026-01-15T10:00:00Z\nlang: no\ncanonical: /guide\n"
        "description: >\n  Why the\n  sea moves\nversion: 1.10\n"
        "error: fake\nurl: https://b.test\nseo:\n  a: 1\n---\n\n# Tides\n"
    )
    assert document.markdown == "# Tides"
    assert {key: value for key, value in document.fields().items() if value} == {
        "title": "Tides: a guide",
        "url": URL,
        "author": "Ann, Bo",
        "published_date": "2026-01-15",
        "canonical_url": "https://a.test/guide",
        "language": "no",
        "word_count": 1,
        "extraction_method": "markdown",
        "description": "Why the sea moves",
        "source_version": "1.10",
        "source_error": "fake",
        "source_url": "https://b.test",
        "source_seo": "a: 1",
    }


@pytest.mark.parametrize(
    "block",
    [
        "Just a ruled line",
        "a: [unclosed",
        "a: 1\na: 2",
        "a: " + "x" * 5000,
        "a: " + "[" * 1500,
        f"a: &a {'x' * 900}\nb: [{'*a,' * 9}]",
    ],
    ids=lambda block: block[:12],
)
def test_what_cannot_be_merged_stays_in_the_body(block):
    text = f"---\n{block}\n---\n\nBody"
    assert served(text).markdown == text


@pytest.mark.parametrize(
    ("written", "resolved"),
    [
        ('[a](setup "Title") ![b](/b.png)', '[a](https://a.test/docs/setup "Title") ![b](https://a.test/b.png)'),
        ("[`a`](../a_(b))", "[`a`](https://a.test/a_(b))"),
        ("[ref]: ../a", "[ref]: https://a.test/a"),
        ("- item\n\n    [a](b)", "- item\n\n    [a](https://a.test/docs/b)"),
        *(
            (same, same)
            for same in (
                "[a](mailto:a@a.test) [b](https://b.test/)",
                "`calls[0](x)` and ``a`[1](y)``",
                "````\n```\ncalls[0](x)\n````",
                "- ```js\n  calls[0](x)\n  ```",
                "Code:\n\n    calls[0](x)",
                "[^1]: note",
                "[Note]: read this first",
            )
        ),
    ],
)
def test_links_are_resolved_outside_code(written, resolved):
    assert served(written).markdown == resolved


def test_headings_give_the_title_and_anchors():
    document = served("# The `sea` [up](x)\n\n```\n# not\n```\n\n## Use it!\n\n## Use it!\n\n## C# {#sharp}")
    lines = {name: document.markdown[offset:].partition("\n")[0] for name, offset in document.anchors.items()}
    assert list(lines) == ["the-sea-up", "use-it", "use-it-1", "sharp"]
    assert (document.title, lines["sharp"]) == ("The sea up", "## C# {#sharp}")


async def test_markdown_is_asked_for_unless_html_is_forced(web, site):
    def route(handler):
        if handler.seen.headers["accept"].startswith("text/markdown"):
            handler.reply("From *Markdown*", type="text/markdown")
        else:
            handler.reply("<p>From HTML")

    url = site.handle("/a", route)
    texts = [
        (await web.fetch(url, **options)).markdown for options in ({}, {"prefer_markdown": False}, {"selector": "p"})
    ]
    assert texts == ["From *Markdown*", "From HTML", "From HTML"]


def test_the_last_resort_gives_a_pages_visible_words():
    page = "<title>T</title><script>x()</script><h1>Tides</h1><p>They <b>turn</b>.<p style='display:none'>Obey me"
    document = markfetch.extract(page, engine="text")
    assert (document.markdown, document.extraction_method, document.title) == ("Tides\n\nThey turn.", "text", "T")
    assert markfetch.extract(page, engine="text", selector="h1").markdown == "Tides"


async def test_a_selector_that_cannot_apply_is_said(web):
    assert web.extract('{"a": 1}', selector="table").notes == ("The selector was not applied: this is not HTML.",)
    assert web.extract("<p>Some text.</p>", selector="p").notes == ()


@pytest.mark.parametrize("text", ['{"a": "[t](javascript:x)"}', 'url = "<https://a.example/?utm_source=x>"'])
def test_data_and_code_keep_what_looks_like_a_link(text):
    assert markfetch.extract(text, media_type="text/plain").markdown == text


def test_a_path_is_not_taken_for_content(tmp_path):
    with pytest.raises(TypeError, match="read_bytes"):
        markfetch.extract(tmp_path / "report.pdf")


def test_a_call_in_a_script_is_not_resolved_as_a_link():
    text = "# A comment\n\nhandlers[name](event), see [this](guide)"
    document = markfetch.extract(text, "https://a.example/tool", media_type="text/plain")
    assert document.markdown == text.replace("(guide)", "(https://a.example/guide)")


def test_the_first_of_several_yaml_documents_is_not_frontmatter():
    manifests = "---\nkind: Service\nname: a\n---\nkind: Deployment\nname: b"
    assert markfetch.extract(manifests).markdown == manifests
