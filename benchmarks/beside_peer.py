"""An uncached `web_fetch` beside the reference server mcp-server-fetch, and the server's memory. Both over stdio.

    python benchmarks/beside_peer.py PAGES [fetch] [memory] [--peer PATH/TO/mcp-server-fetch] [--count 20] [--many 5000]

PAGES is a folder of saved HTML, such as `pages` of the WCXB corpus (Murrough Foley, CC BY 4.0). Samples are seeded and
leave out pages with a meta refresh. Settings are those of loopback.py, and the client is the MCP SDK's.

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
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from launching import OURS, install_peer, on_stdio
from loopback import Pages, environment, sample_without_redirects, serving

STEPS = 10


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
            (tool, await stack.enter_async_context(on_stdio(command, env))) for tool, command, env in entrants.values()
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
    async with on_stdio(OURS, environ) as server:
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
            return [f"{origin}/{page.name}" for page in sample_without_redirects(arguments.pages, count)]

        if "fetch" in parts:
            asyncio.run(fetch(urls(arguments.count + 1), environ, arguments.peer or install_peer(Path(folder, "peer"))))
        if "memory" in parts:
            asyncio.run(memory(urls(arguments.many), environ, arguments.many))


if __name__ == "__main__":
    main()
