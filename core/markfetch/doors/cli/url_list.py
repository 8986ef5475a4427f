"""The URLs in a file, as people keep them: a plain list, a spreadsheet's column, Markdown or bookmarks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from markfetch.errors import InvalidRequestError
from markfetch.exchange import Response
from markfetch.reading.links import in_html

_WITH_SCHEME = re.compile(r"https?://(?:[^\s<>()\"“”‘’`]|\([^\s()]*+\))++", re.IGNORECASE)
_BARE = re.compile(r"(?:(?:[\w-]++\.)++[^\W\d_][\w-]++|\d++(?:\.\d++){3}|localhost)(?::\d++)?(?:[/?#]\S*)?")
_OTHER_SCHEME = re.compile(r"[a-z]++://\S++", re.IGNORECASE)
_SPACED_FILE_NAME = re.compile(r"https?://[^\s/]++/(?:(?!://)[^\t])*\S\.[a-z]{2,4}x?", re.IGNORECASE)
_BULLET_OR_COMMENT = re.compile(r"^(?:[-*+•]|\d++[.)])\s++|\s#\s.*")
_NEXT_URL = re.compile(r"[,;|](?=https?://)")
_URL_HEADER = re.compile(r"\W*(?:page[ _]?|source[ _]?)?(?:url|uri|link|address|href)s?\W*", re.IGNORECASE)
_PADDING = " \t\u00a0\u200b\u200e\u200f\ufeff\x1a\"'“”‘’<>"
_DELIMITERS = ",;\t|"


@dataclass
class UrlList:
    urls: list[str] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    """Lines that are neither a URL, a comment nor a heading, with their numbers."""


def read_url_list(data: bytes, name: str) -> UrlList:
    response = Response("", data)
    if not response.is_text:
        raise InvalidRequestError(f"{name} is not a text file.", "Save it as CSV, or with one URL on each line.")
    found = UrlList()
    if response.is_html or data.lstrip().upper().startswith(b"<!DOCTYPE NETSCAPE"):
        found.urls = [link.url for link in in_html(response)[1] if link.url.startswith("http")]
    else:
        lines = [line if not line.lstrip(_PADDING).startswith("#") else "" for line in response.text.splitlines()]
        delimiter = _delimiter(lines)
        for number, text, urls in _cells(lines, delimiter, name) if delimiter else _lines(lines):
            found.urls += urls
            if not urls and found.urls and any(map(str.isalnum, text)):
                found.skipped.append((number, text.strip()))
    if not found.urls:
        raise InvalidRequestError(f"There is no URL in {name}.", "Put one on each line.")
    return found


def _lines(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(lines, 1):
        text = _BULLET_OR_COMMENT.sub("", line.strip(_PADDING)).strip(_PADDING + ",;")
        is_one = _SPACED_FILE_NAME.fullmatch(text) or (_is_url(text) and len(text.split()) == 1)
        if is_one and not _NEXT_URL.search(text):
            yield number, line, [text]
        else:
            # In a Markdown link whose text is an address too, the target is what counts.
            text = re.sub(r"\[[^\[\]]*+\]\(", " (", text)
            yield number, line, [url.rstrip(".,;:]'") for url in _WITH_SCHEME.findall(_NEXT_URL.sub(" ", text))]


def _is_url(text: str) -> bool:
    """Another scheme counts, so that the fetch can say what is wrong with it."""
    return bool(
        text.lower().startswith(("http://", "https://")) or _BARE.fullmatch(text) or _OTHER_SCHEME.fullmatch(text)
    )


def _delimiter(lines: list[str]) -> str | None:
    """Commas and semicolons are legal inside a URL, so a table is known by the ones outside."""
    rows = [line for line in lines if line.strip()][:200]
    if not rows or rows[0].lstrip().startswith(("[", "{")):
        return None
    unquoted = [re.sub(r'"[^"]*+"', "", row) for row in rows]
    address = re.compile(r"(?:https?://|(?<![\w-])[\w-]++\.[a-z]{2,}+/)\S*")
    outside = "".join(address.sub("", row.strip(" ")) for row in unquoted)
    spread = Counter(mark for row in unquoted for mark in _DELIMITERS if mark in row)
    marks = [mark for mark in _DELIMITERS if 2 * spread[mark] > len(rows)]
    named = [mark for mark in marks if mark in outside]
    # With no header, and the URL first, only its being in every row shows a delimiter.
    named = named or [mark for mark in marks if len(rows) > 1 and _ends_each_url(rows, mark)]
    return max(named, key=lambda mark: (spread[mark], mark != ",")) if named else None


def _ends_each_url(rows: list[str], mark: str) -> bool:
    tails = [row.partition(mark)[2] for row in rows]
    return all(mark in row for row in rows) and not any(re.search(r"[=&@]|^[-\d.]+/", tail) for tail in tails)


def _cells(lines: list[str], delimiter: str, name: str) -> Iterator[tuple[int, str, list[str]]]:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip(_PADDING) for cell in row]) for row in reader]
    except csv.Error as error:
        raise InvalidRequestError(f"Line {reader.line_num} of {name} is not valid CSV: {error}.") from None
    with_scheme = {at for _, row in rows for at, cell in enumerate(row) if _WITH_SCHEME.match(cell)}
    holding = with_scheme or {at for _, row in rows for at, cell in enumerate(row) if _is_url(cell)}
    above = [row for _, row in rows[: next((at for at, (_, row) in enumerate(rows) if any(map(_is_url, row))), 0)]]
    headers = ({at for at, cell in enumerate(row) if _URL_HEADER.fullmatch(cell)} for row in reversed(above))
    titled = next(filter(None, headers), set())
    columns = titled if len(titled) == 1 else holding
    if len(columns) > 1 and not all(_is_url(cell) for _, row in rows for cell in row if cell):
        numbers = " and ".join(str(at + 1) for at in sorted(columns))
        raise InvalidRequestError(f"Columns {numbers} of {name} hold URLs.", "Head the one to fetch with `url`.")
    for number, row in rows:
        cells = [cell for at, cell in enumerate(row) if at in columns]
        urls = [url for cell in cells for url in ([cell] if _is_url(cell) else next(_lines([cell]))[2])]
        yield number, delimiter.join(row), urls
