"""Footnotes as `[^1]` and `[^1]: text`, restored when content selection has dropped their list."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote

from turbohtml import Element, Text

from markfetch_extractors.html.edits import (
    HEADINGS,
    discard,
    first_text,
    has_text,
    is_all_of,
    make,
    names_of,
    neighbour,
    words_of,
)
from markfetch_extractors.html.page import Page

# No page can hold these: a tag name in HTML starts with a letter.
REFERENCE = "_reference"
DEFINITION = "_definition"

_NUMBER = "data-markfetch-note"
_LABEL = re.compile(r"[\[(]?\s*((?:[a-z]{1,4} ?)?\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡§]{1,3})\s*[\])]?", re.IGNORECASE)
_NAMED_AS_NOTE = re.compile(r"foot|note|(?<![a-z])(?:fn|ftn|edn|cite|bib)")
_BACK_LINK = re.compile(r"[↩↑⤴^⏎↵\ufe0e\ufe0f\s\d]*|[a-z]|back|return|jump up.*", re.IGNORECASE)
_NOTE_BLOCKS = "li, p, div, aside, dd, td, section, blockquote"
_LONGEST_NOTE = 8000
_NOTES_TITLE = re.compile(r"(?:foot|end)-?notes?:?|^(?:notes|references|sources):?$")
_BASE_OF_POWER = re.compile(r"(?:(?<![^\W\d])[^\W\d]{1,2}|\d)$")

_Found = tuple[str, str, Element, list[Element]]
"""A note's label, id and element, and the references to it."""


@dataclass
class Footnote:
    label: str
    element: Element
    copy: Element
    """As it was before content selection."""
    name: str


def find(page: Page) -> list[Footnote]:
    """Call before anything is pruned."""
    notes: list[Footnote] = []
    labels: set[str] = set()
    for label, name, note, references in _linked(page) or _numbered(page.body):
        label = label.replace(" ", "-") if label[0].isalnum() else "note"
        labels.add(label := f"{label}-{len(notes) + 1}" if label in labels else label)
        for reference in references:
            reference.attrs[_NUMBER] = str(len(notes))
        notes.append(Footnote(label, note, note, name))
    for footnote in notes:
        footnote.copy = deepcopy(footnote.element)
    return notes


def _linked(page: Page) -> list[_Found]:
    candidates = {}
    for link in page.body.select('a[href*="#"]'):
        if len(text := link.text.strip()) < 20 and (label := _LABEL.fullmatch(text)) and _is_reference(link):
            candidates[link] = label[1]
    if not candidates:
        return []
    references: dict[str, list[Element]] = {}
    targets: dict[str, Element] = {}
    # A note comes after its first reference, which tells references from the links that lead back to them.
    for element in page.body.select('[id], a[name], a[href*="#"]'):
        name = element.attr("id") or element.attr("name") or ""
        if name in references:
            targets.setdefault(name, element)
        elif element in candidates:
            references.setdefault(unquote((element.attr("href") or "").partition("#")[2]), []).append(element)
    here = page.url.partition("#")[0]
    starts = set(targets.values())
    found = []
    for name, target in targets.items():
        if name and (note := _note_at(target, starts)) is not None:
            # A saved page may know itself by another address: the one in the link back.
            own = {"", here, here.rpartition("/")[2], *map(_page_of, note.select('a[href*="#"]'))}
            if links := [link for link in references[name] if _page_of(link) in own]:
                found.append((candidates[links[0]], name, note, links))
    return found


def _page_of(link: Element) -> str:
    return (link.attr("href") or "").partition("#")[0]


def _numbered(body: Element) -> list[_Found]:
    """Notes without links: superscripts that count from 1, and as many paragraphs or listed notes."""
    numbers = [each for each in body.select("sup") if each.text.strip("[]() ").isdecimal()]
    if not numbers:
        return []
    leading = {each: block for each in numbers if (block := each.closest("p, li")) and _begins_with(block, each)}
    notes = list(leading.values())
    if [each.text.strip("[]() ") for each in leading] != [str(count + 1) for count in range(len(notes))] or not notes:
        lists = (each for each in body.select("ol") if _is_list_of_notes(each))
        notes = [item for each in islice(lists, 1) for item in each.select(":scope > li")]
    references: list[Element] = []
    for each in numbers:
        before = each.previous_sibling
        is_exponent = isinstance(before, Text) and _BASE_OF_POWER.search(before.data[-4:])
        if each not in leading and not is_exponent and each.text.strip("[]() ") == str(len(references) + 1):
            references.append(each)
    if len(references) != len(notes):
        return []
    pairs = enumerate(zip(notes, references, strict=True), 1)
    return [(str(count), note.attr("id") or "", note, [reference]) for count, (note, reference) in pairs]


def _begins_with(block: Element, number: Element) -> bool:
    first = first_text(block)
    return first is not None and number in islice(first.ancestors, 3)


