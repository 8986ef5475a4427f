"""POST /search and POST /v1/youtube/search."""

from collections.abc import Awaitable, Callable
from typing import Any

from markfetch.doors.rest.bodies import Body
from markfetch.doors.rest.replies import CACHE_HEADER, Json, Result, SearchReply
from markfetch.doors.toolbox import Tool, Toolbox
from markfetch.errors import MarkfetchError
from markfetch.operations.base import Call
from markfetch.search.answer import SearchAnswer, SearchHit
from markfetch.state.memo import CacheUse

Search = Callable[[Call, Any], Awaitable[SearchAnswer]]


async def search_reply(toolbox: Toolbox, tool: Tool, search: Search, call: Call, body: Body) -> tuple[Json, CacheUse]:
    now = toolbox.now().isoformat(timespec="seconds")
    reply: SearchReply = {
        "success": True,
        "data": {"web": []},
        "results": [],
        "warning": " ".join(body.warnings()) or None,
        "timestamp": now,
        "searched_at": now,
    }
    try:
        answer = await toolbox.run(tool, call, lambda: search(call, body.arguments(tool.operation.parameters)))
    except MarkfetchError as error:
        reply["success"], reply["error"] = False, str(error)
        cache = toolbox.host.settings.cache
        use: CacheUse = "bypass" if call.fresh else "miss" if cache.ttl(cache.search) else "disabled"
        return Json(reply, headers={CACHE_HEADER: use}), use
    reply["data"]["web"] = [
        {"title": hit.title, "url": hit.url, "description": hit.snippet, "position": hit.position} for hit in answer
    ]
    reply["results"] = [_result(hit) for hit in answer]
    reply["warning"] = " ".join([*answer.notes, *body.warnings()]) or None
    reply["backend"] = answer.backend
    reply["answers"], reply["suggestions"] = list(answer.answers), list(answer.suggestions)
    reply["successful_engines"] = list(answer.engines)
    reply["used_engines"] = list(dict.fromkeys([*answer.engines, *answer.unresponsive]))
    reply["available_engines"] = list(answer.available_engines)
    reply["unresponsive_engines"] = [{"engine": name, "reason": why} for name, why in answer.unresponsive.items()]
    return Json(reply, headers={CACHE_HEADER: answer.cache}), answer.cache


def _result(hit: SearchHit) -> Result:
    result: Result = {
        "position": hit.position,
        "id": hit.position,
        "domain": hit.domain,
        "url": hit.url,
        "title": hit.title,
        "snippet": hit.snippet,
        "citation": hit.citation,
    }
    if hit.favicon:
        result["favicon"] = hit.favicon
    if hit.extra:
        result["metadata"] = dict(hit.extra)
    if "published" in hit.extra:
        result["published_date"] = str(hit.extra["published"])
    if "channel" in hit.extra:
        result["channel"] = str(hit.extra["channel"])
    if hit.passages is not None:
        result["passages"] = hit.passages
    if hit.read_error:
        result["read_error"] = hit.read_error
    return result
