"""Who wrote a page."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from urllib.parse import unquote

from turbohtml import Element

from markfetch_extractors.metadata import names
from markfetch_extractors.metadata.date_forms import dates_in
from markfetch_extractors.metadata.declared import Declared
from markfetch_extractors.metadata.masthead import Masthead, Snippet
from markfetch_extractors.metadata.text import key, line, words

_AUTHOR_TAGS = (
    *("author", "article:author", "og:article:author", "og:author", "dc.creator", "dcterms.creator"),
    *("parsely-author", "sailthru.author", "cxenseparse:author", "byl"),
)
_MARKED = re.compile(r"author|by-?line|autor(?:en|in|e)?(?![a-z])|auteur|writer|contributor|user-?name|postuser")
_OTHER_MARK = re.compile(r"date|time|categor|tag|role|job|position|rank|label|desc")
_INNER_LABEL = re.compile(
    r"(?:\b(?:written|posted|started|published|submitted) |(?:\d\d|[|•·,–—-]) ?|\b[ap]m |Uhr |ago )"
    r"(?=(?:by|von|par|por|door)(?: |$))|[ |](?=(?:Author|Autor|Autorin|Text): ?|作者[:：])",
    re.I,
)
_MAY_HOLD_LABEL = re.compile(r"[Bb][Yy]|[Vv]on|[Pp][ao]r|oor|[:：]")
_PROFILE = re.compile(
    r"/(?:authors?|autor(?:en|in|es|e)?|auteurs?|contributors?|writers?|users?|u|members?|profile?|people|staff)"
    r"/([^?#]+)|viewprofile|action=profile|/member\.php",
    re.I,
)
_OTHER_ROLE = re.compile(
    r"\b(?:reviewed|reviewer|edited|editor|checked|photo\w*|fotos?|images?|illustrat\w+|translat\w+|sponsored|powered"
    r"|designed|sort|filter|shop|(?:last|latest) (?:post|reply))(?: by)?\W*$",
    re.I,
)
_AFTER_DATE = re.compile(r"\d{4} ?[-–—|•·] ")
_CONJUNCTIONS = frozenset([",", "and", "&", "und", "et", "y", "e", ", and", "、"])
_ACCOUNT = re.compile(
    r"user|member|profil|vcard|\bfn\b|author[-_]*name|rel=.author|/author/|\b[Bb]y\b|[Aa]uth?or:|作者"
)
_BOXES = "[class*=author i], [class*=byline], [rel=author], [class*=username]"

Names = Iterator[list[str]]


class AuthorFinder:
    def __init__(self, declared: Declared, masthead: Masthead, site_name: str, dated: bool) -> None:
        self._declared, self._masthead, self._site, self._dated = declared, masthead, key(site_name), dated

    def author(self) -> str:
        stated = self._first(self._cited, self._linked_data, self._tags)
        if self._declared.is_catalogue:
            return stated
        if names.is_more_than_a_word(stated) and not self._is_house(stated):
            # Publishing systems often state the account that uploaded a text, while the byline names its writer.
            shown = self._first(lambda: self._labelled(self._masthead.near[:6]))
            return shown if names.is_more_than_a_word(shown) and not set(words(shown)) <= set(words(stated)) else stated
        if stated:
            shown = self._first(self._beside_heading, self._unlabelled)
            return shown if names.is_more_than_a_word(shown) else stated
        found = self._first(self._microdata, self._beside_heading, self._unlabelled, self._marked)
        return found or (self._house() if self._dated else "")

    def _is_house(self, name: str) -> bool:
        return bool(self._site) and self._site in key(name)

    def _house(self) -> str:
        """The site as its own author, where nobody else is named."""
        sources = chain(self._linked_data(), self._tags(), self._labelled(self._masthead.near))
        return names.joined(next(filter(None, sources), []))

    def _first(self, *sources: Callable[[], Names]) -> str:
        authors = (names.joined(found) for source in sources for found in source() if found)
        return next((author for author in authors if key(author) != self._site), "")

    def _cited(self) -> Names:
        # Scholarly tags put the family name first.
        cited = (name for value in self._declared.meta("citation_author") for name in names.stated(value))
        yield [" ".join(name.split(", ", 1)[::-1]) for name in cited]

    def _linked_data(self) -> Names:
        for value in self._declared.subject_values("author"):
            yield [name for written in self._declared.names(value) for name in names.stated(written)]

    def _tags(self) -> Names:
        for tag in _AUTHOR_TAGS:
            yield [name for value in self._declared.meta(tag) for name in names.stated(value)]

    def _microdata(self) -> Names:
        for element in self._declared.microdata("author"):
            if not self._masthead.is_aside(element):
                name = element.select_one("[itemprop~=name]") or element
                yield names.stated(line(name.attr("content"))) or _names_in(name)

    def _beside_heading(self) -> Names:
        masthead = self._masthead
        yield from self._labelled(masthead.near)
        yield from self._tagged(masthead.near)
        yield from self._labelled(masthead.before)
        yield from self._tagged(masthead.before)
        if self._dated:
            further = masthead.after[len(masthead.near) - 1 :]
            yield from self._labelled(further)
            yield from self._tagged(further)

    def _labelled(self, snippets: list[Snippet]) -> Names:
        """Names after a label such as "By"."""
        announced, previous = False, ""
        for place, (text, element) in enumerate(snippets):
            if len(text) < 2 and not text.isalpha():
                continue
            label = names.LABEL.match(text)
            if (
                not label
                and 4 < len(text) < 100
                and _MAY_HOLD_LABEL.search(text)
                and (inner := _INNER_LABEL.search(text))
            ):
                previous, text = text[: inner.end()], text[inner.end() :]
                label = names.LABEL.match(text)
            if label and len(previous) < 30 and _OTHER_ROLE.search(previous):
                announced = False
            elif label and label.end() == len(text):
                announced = True
            elif label or announced:
                # A lone lower-case word, as in "by hand", is a user name only if it is a link or a date follows.
                rest = " ".join(snippet.text for snippet in snippets[place : place + 3])
                handles = element.closest("a") is not None or any(at < 40 for _, at in dates_in(rest, True))
                found = names.in_byline(text, handles=handles)
                if found and not self._masthead.is_aside(element):
                    yield found + _coauthors(snippets[place + 1 :])
                announced = announced and len(text) < 2
            previous = text

    def _tagged(self, snippets: list[Snippet]) -> Names:
        """Names in an element whose class or link says that it is the author's."""
        is_marked = self._masthead.is_marked
        for place, (text, element) in enumerate(snippets):
            if not 1 < len(text) < 120:
                continue
            linked = _links_to_profile(element, text)
            if linked or is_marked(element, _MARKED, 3):
                if place and _OTHER_ROLE.search(snippets[place - 1].text[-25:]):
                    continue
                sure = linked or is_marked(element, _MARKED, 1)
                found = names.in_byline(text, handles=sure) if sure or not is_marked(element, _OTHER_MARK, 1) else []
                if found and (sure or names.is_more_than_a_word(found[0])) and not self._masthead.is_aside(element):
                    yield found + _coauthors(snippets[place + 1 :])

    def _unlabelled(self) -> Names:
        """A bare full name under the heading, if a date or job title stands by it or a portrait bears it."""
        snippets = self._masthead.near[:6]
        for place, (text, element) in enumerate(snippets if self._dated else ()):
            beside = [snippet.text for snippet in snippets[max(place - 1, 0) : place + 3] if len(snippet.text) > 1]
            name = _AFTER_DATE.split(text)[-1]
            if element.tag[0] == "h" or not names.is_full_name(name) or self._is_house(name):
                continue
            role = place + 1 < len(snippets) and names.is_role(snippets[place + 1].text)
            by_date = element.closest("a") is None and any(any(dates_in(other, True)) for other in beside)
            if (role or by_date or _has_portrait(element, name)) and not self._masthead.is_aside(element):
                yield [name, *_coauthors(snippets[place + 1 :])]

    def _marked(self) -> Names:
        """Elements anywhere on a dated page that are marked as the author's."""
        for element in self._declared.page.body.select(_BOXES)[:20] if self._dated else ():
            if element.tag in ("article", "main") or not (found := _names_in(element)):
                continue
            # Themes reuse author classes for a category or a badge, which is most often one word.
            sure = names.is_more_than_a_word(found[0]) or _ACCOUNT.search(line(element.html, 400))
            if sure and not self._masthead.is_aside(element):
                yield found


def _links_to_profile(element: Element, name: str) -> bool:
    link = element if element.tag == "a" else element.parent
    profile = _PROFILE.search((link.attr("href") or "")[:300]) if isinstance(link, Element) else None
    if profile is None:
        return False
    return not profile[1] or profile[1].strip("/").isdigit() or key(name)[:4] in key(unquote(profile[1]))


def _has_portrait(element: Element, name: str) -> bool:
    box = [element, *islice(element.ancestors, 3)][-1]
    return any(
        name in (image.attr("alt") or "") and len(image.attr("alt") or "") < len(name) + 20
        for image in box.find_all("img", limit=3)
    )


def _names_in(element: Element) -> list[str]:
    """The names that an element starts with, after any label or avatar initial."""
    for text in islice(element.stripped_strings, 3):
        text = line(text)
        if len(text) > 1 and not names.LABEL.fullmatch(text):
            return names.in_byline(text, handles=True)
    return []


def _coauthors(snippets: list[Snippet]) -> list[str]:
    found: list[str] = []
    for joint, name in zip(snippets[::2], snippets[1::2], strict=False):
        if joint.text not in _CONJUNCTIONS or names.is_role(name.text) or not (more := names.in_byline(name.text)):
            break
        found += more
    return found
