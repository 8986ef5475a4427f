"""A document's Markdown with what has been worked out about it, kept so that later views are instant."""

from __future__ import annotations

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from cachetools import LRUCache

from markfetch.reading.passages import Passage, passages_of
from markfetch.reading.structure import Structure

if TYPE_CHECKING:
    from markfetch.reading.grams import Index

# An index takes about eight bytes a character.
KEPT_CHARS = 4_000_000
HEADINGS_INDEXED = 2


class Text(Structure):
    _index: Index | None = None

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self)

    @property
    def index(self) -> Index:
        # Not a cached_property: before Python 3.12 that would hold one lock for every text.
        if self._index is None:
            from markfetch.reading.grams import Index

            self._index = Index([self._searchable(passage) for passage in self.passages])
        return self._index

    def _searchable(self, passage: Passage) -> str:
        headings = passage.heading.path[-HEADINGS_INDEXED:] if passage.heading else []
        return "\n".join([*(heading.source[:200] for heading in headings), passage.part.of(self.text)])


class Shelf:
    """The texts that were read last."""

    def __init__(self) -> None:
        self._texts: LRUCache[str, Text] = LRUCache(KEPT_CHARS, lambda text: min(KEPT_CHARS, len(text.text) + 2000))
        self._lock = threading.Lock()

    def text_of(self, markdown: str) -> Text:
        with self._lock:
            text = self._texts.get(markdown)
        if text is None:
            text = Text(markdown)
            with self._lock:
                self._texts[markdown] = text
        return text
