"""Text-level markup: emphasis, struck-out text, superscripts, line breaks, and the labels of controls."""

import re
import unicodedata

from turbohtml import Element, Node, Text

from markfetch_extractors.html.edits import (
    BLOCKS,
    HEADINGS,
    discard,
    is_all_of,
    make,
    names_of,
    neighbour,
    outermost,
    words_of,
)
from markfetch_extractors.html.footnotes import REFERENCE
from markfetch_extractors.html.panels import CHOICES

TASK_BOX = "_task"

_FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .screen-reader-text, .a-offscreen"
_LONGEST_SPOKEN_LABEL = 200
_CONTROLS = (
    'button, input, select, progress, meter, rt, [role="button"], [class*="material-"], .mw-editsection, '
    f"{_FOR_SCREEN_READERS}"
)
_COPY_WORDS = "code|block|to|clipboard|link|page|as|markdown|copy"
_COPY = re.compile(
    rf"(?:copy|copied|复制|kopieren|copier|copiar|コピー)(?: (?:{_COPY_WORDS})|代码)*\W*(?:copied\W*)?",
    re.I,
)
_ICON_FONT = re.compile(r"material-(?:icons|symbols)")
_MAY_BE_STRUCK = '[style*="line-through"], [class*="through"], [class*="strike"], [class*="price" i], [data-a-strike]'
_STRUCK = re.compile(
    r"(?:(?<![:\w-])|decoration(?:-line)?:)line-through|strike-?(?:through|d|out)?(?![a-z])|decoration-line-through"
    r"|(?<![a-z])(?:old|was)[-_]+price|price[-_]+(?:old|was)(?![a-z])"
)
_KEEPS_LINES = re.compile(r"white-space:\s*(?:pre|break-spaces)", re.IGNORECASE)
_KINDS = {"b": "strong", "i": "em", "s": "del", "strike": "del", "tt": "code", "kbd": "code", "samp": "code"}
_READS_ON_THE_LINE = re.compile(r"st|nd|rd|th|e|er|re|ème|[®™©℠*†‡°+,\s]*|TM|\[.*\]|[$€£¥]|[.,]\d\d")
_SIDE_BY_SIDE = "span, a, button, label, time, small, del, ins, bdi, data, strong, em"


def remove_controls(root: Element) -> int:
    """Returns the number of characters removed that were off the screen."""
    hidden = 0
    for element in root.select(_CONTROLS):
        text = words_of(element)
        if element.tag == "rt":
            element.text = f"({text})" if text else ""
        elif element.tag == "select":
            element.replace_with(Text(f" {element.attr(CHOICES) or ''} "))
        elif element.tag == "input":
            if _is_task_box(element):
                element.insert_after(make(TASK_BOX, " " if element.attr("checked") is None else "x"), Text(" "))
            discard(element)
        elif element.matches(_FOR_SCREEN_READERS):
            if len(text) > _LONGEST_SPOKEN_LABEL and element.select_one("h1, table") is None:
                hidden += len(text)
                element.clear()
            else:
                _settle_spoken_text(element, text)
        elif _ICON_FONT.search(element.attr("class") or ""):
            if " " not in text and element.closest("td") is None:
                discard(element)
        elif element.has_class("mw-editsection") or _COPY.fullmatch(text):
            discard(element)
    for pre in root.select("pre"):
        _remove_code_header(pre)
    return hidden


def _is_task_box(control: Element) -> bool:
    if not control.matches('li > [type="checkbox"]:not([id], [name]), li > p:first-child > [type="checkbox"]'):
        return False
    return neighbour(control.previous_siblings) is None


def _settle_spoken_text(element: Element, text: str) -> None:
    """Text for screen readers stays where it may be the only clear form, as with "Sale price" or "$19.99"."""
    holder = element.closest(f"a, button, {HEADINGS}")
    has_figure = any(char.isdigit() for char in text)
    if (
        holder is not None
        and holder != element
        and not has_figure
        and (holder.tag == "button" or not is_all_of(holder, element))
    ):
        discard(element)
        return
    for twin in (neighbour(element.next_siblings), neighbour(element.previous_siblings)):
        if isinstance(twin, Element) and twin.attr("aria-hidden") == "true" and text:
            shown, spoken = ("".join(filter(str.isalnum, each)) for each in (twin.text, text))
            if shown and shown in spoken:
                discard(twin)
    element.insert(0, Text(" "))
    element.append(Text(" "))


def _remove_code_header(pre: Element) -> None:
    """The bar above a code block repeats its language and offers to copy it."""
    # The writer would otherwise take a language such as `none` from here.
    pre.attrs.pop("class", None)
    code = pre.find("code")
    language = (code.attr("class") or "").removeprefix("language-") if code is not None else ""
    node: Node = pre
    for _ in range(3):
        beside = [each for each in (neighbour(node.previous_siblings), neighbour(node.next_siblings)) if each]
        for bar in beside:
            if isinstance(bar, Element) and bar.tag in ("div", "span", "a") and 0 < len(text := words_of(bar)) < 40:
                rest = text.lower().removeprefix(language).strip()
                if (not rest or _COPY.fullmatch(rest)) and bar.find("pre") is None:
                    discard(bar)
        if beside or node.parent is None:
            return
        node = node.parent


