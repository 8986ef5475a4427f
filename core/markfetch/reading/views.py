"""What a reply shows of a document."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from markfetch.document import Document
from markfetch.reading import outline
from markfetch.reading.budget import UNLIMITED, Fields, check_start, fit, paging_facts
from markfetch.reading.finding import Finding, find
from markfetch.reading.paging import first_part
from markfetch.reading.sections import Section, by_fragment, by_name, missing_page
from markfetch.reading.structure import Heading, Span, shortened
from markfetch.reading.text import Text
from markfetch.reply import Reply

Kind = Literal["whole", "part", "outline", "section", "passages", "no_match"]

DEFAULT_BUDGET = 12_000
QUERY_BUDGET = 6000
OPENING_SHARE = 0.4
MAX_NO_MATCH_OUTLINE = 3000
_REPEATED = {True: "code fence", False: "table header"}
WEAK_MATCH = "Only part of the query is found, so these may not answer it."


@dataclass(frozen=True, kw_only=True)
class View(Document):
    """A document whose `markdown` is the part that was asked for."""

    whole: Document = field(repr=False)
    kind: Kind = "whole"
    next_index: int | None = None
    """The `start_index` of the next part, if there is one."""
    frontmatter: Mapping[str, object] = field(default_factory=dict, repr=False)

    @property
    def total_chars(self) -> int:
        return len(self.whole.markdown)

    @property
    def more(self) -> str | None:
        """How to get what is left out."""
        return str(self.frontmatter.get("more") or "") or None

    def fields(self) -> dict[str, object]:
        return dict(self.frontmatter) or self.whole.fields() | {"total_chars": self.total_chars}

    def reply(self) -> Reply:
        return Reply(self.fields(), self.markdown)


@dataclass(frozen=True)
class Selection:
    section: str | None = None
    fragment: str = ""
    query: str | None = None
    outline: bool = False
    start: int = 0
    budget: int = UNLIMITED
    """For the whole reply, frontmatter included."""
    condense: bool = False
    """The budget is not the caller's own: a text within it is whole, and a longer one is outlined."""


