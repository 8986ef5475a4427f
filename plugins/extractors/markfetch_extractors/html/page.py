"""A parsed page, reduced to what a visitor could see."""

from dataclasses import dataclass
from typing import Any

import turbohtml

from markfetch import Response


@dataclass
class Page:
    tree: turbohtml.Document
    body: turbohtml.Element
    url: str
    base_url: str
    json_ld: list[dict[str, Any]]
    """Every JSON-LD object, with graphs flattened."""
    hidden_removed: int = 0


def load(response: Response) -> Page:
    tree = turbohtml.parse(response.body, encoding=response.charset, detect_encoding=True, positions=False)
    body = tree.find("body") or turbohtml.Element("body")
    json_ld = [item for item in tree.json_ld() if isinstance(item, dict)]
    body.remove("script, style, template, svg, iframe, select, textarea")
    return Page(tree, body, response.url, tree.base_url(response.url), json_ld)
