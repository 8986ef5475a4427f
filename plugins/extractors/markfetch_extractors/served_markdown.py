"""Markdown that a site wrote itself: its frontmatter is merged, its links resolved and its headings anchored."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from markfetch import Document, prose_spans

# Longer frontmatter stays in the body, where it is paged like any text.
MAX_FRONTMATTER = 4000

_FRONTMATTER = re.compile(r"---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELDS = {
    "title": ("title",),
    "author": ("author", "authors"),
    "published_date": ("published_date", "date", "published", "datepublished", "pubdate", "publishdate"),
    "site_name": ("site_name", "site"),
    "canonical_url": ("canonical_url", "canonical"),
    "language": ("language", "lang"),
}
# Any other key is prefixed, so that a page cannot pose as markfetch with `error`, `note` or `nextIndex`.
_DESCRIPTIVE = frozenset(
    ["description", "summary", "subtitle", "name", "tags", "keywords", "category", "categories", "image", "license"]
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_OWN_ID = re.compile(r"\{#([\w.:-]+)\}$")
_LINK_TEXT = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s")
# Code spans are matched so that they are passed over. So is `table[row](x)`: a script can open like Markdown.
_TARGET = re.compile(
    r"``[^`]++(?:`[^`]++){0,20}``|`[^`]++`|(?<=[A-Za-z0-9_])\[[^\[\]]*+\]\([\w*]++[,)]"
    r"|(?P<lead>\]\(|^ {0,3}\[(?!\^)[^\]]+\]:[ \t]*(?=\S+(?:\s+[\"'(].*)?$))"
    r"(?P<url>(?![a-zA-Z][a-zA-Z0-9+.-]{0,30}:)[^\s()<>#{][^\s()<>]*+)(?=[\s)(]|$)"
)


def read(text: str, url: str) -> Document:
    given, body = _split(text)
    body = body.strip("\n").rstrip()
    lines, prose = body.split("\n"), set(_prose_lines(body))
    anchors: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    first_heading, offset = None, 0
    for index, line in enumerate(lines):
        is_prose = index in prose
        if is_prose and (heading := _HEADING.match(line)):
            words, slug = _words_and_slug(heading[2])
            anchors[f"{slug}-{repeats[slug]}" if repeats[slug] else slug] = offset
            repeats[slug] += 1
            first_heading = first_heading or (words if heading[1] == "#" else None)
        if is_prose and "]" in line and url.startswith(("http://", "https://")):
            line = lines[index] = _TARGET.sub(lambda found: _resolved(found, url), line)
        offset += len(line) + 1
    fields = _take_fields(given, url)
    return Document(
        "\n".join(lines),
        extraction_method="markdown",
        anchors=anchors,
        extra={key if key in _DESCRIPTIVE else f"source_{key}": value for key, value in given.items()},
        **{"title": first_heading, **fields},
    )


def _split(text: str) -> tuple[dict[str, str], str]:
    """The frontmatter's values as they are written, and the rest. What is not a YAML map stays in the body."""
    found = _FRONTMATTER.match(text[: MAX_FRONTMATTER + 1])
    if not found or found.end() > MAX_FRONTMATTER:
        return {}, text
    import yaml

    def written(node: yaml.Node) -> str:
        if isinstance(node, yaml.ScalarNode):
            return "" if node.tag.endswith(":null") else str(node.value).strip()
        if all(isinstance(item, yaml.ScalarNode) for item in node.value):
            return ", ".join(map(written, node.value))
        return " ".join(found[1][node.start_mark.index : node.end_mark.index].split())

    try:
        root = yaml.compose(found[1], yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return {}, text
    if not isinstance(root, yaml.MappingNode):
        return {}, text
    given = {re.sub(r"\W+", "_", written(key).lower()): written(value) for key, value in root.value}
    # Repeated keys would lose a value, and aliases can multiply a short text.
    if len(given) < len(root.value) or sum(map(len, given.values())) > MAX_FRONTMATTER:
        return {}, text
    return {key: value for key, value in given.items() if value}, text[found.end() :]


def _take_fields(given: dict[str, str], url: str) -> dict[str, Any]:
    """Removes from `given` the keys that a Document has a field for."""
    fields = {}
    for name, keys in _FIELDS.items():
        key = next((key for key in keys if key in given), None)
        if key and name != "published_date":
            fields[name] = given.pop(key)
        elif key and _DATE.match(given[key]):
            fields[name] = given.pop(key)[:10]
    if given.get("url") == url:
        del given["url"]
    if canonical := fields.get("canonical_url"):
        fields["canonical_url"] = _joined(url, canonical)
    return fields


def _prose_lines(markdown: str) -> Iterator[int]:
    """The numbers of the lines that have text, and are outside fenced and indented code."""
    in_list, may_open_code = False, True
    first = counted = 0
    for start, end in prose_spans(markdown):
        first, counted = first + markdown.count("\n", counted, start), start
        for number, line in enumerate(markdown[start:end].removesuffix("\n").split("\n"), first):
            if not line.strip() or (line.startswith(("    ", "\t")) and may_open_code and not in_list):
                may_open_code = True
            else:
                in_list = bool(_LIST_ITEM.match(line)) or (in_list and line[0].isspace())
                may_open_code = False
                yield number


def _words_and_slug(heading: str) -> tuple[str, str]:
    """The slug is the one that GitHub and most site generators make, unless the heading names its own."""
    heading = heading.rstrip()
    if (unclosed := heading.rstrip("#")).endswith(" "):
        heading = unclosed.rstrip()
    own = _OWN_ID.search(heading)
    words = _LINK_TEXT.sub(r"\1", heading[: own.start()] if own else heading).replace("`", "").replace("**", "").strip()
    return words, own[1] if own else re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")


def _resolved(found: re.Match[str], base: str) -> str:
    return found["lead"] + _joined(base, found["url"]) if found["url"] else found[0]


def _joined(base: str, target: str) -> str:
    try:
        return urljoin(base.replace("(", "%28").replace(")", "%29"), target)
    except ValueError:
        return target
