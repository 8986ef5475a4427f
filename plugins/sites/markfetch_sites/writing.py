"""Puts a site's posts and comments together as one Markdown document."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from markfetch import Document, escape_markdown, link_target
from markfetch_sites.user_markdown import contained


@dataclass(frozen=True)
class Comment:
    """One entry of a tree, in reading order. Both texts are Markdown."""

    depth: int
    heading: str
    body: str = ""
    anchor: str = ""


class Writer:
    def __init__(self, title: str) -> None:
        self.title = " ".join(title.split())
        self.notes: list[str] = []
        self._blocks: list[str] = []
        self._length = 0
        self._anchors: dict[str, int] = {}
        self._hidden = 0
        self.heading(1, escape_markdown(title))

    def add(self, block: str, anchor: str = "", gap: str = "\n\n") -> None:
        if not block.strip():
            return
        gap = gap if self._blocks else ""
        if anchor:
            self._anchors[anchor] = self._length + len(gap)
        self._blocks += (gap, block)
        self._length += len(gap) + len(block)

    def heading(self, level: int, text: str, anchor: str = "") -> None:
        self.add(f"{'#' * level} {text}", anchor)

    def facts(self, facts: dict[str, object]) -> None:
        """A list of plain-text facts; empty ones are left out."""
        lines = (f"- {escape_markdown(name)}: {escape_markdown(str(fact))}" for name, fact in facts.items() if fact)
        self.add("\n".join(lines))

    def post(self, markdown: str | None, under: int) -> None:
        """Someone's text, below a heading of level `under`."""
        self.add(self._contained(markdown or "", under))

    def tree(self, comments: Iterable[Comment]) -> None:
        deepest, gap = 0, "\n\n"
        for comment in comments:
            depth = min(comment.depth, deepest)  # A reply whose parent is not shown must not become indented code.
            indent = "  " * depth
            body = self._contained(comment.body, None)
            # Only a paragraph may follow the heading's line directly.
            body = f"\n{body}" if body and not body[0].isalpha() else body
            lines = "".join(f"\n{indent}  {line}" if line else "\n" for line in body.split("\n")) if body else ""
            self.add(f"{indent}- {comment.heading}{lines}", comment.anchor, gap)
            deepest, gap = depth + 1, "\n"

    def document(self, *, extra: dict[str, Any] | None = None, author: object = None, **fields: Any) -> Document:
        return Document(
            "".join(self._blocks),
            title=self.title,
            author=str(author) if author else None,
            anchors=self._anchors,
            notes=tuple(self.notes),
            hidden_removed=self._hidden,
            extra={name: value for name, value in (extra or {}).items() if value not in (None, "")},
            **fields,
        )

    def _contained(self, markdown: str, under: int | None) -> str:
        text, hidden = contained(markdown, under)
        self._hidden += hidden
        return text


def address(url: str) -> str:
    """A link that shows its own address."""
    return f"<{link_target(url)}>" if url.startswith(("http://", "https://")) else escape_markdown(url)


def line_of(*parts: object) -> str:
    """The parts that are not empty, side by side. They must be Markdown already."""
    return " · ".join(str(part) for part in parts if part)


def bold(name: str | None) -> str:
    return f"**{escape_markdown(name or '') or 'deleted'}**"


def counted(count: int | None, one: str, many: str = "") -> str:
    return "" if count is None else f"{count:,} {one if abs(count) == 1 else many or one + 's'}"


def day(moment: float | str | None) -> str | None:
    """The date of a Unix time or an ISO timestamp."""
    if isinstance(moment, str):
        return moment[:10] if re.match(r"\d{4}-\d\d-\d\d", moment) else None
    return datetime.fromtimestamp(moment, UTC).date().isoformat() if moment else None
