"""POST /extract: each URL as an item of its own, all at once or as each finishes."""

import asyncio
import math
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from markfetch.document import Document
from markfetch.doors.rest.bodies import Body, body_model
from markfetch.doors.rest.replies import Emit, ExtractReply, FailedPage, Page
from markfetch.doors.toolbox import Tool, Toolbox
from markfetch.errors import BlockedError, MarkfetchError, RateLimitError
from markfetch.net.urls import normalise, site_of, without_fragment
from markfetch.operations.base import Call
from markfetch.operations.batch import BatchParameters, Fetched, load_each
from markfetch.operations.fetch import load, view_of
from markfetch.operations.options import ReadOptions, capped
from markfetch.reading.budget import check_start
from markfetch.search.citations import citation, favicon, pages_have_favicons
from markfetch.state.memo import CacheUse

MAX_CHARS = 500_000
_HTML_FORMATS = {"html", "raw_html"}
_SAID_ELSEWHERE = {"title", "url", "word_count", "page_word_count", "total_chars", "nextIndex"}
_MARKDOWN_ONLY = ("query", "section", "outline", "selector")


class _Options(ReadOptions):
    max_chars: int | None = None


def extract_body(tool: Tool) -> type[Body]:
    size = Annotated[int, Field(ge=500, le=MAX_CHARS)]
    for_each = "Characters for each URL. A longer page ends with a note that says how to read on."
    own = {
        "max_chars": (size, Field(description=for_each))
        if "max_chars" in tool.also_required
        else (size | None, Field(None, description=for_each)),
        "formats": (list[str] | None, Field(None, description='["html"] gives the markup in place of Markdown.')),
        "stream": (bool | None, Field(None, description="Send each item as a server-sent event when it is ready.")),
    }
    return body_model("ExtractRequest", BatchParameters, ReadOptions, own=own)


