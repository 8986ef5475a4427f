"""Pages that a browser saved as a single file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Request, Response, hookimpl
from markfetch_extractors.documents.formats import opening

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=5)

_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?Content-Type:\s*multipart/related\b", re.IGNORECASE)


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if not _HEADERS.match(opening(response, 8192)):
        return None
    import email

    parts = email.message_from_bytes(response.body).walk()
    if (page := next((part for part in parts if part.get_content_type() == "text/html"), None)) is None:
        return None
    body = page.get_payload(decode=True)
    assert isinstance(body, bytes)
    # Only a local file is believed about where it came from.
    saved_from = "".join(str(page.get("Content-Location", "")).split())
    url = response.url or (saved_from if saved_from.startswith(("http://", "https://")) else "")
    inner = Response(url, body, headers={"content-type": str(page["Content-Type"])})
    return context.extract(inner, extract_main=request.extract_main is not False, selector=request.selector)
