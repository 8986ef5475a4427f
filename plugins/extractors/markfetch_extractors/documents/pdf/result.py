"""Makes the document from a PDF's pages, whichever library read them."""

import re
from collections.abc import Sequence

from markfetch import Document
from markfetch_extractors.documents.isolation import HopelessError, damaged
from markfetch_extractors.documents.paging import join_pages, name_pages

# What programs write when the author has not: a file's name, or a default.
_NOT_A_TITLE = re.compile(
    r"^\(?(?:untitled|unknown|anonymous|unspecified|about:blank|title|document\d*|slide 1|powerpoint presentation)\)?$"
    r"|^Microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd|qx[dp]|pptx?|xlsx?|rtf|html?|odt|txt|e?ps)$",
    re.IGNORECASE,
)


def stated(value: object) -> str | None:
    text = " ".join(value.replace("\0", "").split()) if isinstance(value, str) else ""
    return text if text and not _NOT_A_TITLE.search(text) else None


def document(
    data: bytes,
    pages: Sequence[str],
    title: str | None,
    author: str | None,
    failed: Sequence[int],
    stamped: Sequence[int] = (),
) -> Document:
    skipped = set(failed)
    empty = [number for number, page in enumerate(pages, 1) if not page and number not in skipped]
    truncated = b"%%EOF" not in data.rstrip(b"\0")[-4096:]
    if len(empty) + len(failed) == len(pages) and (truncated or failed):
        raise damaged("PDF", "none of its text can be read")
    if len(empty) == len(pages):
        raise HopelessError(
            f"This PDF has no text layer on any page (it has {len(pages):,}): it is a scan, or only pictures.",
            "markfetch does no OCR. Look for a text version, or run the file through an OCR program.",
        )
    notes = ["The file is truncated, so some of its text may be missing."] if truncated else []
    if empty:
        notes.append(f"There is no text layer on {name_pages(empty)} (scanned, only pictures, or blank).")
    if stamped:
        notes.append(f"A picture fills {name_pages(stamped)}, with hardly any text layer: words in it were not read.")
    if failed:
        notes.append(f"The file is damaged: {name_pages(failed)} could not be read.")
    markdown, anchors = join_pages(pages)
    return Document(markdown, title=title, author=author, page_count=len(pages), notes=tuple(notes), anchors=anchors)
