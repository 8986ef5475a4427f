"""`markfetch` with no command: the servers."""

import asyncio
import gc
import os
import sys
from typing import Any

import click


def serve(
    config: str | None,
    *,
    http: bool,
    stdio: bool,
    host: str | None,
    port: int | None,
    cors: bool,
    workers: str | None = None,
) -> None:
    given = {"host": host, "port": port, "cors": cors or None, "workers": workers}
    server = {key: value for key, value in given.items() if value is not None}
    if stdio and (http or server):
        raise click.UsageError("--stdio cannot be combined with the HTTP options.")
    if http or server or (not stdio and os.environ.get("PORT", "").strip()):
        from markfetch.doors.http.server import serve_http

        serve_http(config, server)
    elif sys.stdin:  # None if it is closed, and then no client can speak.
        # A PORT that was meant for another program must not stop start-up.
        _serve_stdio(config, {"port": 0})


def _serve_stdio(config: str | None, server: dict[str, Any]) -> None:
    # Start-up makes only objects that last, so collecting them is wasted time, now and later.
    gc.disable()
    from markfetch.doors.mcp import claim_stdout, serve_stdio
    from markfetch.doors.toolbox import Toolbox
    from markfetch.logs import host_with_logging
    from markfetch.settings import Settings

    wire = claim_stdout()
    host = host_with_logging(Settings(config, server=server))
    toolbox = Toolbox(host)
    _ = host.state  # A fault in the Redis settings shows now, and not at the first call.
    gc.freeze()
    gc.enable()
    asyncio.run(serve_stdio(toolbox, wire))
