"""The native HTML extractor."""

from markfetch import Document, Plugin, Request, Response, hookimpl

PLUGIN = Plugin(priority=10)


@hookimpl
def extract(response: Response, request: Request) -> Document | None:
    if not response.is_html:
        return None
    from markfetch_extractors.html.page import load
    from markfetch_extractors.selection import keep_main_content

    page = load(response)
    notes = keep_main_content(page) if request.extract_main else ()
    return Document(page.body.to_markdown(), notes=notes)
