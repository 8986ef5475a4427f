"""PDF with its headings, tables and reading order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Response, hookimpl
from markfetch_extractors.documents.formats import is_pdf

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=1, requires=("liteparse", "pypdfium2"), install="liteparse pypdfium2")


@hookimpl
def extract(response: Response, context: Context[None]) -> Document | None:
    if not is_pdf(response.body):
        return None
    from markfetch_extractors.documents.isolation import convert
    from markfetch_extractors.documents.pdf import reader

    return convert(context.isolated, reader.read, response.body)
