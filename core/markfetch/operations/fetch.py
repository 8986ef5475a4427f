"""`web_fetch`: one page as Markdown."""

from pydantic import Field

from markfetch.exchange import Request
from markfetch.operations.base import Call, Headers, Operation, Parameters
from markfetch.reply import Reply


class PageOptions(Parameters):
    """How a page is got and extracted."""

    extract_main: bool | None = Field(None, description="Default true. False keeps menus and footers too.")
    selector: str | None = Field(None, description="CSS selector: convert only these elements.")
    engine: str | None = Field(None, description="Extractor: native, trafilatura, readability or markdownify.")
    prefer_markdown: bool | None = Field(None, description="False ignores a site's own Markdown version.")
    force_render: bool | None = Field(None, description="Use a browser. It starts by itself when a page needs one.")
    wait_for: str | None = Field(None, description="CSS selector for the browser to wait for.")
    scroll: bool | None = Field(None, description="Scroll in the browser, to load lazy content.")
    timeout: float | None = Field(None, ge=1, le=120, description="Seconds.")
    headers: Headers = Field({}, description="Each as `Name: value`. Skips the cache.")
    respect_robots: bool | None = Field(None, description="Default true. False only if you are authorised.")

    def request(self, url: str, call: Call) -> Request:
        options = {name: getattr(self, name) for name in PageOptions.model_fields}
        return Request(url, fresh=call.fresh, deadline=call.deadline, **options)


class FetchParameters(PageOptions):
    url: str = Field(description="Address of a page or document.")
    start_index: int = Field(0, ge=0, description="Where to start: `nextIndex` from the last reply.")
    max_chars: int | None = Field(None, ge=500, le=200_000, description="Size of the reply.")


async def _run(call: Call, parameters: FetchParameters) -> Reply:
    document, _ = await call.host.document(parameters.request(parameters.url, call))
    end = parameters.start_index + (parameters.max_chars or 12_000)
    total = len(document.markdown)
    paging = {"total_chars": total, "nextIndex": end if end < total else None}
    return Reply(document.fields() | paging, document.markdown[parameters.start_index : end])


FETCH = Operation("web_fetch", "Fetch a URL as clean Markdown.", FetchParameters, _run)
