"""`web_fetch_raw`: a page's source, unconverted."""

import asyncio
from dataclasses import replace

from pydantic import Field

from markfetch.errors import UnreadableError
from markfetch.exchange import Response
from markfetch.operations.base import Call, Operation
from markfetch.operations.options import Options, Url, capped
from markfetch.reading.budget import paged
from markfetch.reply import Reply


class RawParameters(Options, Url):
    start_index: int = Field(0, ge=0, description="`nextIndex` from the last reply.")
    max_chars: int = Field(50_000, ge=100, le=100_000, description="Reply size.")


async def load_text(call: Call, url: str, options: Options) -> tuple[Response, str]:
    response, _ = await call.host.response(replace(options.request(url, call), as_served=True))
    if not response.is_text:
        raise UnreadableError(
            f"This is {response.media_type or 'binary data'} ({len(response.body):,} bytes), not text.",
            "web_fetch converts PDF and Office files.",
        )
    return response, await asyncio.to_thread(lambda: response.text)


async def _run(call: Call, parameters: RawParameters) -> Reply:
    response, text = await load_text(call, parameters.url, parameters)
    fields = {"url": response.url, "content_type": response.media_type[:100], "rendered": response.rendered or None}
    fields["note"] = " ".join(response.notes)
    return paged(fields, text, parameters.start_index, capped(call.host, parameters.max_chars), exact=True)


RAW = Operation(
    "web_fetch_raw",
    "A URL's HTML or text, unconverted. Costly: use only when web_fetch loses something you need.",
    RawParameters,
    _run,
)
