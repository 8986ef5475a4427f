"""What a click opens: every tab's panel is kept under its label, and a product's drop-down lists its choices."""

import re

from turbohtml import Element

from markfetch_extractors.html.edits import words_of

CHOICES = "data-markfetch-choices"
LABEL = "data-markfetch-label"
"""Holds a panel's label until the page is written, so that the two are kept or dropped together."""

_TABS = '[role="tab"], [data-toggle="tab"], [data-bs-toggle="tab"], [data-toggle="pill"], [data-bs-toggle="pill"]'
_PANELS = '[role="tabpanel"]'
_LONGEST_LABEL = 120
_VARIANTS = re.compile(r"size|colou?r|variant|variation|option|attribute|style|model|flavou?r", re.IGNORECASE)
_NOT_VARIANTS = re.compile(r"sort|page|quantity|qty|theme|font", re.IGNORECASE)
_MOST_CHOICES = 40


def fold_choices(select: Element) -> None:
    """Other drop-downs, of countries or months, are a form's furniture."""
    names = " ".join(select.attr(name) or "" for name in ("name", "id", "aria-label"))
    options = select.find_all("option", limit=_MOST_CHOICES + 1)
    if _VARIANTS.search(names) and not _NOT_VARIANTS.search(names) and len(options) <= _MOST_CHOICES:
        select.attrs[CHOICES] = " / ".join(words_of(option) for option in options if option.attr("value") != "")
    select.clear()


def label_tabs(body: Element) -> None:
    found = body.select(f"{_TABS}, {_PANELS}, div[class*='-set']:is(.tabbed-set, .tab-set, .sd-tab-set)")
    if not found:
        return
    by_id = {each.attr("id"): each for each in reversed(body.select("[id]"))}
    tabs = [each for each in found if each.matches(_TABS)]
    panels = [each for each in found if each.attr("role") == "tabpanel"]
    pairs = [(tab, panel) for tab in tabs if (panel := by_id.get(target_of(tab))) is not None]
    pairs += [(tab, panel) for panel in panels if (tab := by_id.get(panel.attr("aria-labelledby") or None)) is not None]
    paired = {each for pair in pairs for each in pair}
    pairs += _by_position([each for each in found if each not in paired])
    for tab, panel in pairs:
        _label(tab, panel)


def target_of(control: Element) -> str | None:
    """The id of the element that a control opens."""
    for name in ("aria-controls", "data-bs-target", "data-target", "href"):
        if value := control.attr(name):
            return value.rpartition("#")[2]
    return None


def _by_position(elements: list[Element]) -> list[tuple[Element, Element]]:
    """Pairs for tabs that name no panel: a run of tabs, then as many panels."""
    pairs: list[tuple[Element, Element]] = []
    tabs: dict[object, list[Element]] = {}
    latest: list[Element] = []
    waiting: dict[object, tuple[list[Element], list[Element]]] = {}
    for element in elements:
        if element.attr("role") == "tabpanel":
            if element.parent not in waiting:
                waiting[element.parent], latest = (latest, []), []
            waiting[element.parent][1].append(element)
        elif element.matches(_TABS):
            latest = tabs.setdefault(element.closest('[role="tablist"], ul') or element.parent, [])
            latest.append(element)
        else:
            # Tabs made of radio buttons, as MkDocs and Sphinx write them.
            labels = element.select(":scope > label, :scope > .tabbed-labels > label")
            blocks = element.select(":scope > .tabbed-content > .tabbed-block") or element.select(
                ":scope > label + div"
            )
            waiting[element] = (labels, blocks)
    for labels, blocks in waiting.values():
        if len(labels) == len(blocks):
            pairs += zip(labels, blocks, strict=True)
    return pairs


def _label(tab: Element, panel: Element) -> None:
    if (
        tab == panel
        or tab in panel.ancestors
        or tab.closest("pre")
        or (panel.parent and panel.parent.closest("pre, code"))
    ):
        return
    if panel.attr(LABEL) is not None:
        return
    label = " ".join(" ".join(tab.strings).split())
    # An accordion's header already stands above its panel, and is often a heading.
    if (
        len(label) > _LONGEST_LABEL
        or tab.find(["h1", "h2", "h3", "h4", "h5", "h6"])
        or tab.closest("h2, h3, h4, h5, h6")
    ):
        label = ""
    panel.attrs[LABEL] = label
    if label and panel.text.strip():
        tab.extract()
