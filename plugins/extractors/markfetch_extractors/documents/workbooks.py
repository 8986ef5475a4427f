"""What anydoc leaves unsaid about a workbook: a lone sheet's name, comments, and what is hidden."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from markfetch_extractors.documents import writing
from markfetch_extractors.documents.package import Package, attribute, open_styles

_HIDDEN = re.compile(rb"""<(?:\w+:)?(?:row|col) [^>]*?\bhidden=["'](?:1|true)""")
_UNCALCULATED = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_BINARY_SHEET = re.compile(rb"\x85\0(.)\0....([\0-\2])\0([\1-\x1f])([\0\1])", re.DOTALL)
# The record of a row, or of some columns, with its flag for hidden set.
_BINARY_HIDDEN = re.compile(
    rb"\x08\x02\x10\0.{12}[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff]|\x7d\0\x0c\0.{8}[\1\3\5\7]", re.DOTALL
)
_LEFT_OUT = "Hidden sheets are left out"
_PARTLY = "Hidden rows or columns are left out"
_OPEN_UNSEEN = re.compile(rb'table:display="false"|table:visibility="(?:collapse|filter)"|<office:annotation')
_OPEN_SHEET = re.compile(rb'<table:table [^>]*?table:name="([^"]*)"')


@dataclass
class Workbook:
    first_sheet: str = ""
    comments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str, sheets: list[str]) -> None:
        if sheets:
            self.notes.append(f"{text}: {', '.join(sheets)}.")


def trim_open(package: Package) -> Workbook:
    """Also edits out what is hidden, which anydoc does for Excel's files alone."""
    content = package.read("content.xml")
    if not _OPEN_UNSEEN.search(content):
        named = _OPEN_SHEET.search(content)
        return Workbook(html.unescape(named[1].decode(errors="replace")) if named else "")
    book, root = Workbook(), package.edit("content.xml")
    styles = open_styles(root, "display", "false")
    hidden, partly_hidden = [], []
    for sheet in root.findall(".//{*}spreadsheet/{*}table"):
        name = attribute(sheet, "name")
        if attribute(sheet, "style-name") in styles:
            hidden.append(name)
            sheet.getparent().remove(sheet)
            continue
        book.first_sheet = book.first_sheet or name
        columns = [places for places, each in _placed(sheet.iter("{*}table-column"), "columns") if _is_hidden(each)]
        emptied = False
        for rows, row in _placed(sheet.findall(".//{*}table-row"), "rows"):
            for places, cell in _placed(row, "columns"):
                if _is_hidden(row) or any(places[0] in each and places[-1] in each for each in columns):
                    emptied |= _empty(cell)
                elif (comment := cell.find("{*}annotation")) is not None:
                    text = " ".join("".join(each.itertext()) for each in comment.iter("{*}p"))
                    book.comments.append(f"{name}!{_letters(places[0])}{rows[0]}: {text}")
        partly_hidden += [name] * emptied
    book.note(_LEFT_OUT, hidden)
    book.note(f"{_PARTLY} of", partly_hidden)
    return book


def _placed(elements: Iterable[Any], kind: str) -> Iterator[tuple[range, Any]]:
    """With the numbers of the rows or columns that each stands for, from 1."""
    start = 1
    for each in elements:
        repeats = attribute(each, f"number-{kind}-repeated")[:9]
        end = start + max(1, int(repeats) if repeats.isdecimal() else 1)
        yield range(start, end), each
        start = end


def _is_hidden(element: Any) -> bool:
    return attribute(element, "visibility") in ("collapse", "filter")


def _empty(cell: Any) -> bool:
    """Keeps the cell's place. Returns whether it held anything."""
    held = bool(len(cell) or attribute(cell, "value-type"))
    extent = {name: value for name, value in cell.items() if "}number-" in name}
    cell.clear()
    cell.attrib.update(extent)
    return held


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""


def describe_binary(data: bytes) -> Workbook:
    """From the records that list the sheets of an Excel 97 file."""
    shown: list[str] = []
    hidden: list[str] = []
    for record in _BINARY_SHEET.finditer(data):
        size, state, length, wide = (group[0] for group in record.groups())
        if size == 8 + (length << wide):
            name = data[record.end() : record.end() + (length << wide)].decode(
                "utf-16-le" if wide else "latin-1", "replace"
            )
            (hidden if state else shown).append(name)
    book = Workbook(shown[0] if shown else "")
    book.note(_LEFT_OUT, hidden)
    if _BINARY_HIDDEN.search(data):
        book.notes.append(f"{_PARTLY}.")
    return book


def describe(package: Package) -> Workbook:
    book = Workbook()
    main = package.main_part()
    related = package.related(main)
    hidden, partly_hidden, uncalculated = [], [], []
    for sheet in package.xml(main).iterfind("{*}sheets/{*}sheet"):
        name, (kind, part) = sheet.get("name", ""), related.get(attribute(sheet, "id"), ("", ""))
        if sheet.get("state", "visible") != "visible":
            hidden.append(name)
        elif kind == "worksheet":
            book.first_sheet = book.first_sheet or name
            cells = package.read(part)
            if b"hidden=" in cells and _HIDDEN.search(cells):
                partly_hidden.append(name)
            if b"<f>" in cells and _UNCALCULATED.search(cells):
                uncalculated.append(name)
            book.comments += [
                f"{name}!{comment.get('ref')}: {''.join(run.text or '' for run in comment.iterfind('.//{*}t'))}"
                for target in package.targets(part, "comments")
                for comment in package.xml(target).iterfind(".//{*}comment")
            ]
    book.note(_LEFT_OUT, hidden)
    book.note(f"{_PARTLY} of", partly_hidden)
    book.note("Formulas that were saved without a result are empty in", uncalculated)
    return book


def complete(markdown: str, book: Workbook) -> str:
    named = not markdown or markdown.startswith("## ") or not book.first_sheet
    heading = "" if named else f"## {writing.one_line(book.first_sheet)}"
    return "\n\n".join(filter(None, [heading, markdown, writing.labelled_list("Comments", book.comments)]))