class Viewer:
    def __init__(
        self,
        document: Document,
        selection: Selection,
        text_of: Callable[[str], Text] = Text,
        header: Fields | None = None,
    ) -> None:
        """`header` holds fields to put before the document's own."""
        self._document = document
        self._asked = selection
        self._text_of = text_of
        self._first_fields = header or {}
        self._total = len(document.markdown)

    @cached_property
    def text(self) -> Text:
        return self._text_of(self._document.markdown)

    def view(self) -> View:
        asked, section = self._asked, None
        if asked.section:
            if (section := by_name(self.text, self._document.anchors, asked.section)) is None:
                note = missing_page(self._document.anchors, asked.section)
                return self._no_match(note or f"No section matches {shortened(asked.section, 60)!r}.")
        elif asked.fragment and not asked.query:
            section = self._fragment()
            if note := missing_page(self._document.anchors, asked.fragment):
                self._document = self._document.replace(notes=(*self._document.notes, note))
        span = section.span if section else Span(0, self._total)
        check_start(asked.start, span.end)
        span = Span(max(asked.start, span.start), span.end)
        if asked.query:
            return self._passages(asked.query, span, section)
        if asked.outline:
            return self._full_outline(span, section)
        if section is None and not asked.start:
            if self._fits_whole():
                return self._make("whole", self._document.markdown, {}, {})
            if asked.condense and (condensed := self._condensed()):
                return condensed
        return self._part(span, section)

    def passages(self, finding: Finding, section: Section | None = None) -> View:
        facts = self._passage_facts(len(finding.chosen), finding.matching, finding.weak, section)
        return self._make("passages", str(finding), self.fit_passages(section)[0], facts)

    def fit_passages(self, section: Section | None = None) -> tuple[Fields, int]:
        """The header of a view of passages, and the room that it leaves for them."""
        return self._fit(self._passage_facts(9998, 9999, True, section), brief=True)

    def nothing_relevant(self, *, with_outline: bool = True) -> View:
        return self._no_match(self._irrelevant, with_outline=with_outline)

    @property
    def _irrelevant(self) -> str:
        return f"Nothing in this {'section' if self._asked.section else 'page'} is relevant to the query."

    def _fragment(self) -> Section | None:
        section = by_fragment(self.text, self._document.anchors, self._asked.fragment)
        if section is None or (self._asked.start and not section.span.start <= self._asked.start < section.span.end):
            return None
        # The top of a section that is the whole page is just the page.
        is_page = section.span.end == self._total and not self.text.text[: section.span.start].strip()
        return None if is_page and section.target < min(self._asked.budget * OPENING_SHARE / 2, 2000) else section

    def _fits_whole(self) -> bool:
        if self._asked.condense or self._asked.budget == UNLIMITED:
            return self._total <= self._asked.budget
        return self._total + len(str(Reply(self._header() | {"total_chars": self._total}))) < self._asked.budget

    def _part(self, span: Span, section: Section | None) -> View:
        kind: Kind = "section" if section else "part"
        how = f"section={section.heading.handle} and " if section and section.heading else ""

        def facts(start: int, end: int | None, repeated: str | None) -> Fields:
            skipped = section and not self._asked.start and start > span.start
            return {
                "view": kind,
                **_section_facts(section),
                "section_starts_at": span.start if skipped else None,
                "repeated": repeated,
                **paging_facts(start, end, self._total, how),
            }

        # A handle or an index comes from an earlier reply, which had the metadata.
        by_handle = section and section.heading and section.heading.handle == self._asked.section
        text, brief = self.text, bool(self._asked.start or by_handle)
        header, room = self._fit(facts(span.start, None, _REPEATED[False]), brief=brief)
        if span.end - span.start > room or text.block_across(span.start):
            header, room = self._fit(facts(span.end, span.end, _REPEATED[False]), brief=brief)
        part = first_part(text, span, room)
        if section and not self._asked.start and part.end <= section.target < span.end:
            part = first_part(text, Span(section.target, span.end), room)
        block = text.block_across(part.start if part.before else part.end) if part.before or part.after else None
        repeated = _REPEATED[bool(block.closing)] if block else None
        end = part.end if part.end < span.end else None
        return self._make(kind, part.of(text.text), header, facts(part.start, end, repeated))

    def _condensed(self) -> View | None:
        """The opening text and the outline, unless the headings are too few to help."""
        text = self.text
        count = len(text.headings)

        def facts(end: int, listed: int) -> Fields:
            rest = ", outline=true for every heading" if listed < count else ""
            return {
                "view": "outline",
                "total_chars": self._total,
                "nextIndex": end,
                "headings": f"{listed} of {count}" if listed < count else None,
                "more": f"This is the opening and the outline. Pass section=HANDLE for one section, query=WORDS for the"
                f" best passages{rest}, or start_index={end} to read on.",
            }

        header, room = self._fit(facts(self._total, count - 1))
        opening = first_part(text, text.span, int(room * OPENING_SHARE))
        if not text.headings_in(Span(opening.end, self._total)):
            return None
        body = f"{opening.of(text.text).rstrip()}\n\n[…]\n\n## Outline: {outline.LEGEND}\n\n"
        lines, listed = outline.summary(text.text, text.headings, room - len(body))
        return self._make("outline", body + lines, header, facts(opening.end, listed)) if listed else None

    def _full_outline(self, span: Span, section: Section | None) -> View:
        headings = self.text.headings_in(span)
        if not headings:
            return self._no_match("There are no headings here.", with_outline=False)
        parent = section.heading if section else None
        handle = f", section={parent.handle}" if parent else ""

        def facts(listed: int, end: int | None) -> Fields:
            paging = paging_facts(self._asked.start, end, self._total, f"outline=true{handle} and ")
            more = paging["more"] or "Pass section=HANDLE for one section."
            return {"view": "outline", "headings": f"{listed} of {len(self.text.headings)}", **paging, "more": more}

        header, room = self._fit(facts(len(headings), self._total), brief=True)
        title = f"## Outline: {outline.LEGEND}\n\n"
        lines, listed = outline.listing(self.text.text, headings, room - len(title), parent.depth if parent else 0)
        end = headings[listed].start if listed < len(headings) else None
        return self._make("outline", title + lines, header, facts(listed, end))

    def _passages(self, query: str, span: Span, section: Section | None) -> View:
        within = span if span != self.text.span else None
        [finding] = find([self.text], query, self.fit_passages(section)[1], within=within)
        if finding.matching:
            return self.passages(finding, section)
        return self._short_text(span) or self.nothing_relevant()

    def _short_text(self, span: Span) -> View | None:
        """The answer may be there in other words, and a short text costs less than a second call."""
        facts = {"view": "no_match", "total_chars": self._total}
        header, room = self._fit(facts, brief=True)
        message = f"{self._irrelevant} It is short, so here is all of it.\n\n"
        if self._asked.start or not 0 < span.end - span.start <= min(room, QUERY_BUDGET) - len(message):
            return None
        return self._make("no_match", message + self.text.text[span.start : span.end], header, facts)

    def _passage_facts(self, shown: int, matching: int, weak: bool, section: Section | None) -> Fields:
        more = "Raise max_chars for more, or pass" if shown < matching else "For context, pass"
        return {
            "view": "passages",
            **_section_facts(section),
            "passages": f"{shown} of {matching}",
            "match": WEAK_MATCH if weak and self._asked.budget >= 1000 else "weak" if weak else None,
            "total_chars": self._total,
            "more": f"{more} section=HANDLE." if self.text.headings else f"{more} no query.",
        }

    def _no_match(self, message: str, *, with_outline: bool = True) -> View:
        headings: list[Heading] = self.text.headings if with_outline else []

        def facts(listed: int) -> Fields:
            return {
                "view": "no_match",
                "total_chars": self._total,
                "headings": f"{listed} of {len(headings)}" if listed < len(headings) else None,
                "more": "Pass section=HANDLE, or a query in the page's words."
                if headings
                else "Read the page with no section or query.",
            }

        header, room = self._fit(facts(len(headings) - 1) if headings else facts(0), brief=True)
        if self._asked.query:
            room = min(room, MAX_NO_MATCH_OUTLINE)
        title = f"{message}\n\n## Outline: {outline.LEGEND}\n\n"
        lines, listed = outline.summary(self._document.markdown, headings, room - len(title))
        return self._make("no_match", title + lines if listed else message, header, facts(listed))

    def _header(self) -> dict[str, object]:
        return {**self._first_fields, **self._document.fields()}

    def _fit(self, facts: Fields, *, brief: bool = False) -> tuple[Fields, int]:
        """A `brief` header leaves out what the reader has seen already, or does not need beside a few passages."""
        header = self._header()
        if brief:
            cited = ("author", "published_date", *self._document.extra) if self._asked.query else ()
            header = {key: header[key] for key in (*self._first_fields, "title", "url", *cited, "note")}
        return fit(header, facts, self._asked.budget)

    def _make(self, kind: Kind, markdown: str, header: Fields, facts: Fields) -> View:
        document = self._document
        same = {each.name: getattr(document, each.name) for each in dataclasses.fields(Document)}
        if kind != "whole":
            same |= {"markdown": markdown, "anchors": {}}
        elif self._first_fields:
            header = self._header() | {"total_chars": self._total}
        end = facts.get("nextIndex")
        next_index = end if isinstance(end, int) else None
        return View(**same, whole=document, kind=kind, next_index=next_index, frontmatter={**header, **facts})


def _section_facts(section: Section | None) -> Fields:
    if section is None or (heading := section.heading) is None:
        return {}
    others = [other.handle for other in section.others[:8]] + ["…"] * (len(section.others) > 8)
    return {"section": f"[{heading.handle}] {shortened(heading.text, 50)}", "also_matching": " ".join(others)}
