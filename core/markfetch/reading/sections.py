"""Finds the section that a caller names."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from markfetch.net.urls import is_hash_route
from markfetch.reading.structure import Heading, Span, Structure, heading_text

_HANDLE = re.compile(r"\[?s(\d{1,9})\]?|\[s(\d{1,9})\] .*|.* \[s(\d{1,9})\]", re.IGNORECASE)
_NUMBERED = re.compile(r"(\w+=)(\d{1,9})(?:&.*)?")
# As a person names one, or as a PDF viewer's fragment does among its other parameters.
_PAGE = re.compile(r"#?(?:(?:page|slide|p\.?) ?|(?:.*&)?(?:page|slide)=)0*(\d{1,9})(?:&.*)?", re.IGNORECASE)
_NOT_WORD = re.compile(r"[\W_]+")
_VISIBLE = re.compile(r"\S")


class Section(NamedTuple):
    span: Span
    heading: Heading | None
    target: int = 0
    """Where in it the caller pointed."""
    others: tuple[Heading, ...] = ()
    """More headings that match as well."""


def by_name(structure: Structure, anchors: Mapping[str, int], name: str) -> Section | None:
    """By handle, heading, element id, path (`Install > Linux`) or part of a heading, in that order."""
    name, headings = name.strip(), structure.headings
    if (handle := _HANDLE.fullmatch(name)) and 0 < (number := int(handle[handle.lastindex or 0])) <= len(headings):
        return Section(headings[number - 1].span, headings[number - 1])
    wanted = heading_text(re.sub(r"^#+\s+", "", name)).casefold()
    if not wanted:
        return None
    if exact := [heading for heading in headings if heading.folded == wanted]:
        return _first_of(exact)
    if anchored := by_fragment(structure, anchors, name.removeprefix("#")):
        return anchored
    return next((_first_of(found) for found in _loose_matches(headings, wanted) if found), None) if not handle else None


def by_fragment(structure: Structure, anchors: Mapping[str, int], fragment: str) -> Section | None:
    """The section that holds the element with this id."""
    fragment = fragment.partition(":~:")[0]
    name = unquote(fragment)
    name = name if name in anchors else _page_anchor(anchors, name) or name
    # `page=3` names a stretch of its own, which ends where `page=4` starts.
    if (numbered := _NUMBERED.fullmatch(name)) and (start := anchors.get(numbered[1] + numbered[2])) is not None:
        later = (place for key, place in anchors.items() if key.startswith(numbered[1]) and place > start)
        return Section(Span(start, min(later, default=len(structure.text))), None)
    # Sites that publish people's Markdown put a prefix on its ids, and take it off links with a script.
    offset = next((anchors[key] for key in (fragment, name, f"user-content-{name}") if key in anchors), None)
    if offset is None:
        return _by_slug(structure.headings, name)
    visible = _VISIBLE.search(structure.text, offset)
    if visible is None:
        return None
    offset = structure.text.rfind("\n", 0, visible.start()) + 1
    if heading := structure.heading_at(offset):
        return Section(heading.span, heading, offset)
    return Section(Span(0, next(iter(structure.heading_starts), len(structure.text))), None, offset)


def missing_page(anchors: Mapping[str, int], name: str) -> str | None:
    """What to tell a caller who names a page that a PDF or a deck of slides does not have."""
    if (page := _page_anchor(anchors, name)) is None or page in anchors or name in anchors:
        return None
    last = sum(key.startswith("page=") for key in anchors)
    return f"There is no {page.replace('=', ' ')}: the pages are 1 to {last}."


def _page_anchor(anchors: Mapping[str, int], name: str) -> str | None:
    return f"page={page[1]}" if "page=1" in anchors and (page := _PAGE.fullmatch(name)) else None


def _by_slug(headings: list[Heading], name: str) -> Section | None:
    """Markdown has no ids: sites make them from the heading's text, and number the repeats."""
    if not (wanted := _slug(name)) or is_hash_route(name):
        return None
    if found := [
        heading for heading in headings if f"{{#{name}}}" in heading.source or _slug(heading.folded) == wanted
    ]:
        return _first_of(found)
    stem, _, repeat = name.rpartition("-")
    if stem and repeat.isdecimal() and len(repeat) < 6:
        wanted = _slug(stem)
        if found := [heading for heading in headings if _slug(heading.folded) == wanted][int(repeat) :]:
            return _first_of(found[:1])
    return None


def _loose_matches(headings: list[Heading], wanted: str) -> Iterator[list[Heading]]:
    if " > " in wanted:
        *outer, last = (step.rstrip("…") for step in wanted.split(" > "))
        yield [
            heading
            for heading in headings
            if heading.folded.startswith(last)
            and all(any(step in above.folded for above in heading.path[:-1]) for step in outer)
        ]
    wanted = wanted.rstrip("…") or wanted
    holding = [heading for heading in headings if wanted in heading.folded]
    whole_words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    yield [heading for heading in holding if whole_words.search(heading.folded)]
    if len(wanted) > 3 or not wanted.isascii():
        yield holding


def _slug(text: str) -> str:
    return _NOT_WORD.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _first_of(headings: list[Heading]) -> Section:
    return Section(headings[0].span, headings[0], others=tuple(headings[1:]))
