"""JSON-LD as sites really write it."""

import json
import re
from typing import Any

import turbohtml

Object = dict[str, Any]

_MAX_SCRIPT = 2_000_000
# Numbers stay as written: a price keeps its zeros, and a very long integer cannot stop the parse.
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str)
_START = re.compile(r'\[\s*+\{|\{\s*+"')
_NEXT = re.compile(r"[\s,;]*+(?=[\[{])")
_STRING_OR_FAULT = re.compile(
    r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|,(?=\s*+[\]}])', re.DOTALL
)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')


def objects(tree: turbohtml.Document) -> list[Object]:
    """Every top-level object in document order, with lists and graphs flattened. Call before scripts are removed."""
    pending: list[Any] = []
    for script in tree.find_all("script"):
        if "ld+json" in (script.attr("type") or "").lower() and len(source := script.text) <= _MAX_SCRIPT:
            pending.append(_values(source) or _values(_repair(source)))
    pending.reverse()
    found: list[Object] = []
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending.extend(reversed(value))
        elif isinstance(value, dict):
            if "@graph" in value:
                pending.append(value["@graph"])
            if "@graph" not in value or "@type" in value:
                found.append(value)
    return found


def _values(source: str) -> list[Any]:
    """Skips comment and CDATA wrappers, and reads values that follow one another."""
    values = []
    position = start.start() if (start := _START.search(source)) else None
    while position is not None:
        try:
            value, end = _DECODER.raw_decode(source, position)
        except (ValueError, RecursionError):
            break
        values.append(value)
        position = gap.end() if (gap := _NEXT.match(source, end)) else None
    return values


def _repair(source: str) -> str:
    """Drops JavaScript's comments, trailing commas and escapes."""
    for _ in range(2):  # a comment can hide a trailing comma
        source = _STRING_OR_FAULT.sub(r"\1", source)
    return _BAD_ESCAPE.sub(r"\1", source)


def listed(value: object) -> list[Any]:
    """A property's values: any property may hold one or several."""
    return value[:100] if isinstance(value, list) else [] if value is None else [value]


def types(item: Object) -> list[str]:
    """The object's types, without the vocabulary's address."""
    return [term(kind) for kind in listed(item.get("@type"))[:5] if isinstance(kind, str)]


def term(address: str) -> str:
    """`InStock` from `https://schema.org/InStock` or `schema:InStock`."""
    return address[:200].strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].rpartition("#")[2]
