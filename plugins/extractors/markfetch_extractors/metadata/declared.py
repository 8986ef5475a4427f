"""What a page declares for machines: meta tags, JSON-LD and microdata."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from turbohtml import Element

from markfetch_extractors.metadata.json_ld import Object, listed, term, types
from markfetch_extractors.metadata.text import declared_line, line

if TYPE_CHECKING:
    from markfetch_extractors.html.page import Page

_MAX_OBJECTS = 500
_MAX_TAGS = 2000
_TEXTS = r"\w*(?:Article|Posting|BlogPost)|Report|Recipe|Question|Thesis|PodcastEpisode"
_WRITING = re.compile(rf"{_TEXTS}|Review")
_PRODUCT = re.compile(r"(?:Individual)?Product(?:Group|Model)?|Vehicle|Car")
_WORK = re.compile(
    r"\w*(?:Event|Application)|Book|Course|Dataset|HowTo|Movie|TV\w+|Music\w+|VideoGame|Service|CreativeWork"
)
_PAGE = re.compile(r"\w*Page")
_DESCRIBES_PAGE = re.compile(rf"{_TEXTS}|\w*Page|HowTo|CreativeWork|Blog")
_RANKS = (_WRITING, _PRODUCT, _WORK, _PAGE, re.compile(r"VideoObject|ItemList|Blog"))
_SIDE_NOTES = {"Review": 2.5, "FAQPage": 3.5}
"""Types that sites add beside the page's real subject, and their lower rank."""


class Declared:
    def __init__(self, page: "Page") -> None:
        self.page = page
        try:
            address = urlsplit(page.url[:2000])
        except ValueError:
            address = urlsplit("")
        self.host, self.path = address.hostname or "", unquote(address.path)
        self._is_front_page = bool(self.host) and self.path in ("", "/") and not address.query
        self._meta: dict[str, list[str]] = {}
        for tag in page.tree.find_all("meta")[:_MAX_TAGS]:
            name = tag.attr("property") or tag.attr("name") or tag.attr("http-equiv")
            if name and (content := tag.attr("content")):
                self._meta.setdefault(name.lower(), []).append(content)
        self.objects = _with_main_entities(page.json_ld[:_MAX_OBJECTS])
        self._by_id = {
            identity: item for item in self.objects if isinstance(identity := item.get("@id"), str) and len(item) > 2
        }
        ranked = [(rank, kind, item) for item in self.objects for kind in types(item) if (rank := _rank(kind)) < 9]
        self.products = [item for _, kind, item in ranked if _PRODUCT.fullmatch(kind)] or [
            item for _, kind, item in ranked if _WORK.fullmatch(kind)
        ]
        """The things that may have a price."""
        self._subjects = [(kind, item) for _, kind, item in sorted(_without_listed(ranked), key=lambda row: row[0])]

    def meta(self, *names: str) -> Iterator[str]:
        """The values of the named tags, in the order of the names."""
        for name in names:
            for content in self._meta.get(name, ()):
                if value := declared_line(content, 2000):
                    yield value

    def first(self, *names: str) -> str:
        return next(self.meta(*names), "")

    def subject_values(self, name: str) -> Iterator[object]:
        """A property of the objects that describe this page, the most specific first."""
        values = (item[name] for kind, item in self._subjects if item.get(name) and self._speaks_for_page(kind))
        return islice(values, 5)

    def _speaks_for_page(self, kind: str) -> bool:
        """A book's author or a video's date is not the page's, and neither is a customer review's."""
        if kind == "Review":
            return kind == self._subjects[0][0]
        return bool(_DESCRIBES_PAGE.fullmatch(kind))

    def resolve(self, value: object) -> list[Object]:
        """A property's values as objects: references are followed, and plain text becomes a name."""
        found = []
        for entry in listed(value):
            identity = entry.get("@id") if isinstance(entry, dict) else entry
            known = self._by_id.get(identity) if isinstance(identity, str) else None
            if isinstance(entry, dict):
                found.append(known | entry if known and len(known) < 100 else entry)
            elif isinstance(entry, str):
                found.append(known or {"name": entry})
        return found

    def names(self, value: object) -> list[str]:
        return [name for item in self.resolve(value) if (name := name_of(item))]

    def microdata(self, name: str) -> Iterator[Element]:
        """The elements that give a property of the page itself, and not of a comment or a listed thing."""
        for element in self._properties.get(name, ())[:3]:
            scope = element.parent.closest("[itemtype]") if element.parent else None
            kind = term(scope.attr("itemtype") or "") if scope else "WebPage"
            if _DESCRIBES_PAGE.fullmatch(kind):
                yield element

    @cached_property
    def _annotated(self) -> list[Element]:
        return self.page.tree.select("[itemtype], [itemprop]")[:_MAX_TAGS]

    @cached_property
    def _properties(self) -> dict[str, list[Element]]:
        found: dict[str, list[Element]] = {}
        for element in self._annotated:
            for name in (element.attr("itemprop") or "").lower().split()[:5]:
                found.setdefault(name, []).append(element)
        return found

    @cached_property
    def schema_type(self) -> str:
        """The schema.org type of the page's subject."""
        if self._subjects and _rank(self._subjects[0][0]) < 3:
            return self._subjects[0][0]
        scopes = (line(kinds) for element in self._annotated if (kinds := element.attr("itemtype")))
        found = [kind for scope in scopes for kind in map(term, scope.split()[:5])]
        ranked = [(rank, kind, {"name": str(n)}) for n, kind in enumerate(found) if (rank := _rank(kind)) < 9]
        candidates = [kind for kind, _ in self._subjects] + [kind for _, kind, _ in _without_listed(ranked)]
        return min(candidates, key=_rank, default="")

    @property
    def is_writing(self) -> bool:
        """Whether the page calls itself an article, post or the like."""
        return bool(_WRITING.fullmatch(self.schema_type))

    @cached_property
    def is_catalogue(self) -> bool:
        """Whether the names and dates that the page shows belong to the things on it."""
        listing = self.schema_type in ("CollectionPage", "SearchResultsPage")
        return listing or self.is_product or (self._is_front_page and not self.is_writing)

    @cached_property
    def is_product(self) -> bool:
        return bool(_PRODUCT.fullmatch(self.schema_type)) or "product" in self.first("og:type").lower()


