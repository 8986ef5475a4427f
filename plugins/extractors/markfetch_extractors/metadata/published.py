"""The day on which a page was published."""

import re
from collections.abc import Iterator
from datetime import date

from turbohtml import Element

from markfetch_extractors.metadata.date_forms import checked, dates_in, is_day_first, machine_date
from markfetch_extractors.metadata.declared import Declared, text_of, value_of
from markfetch_extractors.metadata.masthead import ASIDES, Masthead, Snippet, labels
from markfetch_extractors.metadata.text import line

_PUBLISHED_TAGS = """
    article:published_time og:article:published_time og:published_time citation_publication_date citation_date
    citation_online_date prism.publicationdate datepublished parsely-pub-date sailthru.date article:published
    article.published published_time publish_date og:publish_date publishdate publish-date publication_date pubdate
    og:pubdate published published_at cxenseparse:publishtime dc.date.issued dcterms.issued dc.date.created
    dcterms.created
""".split()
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
_IN_ADDRESS = re.compile(r"[/_-]((?:19|20)\d\d)([/-]?)(\d\d)\2(\d\d)(?:[/_.-]|$)")
_MAX_MARKED = 12
_DATE_LINE = 70


class DateFinder:
    def __init__(self, declared: Declared, masthead: Masthead, language: str) -> None:
        self._declared, self._masthead = declared, masthead
        self._day_first = is_day_first(language)
        self._updated: date | None = None
        self.source = ""

    def published(self) -> date | None:
        for source in (
            self._stated,
            self._microdata,
            self._beside_heading,
            self._in_address,
            self._unspecific,
            self._marked,
            self._revised,
        ):
            if found := next(filter(None, source()), None):
                self.source = source.__name__
                return found
        return None

    def _parse(self, value: str) -> date | None:
        return machine_date(value, self._day_first) if value else None

    def _stated(self) -> Iterator[date | None]:
        declared = self._declared
        yield from (self._parse(text_of(value)) for value in declared.subject_values("datePublished"))
        yield from map(self._parse, declared.meta(*_PUBLISHED_TAGS))
        yield from (self._parse(text_of(value)) for value in declared.subject_values("dateCreated"))

    def _microdata(self) -> Iterator[date | None]:
        if self._declared.is_product:
            return
        for name in ("datepublished", "datecreated"):
            for element in self._declared.microdata.get(name, ())[:3]:
                if not ASIDES.search(labels(element, 4)):
                    yield self._parse(value_of(element))

    def _unspecific(self) -> Iterator[date | None]:
        return map(self._parse, self._declared.meta(*_UNSPECIFIC_TAGS))

    def _beside_heading(self) -> Iterator[date | None]:
        if self._declared.is_product:
            return
        after = self._masthead.after
        yield from self._in_snippets(after[:12])
        yield from self._in_snippets(self._masthead.before)
        yield from self._in_snippets(after[11:])

    def _in_snippets(self, snippets: list[Snippet]) -> Iterator[date | None]:
        previous = ""
        for text, element in snippets:
            if element.tag == "time" and (found := self._parse(line(element.attr("datetime")))):
                yield self._if_published(found, f"{previous} {text}", element)
            else:
                start = 0
                for found, position in dates_in(text, self._day_first):
                    lead = text[start:position] if position > 2 else previous
                    if len(text) < _DATE_LINE or position < 3 or _PUBLICATION.search(lead) or "|" in text:
                        yield self._if_published(found, lead, element)
                    start = position
            previous = text if len(text) < 30 else ""

    def _if_published(self, found: date, lead: str, element: Element) -> date | None:
        """Judges a date by the words before it and by its element."""
        if _NOT_PUBLICATION.search(lead) or ASIDES.search(labels(element, 3)):
            return None
        if _UPDATE.search(lead) and not _PUBLICATION.search(lead):
            self._updated = self._updated or found
            return None
        return found

    def _in_address(self) -> Iterator[date | None]:
        if parts := _IN_ADDRESS.search(self._declared.page.url[:2000].partition("?")[0]):
            yield checked(parts[1], parts[3], parts[4])

    def _marked(self) -> Iterator[date | None]:
        """Elements anywhere on the page that are marked as a date."""
        if self._declared.is_product or self._updated:
            return
        marked = self._declared.page.body.select("time, [class*=date i], [class*=meta], [class*=post]")
        for element in marked[:60]:
            if len(text := element.text) > 400:
                continue
            text = line(text)
            if found := self._parse(line(element.attr("datetime"))):
                yield self._if_published(found, text, element)
            for found, position in dates_in(text, self._day_first):
                yield self._if_published(found, text[:position], element)

    def _revised(self) -> Iterator[date | None]:
        yield self._updated
        declared = self._declared
        yield from (self._parse(text_of(value)) for value in declared.subject_values("dateModified"))
        yield from map(self._parse, declared.meta(*_MODIFIED_TAGS))
