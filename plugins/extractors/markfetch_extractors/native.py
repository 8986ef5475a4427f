"""The native HTML extractor."""

from dataclasses import replace

from markfetch import Context, Document, Plugin, Request, Response, hookimpl

_PARTS = ("metadata", "html.frames", "html.scope", "html.writer", "selection")
PLUGIN = Plugin(priority=10, preload=tuple(f"markfetch_extractors.{part}" for part in _PARTS))


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if not response.is_html:
        return None
    from markfetch_extractors import metadata
    from markfetch_extractors.html import footnotes, frames
    from markfetch_extractors.html.page import load
    from markfetch_extractors.html.scope import keep_matches
    from markfetch_extractors.html.writer import write

    page = load(response)
    about = metadata.read(page)
    main_only = request.extract_main and not request.selector
    page_words = context.count_words(page.text()) if main_only or request.selector else 0
    page_footnotes = footnotes.find(page)
    embedded = [] if request.selector else frames.addresses(page)
    notes: tuple[str, ...] = ()
    if request.selector:
        keep_matches(page, request.selector)
    elif main_only:
        from markfetch_extractors.selection import keep_main_content

        notes = keep_main_content(page)
    document = write(page, page_footnotes)
    markdown = document.markdown
    if main_only and (facts := about.missing_facts(markdown)):
        markdown = f"{markdown}\n\n{facts}".lstrip("\n")
    if embedded:
        notes += frames.notes_on(embedded, markdown, document.word_count)
    if markdown.count(" ") + markdown.count("\n") >= page_words:
        # Labels that the writer adds must not make the part longer than the whole.
        page_words = max(page_words, document.word_count)
    return replace(document, markdown=markdown, page_word_count=page_words, notes=notes, **about.fields())
