"""The pure-Python fall-back for DOCX."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Response, hookimpl
from markfetch_extractors.documents.formats import ZIP

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=4, requires=("mammoth",), install="mammoth")


@hookimpl
def extract(response: Response, context: Context[None]) -> Document | None:
    # A zip holds its parts' names uncompressed.
    if not response.body.startswith(ZIP) or b"word/document" not in response.body:
        return None
    from markfetch_extractors.documents.isolation import convert
    from markfetch_extractors.documents.word import read_as_html

    html, document = convert(context.isolated, read_as_html, response.body)
    markdown = context.to_markdown(f"<body>{html}", response.url)
    return replace(document, markdown=f"{markdown}\n\n{document.markdown}".strip())
