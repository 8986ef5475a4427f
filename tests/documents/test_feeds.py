import pytest

URL = "https://example.com/feed"
RSS = """<?xml version="1.0" encoding="{}"?>
<rss version="2.0"><channel><title>Café news</title><description>All of it</description>
<item><title>One &amp; two: 5 €</title><link>https://example.com/1?a=1&amp;copy=2</link><dc:creator>Ann</dc:creator>
<pubDate>Mon, 01 Jan 2024 10:00:00 GMT</pubDate><description>Short</description><enclosure url="/1.mp3"/>
<content:encoded><![CDATA[<h2>Part</h2><p>Hello <b>you</b> &amp; me</p>]]></content:encoded></item>
<item><description>2 &lt; 3 *really*</description></item>
</channel></rss>"""
UTF8 = RSS.format("UTF-8")
EXPECTED = """# Café news

All of it

## [One & two: 5 €](https://example.com/1?a=1&copy=2)

2024-01-01 10:00+00:00 · Ann · [Attachment](https://example.com/1.mp3)

#### Part

Hello **you** & me

## Untitled

2 < 3 \\*really\\*"""


@pytest.mark.parametrize(
    "data",
    [
        UTF8.encode(),
        b"\n " + UTF8.encode() + b"\nServed from the cache",
        RSS.format("UTF-16").encode("utf-16"),
        RSS.format("ISO-8859-15").encode("iso-8859-15"),
        UTF8.replace("&amp; two", "& two").replace("&amp;copy", "&copy").replace("é", "&eacute;\x0b").encode(),
    ],
)
def test_rss_with_common_faults(extract, data):
    document = extract(data, URL, media_type="text/html")
    assert (document.markdown, document.title, document.extra["entry_count"]) == (EXPECTED, "Café news", 2)


def test_atom(extract):
    feed = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><title>Log</title>
    <author><name>Bo</name></author>
    <entry><title type="html">A &amp;amp; [B</title><link rel="edit" href="x"/><link href="first"/>
    <updated>2024-02-03T04:05:06Z</updated>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
    <p>One</p><p><a href="two">Two</a></p></div></content>
    </entry></feed>"""
    document = extract(feed.encode(), URL)
    assert document.author == "Bo"
    assert document.markdown == (
        "# Log\n\n## [A & \\[B](https://example.com/blog/first)\n\n2024-02-03 04:05+00:00\n\n"
        "One\n\n[Two](https://example.com/blog/two)"
    )


def test_rss_1(extract):
    feed = '<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>Old</title></channel>'
    feed += "<item><title>A</title></item></rdf:RDF>"
    assert extract(feed.encode(), URL).markdown == "# Old\n\n## A"


def test_a_broken_feed_is_shown_as_text_and_says_so(extract):
    document = extract(UTF8[:300].encode(), URL)
    assert document.extraction_method == "text"
    assert "feed" in document.notes[0]


def test_an_entity_cannot_read_a_file(extract, tmp_path):
    (tmp_path / "own").write_text("private")
    feed = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{(tmp_path / "own").as_uri()}">]>'
    feed += "<rss><channel><title>&e;</title></channel></rss>"
    assert extract(feed.encode(), URL).title == "&e;"
