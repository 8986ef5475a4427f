"""The whole page, by markdownify."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from markfetch import Context, Document, Plugin, Request, Response, hookimpl

if TYPE_CHECKING:
    from markfetch_extractors.html.page import Page

PLUGIN = Plugin(priority=40, requires=("markdownify",), install="markdownify")

# markdownify recurses, with a few frames for each level.
_DEEPEST = 150


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if not response.is_html:
        return None
    from markfetch_extractors.html.fallback import extract_with

    return extract_with(_convert, response, request, context)


def _convert(page: Page) -> Document:
    from markdownify import markdownify

    from markfetch_extractors.html import blocks, formulas, tables

    blocks.normalise(page.body)
    tables.normalise(page.body)
    for formula in page.body.select("math"):
        formula.text = formulas.write(formula)
        formula.tag = "code"
    page.body.strip_tags(":scope" + " > *" * _DEEPEST + " *")
    markdown = markdownify(
        page.body.inner_html,
        heading_style="atx",
        bullets="-",
        escape_misc=True,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        code_language_callback=_language,
    )
    return Document(markdown.strip())


def _language(pre: Any) -> str:
    classes = pre.code.get("class", ()) if pre.code else ()
    return "".join(classes).removeprefix("language-")
