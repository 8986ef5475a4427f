"""The day on which a page was published."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from itertools import islice

from turbohtml import Element

from markfetch_extractors.metadata.date_forms import checked, dates_in, is_day_first, machine_date
from markfetch_extractors.metadata.declared import Declared, text_of, value_of
from markfetch_extractors.metadata.masthead import Masthead, Snippet
from markfetch_extractors.metadata.text import line

_PUBLISHED_TAGS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "article:published"),
    *("citation_publication_date", "citation_date", "citation_online_date", "prism.publicationdate"),
    *("parsely-pub-date", "sailthru.date", "cxenseparse:publishtime", "article.published", "og:publish_date"),
    *("datepublished", "published_time", "publish_date", "publishdate", "publish-date", "publication_date"),
    *("pubdate", "og:pubdate", "published", "published_at"),
    *("dc.date.issued", "dcterms.issued", "dc.date.created", "dcterms.created"),
)
_UNSPECIFIC_TAGS = ("date", "dc.date", "dcterms.date")
_MODIFIED_TAGS = ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified")
_UPDATE = re.compile(
    r"updat|modifi|edited|revis|reviewed|aktualis|geändert|\bstand\b|mis à jour|mise à jour|actualiz|atualiz|aggiorn"
    r"|bijgewerkt|обновл|更新|修改|수정",
    re.I,
)
_NOT_PUBLICATION = re.compile(
    r"joined|regist|member since|join date|dabei seit|expire|deadline|until|\bends\b|valid|注册|accessed|retrieved",
    re.I,
)
_PUBLICATION = re.compile(
    r"publi[scéqk]|posted|veröffentlicht|erstellt|geschrieben|pubblicat|gepubliceerd|опубликов|发布|發布|发表|公開|投稿|입력",
    re.I,
)
_IN_ADDRESS = re.compile(r"[/_-]((?:19|20)\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?:[/_.-]|$)")
_LABELS = {
    "de": ("Veröffentlicht", "veröffentlicht"),
    "fr": ("Publié",),
    "es": ("Publicado",),
    "pt": ("Publicado",),
    "it": ("Pubblicato",),
    "nl": ("Gepubliceerd",),
    "ru": ("Опубликовано",),
    "zh": ("发布时间", "发表于", "发布日期", "發布時間"),
    "ja": ("公開日", "投稿日"),
    "": ("eröffentlicht", "发布时间", "发表于", "发布日期", "公開日"),
}
_MARKED = "time, [class*=date], [class*=meta], .published, .author, .info"
_DATE_LINE = 70


class DateFinder:
    def __init__(self, declared: Declared, masthead: Masthead, language: str) -> None:
        self._declared, self._masthead = declared, masthead
        self._language = language
        self._day_first = is_day_first(language, declared.host)
        self._updated: date | None = None

    def published(self) -> date | None:
        if stated := _first(self._stated):
            # Moving or rebuilding a site resets the stated date, but not the one in the text.
            shown = None if self._declared.is_catalogue else next(filter(None, self._in(self._masthead.near[:6])), None)
            return shown if shown and (stated - shown).days > 1 else stated
        if self._declared.is_catalogue:
            return None
        return _first(
            self._microdata,
            self._beside_heading,
            self._in_address,
            self._unspecific,
            self._labelled,
            self._marked,
            self._revised,
        )

    def _parse(self, value: str) -> date | None:
        return machine_date(value, self._day_first) if value else None

    def _stated(self) -> Iterator[date | None]:
        declared = self._declared
        yield from (self._parse(text_of(value)) for value in declared.subject_values("datePublished"))
        yield from map(self._parse, declared.meta(*_PUBLISHED_TAGS))
        yield from (self._parse(text_of(value)) for value in declared.subject_values("dateCreated"))

    def _microdata(self) -> Iterator[date | None]:
        for name in ("datepublished", "datecreated"):
            for element in self._declared.microdata(name):
                if not self._masthead.is_aside(element):
                    yield self._parse(value_of(element))

    def _unspecific(self) -> Iterator[date | None]:
        return map(self._parse, self._declared.meta(*_UNSPECIFIC_TAGS))

    def _beside_heading(self) -> Iterator[date | None]:
        yield from self._in(self._masthead.near)
        yield from self._in(self._masthead.before)
        yield from self._in(self._masthead.after[len(self._masthead.near) - 1 :])

    def _in(self, snippets: list[Snippet]) -> Iterator[date | None]:
        previous = ""
        for place, (text, element) in enumerate(snippets):
            if element.tag in ("time", "abbr") and (found := self._in_attributes(element)):
                yield self._if_published(found, f"{previous} {text}", element)
                previous = ""
                continue
            if len(text) < 5 and text.isalnum():  # calendar leaves put day, month and year in an element each
                text = " ".join(piece.text for piece in snippets[place : place + 3] if len(piece.text) < 10)
            start = 0
            for found, position in dates_in(text, self._day_first):
                lead = f"{previous if position < 12 else ''} {text[start:position]}"
                if len(text) < _DATE_LINE or position < 3 or _PUBLICATION.search(lead) or "|" in text:
                    yield self._if_published(found, lead, element)
                start, previous = position + 1, ""
            if len(snippets[place].text) > 1:
                previous = text if len(text) < 30 and not start else ""

    def _in_attributes(self, element: Element) -> date | None:
        return self._parse(line(element.attr("datetime") or element.attr("title"), 50))

    def _if_published(self, found: date, lead: str, element: Element) -> date | None:
        """Judges a date by the words before it and by where it stands."""
        if _NOT_PUBLICATION.search(lead) or self._masthead.is_aside(element):
            return None
        if _UPDATE.search(lead) and not _PUBLICATION.search(lead):
            self._updated = self._updated or found
            return None
        return found

    def _in_address(self) -> Iterator[date | None]:
        if parts := _IN_ADDRESS.search(self._declared.path):
            yield checked(parts[1], parts[2], parts[3])

    def _labelled(self) -> Iterator[date | None]:
        """A date anywhere after a word such as "Published", unless the page lists several."""
        text = self._masthead.main(self._declared.page.body).text
        for label in (*_LABELS.get(self._language[:2], ()), "Published", "Posted"):
            if 1 <= text.count(label) <= 2:
                start = text.index(label) + len(label)
                found, position = next(dates_in(line(text[start : start + 150]), self._day_first), (None, 0))
                yield found if position < 8 else None

    def _marked(self) -> Iterator[date | None]:
        """Elements anywhere on the page that are marked as a date."""
        if not self._updated:
            found = list(islice(filter(None, self._in_marked_elements()), 3))
            # A thread runs forwards in time; a list of other pages runs backwards or in no order.
            yield found[0] if found and (found == sorted(found) or self._declared.is_writing) else None

    def _in_marked_elements(self) -> Iterator[date | None]:
        for element in self._masthead.main(self._declared.page.body).select(_MARKED)[:30]:
            if len(text := element.text) < 600 and len(text := line(text)) < 120:
                if found := self._in_attributes(element):
                    yield self._if_published(found, text, element)
                else:
                    for found, position in dates_in(text, self._day_first):
                        yield self._if_published(found, text[:position], element)

    def _revised(self) -> Iterator[date | None]:
        """An article that shows only the day of its last revision was, in this version, published then."""
        yield self._updated
        if (declared := self._declared).is_writing:
            yield from (self._parse(text_of(value)) for value in declared.subject_values("dateModified"))
            yield from map(self._parse, declared.meta(*_MODIFIED_TAGS))


def _first(*sources: Callable[[], Iterator[date | None]]) -> date | None:
    return next((found for source in sources for found in source() if found), None)
