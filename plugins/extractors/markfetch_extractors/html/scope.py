"""Narrows a page to the matches of a CSS selector."""

from turbohtml import Element

from markfetch import InvalidRequestError
from markfetch_extractors.html.edits import outermost
from markfetch_extractors.html.page import Page

_PARTS = ("tr", "thead", "tbody", "tfoot", "li")


def keep_matches(page: Page, selector: str) -> None:
    try:
        matches = outermost(page.tree.select(selector))
    except (ValueError, RecursionError) as error:
        raise InvalidRequestError(
            f"The selector {selector[:200]!r} is not valid CSS ({str(error)[:200]}).",
            "Use one such as `main` or `#prices`.",
        ) from None
    if not matches:
        raise InvalidRequestError(
            f"The selector {selector[:200]!r} matches nothing visible on this page.",
            "Leave it out, or look at the page's HTML. If a script adds the element, ask for the page to be rendered.",
        )
    if any(match.tag in ("html", "body") for match in matches):
        return
    # Rows of one table and items of one list stay together.
    origins = [match.closest("table, ul, ol") if match.tag in _PARTS else None for match in matches]
    page.body.clear()
    holder, last_origin = page.body, None
    for match, origin in zip(matches, origins, strict=True):
        if origin is None or origin != last_origin:
            tag = "pre" if match.matches("pre > code") else origin.tag if origin is not None else "div"
            page.body.append(holder := Element(tag))
        if match.tag in ("td", "th", "caption", "title", "head"):
            match.tag = "div"
        holder.append(match)
        last_origin = origin
