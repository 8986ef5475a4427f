"""CSV and TSV as a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Response, hookimpl

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=6)

_TABS = frozenset(["text/tab-separated-values", "text/tsv", ".tsv", ".tab"])
# Windows gives a CSV file Excel's media type.
_NAMED = _TABS | {"text/csv", "application/csv", "text/x-csv", "text/comma-separated-values", ".csv"}
_EXCEL = "application/vnd.ms-excel"
_UNTYPED = frozenset(["", "application/octet-stream", "binary/octet-stream"])


@hookimpl
def extract(response: Response, context: Context[None]) -> Document | None:
    from markfetch_extractors.documents.formats import opening

    if opening(response, 64).startswith(b"<") and response.is_html:
        return None
    named = response.media_type in _NAMED or response.media_type == _EXCEL or response.suffix in _NAMED
    if not (named or (response.media_type in _UNTYPED and not response.suffix)) or not response.is_text:
        return None
    from markfetch_extractors.documents import delimited
    from markfetch_extractors.documents.isolation import convert

    text = response.text
    if delimited.is_other_format(text) or not (named or delimited.is_plainly_table(text)):
        return None
    tabs = response.media_type in _TABS or response.suffix in _TABS
    if delimited.fits_this_process(text):
        return delimited.read(text, tabs)
    return convert(context.isolated, delimited.read_large, text, tabs)
