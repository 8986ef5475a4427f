"""The REST routes."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.responses import Response

from markfetch.doors.rest import openapi
from markfetch.doors.rest.bodies import Body, body_model
from markfetch.doors.rest.extract import Extraction, extract_body
from markfetch.doors.rest.replies import (
    CACHE_HEADER,
    EventStream,
    ExtractReply,
    Json,
    Purged,
    Refusal,
    SearchReply,
    ToolList,
    ToolReply,
)
from markfetch.doors.rest.search import Search, search_reply
from markfetch.doors.toolbox import ANSWER_WITHIN, EXTRACT, SEARCH, YOUTUBE, Tool, Toolbox
from markfetch.errors import MarkfetchError
from markfetch.operations.search import search
from markfetch.operations.youtube import youtube_search


class Function(BaseModel):
    name: str = ""
    arguments: dict[str, Any] | str | None = None


class ToolCall(Function):
    """A name and its arguments, either here or under `function` as a model writes them."""

    function: Function | None = None


class RestApi:
    def __init__(self, app: FastAPI, toolbox: Toolbox, observe_cache: Callable[[str, str], None]) -> None:
        self._app = app
        self._toolbox = toolbox
        self._observe_cache = observe_cache
        self._tools_at: dict[str, Tool] = {}
        if tool := toolbox.for_operation(SEARCH):
            self._add_search("/search", "SearchRequest", tool, search)
        if tool := toolbox.for_operation(EXTRACT):
            self._add_extract(tool)
        if tool := toolbox.for_operation(YOUTUBE):
            self._add_search("/v1/youtube/search", "YoutubeSearchRequest", tool, youtube_search)
        app.post(
            "/admin/cache/purge",
            operation_id="purge_cache",
            summary="Empty the cache",
            response_model=Purged,
            responses={503: {"model": Refusal, "description": "The shared cache cannot be reached."}},
        )(self._purge)
        app.get("/v1/tools", operation_id="list_tools", summary="Every tool as a function", response_model=ToolList)(
            self._list_tools
        )
        app.post("/v1/tools/call", operation_id="call_tool", summary="Call any tool", response_model=ToolReply)(
            self._call_tool
        )
        app.get("/openapi.json", include_in_schema=False)(self._describe)
        app.exception_handler(RequestValidationError)(_reject)

    def _add_search(self, path: str, title: str, tool: Tool, find: Search) -> None:
        async def respond(request: Request, body: Body) -> Response:
            call = self._toolbox.new_call(**request.scope["markfetch"])
            response, use = await search_reply(self._toolbox, tool, find, call, body)
            self._observe_cache("search", use)
            return response

        self._add(path, tool, body_model(title, tool.operation.parameters), SearchReply, respond)

    def _add_extract(self, tool: Tool) -> None:
        async def respond(request: Request, body: Body) -> Response:
            seconds = max(ANSWER_WITHIN, vars(body)["timeout"] or 0)
            call = self._toolbox.new_call(seconds, **request.scope["markfetch"])
            extraction = Extraction(self._toolbox, tool, call, body, self._observe_cache)
            if vars(body)["stream"] or "text/event-stream" in request.headers.get("accept", "").lower():
                # Hits and misses are not known yet: each item tells its own.
                known = extraction.cache_use in ("bypass", "disabled")
                return EventStream(extraction.stream, {CACHE_HEADER: extraction.cache_use} if known else {})
            return Json(await extraction.collect(), headers={CACHE_HEADER: extraction.cache_use})

        self._add("/extract", tool, extract_body(tool), ExtractReply, respond)

    def _add(
        self, path: str, tool: Tool, body: type[Body], reply: type, respond: Callable[..., Awaitable[Response]]
    ) -> None:
        respond.__annotations__["body"] = body  # FastAPI reads it there, and it is known only now.
        listed = tool.name in self._toolbox.tools
        self._app.post(path, operation_id=tool.name, summary=tool.name, response_model=reply, include_in_schema=listed)(
            respond
        )
        if listed:
            self._tools_at[path] = tool

    async def _purge(self) -> Response:
        try:
            return Json({"cleared": await self._toolbox.host.state.purge()})
        except MarkfetchError as error:
            raise HTTPException(503, str(error)) from None

    async def _list_tools(self) -> Response:
        return Json({"tools": [{"type": "function", "function": each} for each in self._toolbox.definitions()]})

    async def _call_tool(self, request: Request, body: ToolCall) -> Response:
        function = body.function or body
        arguments: object = function.arguments or {}
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments)
            except (ValueError, RecursionError):
                arguments = None
        if not isinstance(arguments, dict):
            problem = "`arguments` must be a JSON object."
            return Json({"success": False, "result": {"formatted_text": problem, "error": problem}})
        reply = await self._toolbox.reply(
            function.name, arguments, self._toolbox.new_call(**request.scope["markfetch"])
        )
        error = {"error": str(reply.fields.get("error", "The call failed."))} if reply.is_error else {}
        return Json({"success": not reply.is_error, "result": {"formatted_text": str(reply), **error}})

    async def _describe(self) -> Response:
        return Json(openapi.document(self._app, self._toolbox, self._tools_at))


async def _reject(_request: Request, error: RequestValidationError) -> Response:
    # FastAPI's own reply repeats the input, which may hold a secret or not be JSON at all.
    return Json({"detail": [{key: fault[key] for key in ("loc", "msg", "type")} for fault in error.errors()[:20]]}, 422)
