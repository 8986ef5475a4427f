import codecs

import pytest
import turbohtml

from markfetch import InvalidRequestError, Response
from markfetch_extractors.html.page import load

PAGE = """<title>Shop</title><nav>Home and away</nav><main>
<p>A <span class="price">$5</span><span class="price">$6</span>
<table><tr><th>Size<th>Stock<tr class="in"><td>S<td>4<tr><td>M<td>0</table><ol><li class="in">x<li class="in">y</ol>
<pre><code class="language-sh">a\n b</code></pre></main>"""


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("nav", "Home and away"),
        (".price", "$5\n\n$6"),
        ("tr:first-child, tr.in", "| Size | Stock |\n| --- | --- |\n| S | 4 |"),
        ("li.in", "1. x\n2. y"),
        ("ol, li", "1. x\n2. y"),
        ("pre > code", "```sh\na\n b\n```"),
        ("title", "Shop"),
    ],
)
def test_a_selector_outranks_content_selection(convert, selector, expected):
    document = convert(PAGE, selector=selector, extract_main=True)
    assert (document.markdown, document.title) == (expected, "Shop")


@pytest.mark.parametrize(("selector", "cause"), [("p[", "not valid CSS"), ("#absent", "matches nothing")])
def test_a_selector_that_cannot_work_is_an_error(convert, selector, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        convert(PAGE, selector=selector)


def test_the_page_word_count_tells_how_much_was_left_out(convert):
    html = "<nav>one two</nav><p id=a>th<b>ree</b> four.</p><p hidden>unseen</p><script>var a</script>"
    part, whole = convert(html, selector="#a"), convert(html)
    assert (part.word_count, part.page_word_count, whole.word_count, whole.page_word_count) == (2, 4, 4, 4)


def test_a_page_without_text_is_empty(md):
    assert md("<html><body><script>start()</script></body></html>") == ""


JAPANESE = "川の深さを橋ごとに測ったところ、前の年より浅くなっていた。"


@pytest.mark.parametrize(
    ("data", "media_type", "text"),
    [
        (f"<meta charset=shift_jis><p>{JAPANESE}".encode("shift_jis"), "text/html", JAPANESE),
        (f"<p>{JAPANESE}".encode("euc_jp"), "text/html", JAPANESE),
        ("<meta charset=utf-8><p>河流很浅".encode("gbk"), "text/html; charset=gb2312", "河流很浅"),
        (codecs.BOM_UTF16_LE + "<p>Größe".encode("utf-16-le"), "text/html; charset=latin1", "Größe"),
        ("<meta charset=iso-8859-1><p>“5 €”".encode("cp1252"), "text/html", "“5 €”"),
        ("<p>Größe".encode(), "text/html; charset=nonsense", "Größe"),
    ],
)
def test_bytes_are_decoded_as_a_browser_would(md, data, media_type, text):
    assert md(data, media_type=media_type) == text


def test_the_public_encoding_cases(shared):
    checked = 0
    for path in (shared / "documents" / "encoding").glob("*.dat"):
        for case in path.read_bytes().split(b"#data\n")[1:]:
            data, _, label = case.partition(b"#encoding\n")
            expected = turbohtml.parse(b"", encoding=label.split()[0].decode()).encoding
            # Where nothing is declared, the cases expect windows-1252, which reads ASCII as any other encoding does.
            if expected != "windows-1252" or not data.isascii():
                assert load(Response("", data)).tree.encoding == expected, data
                checked += 1
    assert checked > 20
