"""What extraction produces."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

Outcome = Literal["used", "declined", "thin", "failed", "timeout", "refused"]

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_IMAGE = re.compile(r"\[?!\[[^\[\]]*\]\([^()\s]*\)")
# Scripts that put no spaces between words count one word a character.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")
_UNSPACED_LEADS = range(0xE3, 0xEA)
_WIDE_SPACE = re.compile(rb"\xe2\x80[\x80-\x8a\xa8\xa9\xaf]")
_SPACE_OR_NOT = bytes(32 if chr(byte).isspace() and byte < 128 else ord("x") for byte in range(256))
_MARKUP = b"-*>|`#["


def running_text(markdown: str) -> str:
    """Without images and link targets, which are not words on the page."""
    return without_link_targets(_IMAGE.sub("", markdown) if "![" in markdown else markdown)


def without_link_targets(markdown: str) -> str:
    return _LINK_TARGET.sub("", markdown)


def count_words(text: str) -> int:
    """The number of words in plain text or Markdown."""
    # It runs on every page's whole text, so it works on UTF-8 bytes and builds no list of words.
    data, unspaced = text.encode(errors="replace"), 0
    if not text.isascii():
        if any(lead in data for lead in _UNSPACED_LEADS):
            spaced, runs = _UNSPACED.subn(" ", text)
            data, unspaced = spaced.replace("\u3000", " ").encode(errors="replace"), len(text) - len(spaced) + runs
        data = _WIDE_SPACE.sub(b" ", data.replace(b"\xc2\xa0", b" "))
    shape = data.translate(_SPACE_OR_NOT, _MARKUP)
    return unspaced + shape.count(b" x") + shape.startswith(b"x")


@dataclass(frozen=True)
class Attempt:
    """One plugin's turn in a cascade."""

    hook: str
    plugin: str
    outcome: Outcome
    seconds: float
    detail: str = ""


@dataclass(frozen=True)
class Document:
    """A whole page or file as Markdown. Fields that the source does not give are None."""

    markdown: str
    url: str = ""
    title: str | None = None
    author: str | None = None
    published_date: str | None = None
    site_name: str | None = None
    schema_type: str | None = None
    canonical_url: str | None = None
    language: str | None = None
    extraction_method: str = ""
    """The plugin that made it. The host fills this in when the plugin leaves it empty."""
    page_count: int | None = None
    page_word_count: int | None = None
    """Words on the whole page, menus included: beside `word_count`, it tells how much was left out."""
    hidden_removed: int = 0
    """Characters removed because no visitor could see them."""
    rendered: bool = False
    credentialed: bool = False
    """Credentials were sent to get it, so it may be private."""
    provisional: bool = False
    """A second try may get more, so it is neither cached nor kept as a snapshot. `notes` says why."""
    notes: tuple[str, ...] = ()
    """What the reader must know about this result, such as a fall-back or pages without text."""
    extra: Mapping[str, str | int | float | bool] = field(default_factory=dict)
    """More frontmatter fields, such as `price`."""
    anchors: Mapping[str, int] = field(default_factory=dict, repr=False)
    """URL fragments (element ids, `page=3`) and the offset in `markdown` of the line that each is on."""
    attempts: tuple[Attempt, ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def word_count(self) -> int:
        return count_words(running_text(self.markdown))

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed: `dataclasses.replace`, at a tenth of its cost."""
        if unknown := changes.keys() - self.__dataclass_fields__.keys():
            raise TypeError(f"Document has no field {unknown.pop()!r}")
        changed = object.__new__(type(self))
        values = vars(changed)
        values.update(vars(self), **changes)
        for cached in values.keys() - self.__dataclass_fields__.keys():
            if cached != "word_count" or "markdown" in changes:
                del values[cached]
        return changed

    def fields(self) -> dict[str, object]:
        """The frontmatter, in the order shown."""
        own = {
            "title": self.title,
            "url": self.url,
            "author": self.author,
            "published_date": self.published_date,
            "site_name": self.site_name,
            "schema_type": self.schema_type,
            "canonical_url": self.canonical_url,
            "language": self.language,
            "word_count": self.word_count,
            "page_word_count": self.page_word_count,
            "page_count": self.page_count,
            "extraction_method": self.extraction_method,
            "rendered": self.rendered or None,
            "hidden_chars_removed": self.hidden_removed or None,
            "note": " ".join(self.notes),
        }
        return own | {key: value for key, value in self.extra.items() if key not in own}
