"""Removes text that no visitor could see, and keeps text that is only waiting for a click or a script."""

import re
from functools import cached_property
from itertools import islice

from turbohtml import Element

from markfetch_extractors.html.edits import has_text, is_empty, names_of, neighbour, words_of
from markfetch_extractors.html.panels import LABEL, target_of
from markfetch_extractors.html.styles import Hiding, hiding

_CANDIDATES = "[style], [hidden], dialog, .hidden, .hide, .d-none"
_HIDING_CLASSES = frozenset(["hidden", "hide", "d-none"])
_SHOWN_AT_SOME_WIDTH = re.compile(r"[:_-](?:block|flex|grid|inline|table|contents)|\b(?:visible|show)")
_OPENABLE = re.compile(
    r"accord[ie]on|collaps|expand|faq|answer|toggle|spoiler|disclos|drop-?down-text|carousel|swiper|slide"
    r"|(?<![a-z])(?:tabs?|tabbed|tabcontent|pane|panel|more|readmore|showmore|less|truncated?)(?![a-z])"
    r"|full[-_]?(?:text|desc|content|review|bio)|transcript|footnote|sidenote"
)
_HOLDS_PANELS = re.compile(
    r"accord[ie]on|faq|spoiler|toggle|collaps|carousel|swiper|slider|(?<![a-z])tab(?:s|[-_]*cont)"
)
_ASKS_FOR_MORE = re.compile(r"more|expand|mehr|weiterlesen|plus|suite|más|mais|更多|展开|もっと|続き", re.IGNORECASE)
_OVERLAY = re.compile(r"modal|popup|dialog|lightbox|cookie|consent|toast|tooltip")
_ANIMATED = re.compile(
    r"opacity.*transform|transform.*opacity|transition|animat|will-change|fade|reveal|appear|motion|\bwow\b|data-(?:aos|w-id|framer)"
)
_CONTROL = "button, summary, [aria-expanded], [onclick], [role=button], [data-toggle], [data-bs-toggle]"
_DOES_SOMETHING_ELSE = re.compile(
    r"(?:copy|share|print|close|dismiss|like|save|play|search|subscribe|download|sign|log|buy|add to)(?: \w+){0,2}",
    re.I,
)
_PARTS = ("p", "li", "h1", "h2", "h3", "td", "div")
_SHORTEST_PAGE = 100


def remove_hidden(body: Element, *, rendered: bool) -> int:
    """Returns the number of characters removed."""
    exceptions = _Exceptions(body)
    by_style: dict[str, Hiding | None] = {"": None}
    removed = 0
    gone: set[Element] = set()
    for element in body.select(_CANDIDATES):
        if element in gone or is_empty(element):
            continue
        if (style := element.attr("style") or "") not in by_style:
            by_style[style] = hiding(style)
        how = by_style[style] or _hiding_markup(element, rendered)
        # A browser has marked what is invisible with `display: none`, and left what is about to fade in.
        if how is None or (how is Hiding.FADED and (rendered or not has_text(element))):
            continue
        if exceptions.cover(element, how):
            continue
        gone.update(element.iter_elements())
        removed += len(words_of(element))
        if element.tag in ("td", "th"):
            element.clear()
        else:
            element.extract()
    return removed


def _hiding_markup(element: Element, rendered: bool) -> Hiding | None:
    if element.attr("hidden") is not None or (element.tag == "dialog" and element.attr("open") is None):
        return Hiding.CLOSED
    classes = element.attr("class") or ""
    if rendered or _HIDING_CLASSES.isdisjoint(classes.split()) or _SHOWN_AT_SOME_WIDTH.search(classes):
        return None
    # In code, such a class names a token or a line that the page can unfold.
    return None if "display" in (element.attr("style") or "") or element.closest("pre, code") else Hiding.CLOSED


class _Exceptions:
    """The reasons for which hidden text is real content. Facts about the whole page are gathered on first need."""

    def __init__(self, body: Element) -> None:
        self._body = body

    @cached_property
    def _controlled(self) -> set[str]:
        controls = self._body.select('[aria-controls], [data-target], [data-bs-target], a[href^="#"]')
        return {name for control in controls for name in (target_of(control) or "").split()}

    @cached_property
    def _page_size(self) -> int:
        return _size(self._body)

    def cover(self, element: Element, how: Hiding) -> bool:
        if element.attr(LABEL) is not None or element.attr("hidden") == "until-found":
            return True
        if how is Hiding.UNREADABLE:
            return element.select_one("[style], [class], a, img, font") is not None
        if (math := element.find("math")) is not None and words_of(math) == words_of(element):
            return True
        names = names_of(element)
        if how is Hiding.DISPLACED:
            return bool(_OPENABLE.search(names))
        overlay = element.tag == "dialog" or "dialog" in (element.attr("role") or "") or _OVERLAY.search(names)
        if not overlay and ((how is Hiding.FADED and _fades_in(element)) or self._can_be_opened(element, names)):
            return True
        return self._is_the_page(element)

    def _is_the_page(self, element: Element) -> bool:
        """Many pages stay hidden until their scripts have run."""
        if element.tag == "main" or element.find("main") is not None:
            return True
        if not (parts := list(islice(element.iter_elements(_PARTS), 5))):
            return False
        size = _size(element)
        if element.find("h1") is not None:
            return 4 * size > self._page_size or len(self._body.find_all("h1", limit=2)) < 2
        if size < _SHORTEST_PAGE:
            return False
        rest = self._page_size - size
        return rest < 20 or (len(parts) == 5 and size > max(rest, 6 * _SHORTEST_PAGE))

    def _can_be_opened(self, element: Element, names: str) -> bool:
        if (
            element.attr("role") in ("tabpanel", "region")
            or element.attr("aria-labelledby")
            or element.attr("data-state")
        ):
            return True
        if _OPENABLE.search(names) or ((name := element.attr("id")) and name in self._controlled):
            return True
        after = neighbour(element.next_siblings)
        offers_more = isinstance(after, Element) and after.matches(
            f"{_CONTROL}, a:not([href]), a[href^='#'], a[href^=j]"
        )
        if offers_more and after is not None and len(label := words_of(after)) < 30 and _ASKS_FOR_MORE.search(label):
            return True
        if element.tag in ("span", "input", "img"):
            return False
        parent = element.parent
        if isinstance(parent, Element) and parent.tag != "body" and _HOLDS_PANELS.search(names_of(parent)):
            return True
        before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
        if before is None or not 0 < len(label := "".join(islice(before.stripped_strings, 20))) < 300:
            return False
        controls = [before] if before.matches(_CONTROL) else before.select(_CONTROL)
        if any(map(_may_open, controls)) and not any(before.iter_elements(("pre", "form"), include_self=True)):
            return True
        return before.tag != "p" and label.endswith(("?", "？"))


def _may_open(control: Element) -> bool:
    if control.attr("aria-expanded") is not None:
        return True
    label = words_of(control) or control.attr("aria-label") or control.attr("title") or ""
    return control.attr("type") not in ("submit", "reset") and not _DOES_SOMETHING_ELSE.fullmatch(label)


def _size(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


def _fades_in(element: Element) -> bool:
    opening = " ".join(f"{name} {element.attr(name)}" for name in element.attrs).lower()
    return bool(_ANIMATED.search(opening)) or element.find(["h2", "h3", "h4", "img"]) is not None
