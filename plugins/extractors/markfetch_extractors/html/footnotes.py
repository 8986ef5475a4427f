"""Footnotes as `[^1]` and `[^1]: text`, restored when content selection has dropped their list."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from urllib.parse import unquote

from turbohtml import Element, Text

from markfetch_extractors.html.edits import discard, make, names_of, neighbour, words_of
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


@dataclass
class Footnote:
    label: str
    element: Element
    copy: Element
    """As it was before content selection."""
    name: str


def find(page: Page) -> list[Footnote]:
    """Call before anything is pruned."""
    own = ("", page.url.partition("#")[0], page.url.partition("#")[0].rpartition("/")[2])
    references = {}
    for link in page.body.select('a[href*="#"]'):
        address, _, name = (link.attr("href") or "").partition("#")
        if name and address in own and (label := _LABEL.fullmatch(link.text.strip()[:20])) and _is_reference(link):
            references[link] = (unquote(name), label[1])
    if not references:
        return []
    wanted: dict[str, str] = {}
    targets: dict[str, Element] = {}
    # A note comes after its first reference, which tells references from the links that lead back to them.
    for element in page.body.select('[id], a[name], a[href*="#"]'):
        if (name := element.attr("id") or element.attr("name") or "") in wanted:
            targets.setdefault(name, element)
        elif element in references:
            wanted.setdefault(*references[element])
    notes: list[Footnote] = []
    numbers: dict[str, int] = {}
    labels: set[str] = set()
    starts = set(targets.values())
    for name, target in targets.items():
        if (note := _note_at(target, starts)) is not None:
            label = wanted[name].replace(" ", "-") if wanted[name][0].isalnum() else "note"
            labels.add(label := f"{label}-{len(notes) + 1}" if label in labels else label)
            numbers[name] = len(notes)
            notes.append(Footnote(label, note, note, name))
    for link, (name, _) in references.items():
        if name in numbers:
            link.attrs[_NUMBER] = str(numbers[name])
    for footnote in notes:
        footnote.copy = deepcopy(footnote.element)
    return notes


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
        if note is not None and note.text.strip() == target.text.strip():
            note = note.parent if isinstance(note.parent, Element) else None
        if note is not None and any(each != target and each in starts for each in note.iter_elements()):
            note = _wrap_run(target, starts)
        elif note is not None and not note.text.lstrip("[( \n\t\xa0").startswith(target.text.strip("[( \n\t\xa0")):
            return None
    if note is None or note.tag == "body" or not 1 < len(note.text.strip()) < _LONGEST_NOTE:
        return None
    return None if note.matches("h1, h2, h3, h4, h5, h6") or note.find(["h1", "h2", "h3"]) else note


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
    for sidenote in root.select("span.sidenote, span.marginnote"):
        sidenote.insert(0, Text(" ("))
        sidenote.append(Text(")"))
    if not notes:
        return
    by_number = {str(number): note for number, note in enumerate(notes)}
    used: dict[int, Footnote] = {}
    pending = [root]
    while pending:
        for link in pending.pop().select(f"a[{_NUMBER}]"):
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
    while isinstance(parent := outer.parent, Element) and parent.tag in ("sup", "span") and len(parent.children) < 6:
        if parent.text.strip("[]() \n") != link.text.strip("[]() \n"):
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
    first = next((node for node in body.descendants if isinstance(node, Text) and node.data.strip()), None)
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
