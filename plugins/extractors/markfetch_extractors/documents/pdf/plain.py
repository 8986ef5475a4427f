"""Reads a PDF's text with pypdf, in the order in which it is stored. Runs in a worker."""

import logging
import re
from collections import Counter
from io import BytesIO

from markfetch import Document, MarkfetchError
from markfetch_extractors.documents import writing
from markfetch_extractors.documents.isolation import damaged, encrypted
from markfetch_extractors.documents.pdf import result

_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff]")


def read(data: bytes) -> Document:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = pypdf.PdfReader(BytesIO(data[data.index(b"%PDF-") :]))
        if reader.is_encrypted and not reader.decrypt(""):
            raise encrypted("PDF")
        pages = list(reader.pages)
        properties = reader.metadata
        title, author = (properties.title, properties.author) if properties else (None, None)
    except (MarkfetchError, MemoryError):
        raise
    except Exception as error:  # A damaged file can raise anything.
        raise damaged("PDF", error) from None
    texts, failed = [], []
    for number, page in enumerate(pages, 1):
        try:
            texts.append(_NOT_TEXT.sub("", page.extract_text()))
        except MemoryError:
            raise
        except Exception:
            texts.append("")
            failed.append(number)
    lines = _without_furniture([[line for line in map(str.strip, text.splitlines()) if line] for text in texts])
    written = ["\n".join(writing.paragraph(writing.inline(line)) for line in page) for page in lines]
    return result.document(data, written, result.stated(title), result.stated(author), failed)


def _without_furniture(pages: list[list[str]]) -> list[list[str]]:
    """Drops a first or last line that most pages share, but for the page's number."""
    for end in (0, -1, 0, -1):
        signs = {
            index: re.sub(rf"\b{index + 1}\b", "\0", page[end], count=1)
            for index, page in enumerate(pages)
            if len(page) > 1
        }
        counts = Counter(signs.values())
        for index, sign in signs.items():
            if counts[sign] > max(1, len(pages) / 2):
                pages[index].pop(end)
    return pages