def name_of(item: Object) -> str:
    name = text_of(item.get("name"))
    return name or f"{text_of(item.get('givenName'))} {text_of(item.get('familyName'))}".strip()


def text_of(value: object) -> str:
    """The first text in a JSON-LD value."""
    for entry in listed(value)[:5]:
        entry = entry.get("@value") if isinstance(entry, dict) else entry
        if text := declared_line(str(entry) if type(entry) in (int, float) else entry):
            return text
    return ""


def value_of(element: Element) -> str:
    """A microdata property's value."""
    return line(element.attr("content") or element.attr("datetime") or element.text)


@lru_cache(maxsize=256)
def _rank(kind: str) -> float:
    if kind in _SIDE_NOTES:
        return _SIDE_NOTES[kind]
    return next((rank for rank, kinds in enumerate(_RANKS) if len(kind) < 50 and kinds.fullmatch(kind)), 9)


def _with_main_entities(objects: list[Object]) -> list[Object]:
    entities = [item.get("mainEntity") for item in objects if "FAQPage" not in types(item)]
    return objects + [entity for entity in entities if isinstance(entity, dict)]


def _without_listed(ranked: list[tuple[float, str, Object]]) -> list[tuple[float, str, Object]]:
    """Many differently named objects of one type are a listing's entries, not the page's subject."""
    names: dict[str, set[str]] = {}
    for _, kind, item in ranked:
        names.setdefault(kind, set()).add(text_of(item.get("headline") or item.get("name")))
    return [row for row in ranked if len(names[row[1]]) <= 3]
