"""The short texts around the page's heading, where bylines and dates stand."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from markfetch_extractors.metadata.text import key, line, words
from markfetch_extractors.metadata.title import Title

_LONGEST = 160
_NEAR, _FAR, _BEFORE = 12, 28, 6
_MAX_PARAGRAPHS = 3
_ASIDE = re.compile(
    r"comment|related|recommend|recent|popular|latest|testimonial|review|figcaption|credit|lastpost|last-post"
    r"|(?<![a-z])nav|\bform\b"
)


class Snippet(NamedTuple):
    text: str
    element: Element


class Masthead:
    def __init__(self, title: Title) -> None:
        self._heading = title.heading
        self._title = key(title.text)
        self._marked: dict[tuple[Element, str], bool] = {}
        self._following = _snippets(islice(self._heading.following if self._heading else (), 400))

    @cached_property
    def near(self) -> list[Snippet]:
        """The first texts after the heading."""
        return list(islice(self._following, _NEAR))

    @cached_property
    def after(self) -> list[Snippet]:
        """The texts from the heading to the first few paragraphs."""
        return self.near + list(islice(self._following, _FAR))

    @cached_property
    def before(self) -> list[Snippet]:
        """The last texts before the heading, in reading order."""
        return list(islice(_snippets(islice(self._heading.preceding if self._heading else (), 60)), _BEFORE))[::-1]

    def main(self, body: Element) -> Element:
        """The part of the page that the heading belongs to."""
        return (self._heading and self._heading.closest("main, [role=main]")) or body

    @cached_property
    def _frames(self) -> set[Node]:
        return set(islice(self._heading.ancestors, 30)) if self._heading else set()

    def _own_boxes(self, element: Element, levels: int) -> Iterator[Element]:
        """An element and its nearest ancestors, short of those that frame the heading too."""
        node: Node | None = element
        for _ in range(levels):
            if not isinstance(node, Element) or node.tag in ("body", "main") or node in self._frames:
                return
            yield node
            node = node.parent

    def is_marked(self, element: Element, marks: re.Pattern[str], levels: int) -> bool:
        """Whether the lower-case tag and class names of an element, or of a box around it, match."""
        for box in self._own_boxes(element, levels):
            if (marked := self._marked.get((box, marks.pattern))) is None:
                labels = f"{box.tag} {(box.attr('class') or '')[:200]}".lower()
                marked = self._marked[box, marks.pattern] = box.tag != "article" and bool(marks.search(labels))
            if marked:
                return True
        return False

    def is_aside(self, element: Element) -> bool:
        """Whether an element speaks of something else: a reader's comment, or a teaser for another page."""
        if self.is_marked(element, _ASIDE, 4):
            return True
        for box in self._own_boxes(element, 5):
            if (heading := box.select_one("h1, h2, h3, h4")) is not None:
                text = line(heading.text)
                linked = heading.find("a") is not None or box.tag == "a" or heading.closest("a") is not None
                own = self._title in key(text) or key(text) in self._title or heading == element.parent
                return linked and len(words(text)) > 3 and not own
        return (link := element.closest("a")) is not None and len(line(link.text)) > 80


def _snippets(nodes: Iterator[Node]) -> Iterator[Snippet]:
    paragraphs = 0
    for node in nodes:
        if type(node) is Text and not (data := node.data).isspace() and isinstance(parent := node.parent, Element):
            if len(text := line(data, _LONGEST + 10)) >= _LONGEST:
                text, paragraphs = "¶", paragraphs + 1  # too long to be a byline
                if paragraphs == _MAX_PARAGRAPHS:
                    return
            yield Snippet(text, parent)
