"""Removes text that no visitor could see, and keeps text that is only waiting for a click or a script."""

import re
from functools import cached_property

from turbohtml import Element

from markfetch_extractors.html.edits import names_of, neighbour, words_of
from markfetch_extractors.html.panels import LABEL, target_of

FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .screen-reader-text, .a-offscreen"
_LONGEST_SPOKEN_LABEL = 200
# Substrings are quicker to look for than a list of classes.
_CANDIDATES = '[style], [hidden], dialog, [class*="hid"], [class*="d-none"], [class*="sr-only"], [class*="screen"]'
_HIDING_CLASSES = frozenset(["hidden", "d-none", "hide", "is-hidden"])
_SHOWN_AT_SOME_WIDTH = re.compile(r"[:_-](?:block|flex|grid|inline|table|contents)|\b(?:visible|show)")
_MAY_HIDE = re.compile(r"none|hidden|collapse|transparent|clip|scale|background|:\s*(?:-|0*\.0|[01](?![\d.]))")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_LENGTH = re.compile(r"(-?\d*\.?\d+)([a-z%]*)")
_PIXELS = {"em": 16, "rem": 16, "pt": 1.33, "vw": 10, "vh": 10, "in": 96, "cm": 38, "%": 1}
_EMPTY_CLIP = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)|circle\(0")
_NO_SCALE = re.compile(r"scale[xy]?\(0(?:\.0+)?[,)]")
_CLEAR = re.compile(r"transparent|rgba\(.*,\s*0(?:\.0+)?\)|#[0-9a-f]{6}00")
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
    r"transform|transition|animat|will-change|fade|reveal|appear|motion|\bwow\b|data-(?:aos|w-id|framer)"
)
_CONTROL = "button, summary, [aria-expanded], [onclick], [role=button], [data-toggle], [data-bs-toggle]"
_SHORTEST_PAGE = 200


def remove_hidden(body: Element, *, rendered: bool) -> int:
    """Returns the number of characters removed."""
    exceptions = _Exceptions(body)
    removed = 0
    gone: set[Element] = set()
    for element in body.select(_CANDIDATES):
        if element in gone or not (how := _hiding(element, rendered)):
            continue
        size = len("".join(element.text.split()))
        if not size and (how == "faded" or element.tag == "img" or element.find("img") is None):
            continue
        if exceptions.cover(element, how, size):
            continue
        gone.update(element.select(_CANDIDATES))
        removed += len(words_of(element))
        if element.tag in ("td", "th"):
            element.clear()
        else:
            element.extract()
    return removed


def _hiding(element: Element, rendered: bool) -> str | None:
    """How an element is hidden: `closed` and `faded` are what scripts undo, and `concealed` is for good."""
    style = (element.attr("style") or "").lower()
    if style and _MAY_HIDE.search(style) and (how := _hiding_style(element, style)):
        # A browser has marked what is invisible with `display: none`, and left what is about to fade in.
        return None if rendered and how == "faded" else how
    if element.attr("hidden") is not None or (element.tag == "dialog" and element.attr("open") is None):
        return "closed"
    classes = element.attr("class") or ""
    if rendered or not classes:
        return None
    if element.matches(FOR_SCREEN_READERS):
        return "closed" if len(words_of(element)) > _LONGEST_SPOKEN_LABEL else None
    if not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_AT_SOME_WIDTH.search(classes):
        return None if "display" in style or element.closest("pre, code") else "closed"
    return None


def _hiding_style(element: Element, style: str) -> str | None:
    rules = {}
    for declaration in _COMMENT.sub("", style).split(";"):
        name, _, value = declaration.partition(":")
        rules[name.strip()] = value.partition("!")[0].strip()
    if rules.get("display") == "none" or rules.get("content-visibility") == "hidden":
        return "closed"
    sizes = {name: size for name, value in rules.items() if (size := _pixels(value)) is not None}
    if (
        rules.get("visibility") in ("hidden", "collapse")
        or sizes.get("opacity", 1) < 0.05
        or _NO_SCALE.search(rules.get("transform", ""))
    ):
        return "faded"
    clipped = any(rules.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    # A box with no height of its own but padding keeps a video's proportions.
    padded = any(sizes.get(name) for name in ("padding", "padding-top", "padding-bottom"))
    if (
        clipped
        and not padded
        and any(sizes.get(name, 9) <= 1 for name in ("height", "max-height", "width", "max-width"))
    ):
        return "closed"
    placed = rules.get("position") in ("absolute", "fixed", "relative")
    offsets = ("text-indent", "margin-left", "margin-top", *(("left", "top", "right") if placed else ()))
    if any(sizes.get(name, 0) <= -999 for name in offsets) or (placed and sizes.get("left", 0) >= 5000):
        return "concealed"
    if (
        _EMPTY_CLIP.match(rules.get("clip") or rules.get("clip-path", ""))
        or sizes.get("width") == sizes.get("height") == 0
    ):
        return "closed"
    colour = rules.get("color", "")
    unreadable = sizes.get("font-size", 9) <= 2 or (
        colour not in ("", "inherit", "initial", "unset", "revert")
        and "background-clip" not in style
        and (_CLEAR.fullmatch(colour) or colour == (rules.get("background-color") or rules.get("background")))
    )
    # Font size and colour are inherited, so a child with a style of its own may well be readable.
    return "concealed" if unreadable and element.select_one("[style], [class], a, img, font") is None else None


def _pixels(value: str) -> float | None:
    length = _LENGTH.fullmatch(value)
    return float(length[1]) * _PIXELS.get(length[2], 1) if length else None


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
        return len("".join(self._body.text.split()))

    def cover(self, element: Element, how: str, size: int) -> bool:
        if element.attr(LABEL) is not None or element.attr("hidden") == "until-found":
            return True
        if (math := element.find("math")) is not None and len("".join(math.text.split())) == size:
            return True
        if how == "concealed":
            return bool(_OPENABLE.search(names_of(element)))
        if self._is_the_page(element, size):
            return True
        names = names_of(element)
        if element.tag == "dialog" or element.attr("role") in ("dialog", "alertdialog") or _OVERLAY.search(names):
            return False
        return (how == "faded" and _fades_in(element)) or self._can_be_opened(element, names)

    def _is_the_page(self, element: Element, size: int) -> bool:
        """Many pages stay hidden until their scripts have run."""
        if size < _SHORTEST_PAGE // 10:
            return False
        if element.tag == "main" or element.find(["main", "h1"]) is not None:
            return element.tag == "main" or 4 * size > self._page_size or len(self._body.find_all("h1", limit=2)) < 2
        blocks = len(element.find_all(["p", "li", "h2", "h3", "td", "div"], limit=5))
        if blocks < 1:
            return False
        rest = self._page_size - size
        return (rest < 20 and size > _SHORTEST_PAGE // 2) or (blocks == 5 and size > max(rest, 3 * _SHORTEST_PAGE))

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
        if before is None or len(label := before.text.strip()) > 300 or not label:
            return False
        return (
            before.matches(_CONTROL)
            or before.select_one(_CONTROL) is not None
            or (before.tag != "p" and label.endswith(("?", "？")))
        )


def _fades_in(element: Element) -> bool:
    opening = " ".join(f"{name} {element.attr(name)}" for name in element.attrs).lower()
    return bool(_ANIMATED.search(opening)) or element.find(["h2", "h3", "h4", "img"]) is not None
