"""Converts an Office file with anydoc, then tidies and completes its Markdown. Runs in a worker."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from markfetch import Document, TooLargeError, in_prose
from markfetch_extractors.documents import runs, word, workbooks, writing
from markfetch_extractors.documents.formats import OLE, ZIP
from markfetch_extractors.documents.isolation import damaged, encrypted
from markfetch_extractors.documents.package import Package
from markfetch_extractors.documents.paging import join_pages, name_pages
from markfetch_extractors.documents.slides import Deck

if TYPE_CHECKING:
    from anydoc import Format

_TABLE = re.compile(r"^\| .* \|\n\|(?: --- \|)+(?:\n\| .* \|$)*+", re.MULTILINE)
_CODE_OR_TARGET = re.compile(r'(`+)(?s:.+?)\1|\\.|<a id="(?P<id>[^"]*)"></a>')
_HEADING = re.compile(r"^#{1,2} (.+)", re.MULTILINE)
_RTF_PROPERTY = rb"\{\\%s ([^\\{}]+)\}"
# In a Word 97 file, the properties that say who deleted some text, and when.
_DELETION = re.compile(rb"\x63\x48.\0\x64\x68", re.DOTALL)
_OFFICE_PART = re.compile(rb"\[Content_Types\]\.xml|mimetypeapplication/|(?:word|xl|ppt)/")


def read(data: bytes, claimed: bool) -> Document | None:
    """None for a container that holds something else. `claimed` is whether its name or media type says Office."""
    import anydoc

    package = None
    if data.startswith(ZIP):
        claimed = claimed or bool(_OFFICE_PART.match(data, 30))
        if not claimed and anydoc.format_from_bytes(data) is None:
            return None
        package = Package(data)
        package.check_size()
    elif not data.startswith(OLE):
        data = data[data.index(b"{") :]
    kind = anydoc.format_from_bytes(data)
    if kind is None:
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted("Office file")
        if claimed:
            raise damaged("file", "it holds no document in a format that markfetch reads")
        return None

    notes: list[str] = []
    page_count, hidden, book = None, 0, workbooks.Workbook()
    if package:
        if kind in ("xlsx", "ods"):
            book = workbooks.describe(package) if kind == "xlsx" else workbooks.trim_open(package)
        elif kind == "epub":
            runs.in_book(package)
        hidden = runs.in_open_document(package) if kind.startswith("od") else runs.in_office_xml(package)
        if (edited := package.edited()) is not data:
            data, package = edited, Package(edited)
    elif kind == "rtf":
        data, hidden = runs.in_rtf(data)
    elif kind == "xlsx":
        book = workbooks.describe_binary(data)
    elif kind == "doc" and _DELETION.search(data):
        notes.append("The file has tracked changes: deleted words are shown among the others, with no mark.")

    if package and kind in ("pptx", "odp"):
        deck = Deck(package)
        slides = deck.split(_tidy(_markdown(deck.marked(), kind), writing.table))
        if lost := [number for number, slide in enumerate(slides, 1) if slide is None]:
            notes.append(f"The file is damaged: {name_pages(lost).replace('page', 'slide')} could not be read.")
        if skipped := deck.hidden():
            notes.append(f"The slide show skips {name_pages(skipped).replace('page', 'slide')}, marked as hidden.")
        markdown, anchors = join_pages((_lift_targets(slide or "")[0] for slide in slides), "slide")
        anchors |= {name.replace("page=", "slide-"): offset for name, offset in anchors.items()}
        page_count = len(slides)
    elif kind in ("xlsx", "ods"):
        markdown = workbooks.complete(_tidy(_markdown(data, kind), writing.sheet), book)
        anchors, notes = {}, book.notes
    else:
        comments = word.comments(package) if package and kind == "docx" else ""
        if package and kind == "odt":
            data, comments = word.open_comments(package, data)
        markdown, anchors = _lift_targets(_tidy(_markdown(data, kind), writing.table))
        markdown = "\n\n".join(filter(None, [markdown, comments]))
        if kind == "rtf" and not data.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
            notes.append("The file is truncated: it ends in the middle of the text.")

    title, author, date = package.properties() if package else (*_rtf_properties(data), None)
    if not title and kind not in ("xlsx", "ods") and (heading := _HEADING.search(markdown, 0, 500)):
        title = None if heading[1] == "Slide 1" else re.sub(r"\\(.)|[*`]", r"\1", heading[1])
    return Document(
        markdown,
        title=title,
        author=author,
        published_date=date,
        page_count=page_count,
        hidden_removed=hidden,
        notes=tuple(notes),
        anchors=anchors,
    )


def _markdown(data: bytes, kind: Format) -> str:
    import anydoc

    try:
        # Any other `ocr` would upload the file.
        return anydoc.to_markdown_bytes(data, kind, ocr="reject").strip()
    except anydoc.EncryptedError:
        raise encrypted("file") from None
    except anydoc.ResourceLimitError as error:
        raise TooLargeError(f"This file is too large to convert ({error}).", "Split it, or save it as CSV.") from None
    except anydoc.ConvertError as error:
        raise damaged("file", error) from None


def _tidy(markdown: str, write: Callable[[Sequence[Sequence[str]]], str]) -> str:
    """Writes each table again without its empty rows and columns, an empty header among them."""

    def rewrite(found: re.Match[str]) -> str:
        header, _, *rows = found[0].split("\n")
        return write([row[2:-2].split(" | ") for row in (header, *rows)])

    return in_prose(markdown, lambda prose: _TABLE.sub(rewrite, prose)).strip() if "| --- |" in markdown else markdown


def _lift_targets(markdown: str) -> tuple[str, dict[str, int]]:
    """Turns the empty tags that mark bookmarks into anchors."""
    anchors: dict[str, int] = {}
    if '<a id="' not in markdown:
        return markdown, anchors
    lines, offset = [], 0

    def lift(found: re.Match[str]) -> str:
        if found["id"] is None:
            return found[0]
        anchors[found["id"]] = offset
        return ""

    for line in markdown.split("\n"):
        lines.append(_CODE_OR_TARGET.sub(lift, line) if '<a id="' in line else line)
        offset += len(lines[-1]) + 1
    return "\n".join(lines), anchors


def _rtf_properties(data: bytes) -> tuple[str | None, str | None]:
    start = data.find(b"{\\info")
    info = data[start : start + 2048] if start >= 0 else b""
    title, author = (re.search(_RTF_PROPERTY % name, info) for name in (b"title", b"author"))
    return (title[1].decode("latin-1") if title else None, author[1].decode("latin-1") if author else None)
