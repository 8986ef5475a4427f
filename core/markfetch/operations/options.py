"""The parameters that several operations share."""

from pydantic import Field

from markfetch.exchange import Request
from markfetch.host import Host
from markfetch.operations.base import Call, Headers, Parameters
from markfetch.reading.budget import UNLIMITED
from markfetch.reading.views import DEFAULT_BUDGET, QUERY_BUDGET, Selection

MAX_QUERY = 1000


class Options(Parameters):
    """The options of a tool that downloads. Those named like a field of Request go into it."""

    respect_robots: bool | None = Field(None, description="Default true. False only if authorised.")

    def request(self, url: str, call: Call) -> Request:
        options = {name: value for name, value in self if name in Request.__dataclass_fields__ and name != "url"}
        options["fresh"] = call.fresh or bool(options.get("fresh"))
        return Request(url, deadline=call.deadline, **options)


class ContentOptions(Options):
    extract_main: bool | None = Field(None, description="Default true. False keeps menus and footers.")
    headers: Headers = Field({}, description="Each as `Name: value`. Skips the cache.")


class BatchOptions(ContentOptions):
    engine: str | None = Field(None, description="native, trafilatura, readability or markdownify.")
    force_render: bool | None = Field(None, description="Use a browser. Automatic when needed.")
    wait_for: str | None = Field(None, description="CSS selector for the browser to await.")
    timeout: float | None = Field(None, ge=1, le=120, description="Seconds.")


class PageOptions(BatchOptions):
    """How a page is got and extracted."""

    selector: str | None = Field(None, description="CSS selector: only these elements.")
    prefer_markdown: bool | None = Field(None, description="False ignores the site's own Markdown.")
    scroll: bool | None = Field(None, description="Scroll a browser to load lazy content.")


class ViewOptions(Parameters):
    """Which part of it is shown."""

    query: str | None = Field(None, max_length=MAX_QUERY, description="Return only the passages that answer this.")
    section: str | None = Field(
        None, max_length=MAX_QUERY, description="A heading, its handle (s3), or a PDF's `page 3`."
    )
    outline: bool | None = Field(None, description="List the headings only.")
    start_index: int = Field(0, ge=0, description="`nextIndex` from the last reply.")
    max_chars: int | None = Field(None, ge=500, le=200_000, description="Reply size: pages through the text.")

    def selection(self, host: Host, url: str, *, condense: bool = False) -> Selection:
        """With `condense`, a reply has a budget even if the caller gave none."""
        query = (self.query or "").strip() or None
        budget = self.max_chars or (QUERY_BUDGET if query else DEFAULT_BUDGET if condense else None)
        return Selection(
            section=(self.section or "").strip() or None,
            fragment=fragment_of(url),
            query=query,
            outline=bool(self.outline),
            start=self.start_index,
            budget=capped(host, budget) if budget else UNLIMITED,
            condense=condense and not self.max_chars and capped(host, DEFAULT_BUDGET) == DEFAULT_BUDGET,
        )


class ReadOptions(PageOptions, ViewOptions):
    pass


class Url(Parameters):
    url: str = Field(description="The address.")


class Paging(Parameters):
    start_index: int = Field(0, ge=0, description="`nextIndex` from the last reply.")
    max_chars: int | None = Field(None, ge=500, le=200_000, description="Reply size.")

    def budget(self, host: Host) -> int:
        return capped(host, self.max_chars or DEFAULT_BUDGET)


def capped(host: Host, budget: int) -> int:
    return min(budget, host.settings.extract.max_content_chars)


def fragment_of(url: str) -> str:
    return url.partition("#")[2].strip().rstrip("\"'>")
