"""The page's own title, without the site's name around it."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from turbohtml import Element, Text

from markfetch_extractors.metadata.declared import Declared, text_of
from markfetch_extractors.metadata.text import declared_line, key, line, words

if TYPE_CHECKING:
    from markfetch_extractors.html.page import Page

_MAX_HEADINGS = 12
_SEPARATOR = re.compile(r"( [-–—·•»«›/~]{1,2} | :: | ?[|｜] ?|(?<=[\u3400-\u9fff？！”》])(?:_| ?[-–—]{1,2} ?(?=\D)))")
_FILLERS = frozenset(["the", "www", "com", "official", "site", "website", "home", "blog"])
_NO_TITLE = frozenset(["", "home", "homepage", "untitled", "untitleddocument", "index", "startseite", "accueil"])


@dataclass(frozen=True)
class Title:
    text: str
    heading: Element | None
    """Where the page shows it: the byline and date are near."""
    site: str
    """The site's name as the `title` element gives it."""


def find_title(declared: Declared, site_name: str) -> Title:
    page = declared.page
    element = next((tag for tag in page.tree.find_all("title") if tag.namespace.value == "html"), None)
    window = declared_line(element.text) if element else ""
    site = _Site(site_name, declared.host)
    written = [
        line(declared.first("citation_title")),
        line(declared.first("og:title", "twitter:title")),
        window,
        text_of(next(declared.subject_values("headline"), None)),
    ]
    stated = [text for text in dict.fromkeys(map(site.strip, filter(None, written))) if key(text) not in _NO_TITLE]
    specific = [text for text in stated if not site.is_named(text)]
    heading, shown, agreement = _find_heading(page, site, specific, _slug(declared.path))
    is_slogan = shown.endswith(".") and agreement < 0.6 and not declared.is_writing
    if shown and (
        not specific or (agreement >= 0.3 and not is_slogan) or (declared.is_writing and shown.count(" ") > 2)
    ):
        text = site.strip(shown)
    else:
        text = _lead(_most_credible(specific)) if specific else stated[0] if stated else window
    return Title(text, heading, site.seen)


def _slug(path: str) -> list[str]:
    """The wordiest part of the address, which is often made from the title."""
    return max((words(part.rpartition(".")[0] or part) for part in path.split("/")), key=len)


def _most_credible(stated: list[str]) -> str:
    """Some sites give every page the same social title. It then shares no word with the window's."""
    return stated[1] if len(stated) > 1 and set(words(stated[0])).isdisjoint(words(stated[1])) else stated[0]


def _find_heading(page: "Page", site: "_Site", stated: list[str], slug: list[str]) -> "_Match":
    claims = [_Claim(text) for text in stated]
    if len(slug) > 3:
        claims.append(_Claim(" ".join(slug), trust=0.8))
    tops = [tag for tag in page.tree.find_all("h1")[:_MAX_HEADINGS] if not site.is_named(line(tag.text))]
    best = _best(tops, claims)
    if best.agreement < 0.5 and len(tops) > 2 and best.heading != tops[0]:  # a section that shares a word by chance
        best = best._replace(agreement=0)
    # A heading that repeats the end of "Chapter - Book" names the whole work.
    if claims and (best.agreement < 0.6 or any(claim.tail == key(best.text) for claim in claims)):
        for selector in ("h2, h3", "h4, [class*=title], [id*=title]")[: 1 if best.agreement >= 0.3 else 2]:
            if (lower := _best(page.body.select(selector)[: _MAX_HEADINGS * 2], claims)).agreement >= 0.9:
                return lower
    return best


class _Match(NamedTuple):
    heading: Element | None = None
    text: str = ""
    agreement: float = -1


def _best(headings: list[Element], claims: "list[_Claim]") -> _Match:
    best = _Match()
    for heading in headings:
        if len(text := heading.text) < 3000 and (said := words(text)):
            agreement = max((claim.agreement(said) for claim in claims), default=0.0)
            if agreement > best.agreement:
                best = _Match(heading, text, agreement)
                if agreement >= 0.95:
                    break
    return _tidied(best, claims)


def _tidied(match: _Match, claims: "list[_Claim]") -> _Match:
    """Leaves out a date, kicker or button inside the heading, and keeps apart the words of separate lines."""
    heading, text, agreement = match
    if heading is not None and len(heading) > 0 and len(pieces := list(heading.stripped_strings)) > 1:
        leads = {claim.lead for claim in claims}
        if key(text) not in leads and (piece := next((piece for piece in pieces if key(piece) in leads), None)):
            text, agreement = piece, 0.95
        else:
            text = _spaced_text(heading)
    return _Match(heading, line(text).rstrip("¶🔗 ").removesuffix(" #").removeprefix("# "), agreement)


def _spaced_text(heading: Element) -> str:
    text = ""
    for node in islice(heading.descendants, 200):
        if isinstance(node, Text):
            text += node.data
        elif isinstance(node, Element) and node.tag in ("br", "div", "p", "small"):
            text += " "
    return text


class _Claim:
    """A title that the page states in its head or its address."""

    def __init__(self, text: str, trust: float = 1) -> None:
        parts = _SEPARATOR.split(text)
        self.lead = key(parts[0]) if trust == 1 else None
        self.tail = key(parts[-1]) if len(parts) > 1 else None
        self._words, self._trust = set(words(text)), trust

    def agreement(self, heading: list[str]) -> float:
        """From 0 to 1: how much of its wording a heading shares."""
        if "".join(heading) == self.lead:
            return 0.95
        said = set(heading)
        return self._trust * 2 * len(said & self._words) / (len(said) + len(self._words))


def _lead(text: str) -> str:
    """Drops what follows a bar: sections, slogans and keywords."""
    first = re.split(r" ?[|｜] ?| :: ", text)[0]
    return first if len(words(first)) >= 3 else text


class _Site:
    """Recognises the site's name from its declared name and its host."""

    def __init__(self, name: str, host: str) -> None:
        labels = host.removeprefix("www.").split(".")
        spellings = [name, _SEPARATOR.split(name)[0], "".join(labels), *labels[:-1][-2:]]
        self._keys = {self._key(spelling) for spelling in spellings} - {""}
        self.seen = ""

    @staticmethod
    def _key(text: str) -> str:
        return "".join(word for word in words(text) if word not in _FILLERS)

    def is_named(self, text: str) -> bool:
        return len(text) < 100 and self._key(text) in self._keys

    def _is_mentioned(self, text: str) -> bool:
        own = self._key(text)
        return own in self._keys or any(
            (len(known) > 3 and known in own and len(own) < len(known) + 16) or (len(own) > 3 and known.startswith(own))
            for known in self._keys
        )

    def strip(self, text: str) -> str:
        parts = _SEPARATOR.split(text)  # texts at even places, separators at odd ones
        if len(parts) == 1:
            return text
        for place in range(2, len(parts), 2):
            if self.is_named(parts[place]):
                self.seen = self.seen or parts[place]
                return "".join(parts[: place - 1])
        if self.is_named(parts[0]):
            self.seen = self.seen or parts[0]
            return "".join(parts[2:])
        if self._is_mentioned(parts[-1]):
            self.seen = self.seen or parts[-1]
            return "".join(parts[:-2])
        return text
