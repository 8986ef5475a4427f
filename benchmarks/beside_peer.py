"""An uncached `web_fetch` beside the reference server mcp-server-fetch, and the server's memory. Both over stdio.

    python benchmarks/beside_peer.py PAGES [fetch] [memory] [--peer PATH/TO/mcp-server-fetch] [--count 20] [--many 5000]

PAGES is a folder of saved HTML, such as `pages` of the WCXB corpus (Murrough Foley, CC BY 4.0). Samples are seeded and
leave out pages with a meta refresh. Settings are those of main_job.py, and the client is the MCP SDK's.

fetch   Three servers take turns on each page: markfetch, `mcp-server-fetch --allow-private-ips` with Node, and the same
        without Node, where it finds no main content and converts the whole page. Each has listed its tools and then
        waited, as under an agent; its first call is shown apart. CPU time includes child processes. A page that any
        server fails on is left out for all. Without --peer, the peer is installed in a temporary environment. On first
        use it installs its Node packages with npm, which is not timed.
memory  Resident size with child processes: idle, then as --many pages are fetched, two at a time. Every paragraph of a
        page is given the page's serial number, so no two texts are alike however few files there are.
"""

import argparse
import asyncio
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TextIO, cast

import mcp
import psutil
from main_job import Pages, environment, serving
from startup import install_peer

OURS = [sys.executable, "-m", "markfetch"]
STEPS = 10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


@dataclass
class Server:
    client: mcp.Client
    process: psutil.Process

    async def call(self, tool: str, arguments: dict[str, Any]) -> Cost | None:
        """None if it failed."""
        cpu, started = cpu_seconds(self.process), time.perf_counter()
        result = await self.client.call_tool(tool, arguments)
        cost = Cost(time.perf_counter() - started, cpu_seconds(self.process) - cpu)
        return None if result.is_error else cost

    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in (self.process, *self.process.children(recursive=True))) / 1e6


def cpu_seconds(process: psutil.Process) -> float:
    """With that of its children, living or ended. The clock ticks every 10 ms, so only sums are exact."""
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))


async def until_idle(process: psutil.Process) -> None:
    while True:
        before = cpu_seconds(process)
        await asyncio.sleep(0.5)
        if cpu_seconds(process) == before:
            return


@asynccontextmanager
async def launched(command: list[str], environ: Mapping[str, str]) -> AsyncIterator[Server]:
    others = set(psutil.Process().children())
    parameters = mcp.StdioServerParameters(command=command[0], args=command[1:], env=dict(environ))
    async with mcp.Client(mcp.stdio_client(parameters, errlog=cast("TextIO", subprocess.DEVNULL))) as client:
        [process] = set(psutil.Process().children()) - others
        await client.list_tools()
        await until_idle(process)
        yield Server(client, process)


class NumberedPages(Pages):
    def do_GET(self) -> None:
        path, _, serial = self.path.partition("?")
        if not serial:
            return super().do_GET()
        body = Path(self.translate_path(path)).read_bytes().replace(b"</p>", f" {serial}</p>".encode())
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        return None


def sample(folder: Path, count: int) -> list[Path]:
    files = sorted(folder.glob("*.html"))
    chosen = random.Random(1).sample(files, min(count, len(files)))
    return [file for file in chosen if not re.search(rb"(?i)http-equiv\W{1,9}refresh", file.read_bytes())]


def can_use_node(peer: str) -> bool:
    check = "import sys, readabilipy.simple_json as library; sys.exit(not library.have_node())"
    python = shutil.which("python", path=Path(peer).parent) or sys.exit("--peer must be in a virtual environment.")
    return not subprocess.run([python, "-c", check], stdout=subprocess.DEVNULL, check=False).returncode


async def fetch(urls: list[str], environ: dict[str, str], peer: str) -> None:
    theirs = [peer, "--allow-private-ips"]
    entrants = {"markfetch": ("web_fetch", OURS, environ)}
    if can_use_node(peer):
        entrants["mcp-server-fetch, with Node"] = "fetch", theirs, environ
    entrants["mcp-server-fetch, without Node"] = "fetch", theirs, environ | {"PATH": str(Path(peer).parent)}
    async with AsyncExitStack() as stack:
        servers = [
            (tool, await stack.enter_async_context(launched(command, env))) for tool, command, env in entrants.values()
        ]
        idle = [server.megabytes() for _, server in servers]
        rows = [[await server.call(tool, {"url": url}) for tool, server in servers] for url in urls]
    failures = [column.count(None) for column in zip(*rows, strict=True)]
    columns: list[Any] = list(zip(*(row for row in rows[1:] if all(row)), strict=True))
    medians = [statistics.median(cost.seconds for cost in column) for column in columns]
    cpus = [statistics.mean(cost.cpu_seconds for cost in column) for column in columns]
    print(
        f"| {len(columns[0])} pages | Median, ms | Ratio | Mean CPU, ms | Ratio | First call, ms | Failed | Idle, MB |"
    )
    print("|---" * 8 + "|")
    for name, median, cpu, first, failed, size in zip(entrants, medians, cpus, rows[0], failures, idle, strict=True):
        times = f"{1000 * median:.1f} | {median / medians[0]:.1f} | {1000 * cpu:.0f} | {cpu / cpus[0]:.1f}"
        print(f"| {name} | {times} | {f'{1000 * first.seconds:.0f}' if first else 'failed'} | {failed} | {size:.0f} |")


async def memory(urls: list[str], environ: dict[str, str], many: int) -> None:
    serials, failed = iter(range(many)), 0
    async with launched(OURS, environ) as server:
        sizes = [f"idle {server.megabytes():.0f}"]

        async def caller() -> None:
            nonlocal failed
            for serial in serials:
                result = await server.client.call_tool("web_fetch", {"url": f"{urls[serial % len(urls)]}?{serial}"})
                failed += result.is_error
                if (serial + 1) % (many // STEPS) == 0:
                    sizes.append(f"{serial + 1:,}: {server.megabytes():.0f}")

        await asyncio.gather(caller(), caller())
    print(f"\nMemory in MB, by pages fetched ({len(urls):,} files, {failed} failed calls): {'; '.join(sizes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("parts", nargs="*", help="fetch or memory; by default both")
    parser.add_argument("--peer")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--many", type=int, default=5000)
    arguments = parser.parse_args()
    if unknown := set(parts := arguments.parts or ["fetch", "memory"]) - {"fetch", "memory"}:
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder, serving(arguments.pages, NumberedPages) as origin:
        environ = environment(origin, folder)

        def urls(count: int) -> list[str]:
            return [f"{origin}/{page.name}" for page in sample(arguments.pages, count)]

        if "fetch" in parts:
            asyncio.run(fetch(urls(arguments.count + 1), environ, arguments.peer or install_peer(Path(folder, "peer"))))
        if "memory" in parts:
            asyncio.run(memory(urls(arguments.many), environ, arguments.many))


if __name__ == "__main__":
    main()
