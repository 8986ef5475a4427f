"""Reads an inline style for the ways in which it can hide an element."""

import re
from enum import Enum, auto


class Hiding(Enum):
    CLOSED = auto()
    """Takes no room, as a panel before it is opened."""
    FADED = auto()
    """Keeps its place, as an element before it is animated."""
    DISPLACED = auto()
    """Far off the screen."""
    UNREADABLE = auto()
    """Text with no size or no contrast. Children inherit this, and may undo it."""


_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_LENGTH = re.compile(r"(-?(?:\d++\.?\d*+|\.\d++))([a-z%]*+)")
_PIXELS = {"em": 16, "rem": 16, "pt": 1.33, "vw": 10, "vh": 10, "in": 96, "cm": 38}
_EMPTY_CLIP = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)|circle\(0(?:px|%)?[ )]")
_VANISHES = re.compile(r"(?:scale[xy]?|opacity)\(0(?:\.0+)?%?[,)]")
_MOVED_AWAY = re.compile(r"translate[xy]?\(-\d{4,}px")
_CLEAR = re.compile(r"transparent|rgba\(.*,\s*0(?:\.0+)?\)|#[0-9a-f]{6}00")
_COLOURS = {"white": "#ffffff", "#fff": "#ffffff", "rgb(255,255,255)": "#ffffff", "black": "#000000", "#000": "#000000"}
_OFF_SCREEN = 999

Rules = dict[str, str]


def hiding(style: str) -> Hiding | None:
    style = style.lower()
    rules = {}
    for declaration in (_COMMENT.sub("", style) if "/*" in style else style).split(";"):
        name, _, value = declaration.partition(":")
        rules[name.strip()] = value.partition("!")[0].strip()
    if rules.get("display") == "none" or rules.get("content-visibility") == "hidden":
        return Hiding.CLOSED
    if _is_faded(rules):
        return Hiding.FADED
    if _has_no_room(rules):
        return Hiding.CLOSED
    if _is_displaced(rules):
        return Hiding.DISPLACED
    return Hiding.UNREADABLE if _is_unreadable(rules) else None


def _size(rules: Rules, name: str, default: float) -> float:
    length = _LENGTH.fullmatch(rules[name]) if name in rules else None
    return float(length[1]) * _PIXELS.get(length[2], 1) if length else default


def _is_faded(rules: Rules) -> bool:
    if rules.get("visibility") in ("hidden", "collapse") or ("opacity" in rules and _size(rules, "opacity", 1) < 0.05):
        return True
    return ("transform" in rules or "filter" in rules) and bool(
        _VANISHES.search(f"{rules.get('transform')}{rules.get('filter')}")
    )


def _has_no_room(rules: Rules) -> bool:
    if (clip := rules.get("clip") or rules.get("clip-path")) and _EMPTY_CLIP.match(clip):
        return True
    if (rules.get("overflow") or rules.get("overflow-y") or rules.get("overflow-x")) not in ("hidden", "clip"):
        return "width" in rules and _size(rules, "width", 1) == _size(rules, "height", 1) == 0
    # A box with no height of its own, but with padding, keeps a video's proportions.
    if any(_size(rules, name, 0) for name in ("padding", "padding-top", "padding-bottom")):
        return False
    return any(_size(rules, name, 2) <= 1 for name in ("height", "max-height", "width", "max-width"))


def _is_displaced(rules: Rules) -> bool:
    placed = rules.get("position") in ("absolute", "fixed", "relative")
    for name in ("text-indent", "margin-left", "margin-top", *(("left", "top", "right") if placed else ())):
        if name in rules and not -_OFF_SCREEN < _size(rules, name, 0) < 9 * _OFF_SCREEN:
            return True
    # A carousel's track is moved too, but is not taken out of the flow.
    return rules.get("position") in ("absolute", "fixed") and bool(_MOVED_AWAY.search(rules.get("transform", "")))


def _is_unreadable(rules: Rules) -> bool:
    if "font-size" in rules and _size(rules, "font-size", 16) <= 2:
        return True
    colour = rules.get("color", "").replace(" ", "")
    # Text that is cut out of a gradient has no colour of its own.
    if colour in ("", "inherit", "initial", "unset", "revert") or any("background-clip" in name for name in rules):
        return False
    background = (rules.get("background-color") or rules.get("background", "")).replace(" ", "")
    return bool(_CLEAR.fullmatch(colour)) or _COLOURS.get(colour, colour) == _COLOURS.get(background, background)
