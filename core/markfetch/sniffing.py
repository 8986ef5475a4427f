"""What bytes hold, when their label is missing or wrong."""

import codecs
import json
import re

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_NOT_TEXT = re.compile(rb"\s*(?:%PDF-|\{\\rtf)|PK\x03\x04|\x89PNG|\xff\xd8\xff|GIF8[79]a|\x1f\x8b|\xd0\xcf\x11\xe0")
_CONTROL_BYTES = bytes([*range(8), *range(14, 26), *range(28, 32)])
_JSON_START = re.compile(rb'\s*(?:\{\s*"|\[\s*[{\["\d])')
_PROLOGUE = r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
_TAGS = (
    "meta|title|script|style|link|main|article|section|header|footer|nav|aside|figure|details|div|span|table|form|pre"
    "|code|[uod]l|li|h[1-6r]|blockquote|img|br|strong|em|center|font|label|[pabiu]"
)
_PAGE = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html|head|body)[\s/>]", re.IGNORECASE | re.DOTALL)
_FRAGMENT = re.compile(rf"{_PROLOGUE}<(?:{_TAGS})[\s/>]", re.IGNORECASE | re.DOTALL)
# A sentence with markup in it, or an element that is not standard. JSON and XML only quote markup.
_MIXED = re.compile(
    rf'\s*(?:[^\s<{{\["`][^<\n`]*+<(?:br\s*/?>|({_TAGS})[\s>].*?</\1>)'
    rf"|<\w+-[\w-]+[\s>].*?</(?:{_TAGS})>)",
    re.I | re.S,
)
_VERBATIM = re.compile(r"<(pre|script|style|textarea)\b.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_MARKDOWN_BLOCK = re.compile(r"\n\r?\n(?:#{1,6} \S|```)")
_TEXT_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")


def is_binary(body: bytes) -> bool:
    start = body[:2048]
    if start.startswith(UTF16_MARKS):
        return False
    controls = len(start) - len(start.translate(None, _CONTROL_BYTES))
    return bool(_NOT_TEXT.match(start)) or controls > max(1, len(start) // 100)


def is_html(body: bytes, media_type: str, suffix: str) -> bool:
    """For a body that is text."""
    if media_type in ("text/html", "application/xhtml+xml"):
        return not _is_json(body)  # PHP labels everything as HTML unless told otherwise.
    if media_type in ("text/plain", "text/markdown", "text/x-markdown"):
        return False
    start = body[:8192].decode("utf-16" if body.startswith(UTF16_MARKS) else "utf-8-sig", "ignore")
    if _PAGE.match(start) or (not media_type and suffix in (".html", ".htm", ".xhtml")):
        return True
    if suffix in _TEXT_SUFFIXES:
        return False
    if not (_FRAGMENT.match(start) or (not media_type and not suffix and _MIXED.match(start))):
        return False
    # A README often opens with a centred logo.
    return not _MARKDOWN_BLOCK.search(_VERBATIM.sub("", start))


def _is_json(body: bytes) -> bool:
    try:
        return bool(_JSON_START.match(body) and json.loads(body))
    except (ValueError, RecursionError):
        return False
