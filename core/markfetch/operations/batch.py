"""`web_fetch_batch`: several pages at once, in one budget."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from markfetch.document import Document
from markfetch.errors import FetchError, InvalidRequestError, MarkfetchError, internal_error
from markfetch.net.urls import normalise, site_of
from markfetch.operations.base import Call, Operation, Parameters
from markfetch.operations.fetch import load, shelf_of
from markfetch.operations.options import MAX_QUERY, BatchOptions, Options, capped, fragment_of
from markfetch.reading.budget import fit
from markfetch.reading.finding import find
from markfetch.reading.structure import shortened
from markfetch.reading.text import Text
from markfetch.reading.views import QUERY_BUDGET, Selection, Viewer
from markfetch.reply import Reply
from markfetch.search.citations import with_citation
from markfetch.state.memo import CacheUse

MAX_URLS = 20
DEFAULT_BUDGET = 40_000
QUERY_BUDGET_A_PAGE = 2000
MIN_ENTRY = 350
_SEPARATOR = "\n\n"
_MORE = "For more of a page, call web_fetch with its url."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetched:
    """One URL's outcome: a document or an error."""

    index: int
    """Its place among the URLs that were given."""
    url: str
    document: Document | None = None
    error: MarkfetchError | None = None
    cache: CacheUse | None = None

    @property
    def outcome(self) -> Document | MarkfetchError:
        return self.document or self.error or MarkfetchError("Nothing was fetched.")


def fetch_each(call: Call, urls: Sequence[str], options: Options) -> AsyncGenerator[Fetched]:
    """Each outcome as soon as it is known. A page that misses the call's deadline is an error like any other."""
    return load_each(call, urls, lambda url: load(call, url, options))


async def load_each(
    call: Call, urls: Sequence[str], get: Callable[[str], Awaitable[tuple[Document, CacheUse]]]
) -> AsyncGenerator[Fetched]:
    """`fetch_each`, with another way to get a page."""
    limits = call.host.settings.batch
    waiting: dict[str, deque[int]] = {}
    for index, url in enumerate(urls):
        waiting.setdefault(site_or_blank(url), deque()).append(index)
    # A site stands here once for each further request that it may have in flight.
    turns = deque(site for turn in range(limits.per_domain) for site, queue in waiting.items() if turn < len(queue))
    running: dict[asyncio.Task[Fetched], str] = {}
    done = 0
    try:
        while turns or running:
            while turns and len(running) < limits.concurrency:
                if queue := waiting[site := turns.popleft()]:
                    index = queue.popleft()
                    running[asyncio.create_task(_outcome(call, index, urls[index], get))] = site
            finished = (await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))[0] if running else ()
            for task in finished:
                turns.append(site := running.pop(task))
                done += 1
                await call.progress(done, len(urls), site)
                yield task.result()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def site_or_blank(url: str) -> str:
    with suppress(InvalidRequestError):
        return site_of(normalise(url))
    return ""


async def _outcome(
    call: Call, index: int, url: str, get: Callable[[str], Awaitable[tuple[Document, CacheUse]]]
) -> Fetched:
    try:
        async with asyncio.timeout(call.seconds_left):
            document, cache = await get(url)
    except MarkfetchError as error:
        return Fetched(index, url, error=error)
    except TimeoutError:
        return Fetched(index, url, error=FetchError("The call's time ran out first.", "Fetch this page by itself."))
    except Exception as error:
        log.exception("A page of a batch failed")
        return Fetched(index, url, error=internal_error(error))
    return Fetched(index, url, document, cache=cache)


def _url_list(value: object) -> object:
    """Some clients send a list as its JSON text, or one URL by itself."""
    if isinstance(value, str):
        return TypeAdapter(list[str]).validate_json(value) if value.lstrip().startswith("[") else value.split()
    return value


class _Urls(Parameters):
    urls: Annotated[list[str], BeforeValidator(_url_list)] = Field(
        min_length=1, max_length=MAX_URLS, description="The addresses."
    )
    query: str | None = Field(None, max_length=MAX_QUERY, description="Return only the passages that answer this.")
    max_chars: int | None = Field(None, ge=500, le=200_000, description="For all pages together. Default 40000.")