def normalise(root: Element) -> None:
    for element in root.select(_MAY_BE_STRUCK):
        struck = (
            _STRUCK.search(f"{names_of(element)} {element.attr('style') or ''}")
            or element.attr("data-a-strike") == "true"
        )
        if struck and len(element.text.strip()) < 200 and element.select_one("s, del, strike, li, td, pre") is None:
            element.wrap_children(Element("del"))
    for element in root.select("sup, sub"):
        plain = element.tag == "sup" and _READS_ON_THE_LINE.fullmatch(words_of(element))
        if plain or not element.text.strip() or element.select_one(f"{BLOCKS}, br") or element.find(REFERENCE):
            element.tag = "span"
        elif element.parent is not None and element.parent.closest(element.tag) is not None:
            element.insert(0, Text("^(" if element.tag == "sup" else "_("))
            element.append(Text(")"))
            element.tag = "span"
    _break_paragraphs(root)
    _separate(root)
    _tidy_emphasis(root)


def keep_typed_line_breaks(root: Element) -> None:
    """Prose whose style keeps its line breaks. The style goes, or the writer would take the text for code."""
    styled = root.select('[style*="white-space" i]')
    for element in outermost(each for each in styled if _KEEPS_LINES.search(each.attr("style") or "")):
        if element.closest("pre, math") is not None or "\n" not in element.text.strip():
            continue
        for node in list(element.descendants):
            if (
                isinstance(node, Text)
                and "\n" in node.data.strip()
                and not (node.parent and node.parent.closest("pre"))
            ):
                first, *rest = node.data.split("\n")
                node.replace_with(Text(first), *(each for line in rest for each in (Element("br"), Text(line))))
    for element in styled:
        element.attrs["style"] = (
            "text-decoration: line-through" if "line-through" in (element.attr("style") or "") else ""
        )


def _break_paragraphs(root: Element) -> None:
    for line_break in root.select("br"):
        parent = line_break.parent
        if not isinstance(parent, Element) or parent.closest(f"td, th, {HEADINGS}") is not None:
            continue
        if parent.closest("a, code") is not None:
            line_break.replace_with(Text(" "))
            continue
        before = neighbour(line_break.previous_siblings)
        if isinstance(before, Element) and before.tag == "br":
            before.extract()
            line_break.tag = "p"
        elif before.matches(BLOCKS) if isinstance(before, Element) else before is None and parent.matches(BLOCKS):
            line_break.extract()


def _separate(root: Element) -> None:
    """Style sheets set elements apart that the markup runs together, such as a price and its label."""
    for element in root.select(f":is({_SIDE_BY_SIDE}) + :is({_SIDE_BY_SIDE})"):
        before = element.previous_sibling
        if not isinstance(before, Element) or not (left := before.text) or not (right := element.text):
            continue
        end, start = left[-1], right[0]
        if end.isspace() or not (start.isalnum() or start in "$€£¥") or len(left) == 1:
            continue
        controls = element.tag == before.tag and element.tag not in ("span", "a", "strong", "em")
        new_word = start.isupper() and (not end.isupper() or right[1:2].islower()) and end not in "([“‘\"'/-_."
        styled = element.attr("class") or before.attr("class")
        new_number = not start.isalpha() and (end.isalpha() or end == ")" or (end.isdigit() and not start.isdigit()))
        after_number = end.isdigit() and start.isalpha() and len(right) > 3
        two_numbers = end.isdigit() and start.isdigit() and element.attr("class") == before.attr("class")
        two_links = element.tag == before.tag == "a" and element.attr("href") != before.attr("href")
        if (
            controls
            or two_links
            or (new_word and end in "?!:")
            or (styled and (new_word or new_number or after_number or two_numbers))
        ) and not element.closest("code"):
            element.insert_before(Text(" "))


def _tidy_emphasis(root: Element) -> None:
    """Markdown cannot write emphasis that is doubled or touches more of its kind; the writer would use HTML."""
    marked = root.select("b, strong, i, em, s, del, strike, code, tt, kbd, samp")
    if not marked:
        return
    root.strip_tags("span:not([id]), wbr")
    kept = []
    for element in marked:
        kind = element.tag = _KINDS.get(element.tag, element.tag)
        parent = element.parent
        if not isinstance(parent, Element) or parent.tag == "pre":
            continue
        before = element.previous_sibling
        if parent.closest(f"{kind}, code") is not None or (kind != "code" and not _is_emphasis(element)):
            element.tag = "span"
        elif isinstance(before, Element) and before.tag == kind and not element.attr("id"):
            before.extend(element.children)
            element.extract()
        else:
            kept.append(element)
    for element in kept:
        if element.tag != "code":
            _move_punctuation_out(element)
        elif (text := element.text) != text.strip():
            element.insert_before(Text(" " * text[0].isspace()))
            element.insert_after(Text(" " * text[-1].isspace()))
            element.text = text.strip()


def _is_emphasis(element: Element) -> bool:
    if element.tag == "strong" and re.search(r"font-weight:\s*(?:normal|400)", element.attr("style") or ""):
        return False
    return element.tag == "del" or any(char.isalnum() for char in element.text)


def _move_punctuation_out(element: Element) -> None:
    """`**Note:**text` is not bold in Markdown, and `**Note**:text` is."""
    if not element.children:
        return
    last, after = element.children[-1], element.next_sibling
    if isinstance(last, Text) and isinstance(after, Text) and after.data[:1].isalnum():
        cut = len(last.data) - _punctuation_run(last.data[::-1])
        last.data, after.data = last.data[:cut], last.data[cut:] + after.data
    first, before = element.children[0], element.previous_sibling
    if isinstance(first, Text) and isinstance(before, Text) and before.data[-1:].isalnum():
        cut = _punctuation_run(first.data)
        before.data, first.data = before.data + first.data[:cut], first.data[cut:]


def _punctuation_run(text: str) -> int:
    return next((count for count, char in enumerate(text) if unicodedata.category(char)[0] not in "PS"), len(text))
