"""Reads delimited text as spreadsheets and people save it. Values are never interpreted."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from typing import Any

from markfetch import Document
from markfetch_extractors.documents import writing

_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_OTHER_FORMAT = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*[\[{]|<\?xml|<!doctype|<html)', re.IGNORECASE)
_FENCED = re.compile(r"```\w*\r?\n(.*\n)```\s*", re.DOTALL)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1b](?:(?<=\x1b)\[[\d;]*m)?")
_ONE_COLUMN_OF_DECIMALS = re.compile(r"[^,;\t|\r\n]*(?:[\r\n]++-?[\d.]++(?:,\d++)?+)++")
_SAMPLE_CHARS = 16_000


def is_other_format(text: str) -> bool:
    """Such as an error in JSON, sent in place of the file."""
    return bool(_OTHER_FORMAT.match(text))


def is_plainly_table(text: str) -> bool:
    """For text with no name or media type: a header and rows all of one width, unlike prose or code."""
    delimiter = _delimiter(text, tabs=False)
    rows = [row for row in _sample(text, delimiter, skipinitialspace=False) if row]
    if delimiter == "|" or len(rows) < 3 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return False
    return all(name and name == name.strip() and len(name) < 80 for name in rows[0])


def fits_this_process(text: str) -> bool:
    return len(text) < csv.field_size_limit()


def read_large(text: str, tabs: bool) -> Document:
    """In a worker, where the limit on a field, which is the whole process's, is ours to raise."""
    csv.field_size_limit(2**31 - 1)
    return read(text, tabs)


def read(text: str, tabs: bool) -> Document:
    text = _unwrapped(text)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text, tabs)
    lines = StringIO(text, newline="").readlines()
    rows, stray = _rows(lines, delimiter)
    notes = []
    if stray and delimiter != "\t":  # Tab-separated files often have no quoting at all.
        notes.append(
            f"Line {stray[0] + bool(declared)} has a quotation mark that does not pair up; it is kept as text."
        )
    cells = [list(map(writing.cell, row)) for row in rows]
    comments = _comment_count(rows, lines)
    preamble = [writing.one_line(line.rstrip(delimiter + "\r\n")) for line in lines[:comments]]
    blocks = [*map(writing.paragraph, preamble), writing.sheet(cells[comments:])]
    return Document("\n\n".join(filter(None, blocks)), notes=tuple(notes))


def _comment_count(rows: list[list[str]], lines: list[str]) -> int:
    """The lines at the top that begin with `# `, but for one that is as wide as the data: `# of items` is a header."""
    count = next((index for index, row in enumerate(rows) if not (row and lines[index].startswith("# "))), 0)
    return count - (count > 0 and sum(map(bool, rows[count - 1])) == len(rows[count]))


def _unwrapped(text: str) -> str:
    """Without what a terminal or a chat leaves around the data."""
    fenced = _FENCED.fullmatch(text) if text.startswith("```") else None
    return _CONTROL.sub("", fenced[1] if fenced else text)


def _rows(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the lines with a stray quotation mark, which must not swallow the rows after it."""
    rows: list[list[str]] = []
    stray: list[int] = []
    padded = re.compile(rf'" +(?={re.escape(delimiter)}|\r?$)')
    start = reread = 0
    while start < len(lines):
        # Each stray mark is found by reading to the end. With many of them, no cell is taken to have two lines.
        end = len(lines) if reread < 5 * len(lines) else start + 1
        rest = (lines[index] for index in range(start, end))
        reader, done = _reader(rest, delimiter, strict=True), 0
        try:
            for row in reader:
                rows.append(row)
                done = reader.line_num
            start = end
        except csv.Error:
            reread += reader.line_num - done - 1
            start += done + 1
            try:
                rows += _reader(iter([padded.sub('"', lines[start - 1])]), delimiter, strict=True)
            except csv.Error:
                rows += _reader(iter([lines[start - 1]]), delimiter, quoting=csv.QUOTE_NONE)
                stray.append(start)
    return rows, stray


def _reader(lines: Iterator[str], delimiter: str, **options: Any) -> Any:
    return csv.reader(lines, delimiter=delimiter, **{"skipinitialspace": delimiter != " ", **options})


def _sample(text: str, delimiter: str, **options: Any) -> list[list[str]]:
    rows = list(_reader(StringIO(text[:_SAMPLE_CHARS], newline=""), delimiter, **options))
    return (rows[:-1] or rows) if len(text) > _SAMPLE_CHARS else rows


def _delimiter(text: str, tabs: bool) -> str:
    """The one that gives most rows the same width. A comma loses ties, since it is also found inside values."""

    if _ONE_COLUMN_OF_DECIMALS.fullmatch(text[:_SAMPLE_CHARS].rstrip("\r\n,")):
        return ";"

    def fit(delimiter: str) -> tuple[float, bool]:
        widths = [len(row) for row in _sample(text, delimiter) if row and not row[0].startswith("# ")]
        width, count = max(Counter(widths).items(), key=lambda pair: (pair[0] > 1, pair[1]), default=(1, 0))
        # A character that splits only a few rows is part of their text.
        if width == 1 or 2 * sum(each > 1 for each in widths) < len(widths) - 6:
            return 0, False
        return count / len(widths), tabs and delimiter == "\t"

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS if delimiter in text[:_SAMPLE_CHARS]}
    best = max(fits, key=fits.__getitem__, default="")
    return best if best and fits[best][0] else "\t" if tabs else ","
