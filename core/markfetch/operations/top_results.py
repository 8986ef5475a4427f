"""Reads the top results side by side, and finds the passages that answer the query."""

import asyncio
import logging
import re
import time
from dataclasses import replace

from markfetch.document import Document
from markfetch.errors import MarkfetchError
from markfetch.exchange import Request
from markfetch.operations.base import Call
from markfetch.search.answer import SearchAnswer

# These steer the engine, and are no part of what the page should say.
_OPERATORS = re.compile(
    r"""(?<!\S)(?:-?(?:site|filetype|ext|inurl):\S+|-[^\W\d]\S{3,}|OR(?!\S)|(?:intitle|intext):)|\""""
)

log = logging.getLogger(__name__)


async def with_passages(call: Call, answer: SearchAnswer, count: int, budget: int) -> SearchAnswer:
    from markfetch.reading import excerpts

    seconds = call.host.settings.search.read_timeout
    if call.seconds_left is not None:
        seconds = min(seconds, call.seconds_left)
    chosen, done = answer.hits[:count], 0

    async def read(url: str) -> Document | str:
        nonlocal done
        page = await _page(call, url, seconds)
        done += 1
        await call.progress(done, len(chosen), url)
        return page

    pages = await asyncio.gather(*(read(hit.url) for hit in chosen))
    documents = [page for page in pages if isinstance(page, Document)]
    words = _OPERATORS.sub("", answer.query).strip() or answer.query
    passages = iter(await asyncio.to_thread(excerpts, documents, words, budget))
    hits = [
        replace(hit, read_error=page)
        if isinstance(page, str)
        else replace(hit, passages=next(passages), read_notes=page.notes)
        for hit, page in zip(chosen, pages, strict=True)
    ]
    return replace(answer, hits=(*hits, *answer.hits[count:]))


async def _page(call: Call, url: str, seconds: float) -> Document | str:
    """The page, or why there is none."""
    try:
        async with asyncio.timeout(seconds):
            document, _ = await call.host.document(Request(url, fresh=call.fresh, deadline=time.monotonic() + seconds))
    except TimeoutError:
        return f"The page took more than {seconds:.3g} seconds. Fetch it alone if you need it."
    except MarkfetchError as error:
        return error.message
    except Exception as error:
        log.exception("Reading a search result failed")
        return f"Reading it failed ({type(error).__name__})."
    return document
