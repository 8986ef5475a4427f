import pytest

from document_files import SHEET, WORD, docx, open_document, paragraph, pptx, relationships, xlsx, zipped
from markfetch import TooLargeError, UnreadableError
from markfetch_extractors.documents.workbooks import describe_binary

pytest.importorskip("anydoc")

ROW = "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>"
REPORT = (
    paragraph("Report", "Heading1")
    + paragraph("Some text.")
    + f"<w:tbl>{ROW.format(paragraph('a'), paragraph('b'))}{ROW.format(paragraph('1'), paragraph('2|3'))}</w:tbl>"
)
PROPERTIES = (
    '<p xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Yearly</dc:title><dc:creator>Ann</dc:creator></p>'
)
COMMENTS = f'<w:comments {WORD}><w:comment w:id="1" w:author="Bo">{paragraph("Check *this*")}</w:comment></w:comments>'


@pytest.mark.parametrize("engine", ["anydoc", "mammoth"])
def test_docx(extract, engine):
    document = extract(docx(REPORT, {"docProps/core.xml": PROPERTIES, "word/comments.xml": COMMENTS}), engine=engine)
    assert (document.extraction_method, document.title, document.author) == (engine, "Yearly", "Ann")
    assert "# Report\n\nSome text.\n\n" in document.markdown
    assert "| a | b |\n" in document.markdown
    assert document.markdown.endswith("| 1 | 2\\|3 |\n\nComments:\n\n- Bo: Check \\*this\\*")


def test_a_bookmark_becomes_an_anchor(extract):
    link = '<w:p><w:hyperlink w:anchor="end"><w:r><w:t>Go</w:t></w:r></w:hyperlink></w:p>'
    target = '<w:p><w:bookmarkStart w:id="1" w:name="end"/><w:r><w:t>The end</w:t></w:r></w:p>'
    document = extract(docx(link + target))
    assert document.markdown[document.anchors["end"] :] == "The end"


def test_a_lone_sheet_is_named_trimmed_and_shown_as_displayed(extract):
    rows = [
        [],
        [None, "Sales in May"],
        [],
        [None, "Item", None, "Share"],
        [],
        [None, "N/A | x", None, ' s="1"><v>0.125</v>'],
    ]
    assert (
        extract(xlsx({"May": rows})).markdown
        == "## May\n\nSales in May\n\n| Item | Share |\n| --- | --- |\n| N/A \\| x | 12.50% |"
    )


def test_what_a_workbook_leaves_out_is_said(extract):
    sheets = {"One": [["a", "b"], ["gone", "gone"], ["1", "><f>1+1</f><v/>"]], "Two": [["c"]], "Secret": [["gone"]]}
    document = extract(xlsx(sheets, hidden=["Secret", 2]))
    assert "gone" not in document.markdown
    assert [line for line in document.markdown.splitlines() if line.startswith("#")] == ["## One", "## Two"]
    assert document.notes == (
        "Hidden sheets are left out: Secret.",
        "Hidden rows or columns are left out of: One.",
        "Formulas that were saved without a result are empty in: One.",
    )


def test_cell_comments(extract):
    from markfetch_extractors.documents.package import Package

    package = Package(xlsx({"One": [["a"]]}))
    comments = (
        f'<comments {SHEET}><commentList><comment ref="A1"><text><t>Why?</t></text></comment></commentList></comments>'
    )
    more = {"xl/_rels/sheet0.xml.rels": relationships(("comments", "c.xml")), "xl/c.xml": comments}
    assert extract(zipped({name: package.read(name) for name in package.names} | more)).markdown.endswith(
        "- One!A1: Why?"
    )


def test_the_sheets_of_an_old_workbook_are_found():
    book = describe_binary(
        b"..\x85\0\x0b\0\1\2\3\4\1\0\3\0Old" + b"\x85\0\x0c\0\1\2\3\4\0\0\2\1" + "表一".encode("utf-16-le")
    )
    assert (book.first_sheet, book.notes) == ("表一", ["Hidden sheets are left out: Old."])


def test_slides_are_marked_and_named(extract):
    document = extract(pptx(("Start", "First."), ("", "Second."), None, ("End", "")))
    assert document.markdown == (
        "<!-- slide 1 -->\n\n## Start\n\nFirst.\n\n<!-- slide 2 -->\n\n## Slide 2\n\nSecond.\n\n"
        "<!-- slide 3 -->\n\n<!-- slide 4 -->\n\n## End"
    )
    assert document.markdown[document.anchors["page=4"] :] == "<!-- slide 4 -->\n\n## End"
    assert (document.title, document.page_count) == ("Start", 4)
    assert document.notes == ("The file is damaged: slide 3 could not be read.",)


def test_open_document(extract):
    comment = "<office:annotation><dc:creator>Bo</dc:creator><text:p>Why?</text:p></office:annotation>"
    assert (
        extract(open_document("text", f"<text:p>One {comment}two</text:p>")).markdown
        == "One two\n\nComments:\n\n- Bo: Why?"
    )
    cell = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    row = f"<table:table-row>{cell}</table:table-row>"
    sheet = f'<table:table table:name="A &amp; B">{row}</table:table>'
    assert extract(open_document("spreadsheet", sheet)).markdown == "## A & B\n\n| x |\n| --- |"
    slide = "<draw:page><draw:frame><draw:text-box><text:p>x</text:p></draw:text-box></draw:frame></draw:page>"
    assert extract(open_document("presentation", slide * 2)).markdown.endswith("<!-- slide 2 -->\n\n## Slide 2\n\nx")


def test_rtf(extract):
    data = rb"{\rtf1\ansi{\info{\title Menu}{\author Ann}}Caf\'e9 {\b open}\par Every day\par}"
    document = extract(b"\r\n" + data)
    assert (document.markdown, document.title, document.author) == ("Café **open**\n\nEvery day", "Menu", "Ann")
    assert document.notes == ()
    assert "truncated" in extract(data[:-8]).notes[0]


def test_a_truncated_file(extract):
    with pytest.raises(UnreadableError, match="damaged or truncated"):
        extract(docx(REPORT)[:-200])


def test_an_encrypted_file(extract):
    with pytest.raises(UnreadableError, match="encrypted"):
        extract(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1016) + "EncryptedPackage".encode("utf-16-le"))


def test_a_zip_that_expands_past_the_limit(extract):
    data = docx(REPORT, {"word/footnotes.xml": bytes(129 * 1024**2)})
    for engine in ("anydoc", "mammoth"):
        with pytest.raises(TooLargeError, match="expands"):
            extract(data, engine=engine)


def test_another_kind_of_zip_is_not_called_damaged(extract):
    with pytest.raises(UnreadableError, match="no text to extract"):
        extract(zipped({"readme.txt": "Hello"}))


@pytest.mark.parametrize("kind", ["docx", "xlsx", "pptx", "rtf"])
def test_real_files_are_read(extract, shared, kind):
    paths = sorted(shared.glob(f"documents/{kind}/*/*.{kind}"))
    assert {extract(path.read_bytes()).extraction_method for path in paths} == {"anydoc"}
