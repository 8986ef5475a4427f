"""The anydoc extractor."""

from markfetch import Document, Plugin, hookimpl

PLUGIN = Plugin(priority=5)


@hookimpl
def extract() -> Document | None:
    return None
