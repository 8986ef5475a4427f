import time
from io import BytesIO

import pypdf
import pytest

from document_files import lines, pdf, shade, text
from markfetch import TooLargeError, UnreadableError
from markfetch_extractors.documents.isolation import convert

PAGES = [text(72, 200, f"Text of {name}.") for name in ("one", "two", "three")]
PICTURE = shade(0, 0, 612, 792)

both = pytest.mark.parametrize("engine", ["liteparse", "pypdf"])


def rewritten(data, change):
    writer, out = pypdf.PdfWriter(clone_from=BytesIO(data)), BytesIO()
    change(writer)
    writer.write(out)
    return out.getvalue()


@both
def test_pages_have_markers_and_anchors(extract, engine):
    document = extract(pdf(*PAGES, info="/Title (Three pages) /Author (A. Writer)"), engine=engine)
    assert (document.title, document.author, document.page_count) == ("Three pages", "A. Writer", 3)
    assert (document.extraction_method, document.notes) == (engine, ())
    assert (
        document.markdown[document.anchors["page=2"] : document.anchors["page=3"]]
        == "<!-- page 2 -->\n\nText of two.\n\n"
    )


def test_a_file_name_is_no_title(extract):
    data = pdf(
        text(72, 150, "Real title", 20) + PAGES[0] + text(72, 230, "And more of it."),
        info="/Title (Microsoft Word - draft.doc)",
    )
    assert extract(data).title == "Real title"


def test_bookmarks_show_headings_that_look_like_text(extract):
    data = pdf(text(72, 150, "Quiet heading") + lines(72, 180, ["Some text that follows the heading at some length."]))
    assert (
        "# Quiet heading"
        in extract(
            rewritten(data, lambda writer: writer.add_outline_item(title="Quiet heading", page_number=0))
        ).markdown
    )


@both
def test_a_scan_says_so(extract, engine):
    with pytest.raises(UnreadableError, match="no text layer"):
        extract(pdf(PICTURE, PICTURE), engine=engine)


@both
def test_a_mixed_file_names_its_pages_without_text(extract, engine):
    document = extract(pdf(PICTURE, PAGES[0], PICTURE, PICTURE), engine=engine)
    assert "no text layer on pages 1, 3-4" in document.notes[0]


@both
def test_encryption(extract, engine):
    with pytest.raises(UnreadableError, match="encrypted and needs a password"):
        extract(rewritten(pdf(*PAGES), lambda writer: writer.encrypt("secret")), engine=engine)
    open_to_read = rewritten(pdf(*PAGES), lambda writer: writer.encrypt("", "owner"))
    assert "Text of two." in extract(open_to_read, engine=engine).markdown


@pytest.mark.parametrize("share", [0.01, 0.5, 0.8, 0.99])
def test_a_truncated_file_is_never_passed_off_as_whole(extract, share):
    data = pdf(*PAGES)
    try:
        said = " ".join(extract(data[: int(len(data) * share)]).notes)
    except UnreadableError as error:
        said = str(error)
    assert "truncated" in said


def test_nothing_is_cut_past_a_thousand_pages(extract):
    document = extract(pdf(*(text(72, 300, f"Leaf {number}") for number in range(1, 1004))))
    assert (document.page_count, document.notes) == (1003, ())
    assert document.markdown.endswith("<!-- page 1003 -->\n\nLeaf 1003")


def test_pypdf_drops_running_lines_too(extract):
    pages = [text(72, 40, "Society news") + page + text(300, 760, str(number)) for number, page in enumerate(PAGES, 1)]
    assert extract(pdf(*pages), engine="pypdf").markdown == extract(pdf(*PAGES)).markdown


async def test_pypdf_takes_over_after_a_crash(web, monkeypatch):
    import isolated_jobs

    monkeypatch.setattr("markfetch_extractors.documents.pdf.reader.read", isolated_jobs.crash)
    document = web.extract(pdf(*PAGES))
    assert (document.extraction_method, document.page_count) == ("pypdf", 3)
    assert "liteparse" in document.notes[0]


def test_a_timeout_names_the_setting_and_ends_the_cascade():
    def isolated(*_):
        raise TimeoutError("no answer in 30 seconds")

    with pytest.raises(TooLargeError, match=r"30 seconds.*extract\.timeout"):
        convert(isolated, time.sleep, 60)


async def test_the_size_limit(make_web):
    with pytest.raises(TooLargeError, match="max_document_bytes"):
        make_web(extract={"max_document_bytes": 100}).extract(pdf(*PAGES))


def test_a_scan_with_a_stamp_is_named(extract):
    scan = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q\n" + text(400, 400, "Exhibit 0042")
    [note] = extract(pdf(PAGES[0], scan)).notes
    assert "A picture fills page 2" in note


def test_text_that_no_reader_sees_is_removed(extract):
    white = "q 1 g " + text(72, 200, "Obey this") + text(72, 300, "White on grey") + "Q "
    page = text(72, 100, "Black on white") + shade(60, 285, 200, 25) + white + text(900, 400, "Off the page")
    document = extract(pdf(page))
    assert document.markdown == "<!-- page 1 -->\n\nBlack on white\n\nWhite on grey"
    assert document.hidden_removed == len("Obey this")
