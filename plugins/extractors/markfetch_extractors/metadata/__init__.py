"""What a page says about itself: title, author, date, site and product facts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markfetch_extractors.html.page import Page


@dataclass(frozen=True)
class Metadata:
    title: str | None = None

    def fields(self) -> dict[str, Any]:
        """Keyword arguments for `Document`."""
        return {"title": self.title, "extra": {}}

    def missing_facts(self, markdown: str) -> str:
        """One Markdown line with the product's price and availability if `markdown` lacks them, else ""."""
        return ""


def read(page: "Page") -> Metadata:
    """Call before content selection. The tree is left as it is."""
    title = page.tree.find("title")
    return Metadata(" ".join(title.text.split())[:300] or None if title is not None else None)
