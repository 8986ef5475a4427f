"""`markfetch` with no command: the servers."""

import asyncio
import logging

from markfetch.host import Host
from markfetch.settings import Settings


def serve(config: str | None, *, http: bool, stdio: bool, host: str | None, port: int | None, cors: bool) -> None:
    from markfetch.doors.mcp import serve_stdio

    settings = Settings(config)
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(serve_stdio(Host(settings)))
