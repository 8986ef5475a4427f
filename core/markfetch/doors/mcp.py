"""The MCP door."""

import asyncio
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any, TextIO

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from markfetch.doors.toolbox import Toolbox
from markfetch.version import __version__

EXIT_WITHIN = 8
PROGRESS_GAP = 0.025


class _Progress:
    def __init__(self, context: ServerRequestContext[Any]) -> None:
        self._context = context
        self._settled_at = 0.0

    async def report(self, done: int, total: int, message: str) -> None:
        await self._context.session.report_progress(done, total, message)
        if (self._context.meta or {}).get("progress_token") is not None:
            self._settled_at = time.monotonic() + PROGRESS_GAP

    async def settle(self) -> None:
        """The TypeScript SDK raises an error for a notification that it reads together with the reply."""
        if (wait := self._settled_at - time.monotonic()) > 0:
            await asyncio.sleep(wait)


def build_server(toolbox: Toolbox) -> Server[Any]:
    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=definition["name"],
                description=definition["description"],
                input_schema=definition["parameters"],
                annotations=types.ToolAnnotations(read_only_hint=toolbox.tools[definition["name"]].operation.read_only),
            )
            for definition in toolbox.definitions()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # Cache-Control is not heeded here: a client may send no-cache for the sake of its event stream.
        caller = context.request.scope["markfetch"]["caller"] if context.request else ""
        progress = _Progress(context)
        call = toolbox.new_call(progress=progress.report, caller=caller)
        reply = await toolbox.reply(params.name, params.arguments or {}, call)
        await progress.settle()
        # Half of a surrogate pair, from a page's JSON or an argument, cannot be sent.
        text = str(reply).encode(errors="replace").decode()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=reply.is_error)

    def schema_of(name: str) -> dict[str, Any] | None:
        return toolbox.tools[name].schema if name in toolbox.tools else None

    return Server(
        "markfetch",
        version=__version__,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=schema_of,
    )


def claim_stdout() -> TextIO:
    """The real stdout, for the protocol alone. From now until exit, whatever else prints goes to stderr."""
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return wire


async def serve_stdio(toolbox: Toolbox, wire: TextIO) -> None:
    """Until stdin closes or a signal comes. Either way, browsers and workers are stopped."""
    server = build_server(toolbox)

    async def converse() -> None:
        try:
            async with stdio_server(stdout=anyio.wrap_file(wire)) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        except* OSError:
            pass  # The client went away in the middle of a reply.

    loop = asyncio.get_running_loop()
    signalled = loop.create_future()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(signalled.cancel))
    conversation = asyncio.create_task(converse())
    toolbox.warm_up.start()
    await asyncio.wait([conversation, signalled], return_when=asyncio.FIRST_COMPLETED)
    exit_soon()
    interrupted = conversation.cancel()
    await toolbox.host.aclose()
    if interrupted:
        os._exit(0)  # The thread that waits on stdin cannot be stopped either.
    with suppress(OSError):
        wire.close()
    conversation.result()


def exit_soon() -> None:
    """A thread cannot be interrupted, so one that is still extracting or searching would keep the process alive."""
    watchdog = threading.Timer(EXIT_WITHIN, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()
