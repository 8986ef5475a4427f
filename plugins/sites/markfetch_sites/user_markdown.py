"""Markdown that a site's users wrote, made fit to stand in a larger document."""

import re
import unicodedata
from collections.abc import Callable

from markfetch import in_prose, with_fence_closed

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


def contained(markdown: str, under: int | None) -> tuple[str, int]:
    """So that a post can neither pose as the next one nor swallow it: headings are lowered, and fences closed.

    With no level to go `under`, headings become bold text. Also returns how many characters were hidden in comments.
    """
    hidden = 0

    def visible(found: re.Match[str]) -> str:
        nonlocal hidden
        hidden += len(found["hidden"] or "")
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

    return _in_post(markdown, prose).strip("\n").rstrip(), hidden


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
