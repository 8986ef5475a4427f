"""Reads RSS 0.9 to 2.0 and Atom, with the faults that feeds commonly have."""

import html
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from html.entities import html5
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from markfetch import Document, Response, UnreadableError, in_prose
from markfetch_extractors.documents import writing

ToMarkdown = Callable[[str, str], str]

_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.:-]+)""")
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\d+;|#x[\da-fA-F]+;|(?:amp|lt|gt|quot|apos);)(\w+;)?", re.S)
_FORBIDDEN = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f]|&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[\da-f]));", re.I
)
_MARKUP = re.compile(r"</[a-zA-Z]\w*>|<(?:br|p|img|hr)\b[^<>]*>|&#?\w+;")
_HEADING = re.compile(r"^#{1,6}(?= )", re.MULTILINE)
_BODIES = ("content:encoded", "content", "description", "summary", "media:description", "itunes:summary")


def read(response: Response, to_markdown: ToMarkdown) -> Document:
    if not response.charset and (declared := _ENCODING.match(response.body)):
        response = replace(response, headers={"content-type": f"text/xml; charset={declared[1].decode()}"})
    root = _parse(response.text)
    channel = next(root.iter("channel"), root)
    base = _resolve(response.url, root.get("xml:base", ""))
    title = _line(channel, "title")
    blocks = [
        f"# {writing.inline(title)}" if title else "",
        _body(channel, ("description", "subtitle"), base, to_markdown),
    ]
    entries = [*root.iter("item")] if root.tag != "feed" else root.findall("entry")
    blocks += [_entry(entry, base, to_markdown) for entry in entries]
    return Document(
        "\n\n".join(filter(None, blocks)),
        title=title or None,
        author=_author(channel) or None,
        language=_line(channel, "language", "dc:language") or root.get("xml:lang"),
        extra={"entry_count": len(entries)},
    )


def _parse(text: str) -> Element:
    def mend(found: re.Match[str]) -> str:
        if found[0].startswith("<"):
            return found[0]
        return html.escape(html5[found[1]]) if found[1] in html5 else f"&amp;{found[1] or ''}"

    # Prefixes are taken as written: feeds use the customary ones, and often forget to declare them.
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(_AMPERSAND.sub(mend, _FORBIDDEN.sub("", text)).lstrip(), True)
    except expat.ExpatError as error:
        # Caches and hosts append their own lines to a finished feed.
        if error.code != expat.errors.codes[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]:
            raise UnreadableError(f"This feed is not well-formed XML: {error}.") from None
    root = builder.close()
    if root.tag.endswith(":feed"):
        prefix = root.tag.removesuffix("feed")
        for element in root.iter():
            element.tag = element.tag.removeprefix(prefix)
    return root


def _entry(entry: Element, base: str, to_markdown: ToMarkdown) -> str:
    base = _resolve(base, entry.get("xml:base", ""))
    links = [
        (each.get("rel", "alternate" if each.tag == "link" else "enclosure"), _resolve(base, address))
        for each in entry
        if each.tag in ("link", "enclosure")
        and (address := (each.get("href") or each.get("url") or each.text or "").strip())
    ]
    permalinks = [(each.text or "").strip() for each in entry.findall("guid") if each.get("isPermaLink") != "false"]
    addresses = [address for relation, address in links if relation == "alternate"] + permalinks
    url = next((each for each in addresses if each and (each.startswith("http") or not base)), "")
    title = writing.inline(_line(entry, "title")) or "Untitled"
    date = _date(_line(entry, "published", "pubDate", "dc:date", "updated", "issued"))
    topics = ", ".join(
        filter(None, (each.get("term") or (each.text or "").strip() for each in entry.findall("category")))
    )
    facts = [writing.one_line(fact) for fact in (date, _author(entry), topics) if fact]
    facts += [writing.link("Attachment", address) for relation, address in links if relation == "enclosure"]
    body = _body(entry, _BODIES, base if entry.get("xml:base") else url or base, to_markdown)
    heading = f"## {writing.link(title, url) if url else title}"
    return "\n\n".join(filter(None, [heading, writing.paragraph(" · ".join(facts)), body]))


def _body(parent: Element, tags: tuple[str, ...], base: str, to_markdown: ToMarkdown) -> str:
    near = [*parent, *(each for group in parent if group.tag == "media:group" for each in group)]
    found = (each for tag in tags for each in near if each.tag == tag and (len(each) or (each.text or "").strip()))
    if (element := next(found, None)) is None:
        return ""
    text = element.text or ""
    if len(element):
        text = html.escape(text) + "".join(tostring(child, "unicode", method="html") for child in element)
    elif not _is_html(element):
        return "\n\n".join(writing.paragraph(writing.one_line(line)) for line in text.splitlines() if line.strip())
    markdown = to_markdown(f"<body>{text}", base).strip()
    # An entry's own headings belong under its title.
    return in_prose(markdown, lambda prose: _HEADING.sub(lambda hashes: f"{hashes[0]}##"[:6], prose))


def _is_html(element: Element) -> bool:
    """Atom says which it is; RSS leaves it to the reader."""
    if kind := element.get("type"):
        return "html" in kind
    return bool(_MARKUP.search(element.text or ""))


def _line(parent: Element, *tags: str) -> str:
    for element in (each for tag in tags for each in parent if each.tag == tag):
        text = "".join(element.itertext())
        if not len(element) and _is_html(element):
            text = html.unescape(re.sub(r"</?(?:[abipsu]|em|strong|code|span|su[bp]|br)\b[^<>]*>", "", text))
        if text.strip():
            return " ".join(text.split())
    return ""


def _author(parent: Element) -> str:
    names = [
        _line(each, "name") or (each.text or "").strip() for each in parent if each.tag in ("author", "dc:creator")
    ]
    return ", ".join(dict.fromkeys(filter(None, names))) or _line(parent, "itunes:author")


def _date(text: str) -> str:
    """In ISO form if it is in one of the two standard ones, and otherwise as written."""
    for parse in (parsedate_to_datetime, datetime.fromisoformat) if ":" in text else ():
        with suppress(ValueError, OverflowError):
            return parse(text).isoformat(" ", "minutes")
    return text


def _resolve(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return base
