import quopri

import pytest

import markfetch

PAGE = '<meta charset="utf-8"><title>Tides</title><h1>Tides</h1><p>Zwölf <a href="/table">Stunden</a></p>'


def saved(newline="\r\n", location="https://example.com/tides"):
    lines = [
        "From: <Saved by Blink>",
        "Subject: A title that is",
        " folded",
        "Content-Type: multipart/related;",
        '\tboundary="cut"',
        "",
        "--cut",
        "Content-Type: text/html",
        "Content-Transfer-Encoding: quoted-printable",
        f"Content-Location: {location}",
        "",
        *quopri.encodestring(PAGE.encode()).decode().splitlines(),
        "--cut",
        "Content-Type: text/css",
        "",
        "p { color: red }",
        "--cut--",
    ]
    return newline.join(lines).encode()


@pytest.mark.parametrize("newline", ["\r\n", "\n"])
def test_a_saved_page_reads_as_the_page(newline):
    document = markfetch.extract(saved(newline))
    assert document.markdown == "# Tides\n\nZwölf [Stunden](https://example.com/table)"
    assert (document.title, document.url) == ("Tides", "https://example.com/tides")


def test_a_downloaded_file_cannot_claim_another_address():
    assert markfetch.extract(saved(), url="https://example.org/a.mht").url == "https://example.org/a.mht"


def test_a_selector_reaches_the_page_inside():
    document = markfetch.extract(saved(), selector="h1")
    assert (document.markdown, document.notes) == ("# Tides", ())