def _is_list_of_notes(items: Element) -> bool:
    above = neighbour(items.previous_siblings)
    names = [names_of(each) for each in (items, items.parent) if isinstance(each, Element)]
    return bool(_NOTES_TITLE.search(" ".join(names)) or (above and _NOTES_TITLE.fullmatch(words_of(above).lower())))


def _is_reference(link: Element) -> bool:
    if link.closest("pre, code, math") is not None:
        return False
    if link.closest("sup") is not None or link.find("sup") is not None or link.text.strip().startswith("["):
        return True
    return bool(_NAMED_AS_NOTE.search(f"{names_of(link)} {link.attr('href')} {link.attr('role')}".lower()))


def _note_at(target: Element, starts: set[Element]) -> Element | None:
    note: Element | None = target
    if not target.matches(_NOTE_BLOCKS) and len(target.text.strip()) < 12:
        note = target.closest(_NOTE_BLOCKS)
        if note is not None and is_all_of(note, target):
            note = note.parent if isinstance(note.parent, Element) else None
        if note is not None and any(each != target and each in starts for each in note.iter_elements()):
            note = _wrap_run(target, starts)
        elif note is not None and not _opens(note, target):
            return None
    if note is None or note.tag == "body" or not 1 < len(note.text.strip()) < _LONGEST_NOTE:
        return None
    return None if note.matches(HEADINGS) or note.find(["h1", "h2", "h3"]) else note


def _opens(block: Element, target: Element) -> bool:
    """Whether no more than a bracket comes before the target."""
    for node in block.descendants:
        if node == target or (isinstance(node, Text) and node.data.strip("[( \n\t\xa0")):
            return node == target
    return False


def _wrap_run(target: Element, starts: set[Element]) -> Element | None:
    """Several notes in one paragraph: each runs from its anchor to the next."""
    first = target.parent if isinstance(target.parent, Element) and target.parent.tag == "sup" else target
    last = None
    for node in first.next_siblings:
        if isinstance(node, Element) and any(each in starts for each in node.iter_elements(include_self=True)):
            break
        last = node
    return first.wrap_siblings(Element("div"), until=last) if last is not None else None


def place(root: Element, notes: Sequence[Footnote]) -> None:
    for sidenote in root.select("span.sidenote, span.marginnote, span.ltx_note_outer"):
        sidenote.remove(".ltx_note_mark, .ltx_note_type, .ltx_tag")
        if has_text(sidenote):
            sidenote.insert(0, Text(" ("))
            sidenote.append(Text(")"))
    if not notes:
        return
    by_number = {str(number): note for number, note in enumerate(notes)}
    used: dict[int, Footnote] = {}
    pending = [root]
    while pending:
        for link in pending.pop().select(f"[{_NUMBER}]"):
            if (note := by_number.get(number := link.attr(_NUMBER) or "")) is not None:
                _write_reference(link, note.label)
                if int(number) not in used:
                    used[int(number)] = note
                    pending.append(note.copy)
    present = set(root.iter_elements())
    for _, note in sorted(used.items()):
        definition = _definition(note)
        holder = note.element.closest("ol, ul, table") if note.element.tag in ("li", "td") else note.element
        if note.element not in present or holder is None or not note.element.matches(_NOTE_BLOCKS):
            root.append(definition)
        else:
            holder.insert_before(definition)
        note.element.extract()


def _write_reference(link: Element, label: str) -> None:
    outer = link
    while isinstance(parent := outer.parent, Element) and parent.tag in ("sup", "span", "a"):
        if "".join(islice(parent.stripped_strings, 8)).strip("[]()") != "".join(link.stripped_strings).strip("[]()"):
            break
        outer = parent
    outer.insert_after(make(REFERENCE, label))
    discard(outer)


def _definition(note: Footnote) -> Element:
    body = note.copy
    body.tag = "div"
    for link in body.select('a[href*="#"], a[name], [class*="backlink"], [class*="backref"]'):
        text = words_of(link)
        leads_back = (link.attr("href") or "#").startswith("#") or "↩" in text
        if "back" in names_of(link) or (leads_back and _BACK_LINK.fullmatch(text.strip("[]()."))):
            discard(link)
    first = first_text(body)
    if first is not None:
        # The note's own number, or what is left of it.
        own_number = rf"\s*(?:[\[(]?{re.escape(note.label)}(?:[\]).:]+(?!\d)|\s*$)|\[?\]|[.:)^](?=\s|$))"
        if found := re.match(own_number, first.data):
            first.data = first.data[found.end() :]
    while isinstance(last := neighbour(reversed(body.children)), Element) and last.tag == "br":
        last.extract()
    return Element("div", {"id": note.name}, [Element(DEFINITION, {"label": note.label}, [body])])


def write_definition(definition: Element, content: str) -> str:
    first, *rest = content.strip().split("\n")
    return "\n".join([f"[^{definition.attr('label')}]: {first}", *(f"    {line}" if line else "" for line in rest)])
