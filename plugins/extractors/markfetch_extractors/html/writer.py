"""From what is left of a page to Markdown."""

import re
from collections.abc import Iterable, Sequence
from typing import cast

from turbohtml import Comment, Element, Markdown, Text
from turbohtml.clean import strip_comments_node

from markfetch import Document
from markfetch_extractors.html import (
    anchors,
    blocks,
    emphasis,
    escapes,
    footnotes,
    formulas,
    hyperlinks,
    images,
    inline,
    tables,
    terms,
)
from markfetch_extractors.html.page import Page
from markfetch_extractors.invisible import INVISIBLE, strip_invisible, unusual_characters

_SPACES = "\r\x0c\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_ODD_SPACE = re.compile(f"[{_SPACES}]")
_ODD_CHARACTER = re.compile(f"[{_SPACES}{INVISIBLE}]")


def _write_formula(formula: Element, _content: str) -> str:
    return f"{escapes.VERBATIM_START}{formulas.write(formula)}{escapes.VERBATIM_END}"


_OPTIONS = Markdown(
    inline=Markdown.Inline(sup=emphasis.SCRIPTS["sup"], sub=emphasis.SCRIPTS["sub"]),
    converters={
        "math": _write_formula,
        inline.TASK_BOX: lambda box, _: f"[{'x' if 'x' in box.text else ' '}]",
        footnotes.REFERENCE: lambda reference, _: f"[^{reference.text}]{escapes.REFERENCE_END}",
        footnotes.DEFINITION: footnotes.write_definition,
    },
)


def write(page: Page, notes: Sequence[footnotes.Footnote] = ()) -> Document:
    """Write `page.body`, which is used up. The document has no metadata."""
    root = page.body
    footnotes.place(root, notes)
    clean(page)
    formulas.mark_tex_in_text(root, root.text)
    inline.keep_typed_line_breaks(root)
    terms.promote(root)
    blocks.normalise(root)
    tables.normalise(root)
    inline.normalise(root)
    groups = anchors.mark(root)
    markdown, places = anchors.resolve(escapes.relax(emphasis.restore(root.to_markdown(_OPTIONS))), groups)
    return Document(markdown, anchors=places, hidden_removed=page.hidden_removed)


def clean(page: Page) -> None:
    """Take out what only costs tokens, and make links absolute. Any writer can follow."""
    page.hidden_removed += _remove_comments(page.body)
    page.hidden_removed += inline.remove_controls(page.body)
    images.normalise(page.body)
    page.hidden_removed += _clean_characters(page.body)
    hyperlinks.normalise(page.body, page)


def _remove_comments(root: Element) -> int:
    """Counts those that read as sentences, and not a template's markers or markup that is switched off."""
    comments = cast(
        "list[Comment]", root.xpath(".//comment()[contains(normalize-space(), ' ')][not(contains(., '<'))]")
    )
    removed = sum(len(comment.data.strip()) for comment in comments if len(comment.data.split()) > 4)
    strip_comments_node(root)
    return removed


def _clean_characters(root: Element) -> int:
    """Done before writing, since a character that is removed later could leave a `#` at the start of a line."""
    odd = set(_ODD_CHARACTER.findall(unusual_characters(root.text)))
    if not odd:
        return 0
    nodes: Iterable[object] = root.descendants
    if odd == {"\xa0"}:
        holders = cast("list[Element]", root.xpath(".//text()[contains(., '\xa0')]/.."))
        nodes = (node for holder in holders for node in holder.children)
    removed = 0
    for node in nodes:
        if isinstance(node, Text) and _ODD_CHARACTER.search(data := node.data):
            if not (node.parent and node.parent.closest("pre")):
                data = _ODD_SPACE.sub(" ", data)
            node.data, count = strip_invisible(data)
            removed += count
    return removed
