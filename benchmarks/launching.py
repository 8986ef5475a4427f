"""Starts the servers that are measured: markfetch or its peer on stdio, and markfetch over HTTP."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO, cast

import mcp
import psutil
from costs import Cost, cpu_seconds, timed

OURS = [sys.executable, "-m", "markfetch"]


def install_peer(folder: Path) -> str:
    venv.create(folder, with_pip=True)
    scripts = folder / Path(sysconfig.get_path("scripts")).name
    subprocess.run([scripts / "python", "-m", "pip", "install", "-q", "mcp-server-fetch"], check=True)
    return str(shutil.which("mcp-server-fetch", path=scripts))


@dataclass
class StdioServer:
    client: mcp.Client
    process: psutil.Process

    async def call(self, tool: str, arguments: dict[str, Any]) -> Cost | None:
        """None if it failed."""
        result, cost = await timed(self.process, self.client.call_tool(tool, arguments))
        return None if result.is_error else cost

    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in (self.process, *self.process.children(recursive=True))) / 1e6


async def until_idle(process: psutil.Process) -> None:
    while True:
        before = cpu_seconds(process)
        await asyncio.sleep(0.5)
        if cpu_seconds(process) == before:
            return


@asynccontextmanager
async def on_stdio(command: list[str], environ: Mapping[str, str]) -> AsyncIterator[StdioServer]:
    others = set(psutil.Process().children())
    parameters = mcp.StdioServerParameters(command=command[0], args=command[1:], env=dict(environ))
    async with mcp.Client(mcp.stdio_client(parameters, errlog=cast("TextIO", subprocess.DEVNULL))) as client:
        [process] = set(psutil.Process().children()) - others
        await client.list_tools()
        await until_idle(process)
        yield StdioServer(client, process)


@dataclass
class Connection:
    """Just enough HTTP for the service's replies. A full client would cost as much CPU as the service does."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def request(self, path: str, body: object = None) -> Any:
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{'POST' if content else 'GET'} {path} HTTP/1.1\r\nhost: localhost\r\naccept: application/json\r\n"
        self.writer.write(
            f"{head}content-type: application/json\r\ncontent-length: {len(content)}\r\n\r\n".encode() + content
        )
        reply = await self.reader.readuntil(b"\r\n\r\n")
        data = await self.reader.readexactly(int(re.findall(rb"content-length: (\d+)", reply)[0]))
        if not reply.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{reply[9:12].decode()}: {data[:200]!r}")
        return json.loads(data)

    async def over_rest(self, url: str) -> str | None:
        """The error, if there is one."""
        error: str | None = (await self.request("/extract", {"urls": [url]}))["data"][0].get("error")
        return error

    async def over_mcp(self, url: str) -> str | None:
        params = {"name": "web_fetch", "arguments": {"url": url}}
        reply = await self.request("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        return str(reply)[:300] if "error" in reply or reply["result"].get("isError") else None


@dataclass
class Service:
    port: int
    process: psutil.Process

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        connection = Connection(*await asyncio.open_connection("127.0.0.1", self.port))
        try:
            yield connection
        finally:
            connection.writer.close()


@asynccontextmanager
async def on_http(workers: int = 1, **variables: str) -> AsyncIterator[Service]:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("a+", encoding="utf-8") as log:
        environ = {name: value for name, value in os.environ.items() if not re.match("MARKFETCH|FORAGE|SEARXNG", name)}
        environ |= {
            "MARKFETCH_CONFIG": os.devnull,
            "MARKFETCH_ALLOW_HOSTS": "127.0.0.1",
            "MARKFETCH_PLUGINS__DISABLED": "ddgs,playwright,patchright,scrapling,cdp",
            "RATE_LIMIT_PER_DOMAIN": "0",
            "SNAPSHOT_DIR": folder,
            "no_proxy": "127.0.0.1",
            **variables,
            "MARKFETCH_LOG_LEVEL": "info",  # The port is read from the log.
        }
        command = [*OURS, "--port", "0", "--workers", str(workers)]
        process = await asyncio.create_subprocess_exec(*command, env=environ, stderr=log)
        try:
            while log.seek(0) or not (found := re.search(r"listening on \S+:(\d+)", text := log.read())):
                if process.returncode is not None:
                    sys.exit(text)
                await asyncio.sleep(0.1)
            yield Service(int(found[1]), psutil.Process(process.pid))
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()
