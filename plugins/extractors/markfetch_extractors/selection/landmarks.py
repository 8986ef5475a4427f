"""Menus and footers that the page itself names as such."""

from turbohtml import Element

_LANDMARKS = 'nav, header, footer, [role="navigation"], [role="banner"], [role="contentinfo"], [role="menu"]'
_SIGNS_OF_CONTENT = ("h1", "main", "article", "pre", "table", "time")
_FEWEST_LINKS = 8
_MOST_WORDS_A_LINK = 9
_WHOLE_PAGE = 0.95


def remove_menus(body: Element) -> None:
    """Landmarks that hold little but links need no model, and are a third of a typical page's blocks."""
    found: list[Element] = []
    inside: set[Element] = set()
    for landmark in body.select(_LANDMARKS):
        if landmark in inside:
            continue
        links = len(landmark.find_all("a"))
        if links < _FEWEST_LINKS or any(landmark.iter_elements(_SIGNS_OF_CONTENT)) or landmark.closest("main, article"):
            continue
        if len(landmark.text.split()) <= _MOST_WORDS_A_LINK * links:
            found.append(landmark)
            inside.update(landmark.select(_LANDMARKS))
    # On a site map, the menus are the content.
    if found and sum(len(menu.text) for menu in found) < _WHOLE_PAGE * len(body.text):
        for menu in found:
            menu.extract()
