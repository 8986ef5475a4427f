"""What anydoc leaves unsaid about a workbook: a lone sheet's name, comments, and what is hidden."""

import html
import re
from dataclasses import dataclass, field

from markfetch_extractors.documents import writing
from markfetch_extractors.documents.package import Package, attribute

_HIDDEN = re.compile(rb"""<(?:\w+:)?(?:row|col) [^>]*?\bhidden=["'](?:1|true)""")
_UNCALCULATED = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_BINARY_SHEET = re.compile(rb"\x85\0(.)\0....([\0-\2])\0([\1-\x1f])([\0\1])", re.DOTALL)
_LEFT_OUT = "Hidden sheets are left out"
_OPEN_SHEET = re.compile(rb'<table:table [^>]*?table:name="([^"]*)"')


@dataclass
class Workbook:
    first_sheet: str = ""
    comments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def describe_open(package: Package) -> Workbook:
    content = package.read("content.xml")
    named = _OPEN_SHEET.search(content)
    return Workbook(html.unescape(named[1].decode(errors="replace")) if named else "")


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
    return Workbook(shown[0] if shown else "", notes=[f"{_LEFT_OUT}: {', '.join(hidden)}."] if hidden else [])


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
    for names, note in (
        (hidden, _LEFT_OUT),
        (partly_hidden, "Hidden rows or columns are left out of"),
        (uncalculated, "Formulas that were saved without a result are empty in"),
    ):
        if names:
            book.notes.append(f"{note}: {', '.join(names)}.")
    return book


def complete(markdown: str, book: Workbook) -> str:
    named = not markdown or markdown.startswith("## ") or not book.first_sheet
    heading = "" if named else f"## {writing.one_line(book.first_sheet)}"
    return "\n\n".join(filter(None, [heading, markdown, writing.labelled_list("Comments", book.comments)]))
