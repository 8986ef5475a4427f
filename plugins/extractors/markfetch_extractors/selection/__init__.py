"""Tells a page's main content from its furniture."""

from markfetch_extractors.html.page import Page
from markfetch_extractors.selection import model, safety_net
from markfetch_extractors.selection.choice import choose
from markfetch_extractors.selection.features import describe
from markfetch_extractors.selection.landmarks import remove_menus
from markfetch_extractors.selection.outline import read_outline
from markfetch_extractors.selection.pruning import prune


def keep_main_content(page: Page) -> tuple[str, ...]:
    """Prune `page.body` in place. Returns notes for the reader."""
    notes = []
    remove_menus(page.body)
    if safety_net.is_vast(page.body):
        return (safety_net.VAST,)
    if (outline := read_outline(page.body)) is not None:
        features, wording = describe(page, outline)
        chances, page_type = model.bundled().predict(features)
        keep = choose(outline, wording, features.family, chances[outline.blocks], page_type)
        if (wider := safety_net.widened(outline, wording.words, keep)) is not None:
            keep = wider
            notes.append(safety_net.WIDENED)
        prune(outline, keep)
    if safety_net.add_declared_text(page):
        notes.append(safety_net.FROM_DATA)
    return tuple(notes)
