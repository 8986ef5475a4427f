"""Who wrote a page."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from markfetch_extractors.metadata import names
from markfetch_extractors.metadata.declared import Declared
from markfetch_extractors.metadata.masthead import ASIDES, Masthead, Snippet, labels
from markfetch_extractors.metadata.text import key, line

_AUTHOR_TAGS = """
    author article:author parsely-author sailthru.author dc.creator dcterms.creator og:article:author og:author byl
    cxenseparse:author
""".split()
_MARKED = re.compile(r"author|byline|by-line|autor|auteur|writer|contributor|username")
_INNER_LABEL = re.compile(
    r"(?:\b(?:written|posted|started|published|submitted) |[\d|•·,–—-] ?|\b[ap]m |Uhr )(?=(?:by|von|par|por|door)(?: |$))"
    r"|[ |](?=(?:Author|Autor|Autorin|Text): ?|作者[:：])",
    re.I,
)
_PROFILE = re.compile(r"/(?:authors?|autor(?:en|in|es)?|auteurs?|autore|contributors?|writers?|by)/[^/?#]", re.I)
_OTHER_ROLE = re.compile(
    r"review|edit|check|photo|foto|image|illustrat|translat|sponsor|powered|design|sort|shop", re.I
)
_CONJUNCTIONS = frozenset([",", "and", "&", "und", "et", "y", "e", ", and", "、"])


class AuthorFinder:
    def __init__(self, declared: Declared, masthead: Masthead, site_name: str, dated: bool) -> None:
        self._declared, self._masthead, self._site, self._dated = declared, masthead, key(site_name), dated
        self.source = ""

    def author(self) -> str:
        house = ""
        sources = (self._cited, self._linked_data, self._tags, self._microdata, self._beside_heading, self._marked)
        for source in sources:
            for found in filter(None, source()):
                author = names.joined(found)
                if key(author) != self._site:
                    self.source = source.__name__
                    return author
                house = house or author
        self.source = "house"
        return house if self._dated else ""

    def _cited(self) -> Iterator[list[str]]:
        # Scholarly tags put the family name first.
        yield [
            " ".join(name.split(", ", 1)[::-1])
            for value in self._declared.meta("citation_author")
            for name in names.stated(value)
        ]

    def _linked_data(self) -> Iterator[list[str]]:
        for value in self._declared.subject_values("author"):
            yield [name for written in self._declared.names(value) for name in names.stated(written)]

    def _tags(self) -> Iterator[list[str]]:
        for tag in _AUTHOR_TAGS:
            yield [name for value in self._declared.meta(tag) for name in names.stated(value)]

    def _microdata(self) -> Iterator[list[str]]:
        if self._declared.is_product:
            return
        for element in self._declared.microdata.get("author", ())[:3]:
            if not ASIDES.search(labels(element, 4)):
                name = element.select_one("[itemprop~=name]") or element
                yield names.stated(line(name.attr("content"))) or _names_in(name)

    def _beside_heading(self) -> Iterator[list[str]]:
        if not self._declared.is_product:
            yield from _in_snippets(self._masthead.after)
            yield from _in_snippets(self._masthead.before)

    def _marked(self) -> Iterator[list[str]]:
        """Elements anywhere on a dated page that are marked as the author."""
        if not self._dated or self._declared.is_product:
            return
        marked = self._declared.page.body.select("[class*=author i], [class*=byline], [rel=author], [class*=username]")
        for element in marked[:20]:
            if element.tag not in ("article", "main") and not ASIDES.search(labels(element, 4)):
                yield _names_in(element)


def _names_in(element: Element) -> list[str]:
    """The names that an element starts with, after any label or avatar initial."""
    for text in islice(element.stripped_strings, 3):
        text = line(text)
        if len(text) > 1 and not names.LABEL.fullmatch(text):
            return names.in_byline(text, handles=True)
    return []


def _in_snippets(snippets: list[Snippet]) -> Iterator[list[str]]:
    labelled = False
    for place, (text, element) in enumerate(snippets):
        if len(text) < 2:
            continue
        label = names.LABEL.match(text)
        if not label and (inner := _INNER_LABEL.search(text)):
            text = text[inner.end() :]
            label = names.LABEL.match(text)
        if label and label.end() == len(text):
            labelled = not (
                place and len(snippets[place - 1].text) < 20 and _OTHER_ROLE.search(snippets[place - 1].text)
            )
            continue
        if len(text) < 150:
            around = labels(element, 3)
            link = (element.attr("href") or "") if element.tag == "a" else ""
            marked = bool(_MARKED.search(around) or _PROFILE.search(link))
            if (label or labelled or marked) and not ASIDES.search(around):
                found = names.in_byline(text, handles=marked or bool(link) or labelled)
                yield found and found + _coauthors(snippets[place + 1 :])
        labelled = False


def _coauthors(snippets: list[Snippet]) -> list[str]:
    found: list[str] = []
    for joint, name in zip(snippets[::2], snippets[1::2], strict=False):
        if joint.text not in _CONJUNCTIONS or name.element.tag != "a" or not (more := names.in_byline(name.text)):
            break
        found += more
    return found
