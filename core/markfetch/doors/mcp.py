"""The MCP door."""

import asyncio
import logging
import time
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from markfetch.errors import FetchError, InvalidRequestError, MarkfetchError
from markfetch.host import Host
from markfetch.operations.base import Call
from markfetch.operations.catalogue import OPERATIONS
from markfetch.operations.schema import input_schema
from markfetch.reply import Reply
from markfetch.version import __version__

# Clients commonly give up at 60 seconds. Operations aim for the first figure, and are stopped at the second.
ANSWER_WITHIN = 52
STOP_AFTER = 56

log = logging.getLogger(__name__)


def build_server(host: Host) -> Server[Any]:
    operations = {operation.name: operation for operation in OPERATIONS if operation.available(host)}

    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=operation.description,
                input_schema=input_schema(operation.parameters),
                annotations=types.ToolAnnotations(read_only_hint=operation.read_only),
            )
            for name, operation in operations.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        url = arguments["url"] if isinstance(arguments.get("url"), str) else None
        call = Call(host, time.monotonic() + ANSWER_WITHIN, progress=context.session.report_progress)
        try:
            if (operation := operations.get(params.name)) is None:
                raise InvalidRequestError(f"There is no tool {params.name!r}.", f"Use one of: {', '.join(operations)}.")
            async with asyncio.timeout(STOP_AFTER):
                reply = await operation.run(call, operation.parameters.parse(arguments))
        except MarkfetchError as error:
            reply = Reply.of_error(error, url)
        except TimeoutError:
            reply = Reply.of_error(FetchError(f"No result within {STOP_AFTER} seconds.", "Try again later."), url)
        except Exception as error:
            log.exception("%s failed", params.name)
            reply = Reply.of_error(MarkfetchError(f"Internal error ({type(error).__name__}).", "See the log."), url)
        return types.CallToolResult(content=[types.TextContent(type="text", text=str(reply))], is_error=reply.is_error)

    return Server("markfetch", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio(host: Host) -> None:
    server = build_server(host)
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        await host.aclose()
