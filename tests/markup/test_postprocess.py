import pytest

from markfetch import Document, Markfetch, hookimpl

SCOTLAND = "🏴" + "".join(chr(0xE0000 + ord(char)) for char in "gbsct\x7f")
SMUGGLED = "".join(chr(0xE0000 + ord(char)) for char in "do this")


class Verbatim:
    @hookimpl
    def extract(self, response):
        return Document(response.text)


@pytest.fixture
def process(make_settings):
    def process(markdown, **extract):
        web = Markfetch(make_settings(extract=extract), [Verbatim(), "invisible", "links"])
        return web.extract(markdown, media_type="text/plain")

    return process


@pytest.mark.parametrize(
    ("text", "expected", "count"),
    [
        (f"a{SMUGGLED}b", "ab", 7),
        (f"🏴{SMUGGLED}", "🏴", 7),
        ("a\u200b\u200c\u200d\u2060b\ufeffc", "abc", 5),
        ("😀\ufe0f\ufe01\U000e0101", "😀\ufe0f", 2),
        ("a\u202eb\u202c", "ab", 2),
        ("soft\xadhyphen", "softhyphen", 0),
    ],
)
def test_invisible_characters_are_removed_and_counted(process, text, expected, count):
    document = process(text)
    assert (document.markdown, document.hidden_removed) == (expected, count)


@pytest.mark.parametrize(
    "text",
    ["می\u200cخواهم", "क्\u200dष", "👩\u200d🔬 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3", SCOTLAND, "שלום\u200f!", "ภาษา\u200bไทย"],
)
def test_characters_that_a_script_needs_stay(process, text):
    document = process(text)
    assert (document.markdown, document.hidden_removed) == (text, 0)


def test_the_title_is_cleaned_too(convert):
    assert convert(f"<title>News{SMUGGLED}</title><p>Text").title == "News"


CODE = "`[a](data:x)`\n\n```\n[b](https://a.example/?utm_id=1) ![c](/c.png)\n```"
TEXT = (
    '[a](https://a.example/x_(1)?utm_source=s&id=2 "T") [b](javascript:go(1)) ![c](data:image/png;base64,AAAA)\n'
    f"[# d](/d) [![e](/e.png)](/f) row[1](x)\n\n{CODE}"
)


def test_links_are_cleaned_outside_code(process):
    expected = f'[a](https://a.example/x_(1)?id=2 "T") b ![c]()\n[# d](/d) [![e](/e.png)](/f) row[1](x)\n\n{CODE}'
    assert process(TEXT).markdown == expected


def test_links_can_be_dropped(process):
    assert process(TEXT, include_links=False).markdown == f"a b ![c]()\n\\# d ![e](/e.png) row[1](x)\n\n{CODE}"


def test_images_can_be_dropped(process):
    markdown = process(
        "One ![a](/a.png) two\n\n![b](/b.png)\n\n[![c](/c.png)](/c)\n\n[d](/d)", include_images=False
    ).markdown
    assert markdown == "One two\n\n[d](/d)"


def test_anchors_survive_dropping_links(make_settings):
    web = Markfetch(make_settings(extract={"include_links": False}), ["native", "links"])
    html = '<p><a href="/a">One</a></p><h2 id="two"><a href="/b">Two</a></h2><p>Three</p>'
    document = web.extract(html, "https://example.com/", extract_main=False)
    assert document.markdown[document.anchors["two"] :] == "## Two\n\nThree"


def test_a_logs_colour_codes_go_whole(process):
    log = "\x1b[1;31mFAILED\x1b[0m\x1b[K a[0m"
    assert process(log).markdown == "FAILED a[0m"
