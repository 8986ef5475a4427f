"""The zip container of Office, OpenDocument and EPUB files."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markfetch import TooLargeError
from markfetch_extractors.documents.isolation import damaged

MAX_PART_BYTES = 128 * 1024**2
MAX_EXPANDED_BYTES = 512 * 1024**2

_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|wdp|mp[34]|m4[av]|mov|avi|wm[av]|wav|fntdata)$", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# What programs write when the author has not.
_DEFAULT_PROPERTIES = frozenset(
    ["powerpoint presentation", "presentation", "word document", "untitled", "unknown", "python-docx", "openpyxl"]
)


class Package:
    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(BytesIO(data))
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise damaged("file", "its zip directory is missing or unreadable") from error
        self._data = data
        self._edited: dict[str, Any] = {}
        self.names = frozenset(self._zip.namelist())

    def check_size(self) -> None:
        """Reading stops at a part's declared size, so the declarations can be trusted."""
        sizes = [part.file_size for part in self._zip.infolist() if not _MEDIA.search(part.filename)]
        if sum(sizes) > MAX_EXPANDED_BYTES or max(sizes, default=0) > MAX_PART_BYTES:
            raise TooLargeError(
                f"This file is a zip that expands to {sum(sizes):,} bytes, which is past the limit.",
                f"The limit is {MAX_PART_BYTES >> 20} MB for one part and {MAX_EXPANDED_BYTES >> 20} MB in all.",
            )

    def read(self, name: str) -> bytes:
        """A missing part is empty."""
        try:
            return self._zip.read(name) if name in self.names else b""
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise damaged("file", error) from error

    def xml(self, name: str) -> Element:
        """A missing or malformed part is an empty element."""
        try:
            return ElementTree.fromstring(self.read(name))
        except (ElementTree.ParseError, ValueError):
            return Element("missing")

    def edit(self, name: str) -> Any:
        """A part as an lxml tree, whose changes `edited` saves. Unlike `xml`'s, it keeps the names of prefixes."""
        from lxml import etree

        if name not in self._edited:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            try:
                self._edited[name] = etree.fromstring(self.read(name), parser)
            except etree.XMLSyntaxError:
                return etree.Element("missing")
        return self._edited[name]

    def edited(self) -> bytes:
        if not self._edited:
            return self._data
        from lxml import etree

        return self.with_parts({name: etree.tostring(root, encoding="utf-8") for name, root in self._edited.items()})

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """A part's relationships by id: the last word of the type, and the target's name. "" is the package."""
        folder, file = posixpath.split(name)
        return {
            each.get("Id", ""): (
                each.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/"),
            )
            for each in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
        }

    def targets(self, name: str, kind: str) -> list[str]:
        return [target for found, target in self.related(name).values() if found == kind]

    def main_part(self) -> str:
        return next(iter(self.targets("", "officeDocument")), "")

    def properties(self) -> tuple[str | None, str | None, str | None]:
        """The title, the author and, for a book, the date of publication."""
        book = self.xml("META-INF/container.xml").find(".//{*}rootfile")
        name = "meta.xml" if "meta.xml" in self.names else "docProps/core.xml"
        root = self.xml(name if book is None else book.get("full-path", ""))

        def first(*tags: str) -> str | None:
            values = (" ".join((root.findtext(f".//{{*}}{tag}") or "").split()) for tag in tags)
            return next((value for value in values if value and value.lower() not in _DEFAULT_PROPERTIES), None)

        date = _DATE.match(first("date") or "") if book is not None else None
        return first("title"), first("initial-creator", "creator"), date[0] if date else None

    def with_parts(self, changed: Mapping[str, bytes]) -> bytes:
        """A copy with some parts replaced. Pictures and sound are emptied, since only their captions are read."""
        replaced = {name: b"" for name in self.names if _MEDIA.search(name)} | dict(changed)
        copy = BytesIO(self._data)
        # Appending, with the old entries struck from the directory, leaves the other parts packed as they are.
        with zipfile.ZipFile(copy, "a") as out:
            out.filelist = [part for part in out.filelist if part.filename not in replaced]
            for name, content in replaced.items():
                out.NameToInfo.pop(name, None)
                out.writestr(name, content)
        return copy.getvalue()


def attribute(element: Element, name: str) -> str:
    """By its local name, because strict and transitional files use different namespaces."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def open_styles(root: Element, name: str, value: str) -> set[str]:
    """The names of an OpenDocument part's styles that give a property this value."""
    styles = root.iterfind("{*}automatic-styles/{*}style")
    return {attribute(style, "name") for style in styles if any(attribute(each, name) == value for each in style)}
