"""`web_fetch`: one page as Markdown."""

import asyncio

from pydantic import Field

from markfetch.document import Document
from markfetch.host import Host
from markfetch.operations.base import Call, Operation
from markfetch.operations.history import History
from markfetch.operations.options import Options, ReadOptions, Url, ViewOptions
from markfetch.reading.text import Shelf
from markfetch.reading.views import DEFAULT_BUDGET, Selection, View, Viewer
from markfetch.reply import Reply
from markfetch.search.citations import with_citation
from markfetch.state.memo import CacheUse


class FetchParameters(ReadOptions, Url):
    fresh: bool | None = Field(None, description="Skip the cache: the page has just changed.")


def shelf_of(host: Host) -> Shelf:
    return host.resource("shelf", Shelf)


async def load(call: Call, url: str, options: Options) -> tuple[Document, CacheUse]:
    """The whole page, which also becomes the snapshot that `web_diff` compares with."""
    request = options.request(url, call)
    document, cache = await call.host.document(request)
    if call.host.settings.snapshots.enabled:
        History.of(call.host).record(call.caller, request, document, cached=cache == "hit")
    return document, cache


async def view_of(call: Call, document: Document, url: str, options: ViewOptions, *, condense: bool = False) -> View:
    selection = options.selection(call.host, url, condense=condense)
    viewer = Viewer(document, selection, shelf_of(call.host).text_of)
    # A thread costs more than viewing a short page does.
    is_quick = not selection.query and len(document.markdown) <= DEFAULT_BUDGET
    return viewer.view() if is_quick or selection == Selection() else await asyncio.to_thread(viewer.view)


async def _run(call: Call, parameters: FetchParameters) -> Reply:
    document, _ = await load(call, parameters.url, parameters)
    document = with_citation(call.host.settings, document)
    return (await view_of(call, document, parameters.url, parameters, condense=True)).reply()


FETCH = Operation(
    "web_fetch",
    "Read a web page, PDF or Office file as verbatim Markdown. Cheapest: pass `query` for just the passages that "
    "answer it. A page over 12,000 characters gives its opening and an outline; then pass `section` (or a URL "
    "#fragment), or `start_index` to read on. Follow-ups are cached.",
    FetchParameters,
    _run,
)
