"""The pure-Python fall-back for PDF: the text of each page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Response, hookimpl
from markfetch_extractors.documents.formats import is_pdf

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=2, requires=("pypdf",), install="pypdf")


@hookimpl
def extract(response: Response, context: Context[None]) -> Document | None:
    if not is_pdf(response.body):
        return None
    from markfetch_extractors.documents.isolation import convert
    from markfetch_extractors.documents.pdf import plain

    return convert(context.isolated, plain.read, response.body)
