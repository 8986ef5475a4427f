"""Turns the writer's HTML emphasis back into Markdown wherever CommonMark reads it the same.

The writer is more wary than it need be: it uses `<strong>` for most text outside ASCII.
"""

import re
import unicodedata

from markfetch_extractors.html.escapes import VERBATIM

SCRIPTS = {"sup": "<\ufdd5>", "sub": "<\ufdd6>"}
"""The writer puts the same text on both sides of a superscript, so these stand in for its tags."""

_MARKS = {"strong": "**", "em": "*", "del": "~~"}
_OPENING, _CLOSING = (tuple(f"<{slash}{tag}>" for tag in _MARKS) for slash in ("", "/"))
_TOKEN = re.compile(rf"{VERBATIM}|\\.|<(?P<closes>/?)(?P<tag>strong|em|del)>", re.DOTALL)


def restore(markdown: str) -> str:
    if "<" not in markdown:
        return markdown
    for tag, stand_in in SCRIPTS.items():
        first, *rest = markdown.split(stand_in)
        markdown = first + "".join(f"<{'/' * (index % 2)}{tag}>{piece}" for index, piece in enumerate(rest))
    if not any(tag in markdown for tag in _OPENING):
        return markdown
    opened: list[re.Match[str]] = []
    tags: list[re.Match[str]] = []
    for token in _TOKEN.finditer(markdown):
        if token["tag"] and not token["closes"]:
            opened.append(token)
        elif token["tag"] and opened and _can_be_marked(markdown, opening := opened.pop(), token):
            tags += (opening, token)
    pieces: list[str] = []
    done = 0
    for token in sorted(tags, key=lambda each: each.start()):
        pieces += (markdown[done : token.start()], _MARKS[token["tag"]])
        done = token.end()
    return "".join([*pieces, markdown[done:]])


def _can_be_marked(markdown: str, opening: re.Match[str], closing: re.Match[str]) -> bool:
    content = markdown[opening.end() : closing.start()]
    before, after = markdown[max(opening.start() - 2, 0) : opening.start()], markdown[closing.end() : closing.end() + 2]
    if not content or opening["tag"] != closing["tag"] or "\n\n" in content:
        return False
    if content.startswith(("<strong>", "<em>")) and content.count("</") > 1:
        return False
    # Marks that touch others merge with them, which is safe only where one run of emphasis holds the other.
    if before.endswith(("*", "~", "_")) or after.startswith(("*", "~", "_")):
        return False
    if markdown.endswith(_CLOSING, 0, opening.start()) or markdown.startswith(_OPENING, closing.end()):
        return False
    return _flanks(content[0], before[-1:]) and _flanks(content[-1], after[:1])


def _flanks(inside: str, outside: str) -> bool:
    if inside.isspace() or inside in "*_~":
        return False
    return not _is_punctuation(inside) or not outside.strip() or _is_punctuation(outside)


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char)[0] in "PS"