class Extraction:
    def __init__(
        self, toolbox: Toolbox, tool: Tool, call: Call, body: Body, observe_cache: Callable[[str, str], None]
    ) -> None:
        self._toolbox = toolbox
        self._tool = tool
        self._call = call
        self._body = body
        self._observe_cache = observe_cache
        self._settings = call.host.settings
        self._urls: list[str] = vars(body)["urls"]
        self._as_html = not _HTML_FORMATS.isdisjoint(vars(body)["formats"] or ())
        self._markup: dict[str, str] = {}
        self._hits = 0

    @property
    def cache_use(self) -> CacheUse:
        """A hit only when every URL was one."""
        if self._call.fresh or vars(self._body)["headers"]:
            return "bypass"
        if not self._settings.cache.ttl(self._settings.cache.extract):
            return "disabled"
        return "hit" if self._hits == len(self._urls) else "miss"

    async def collect(self) -> ExtractReply:
        items: list[Page | FailedPage] = []

        async def keep(item: Page | FailedPage) -> None:
            items.append(item)

        await self.stream(keep)
        reply: ExtractReply = {"success": True, "data": sorted(items, key=lambda item: item["position"])}
        warnings = self._body.warnings()
        if self._as_html and (unused := [name for name in _MARKDOWN_ONLY if vars(self._body)[name]]):
            warnings.append(f"HTML is given whole, so these were ignored: {', '.join(unused)}.")
        if warnings:
            reply["warning"] = " ".join(warnings)
        return reply

    async def stream(self, emit: Emit) -> None:
        """Emits exactly one item for each URL, whatever happens."""
        owed = dict(enumerate(self._urls))

        async def work() -> None:
            options = self._body.arguments(_Options)
            async with aclosing(load_each(self._call, self._urls, lambda url: self._load(url, options))) as outcomes:
                async for fetched in outcomes:
                    item = await self._item(fetched, options)
                    del owed[fetched.index]
                    await emit(item)

        try:
            await self._toolbox.run(self._tool, self._call, work)
        except MarkfetchError as error:
            for index, url in owed.items():
                await emit(_failure(index, url, error))

    async def _load(self, url: str, options: _Options) -> tuple[Document, CacheUse]:
        host = self._call.host
        if not self._as_html:
            loaded = await load(self._call, url, options)
            if not self._settings.extract.raw_content_markdown and loaded[0].page_count is None:
                with suppress(MarkfetchError):  # A site plugin may have a page whose markup is walled off.
                    if (response := (await host.response(options.request(url, self._call)))[0]).is_html:
                        self._markup[url] = response.text
            return loaded
        request = replace(options.request(url, self._call), selector=None)
        response, use = await host.response(request)
        if response.is_text:
            self._markup[url] = response.text
        # For the title and, if it is a PDF or the like and so has no markup, the content.
        document = await asyncio.to_thread(host.convert, response, replace(request, url=response.url))
        return replace(document, rendered=response.rendered), use

    async def _item(self, fetched: Fetched, options: _Options) -> Page | FailedPage:
        if fetched.document is None or fetched.cache is None:
            return _failure(fetched.index, fetched.url, fetched.error or MarkfetchError("There is no page."))
        self._hits += fetched.cache == "hit"
        self._observe_cache("page", fetched.cache)
        try:
            return await self._page(fetched.index + 1, fetched.url, fetched.document, fetched.cache, options)
        except MarkfetchError as error:
            return _failure(fetched.index, fetched.url, error)

    async def _page(self, position: int, url: str, document: Document, cache: CacheUse, options: _Options) -> Page:
        budget = capped(self._call.host, options.max_chars or MAX_CHARS)
        markup, facts = self._markup.get(url), dict[str, Any]()
        if self._as_html and markup is not None:
            check_start(options.start_index, total := len(markup))
            content, next_index = _slice(markup, options.start_index, budget)
        else:
            total = len(document.markdown)
            content, next_index, facts = await self._shown(url, document, options, budget)
        raw = content if markup is None or self._as_html else _slice(markup, 0, budget, pageable=False)[0]
        source, extract = document.url or url, self._settings.extract
        page: Page = {
            "position": position,
            "url": url,
            "title": document.title or "",
            "content": content,
            "raw_content": raw,
            "method": self._method(document),
            "domain": site_of(source),
            "citation": citation(extract.citation_style, document.title or "", source, position),
            "extracted_at": self._toolbox.now().isoformat(timespec="seconds"),
            "cache": cache,
            "total_chars": total,
            "metadata": _metadata(document) | facts,
        }
        if next_index is not None:
            page["next_index"] = next_index
        if without_fragment(source) != without_fragment(normalise(url)):
            page["rewritten_url"] = source
        if pages_have_favicons(self._settings):
            page["favicon"] = favicon(source)
        return page

    async def _shown(
        self, url: str, document: Document, options: _Options, budget: int
    ) -> tuple[str, int | None, dict[str, Any]]:
        """The content, where its next part starts, and facts about the view."""
        total = len(document.markdown)
        # A view's budget covers its frontmatter, which is not sent here. So it is given none to count.
        bare = Document(document.markdown, anchors=document.anchors)
        size = budget if total > budget or (options.query and options.max_chars) else None
        view = await view_of(self._call, bare, url, options.model_copy(update={"max_chars": size}))
        # Many clients pass on the text alone, so it must say what it leaves out.
        notes = list(document.notes)
        if view.kind in ("part", "section") and view.next_index is not None:
            notes.append(f"TRUNCATED at {view.next_index:,} of {total:,} chars. {view.more}")
        elif view.kind != "whole" and (view.more or not options.start_index):
            notes.append(f"This is part of a page of {total:,} chars. {view.more or ''}".strip())
        content = f"{view.markdown.rstrip()}\n\n[{' '.join(notes)}]".lstrip() if notes else view.markdown
        facts = {key: value for key, value in view.frontmatter.items() if value and key not in _SAID_ELSEWHERE}
        return content, view.next_index, facts

    def _method(self, document: Document) -> str:
        """How the page was got, in the words that clients know. `metadata.extraction_method` names the extractor."""
        method = document.extraction_method
        sites = {plugin.name for plugin in self._call.host.plugins.implementing("fetch")}
        if method == "markdown" or method.partition("+")[0] in sites:
            return method
        if document.rendered:
            return "browser+readability" if method == "readability" else "browser"
        return "static"


def _metadata(document: Document) -> dict[str, Any]:
    # Without its text, so that no words are counted: on a real page that costs more than the rest of the reply.
    fields = replace(document, markdown="").fields()
    return {key: value for key, value in fields.items() if value not in (None, "") and key not in _SAID_ELSEWHERE}


def _slice(markup: str, start: int, budget: int, *, pageable: bool = True) -> tuple[str, int | None]:
    if (end := start + budget) >= len(markup):
        return markup[start:], None
    more = f"Pass start_index={end}" if pageable else 'Pass formats=["html"] and start_index'
    return f"{markup[start:end]}\n\n[TRUNCATED at {end:,} of {len(markup):,} chars. {more} to read on.]", end


def _failure(index: int, url: str, error: MarkfetchError) -> FailedPage:
    failure: FailedPage = {"position": index + 1, "url": url, "error": str(error)}
    if isinstance(error, BlockedError):
        failure["blocked"], failure["reason"] = True, error.reason
    if isinstance(error, RateLimitError):
        failure["retry_after"] = math.ceil(error.retry_after)
    return failure
