"""Jupyter notebooks as text and code."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Response, hookimpl
from markfetch_extractors.documents.formats import opening

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=5)

_FIRST_KEY = re.compile(rb'\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"')


@hookimpl
def extract(response: Response, context: Context[None]) -> Document | None:
    start = opening(response, 256)
    if not (_FIRST_KEY.match(start) or (start.startswith(b"{") and response.suffix == ".ipynb")):
        return None
    from markfetch_extractors.documents import notebooks

    return notebooks.read(response, context.to_markdown)
