"""Puts a site's posts and comments together as one Markdown document."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from markfetch import Document, escape_markdown, in_prose, link_target, with_fence_closed

_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]+(\S.*)|^(?!\d+[.)] )([^\s<>|#*+-].*)\n(=+|-{2,})[ \t]*$", re.MULTILINE)
_SIGNS = re.compile(r"[ -/:-@\[-`{-~]*+[^\w\t -~]\W*")
_MARKER = re.compile(r" {0,3}(?:#+\s|```|~~~|(?:=+|-{2,})\s*$)")
_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`)"
_INDENTED_CODE = r"(?:\A|(?<=\n\n))(?:(?: {4}|\t).*\n?)+"
_HTML_COMMENT = re.compile(rf"{_CODE_SPAN}|{_INDENTED_CODE}|(?P<hidden><!--(?s:.*?)-->)|(?P<open><!--(?s:.*))")
# Such a block runs to its closing tag, past blank lines and headings.
_UNENDING_BLOCK = re.compile(r"^ {0,3}(?=<(pre|script|style|textarea)\b|<\?|<!\[CDATA)", re.MULTILINE | re.IGNORECASE)
_CLOSING_TAG = re.compile("</(pre|script|style|textarea)>", re.IGNORECASE)
_TARGET = re.compile(
    rf"""{_CODE_SPAN}|(?P<before>\]\(|^ {{0,3}}\[[^\]^][^\]\n]{{0,200}}\]: +|\b(?:src|href)=["'])"""
    r"""(?P<url>[^\s()<>"'#][^\s()<>"']*)""",
    re.MULTILINE,
)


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
        """So that a post can neither pose as the next one nor swallow it: headings are lowered, and fences closed."""

        def visible(found: re.Match[str]) -> str:
            self._hidden += len(found["hidden"] or "")
            return "" if found["hidden"] else found[0].replace("<!--", "\\<!--") if found["open"] else found[0]

        def lowered(found: re.Match[str]) -> str:
            text = (found[2] or found[3]).strip()
            level = len(found[1]) if found[1] else 1 if found[4][0] == "=" else 2
            return f"**{text}**" if under is None else f"{'#' * min(6, level + under)} {text}"

        def prose(text: str) -> str:
            if "<" in text:
                text = _HTML_COMMENT.sub(visible, text) if "<!--" in text else text
                closed = {found[1].lower(): found.start() for found in _CLOSING_TAG.finditer(text)}
                text = _UNENDING_BLOCK.sub(
                    lambda found: found[0] if closed.get((found[1] or "").lower(), -1) > found.start() else "\\", text
                )
            return _HEADING.sub(lowered, text)

        return _in_post(markdown, prose).strip("\n").rstrip()


def _in_post(markdown: str, change: Callable[[str], str]) -> str:
    """Changes someone's text outside fenced code, and closes a fence that was left open."""
    lines = map(_unmasked, re.split(r"\r\n?|\n", markdown))
    return with_fence_closed(in_prose("\n".join(lines), change))


def _unmasked(line: str) -> str:
    """Invisible characters are removed later, so they must not hide a heading or fence until then."""
    if not (lead := _SIGNS.match(line)) or _MARKER.match(line):
        return line
    shown = "".join(sign for sign in lead[0] if sign == "\t" or unicodedata.category(sign) not in ("Cc", "Cf", "Mn"))
    return shown + line[lead.end() :] if _MARKER.match(shown) else line


def with_links_resolved(markdown: str, resolve: Callable[[str], str]) -> str:
    def resolved(found: re.Match[str]) -> str:
        is_relative = found["url"] and not re.match(r"[a-zA-Z][\w+.-]*:|//", found["url"])
        return found["before"] + resolve(found["url"]) if is_relative else found[0]

    return _in_post(markdown, lambda text: _TARGET.sub(resolved, text))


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
