"""The bytes decide first, then the media type, then the name."""

import pytest

from document_files import docx, paragraph, pdf, text

PDF = pdf(text(72, 200, "Hello."))
PAGE = b"<!doctype html><title>Gone</title><p>A file that starts with %PDF-1.7 is not here any more.</p>"
ROWS = b"a,b\n1,2\n3,4\n"


@pytest.mark.parametrize(
    ("data", "media_type", "name", "method"),
    [
        (PDF, "application/octet-stream", "file", "liteparse"),
        (PDF, "text/html", "page.html", "liteparse"),
        (PDF, "text/csv", "a.csv", "liteparse"),
        (b"<br /><b>Warning</b>: headers already sent\n" + PDF, "application/pdf", "get.php", "liteparse"),
        (docx(paragraph("Hello.")), "application/pdf", "a.pdf", "anydoc"),
        (PAGE, "application/pdf", "a.pdf", "native"),
        (PAGE, "text/csv", "a.csv", "native"),
        (PAGE, "application/vnd.ms-excel", "a.xls", "native"),
        (b'{"error": "gone", "code": 4}', "text/csv", "a.csv", "json"),
        (ROWS, "text/csv", "a.txt", "csv"),
        (ROWS, "application/vnd.ms-excel", "export", "csv"),
        (ROWS, "text/plain", "a.csv", "csv"),
        (ROWS, "text/html", "a.csv", "csv"),
        (ROWS, "", "", "csv"),
        (ROWS, "text/plain", "a.txt", "text"),
        (b"Well, yes\nBut then, no\nOr, maybe\n", "", "", "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_format(extract, data, media_type, name, method):
    assert extract(data, f"https://example.com/{name}", media_type=media_type).extraction_method == method
