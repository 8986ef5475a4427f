"""The OpenAPI document: FastAPI's, with the configured texts and what the gate adds to each route."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, get_args

from fastapi import FastAPI

from markfetch.doors.rest.replies import CACHE_HEADER
from markfetch.doors.toolbox import EXTRACT, Tool, Toolbox
from markfetch.state.memo import CacheUse

_REFUSALS = {
    "400": "The body is not text.",
    "401": "The key is missing or wrong.",
    "403": "The Origin is not allowed.",
    "408": "The body arrived too slowly.",
    "413": "The body is too large.",
    "421": "The Host is not allowed.",
    "429": "Too many calls are in flight. See Retry-After.",
}
_EVENTS = {
    "schema": {
        "description": "Each event. Its data is one item as JSON, and [DONE] after the last.",
        "type": "object",
        "required": ["data"],
        "properties": {"data": {"type": "string"}},
    },
}


def document(app: FastAPI, toolbox: Toolbox, tools_at: Mapping[str, Tool]) -> dict[str, Any]:
    """Made for each request, because texts may hold the date."""
    whole = deepcopy(app.openapi())
    needs_key = toolbox.host.settings.auth.required
    if needs_key:
        whole["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    fill = toolbox.filler()
    for path, methods in whole["paths"].items():
        for operation in methods.values():
            statuses = {"403", "421"} if path == "/health" else _REFUSALS.keys() - (set() if needs_key else {"401"})
            for status in sorted(statuses):
                content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
                operation["responses"][status] = {"description": _REFUSALS[status], "content": content}
            if "401" in statuses:
                operation["security"] = [{"key": []}]
    schemas = whole["components"]["schemas"]
    for path, tool in tools_at.items():
        operation = whole["paths"][path]["post"]
        operation["description"] = fill(tool.description)
        body = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        schemas[body] = toolbox.worded(tool, schemas[body], fill)
        success = operation["responses"]["200"]
        success["headers"] = {
            CACHE_HEADER: {
                "description": "Send `Cache-Control: no-cache` to bypass the cache.",
                "schema": {"type": "string", "enum": list(get_args(CacheUse))},
            }
        }
        if tool.operation.name == EXTRACT:
            success["content"]["text/event-stream"] = _EVENTS
    return whole
