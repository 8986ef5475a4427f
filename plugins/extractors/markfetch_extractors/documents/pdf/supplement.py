"""What liteparse does not report, read with pypdfium2: properties, bookmarks and the exact characters."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice

from markfetch_extractors.documents.isolation import damaged, encrypted
from markfetch_extractors.documents.pdf.glyphs import Glyphs
from markfetch_extractors.documents.pdf.headings import Bookmarks
from markfetch_extractors.documents.pdf.result import stated

_MOST_BOOKMARKS = 20_000


class Supplement:
    def __init__(self, data: bytes) -> None:
        import pypdfium2

        try:
            self._pdf = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise encrypted("PDF") from None
            raise damaged("PDF", "its pages cannot be found") from None
        self.page_count = len(self._pdf)
        self.has_form = bool(self._pdf.get_formtype())

    def close(self) -> None:
        self._pdf.close()

    def property(self, name: str) -> str | None:
        try:
            return stated(self._pdf.get_metadata_value(name))
        except UnicodeError:
            return None

    def bookmarks(self) -> Bookmarks:
        found: dict[int, list[tuple[str, int]]] = {}
        try:
            for bookmark in islice(self._pdf.get_toc(), _MOST_BOOKMARKS):
                if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
                    found.setdefault(index + 1, []).append((bookmark.get_title(), bookmark.level + 1))
        except UnicodeError:
            pass
        return found

    @contextmanager
    def glyphs(self, number: int) -> Iterator[Glyphs]:
        with closing(self._pdf[number - 1]) as page:
            yield Glyphs(page)