class BatchParameters(BatchOptions, _Urls):
    @model_validator(mode="before")
    @classmethod
    def _other_name(cls, given: Any) -> Any:
        """Prompts written for `web_extract` say `only_main_content`."""
        if isinstance(given, dict) and "only_main_content" in given:
            given = dict(given)
            given.setdefault("extract_main", given.pop("only_main_content"))
        return given


async def _run(call: Call, parameters: BatchParameters) -> Reply:
    urls = parameters.urls
    query = (parameters.query or "").strip()
    default = min(DEFAULT_BUDGET, QUERY_BUDGET + QUERY_BUDGET_A_PAGE * (len(urls) - 1)) if query else DEFAULT_BUDGET
    budget = capped(call.host, parameters.max_chars or default)
    if budget < (needed := MIN_ENTRY * len(urls) + 150):
        raise InvalidRequestError(
            f"{budget} characters are too few for {len(urls)} pages.",
            f"Pass max_chars={needed} or more, or fewer URLs.",
        )
    async with aclosing(fetch_each(call, urls, parameters)) as outcomes:
        results = sorted([_cited(call, each) async for each in outcomes], key=lambda each: each.index)
    failed = sum(each.document is None for each in results)
    fields = {"pages": len(urls), "failed": failed, "shortened": len(urls), "more": _MORE}
    room = budget - len(str(Reply(fields))) - len(_SEPARATOR) * len(urls)
    entries = await asyncio.to_thread(_entries, results, query, room, shelf_of(call.host).text_of)
    partial = sum("view" in entry.fields for entry in entries)
    fields |= {"failed": failed or None, "shortened": partial or None, "more": _MORE if partial else None}
    return Reply(fields, _SEPARATOR.join(map(str, entries)), is_error=failed == len(urls))


def _cited(call: Call, result: Fetched) -> Fetched:
    document = result.document and with_citation(call.host.settings, result.document, result.index + 1)
    return replace(result, document=document)


def _entries(results: Sequence[Fetched], query: str, room: int, text_of: Callable[[str], Text]) -> list[Reply]:
    def viewer(result: Fetched, document: Document, budget: int) -> Viewer:
        selection = Selection(fragment=fragment_of(result.url), query=query or None, budget=budget)
        return Viewer(document, selection, text_of, {"position": result.index + 1})

    even = room // len(results)
    entries = {each.index: _failure(each, each.error, even) for each in results if each.error}
    pages = [(each, each.document) for each in results if each.document]
    room -= sum(len(str(entry)) for entry in entries.values())
    if query:
        viewers = [viewer(result, document, even) for result, document in pages]
        room -= sum(even - each.fit_passages()[1] for each in viewers)
        findings = find([each.text for each in viewers], query, room)
        for (result, _), each, finding in zip(pages, viewers, findings, strict=True):
            view = each.passages(finding) if finding.matching else each.nothing_relevant(with_outline=False)
            entries[result.index] = view.reply()
    else:
        # Shortest first, so that what a page leaves of its share goes to the longer ones.
        pages.sort(key=lambda page: len(viewer(page[0], page[1], room).view().markdown))
        for position, (result, document) in enumerate(pages):
            entries[result.index] = viewer(result, document, room // (len(pages) - position)).view().reply()
            room -= len(str(entries[result.index]))
    return [entry for _, entry in sorted(entries.items())]


def _failure(result: Fetched, error: MarkfetchError, budget: int) -> Reply:
    reply = Reply.of_error(error, result.url)
    facts = {key: value for key, value in reply.fields.items() if key != "url"}
    facts["error"] = shortened(error.message, budget // 3)
    header, room = fit({"position": result.index + 1, "url": reply.fields["url"]}, facts, budget)
    return replace(reply, fields=header | facts, body=shortened(reply.body, room))


BATCH = Operation(
    "web_fetch_batch",
    "Read up to 20 URLs at once, in one shared budget. Results keep their order, and a failure costs only its own "
    "entry. Pass `query` for just the relevant passages of each.",
    BatchParameters,
    _run,
)
