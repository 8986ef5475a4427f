"""The page's own title, without the site's name around it."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from turbohtml import Element

from markfetch_extractors.metadata.declared import Declared, text_of
from markfetch_extractors.metadata.text import declared_line, key, line, words

_MAX_HEADINGS = 12
_SEPARATOR = re.compile(r"( [-–—·•»«›/~]{1,2} | :: | ?[|｜] ?|(?<=[\u3400-\u9fff？！”》])(?:_| ?[-–—]{1,2} ?(?=\D)))")
_FILLERS = frozenset(["the", "www", "com", "official", "site", "website", "home", "blog"])
_NO_TITLE = frozenset(["", "home", "homepage", "untitled", "untitleddocument", "index", "startseite", "accueil"])
_PERMALINK_MARKS = "¶#§🔗 "


@dataclass(frozen=True)
class Title:
    text: str
    heading: Element | None
    """Where the page shows it: the byline and date are near."""
    site: str
    """The site's name as the `title` element gives it."""


def find_title(declared: Declared, site_name: str) -> Title:
    page = declared.page
    element = next((tag for tag in page.tree.find_all("title", limit=20) if tag.namespace.value == "html"), None)
    window = declared_line(element.text) if element else ""
    site = _Site(site_name, page.url)
    written = [
        line(declared.first("citation_title")),
        line(declared.first("og:title", "twitter:title")),
        window,
        text_of(next(declared.subject_values("headline"), None)),
    ]
    stated = [text for text in dict.fromkeys(map(site.strip, filter(None, written))) if key(text) not in _NO_TITLE]
    specific = [text for text in stated if not site.is_named(text)]
    claims = [_Claim(text) for text in specific]

    tops = [(tag, text) for tag, text in _headings(page.body, "h1") if not site.is_named(text)]
    agreement, heading, shown = _best(tops, claims)
    if agreement < 0.9:
        lower = _best(_headings(page.body, "h2") + _headings(page.body, "h3"), claims)
        if lower[0] >= 0.9 and agreement < 0.6:
            agreement, heading, shown = lower
    if heading is not None and (agreement >= 0.3 or not specific or declared.is_writing and len(words(shown)) > 3):
        text = site.strip(shown)
    else:
        text = _lead(specific[0]) if specific else stated[0] if stated else window
    return Title(text, heading, site.seen)


def _headings(body: Element, tag: str) -> list[tuple[Element, str]]:
    found = []
    for heading in body.find_all(tag, limit=_MAX_HEADINGS):
        text = heading.text
        if len(text) < 3000 and (text := line(_broken_text(heading) if len(heading) > 1 else text)):
            found.append((heading, text.rstrip("¶🔗 ").removesuffix(" #").removeprefix("# ")))
    return found


def _broken_text(heading: Element) -> str:
    """Line breaks and blocks in a heading separate words."""
    return heading.to_text() if heading.select_one("br, div, p") and not heading.select_one("a, img") else heading.text


class _Claim:
    """A title that the page states in its head."""

    def __init__(self, text: str) -> None:
        self.words = set(words(text))
        self.lead = key(_SEPARATOR.split(text)[0])

    def agreement(self, heading: list[str]) -> float:
        """From 0 to 1: how much of its wording a heading shares."""
        if "".join(heading) == self.lead:
            return 0.95
        said = set(heading)
        return 2 * len(said & self.words) / (len(said) + len(self.words))


def _best(headings: list[tuple[Element, str]], claims: list[_Claim]) -> tuple[float, Element | None, str]:
    best: tuple[float, Element | None, str] = (-1.0, None, "")
    for heading, text in headings:
        said = words(text)
        agreement = max((claim.agreement(said) for claim in claims), default=0.0)
        if said and agreement > best[0]:
            best = agreement, heading, text
            if agreement >= 0.95:
                break
    return best


def _lead(text: str) -> str:
    """Drops what follows a bar: sections, slogans and keywords."""
    first = re.split(r" ?[|｜] ?| :: ", text)[0]
    return first if len(words(first)) >= 3 else text


class _Site:
    """Recognises the site's name from its declared name and its host."""

    def __init__(self, name: str, url: str) -> None:
        try:
            labels = (urlsplit(url).hostname or "").removeprefix("www.").split(".")
        except ValueError:
            labels = []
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
