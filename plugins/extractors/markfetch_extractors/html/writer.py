"""From what is left of a page to Markdown."""

from collections.abc import Sequence

from turbohtml import Element, Markdown, Text
from turbohtml.clean import strip_comments_node

from markfetch import Document
from markfetch_extractors.html import anchors, blocks, escapes, footnotes, formulas, hyperlinks, images, inline, tables
from markfetch_extractors.html.page import Page
from markfetch_extractors.invisible import may_hold_invisible, strip_invisible


def _write_formula(formula: Element, _content: str) -> str:
    return f"{escapes.VERBATIM_START}{formulas.write(formula)}{escapes.VERBATIM_END}"


_OPTIONS = Markdown(
    converters={
        "math": _write_formula,
        "sup": lambda _, content: f"<sup>{content}</sup>",
        "sub": lambda _, content: f"<sub>{content}</sub>",
        footnotes.REFERENCE: lambda reference, _: f"[^{reference.text}]{escapes.REFERENCE_END}",
        footnotes.DEFINITION: footnotes.write_definition,
    }
)


def write(page: Page, notes: Sequence[footnotes.Footnote] = ()) -> Document:
    """Write `page.body`, which is used up. The document has no metadata."""
    root = page.body
    footnotes.place(root, notes)
    clean(page)
    formulas.mark_tex_in_text(root, root.text)
    blocks.normalise(root)
    tables.normalise(root)
    inline.normalise(root)
    groups = anchors.mark(root)
    markdown, places = anchors.resolve(escapes.relax(root.to_markdown(_OPTIONS)), groups)
    return Document(markdown, anchors=places, hidden_removed=page.hidden_removed)


def clean(page: Page) -> None:
    """Take out what only costs tokens, and make links absolute. Any writer can follow."""
    strip_comments_node(page.body)
    inline.remove_controls(page.body)
    images.normalise(page.body)
    page.hidden_removed += _clean_characters(page.body)
    hyperlinks.normalise(page.body, page)


def _clean_characters(root: Element) -> int:
    """Done before writing, since a character that is removed later could leave a `#` at the start of a line."""
    removed = 0
    for image in root.select("img"):
        image.attrs["alt"], count = strip_invisible(image.attr("alt") or "")
        removed += count
    text = root.text
    invisible = may_hold_invisible(text)
    if not invisible and "\xa0" not in text:
        return removed
    for node in root.descendants:
        if isinstance(node, Text):
            data = node.data
            if "\xa0" in data:
                node.data = data = data.replace("\xa0", " ")
            if invisible and may_hold_invisible(data):
                node.data, count = strip_invisible(data)
                removed += count
    return removed
