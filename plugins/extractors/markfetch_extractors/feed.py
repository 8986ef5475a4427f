"""RSS and Atom feeds as a list of entries."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Response, hookimpl
from markfetch_extractors.documents.formats import opening

if TYPE_CHECKING:
    from markfetch import Context

PLUGIN = Plugin(priority=5)

_ROOT = re.compile(
    rb"(?:<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE (?:rss|feed|rdf)[^>\[]*(?:\[.*?\]\s*)?>\s*)*+"
    rb"<(?:rss[\s>]|(?:\w+:)?feed[\s>]|rdf:RDF[^>]*purl\.org/rss)",
    re.DOTALL,
)


@hookimpl
def extract(response: Response, context: Context[None]) -> Document | None:
    if not _ROOT.match(opening(response, 4096)):
        return None
    from markfetch_extractors.documents import feeds

    return feeds.read(response, context.to_markdown)
