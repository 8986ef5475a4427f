"""What site handlers have in common: when to stand aside, and how to fail."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, HttpUrl

from markfetch import FetchError, Request, Response

if TYPE_CHECKING:
    from turbohtml import Document as Tree
    from turbohtml import Element

BaseUrl = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]
"""An address in the settings, to which paths are added."""


class GoneError(FetchError):
    """The site itself says that there is nothing to read, so the generic page would only hide that."""

    ends_cascade = True


def wants_the_page_itself(request: Request) -> bool:
    """The caller asked for menus and all, or for what a browser shows: an API can give neither."""
    return request.extract_main is False or bool(request.force_render)


def wants_main_content(request: Request) -> bool:
    """In `extract`: whether the choice of content is left to the plugins."""
    return request.extract_main is not False and not request.selector


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def is_under(url: str, domain: str) -> bool:
    return f".{host_of(url)}".endswith(f".{domain}")


@contextmanager
def expected_shape(site: str) -> Iterator[None]:
    """Turns a reply that is malformed, or whose form has changed, into one clear failure."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise FetchError(f"{site} sent a reply of an unexpected form ({type(error).__name__}).") from error


def json_of(response: Response) -> Any:
    return response.raise_for_status().json()


def parsed(response: Response) -> Tree:
    import turbohtml

    return turbohtml.parse(response.body, encoding=response.charset, detect_encoding=True, positions=False)


def text_in(root: Tree | Element | None, *selectors: str) -> str:
    """The first text found, trying the selectors in order; with none, the element's own."""
    if root is None:
        return ""
    for selector in selectors:
        for element in root.select(selector):
            if text := text_in(element):
                return text
    # Shops pad their labels with direction marks.
    return "" if selectors else " ".join(root.text.replace("\u200e", "").replace("\u200f", "").split())


def attribute_in(root: Tree | Element, selector: str, name: str) -> str:
    element = root.select_one(selector)
    return (element.attr(name) or "") if element is not None else ""


def number_in(text: str | None) -> int | None:
    found = re.search(r"-?\d+", (text or "").replace(",", ""))
    return int(found[0]) if found else None
