"""The shapes of replies, as the OpenAPI document gives them, and how they are sent."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, NotRequired

from pydantic_core import to_json
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from typing_extensions import TypedDict  # pydantic needs this one on Python 3.11.

from markfetch.state.memo import CacheUse

CACHE_HEADER = "X-Forage-Cache"

Emit = Callable[[Any], Awaitable[None]]


class Refusal(TypedDict):
    detail: str


class WebResult(TypedDict):
    title: str
    url: str
    description: str
    position: int


class WebResults(TypedDict):
    web: list[WebResult]


class Result(TypedDict):
    position: int
    id: int
    domain: str
    url: str
    title: str
    snippet: str
    citation: str
    favicon: NotRequired[str]
    published_date: NotRequired[str]
    channel: NotRequired[str]
    metadata: NotRequired[dict[str, str | int]]
    passages: NotRequired[str]
    read_error: NotRequired[str]


class EngineFailure(TypedDict):
    engine: str
    reason: str


class SearchReply(TypedDict):
    """`data.web` and `results` hold the same hits. A search that failed has `error`, and no hits."""

    success: bool
    error: NotRequired[str]
    data: WebResults
    results: list[Result]
    warning: str | None
    timestamp: str
    searched_at: str
    backend: NotRequired[str]
    answers: NotRequired[list[str]]
    suggestions: NotRequired[list[str]]
    successful_engines: NotRequired[list[str]]
    used_engines: NotRequired[list[str]]
    available_engines: NotRequired[list[str]]
    unresponsive_engines: NotRequired[list[EngineFailure]]


class Page(TypedDict):
    """`next_index` is there when `content` stops before the end: pass it as `start_index`."""

    position: int
    url: str
    title: str
    content: str
    raw_content: str
    method: str
    domain: str
    citation: str
    extracted_at: str
    cache: CacheUse
    total_chars: int
    next_index: NotRequired[int]
    rewritten_url: NotRequired[str]
    favicon: NotRequired[str]
    metadata: dict[str, Any]


class FailedPage(TypedDict):
    """`reason` names the bot wall, if one answered."""

    position: int
    url: str
    error: str
    blocked: NotRequired[bool]
    reason: NotRequired[str]
    retry_after: NotRequired[int]


class ExtractReply(TypedDict):
    """One item for each URL, in the order given. `success` is true even if every one failed."""

    success: bool
    data: list[Page | FailedPage]
    warning: NotRequired[str]


class Purged(TypedDict):
    cleared: int


class ToolList(TypedDict):
    tools: list[dict[str, Any]]


class ToolResult(TypedDict):
    formatted_text: str
    error: NotRequired[str]


class ToolReply(TypedDict):
    success: bool
    result: ToolResult


class Json(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        try:
            return to_json(content, inf_nan_mode="null")
        except ValueError:  # Half of a surrogate pair, from a page's JSON or the request's, has no UTF-8.
            return json.dumps(content, ensure_ascii=False).encode(errors="replace")


class EventStream(Response):
    """One `data:` event for each item that `produce` emits, and then `[DONE]`."""

    def __init__(self, produce: Callable[[Emit], Awaitable[object]], headers: dict[str, str]) -> None:
        self.media_type, self.background = "text/event-stream", None
        self.init_headers({"Cache-Control": "no-cache", "X-Accel-Buffering": "no", **headers})
        self._produce = produce

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def emit(item: object) -> None:
            # In ASCII, because clients split events with `splitlines`, which also breaks at U+2028.
            event = f"data: {json.dumps(item, separators=(',', ':'))}\n\n".encode()
            await send({"type": "http.response.body", "body": event, "more_body": True})

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        await self._produce(emit)
        await send({"type": "http.response.body", "body": b"data: [DONE]\n\n"})
