"""Reads a PDF with liteparse, which places the words and lines, and lays each page out. Runs in a worker."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from markfetch import Document
from markfetch_extractors.documents.isolation import damaged
from markfetch_extractors.documents.pdf import aligned, columns, flow, grids, headings, markdown, result, rules
from markfetch_extractors.documents.pdf.furniture import Furniture
from markfetch_extractors.documents.pdf.model import Block, Page, Table, lines_of
from markfetch_extractors.documents.pdf.pages import page_of
from markfetch_extractors.documents.pdf.supplement import Supplement

_BATCH_PAGES = 40


def read(data: bytes) -> Document:
    # A page is many small objects and no cycles, so looking for cycles would only take time.
    gc.disable()
    try:
        with closing(Supplement(data)) as supplement:
            return _read(data, supplement)
    finally:
        gc.enable()


def _read(data: bytes, supplement: Supplement) -> Document:
    furniture = Furniture(supplement.page_count)
    links: dict[str, int] = {}
    laid_out: dict[int, list[Block]] = {}
    stamped: list[int] = []
    hidden = 0
    for batch in _batches(data, supplement):
        pages = []
        for parsed in batch:
            with supplement.glyphs(parsed.page_num) as glyphs:
                pages.append(page_of(parsed, glyphs, links))
                if pages[-1].spans and glyphs.is_stamped_scan():
                    stamped.append(parsed.page_num)
        hidden += sum(page.hidden for page in pages)
        furniture.remove(pages)
        laid_out.update({page.number: lay_out(page) for page in pages})
    numbers = range(1, supplement.page_count + 1)
    blocks = [laid_out.get(number, []) for number in numbers]
    headings.mark(blocks, supplement.bookmarks())
    largest = max((block for block in blocks[0] if block.kind == "heading"), key=lambda block: block.size, default=None)
    return result.document(
        data,
        markdown.write(blocks, list(links)),
        title=supplement.property("Title")
        or (markdown.plain(largest.text) if largest and not headings.is_numbered(largest.text) else None),
        author=supplement.property("Author"),
        failed=[number for number in numbers if number not in laid_out],
        stamped=stamped,
    ).replace(hidden_removed=hidden)


def _batches(data: bytes, supplement: Supplement) -> Iterator[list[Any]]:
    """liteparse's pages, a few at a time so that memory stays level."""
    from liteparse import LiteParse

    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        image_mode="off",
        max_pages=supplement.page_count,  # Left alone, it stops at 1,000 without a word.
        continue_on_page_error=True,
        keep_headers_footers=True,
        emit_word_boxes=True,
        extract_text_metadata=True,
        extract_vector_graphics=True,
        extract_annotations=True,
        extract_form_fields=supplement.has_form,
    )
    try:
        # `parse_batches` would copy every word and line into a dataclass, which adds two fifths to its time.
        session = parser._native.open_batch_session_bytes(data[data.index(b"%PDF-") :], _BATCH_PAGES)
        while batch := session.next_batch():
            yield batch.result.pages
    except MemoryError:
        raise
    except Exception as error:  # The binding has no error type of its own.
        raise damaged("PDF", error) from None


def lay_out(page: Page) -> list[Block]:
    _claim(page, grids.tables(page))
    _claim(page, aligned.between_rules(page))
    if stripes := rules.stripes(page):
        drawn, page.across = page.across, stripes
        _claim(page, aligned.between_rules(page))
        page.across = drawn
    blocks: list[Block] = []
    for lines in columns.in_order(page.spans):
        flow.rejoin(blocks, list(flow.blocks_of(aligned.among_lines(lines, page))))
    for spans in filter(None, page.turned):
        for block in flow.blocks_of(lines_of(spans)):
            # A label along an axis or a stamp in the margin is no heading, however large.
            block.size, block.bold = 0, False
            blocks.append(block)
    return blocks


def _claim(page: Page, tables: Iterable[Table]) -> None:
    """Puts each table in the place of the spans that it was read from."""
    for table in tables:
        page.spans = [span for span in page.spans if span not in table.sources]
        page.spans.append(table.as_span())
