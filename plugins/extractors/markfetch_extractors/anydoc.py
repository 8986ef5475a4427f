"""Word, Excel, PowerPoint, OpenDocument, RTF and EPUB files, through firecrawl-anydoc."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Response, hookimpl
from markfetch_extractors.documents.formats import claims_office, is_office

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=3, requires=("anydoc",), install="firecrawl-anydoc")


@hookimpl
def extract(response: Response, context: Context[None]) -> Document | None:
    if not is_office(response.body):
        return None
    from markfetch_extractors.documents import office
    from markfetch_extractors.documents.isolation import convert

    return convert(context.isolated, office.read, response.body, claims_office(response))
