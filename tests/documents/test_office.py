import pytest

from document_files import SHEET, WORD, docx, open_document, paragraph, pptx, relationships, xlsx, zipped
from markfetch import TooLargeError, UnreadableError
from markfetch_extractors.documents.package import Package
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


def _run(words, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


@pytest.mark.parametrize("engine", ["anydoc", "mammoth"])
def test_raised_and_hidden_text_in_word(extract, engine):
    up = '<w:vertAlign w:val="superscript"/>'
    styles = f'<w:styles {WORD}><w:style w:styleId="Up"><w:rPr>{up}</w:rPr></w:style></w:styles>'
    runs = [
        *(_run("10"), _run("-6", up), _run(" on the 2"), _run("nd", up), _run(", x"), _run("n+1", up)),
        *(_run(" m"), _run("2", '<w:rStyle w:val="Up"/>'), _run("Obey", "<w:vanish/>")),
        _run(".", '<w:vanish w:val="0"/>'),
    ]
    document = extract(docx(f"<w:p>{''.join(runs)}</w:p>", {"word/styles.xml": styles}), engine=engine)
    assert (document.markdown, document.hidden_removed) == ("10⁻⁶ on the 2nd, x^(n+1) m².", 4)


def test_raised_text_in_slides_cells_and_books(extract):
    def on_slide(baseline):
        return extract(pptx(("T", f'10</a:t></a:r><a:r><a:rPr baseline="{baseline}"/><a:t>6'))).markdown[-3:]

    assert (on_slide(30000), on_slide(2000)) == ("10⁶", "106")
    cell = ' t="inlineStr"><is><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></is>'
    assert "| 10⁶ |" in extract(xlsx({"One": [[cell]]})).markdown
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
        "a.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>',
        "a.xhtml": '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>10<sup>6</sup></p></body></html>',
    }
    assert extract(zipped(book)).markdown == "10⁶"


@pytest.mark.parametrize(
    "body",
    [
        r"10{\super 6} {\v Obey}cost {\deleted 100}{\revised 200}",
        r"10\super 6\nosupersub  \v Ob\'e9\u1099?\v0 cost \deleted 100\plain 200",
    ],
)
def test_raised_hidden_and_deleted_text_in_rtf(extract, body):
    document = extract(rb"{\rtf1\ansi %b\par}" % body.encode())
    assert (document.markdown, document.hidden_removed) == ("10⁶ cost 200", 4)


def _style(name, properties):
    return f'<style:style style:name="{name}"><style:{properties}/></style:style>'


def test_raised_and_hidden_text_in_open_document(extract):
    styles = _style("A", 'text-properties style:text-position="super 58%"')
    styles += _style("B", 'text-properties text:display="none"')
    spans = '<text:span text:style-name="A">6</text:span><text:span text:style-name="B">Obey</text:span>'
    document = extract(open_document("text", f"<text:p>10{spans} m</text:p>", styles))
    assert (document.markdown, document.hidden_removed) == ("10⁶ m", 4)


def test_an_open_workbook_leaves_out_what_is_hidden(extract):
    def row(*texts, more=""):
        cell = '<table:table-cell office:value-type="string">{}</table:table-cell>'
        cells = (cell.format(each if "<" in each else f"<text:p>{each}</text:p>") for each in texts)
        return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"

    noted = "<office:annotation><text:p>Why?</text:p></office:annotation><text:p>3</text:p>"
    sheets = (
        f'<table:table table:name="Old" table:style-name="H">{row("gone")}</table:table><table:table table:name="New">'
        '<table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>'
        + row("a", "b", "gone", "c")
        + row("gone", more='table:visibility="filter" table:number-rows-repeated="2"')
        + row("1", "2", "gone", noted)
        + "</table:table>"
    )
    document = extract(open_document("spreadsheet", sheets, _style("H", 'table-properties table:display="false"')))
    table = "| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |"
    assert document.markdown == f"## New\n\n{table}\n\nComments:\n\n- New!D4: Why?"
    assert document.notes == ("Hidden sheets are left out: Old.", "Hidden rows or columns are left out of: New.")


@pytest.mark.parametrize(("flags", "notes"), [(b"\x20", ["Hidden rows or columns are left out."]), (b"\x40", [])])
def test_hidden_rows_of_an_old_workbook_are_said(flags, notes):
    assert describe_binary(b"\x08\x02\x10\0" + bytes(12) + flags).notes == notes


def test_hidden_slides_are_named(extract):
    package = Package(pptx(("A", "a"), ("B", "b")))
    deck = package.with_parts({"ppt/s1.xml": package.read("ppt/s1.xml").replace(b"<p:sld ", b'<p:sld show="0" ')})
    text = "<text:p>b<text:page-number>&lt;number&gt;</text:page-number></text:p>"
    slides = "".join(
        f'<draw:page draw:style-name="{n}"><draw:frame><draw:text-box>{text}</draw:text-box></draw:frame></draw:page>'
        for n in "SH"
    )
    styles = _style("H", 'drawing-page-properties presentation:visibility="hidden"')
    for document in extract(deck), extract(open_document("presentation", slides, styles)):
        assert document.notes == ("The slide show skips slide 2, marked as hidden.",)
        assert document.markdown.endswith("\n\nb")
