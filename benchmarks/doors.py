"""Every feature through every door, on a small and a large input.

    python benchmarks/doors.py PAGES [FEATURE...] [--rounds 5]

PAGES is a folder of saved HTML, such as `pages` of the WCXB corpus (Murrough Foley, CC BY 4.0). The small page is the
one a quarter of the way up by number of tags, and the large page has most. PDFs have 2 and 100 generated pages. A batch
and a crawl take 2 small pages or 20; the large search reads 5, and its backend is a file in SearXNG's form.
Everything is served from loopback by this process, under the settings of loopback.py.

Each cell is milliseconds of wall-clock time, the median of the rounds, and in brackets the mean CPU time, workers
included. Python, MCP over stdio and HTTP (`/v1/tools/call`) are warm, and each call has a new URL unless the feature is
"cached". Python's CPU time includes the page server's. The command line starts a process, once, so it has no cache.
"""

import argparse
import asyncio
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from costs import timed
from generated_pdf import long_pdf
from launching import OURS, on_http, on_stdio
from loopback import environment, sample_without_redirects, serving

from markfetch import Markfetch, Settings

Arguments = dict[str, Any]
COUNTS = {"small": 2, "large": 20}
QUERY = "how much does it cost"


class Feature(NamedTuple):
    tool: str
    arguments: Callable[[str, str, int], Arguments]
    """Given the origin, the size and a number that is new each time."""


def page(suffix: str = "html", /, *, cached: bool = False, **options: object) -> Callable[[str, str, int], Arguments]:
    return lambda origin, size, serial: {"url": f"{origin}/{size}.{suffix}?{'' if cached else serial}", **options}


def batch(origin: str, size: str, serial: int) -> Arguments:
    return {"urls": [f"{origin}/site/{number}.html?{serial}" for number in range(COUNTS[size])]}


def crawl(origin: str, size: str, serial: int) -> Arguments:
    return {"url": f"{origin}/site/?{serial}", "query": QUERY, "max_pages": COUNTS[size] + 1}


def search(_origin: str, size: str, serial: int) -> Arguments:
    return {"query": f"{QUERY} {serial}", **({"read": 5} if size == "large" else {})}


FEATURES = {
    "fetch": Feature("web_fetch", page()),
    "cached": Feature("web_fetch", page(cached=True)),
    "query": Feature("web_fetch", page(query=QUERY)),
    "outline": Feature("web_fetch", page(outline=True)),
    "whole": Feature("web_fetch", page(extract_main=False)),
    "pdf": Feature("web_fetch", page("pdf")),
    "raw": Feature("web_fetch_raw", page()),
    "links": Feature("web_fetch_links", page()),
    "diff": Feature("web_diff", page(cached=True)),
    "batch": Feature("web_fetch_batch", batch),
    "crawl": Feature("web_crawl", crawl),
    "search": Feature("web_search", search),
}
# Each tool's method in Python, and its command.
NAMES = {
    "web_fetch": ("fetch", ["fetch"]),
    "web_fetch_raw": ("raw", ["fetch", "--raw"]),
    "web_fetch_links": ("links", ["links"]),
    "web_diff": ("diff", ["diff"]),
    "web_fetch_batch": ("fetch_batch", ["fetch"]),
    "web_crawl": ("crawl", ["crawl"]),
    "web_search": ("search", ["search"]),
}


class Site:
    """The files that are served."""

    def __init__(self, folder: Path, pages: Path, origin: str) -> None:
        self._folder, self._origin = folder, origin
        by_size = sorted(sample_without_redirects(pages, sys.maxsize), key=lambda file: file.read_bytes().count(b"</"))
        small = by_size[len(by_size) // 4 :][: COUNTS["large"]]
        (folder / "site").mkdir()
        for number, file in enumerate(small):
            shutil.copy(file, folder / "site" / f"{number}.html")
        for size, file, pdf_pages in (("small", small[0], 2), ("large", by_size[-1], 100)):
            shutil.copy(file, folder / f"{size}.html")
            (folder / f"{size}.pdf").write_bytes(long_pdf(pdf_pages))
            print(f"The {size} page has {file.stat().st_size:,} bytes.")

    def renew(self, serial: int) -> None:
        """The pages that a crawl or a search finds get new addresses, so that they are not cached."""
        urls = batch(self._origin, "large", serial)["urls"]
        links = "".join(f'<p><a href="{url}">Page {number}</a>' for number, url in enumerate(urls))
        (self._folder / "site" / "index.html").write_text(f"<title>Pages</title>{links}")
        results = [{"url": url, "title": f"Page {number}", "content": QUERY} for number, url in enumerate(urls)]
        (self._folder / "search").write_text(json.dumps({"results": results}))


def command_line(environ: dict[str, str], tool: str, arguments: Arguments) -> None:
    (_, subject), *options = arguments.items()
    words = [*NAMES[tool][1], *(subject if isinstance(subject, list) else [subject])]
    for name, value in options:
        flag = name.replace("_", "-")
        words += [f"--{'' if value else 'no-'}{flag}"] if isinstance(value, bool) else [f"--{flag}", str(value)]
    subprocess.run([*OURS, *words], env={**os.environ, **environ}, capture_output=True, check=True)


async def run(site: Site, origin: str, environ: dict[str, str], features: list[str], rounds: int) -> None:
    serials, this = itertools.count(), psutil.Process()
    async with (
        Markfetch(Settings(environ=environ)) as web,
        on_stdio(OURS, environ) as stdio,
        on_http(1, **environ) as service,
        service.connect() as connection,
    ):

        async def in_python(tool: str, arguments: Arguments) -> None:
            await getattr(web, NAMES[tool][0])(**arguments)

        async def over_stdio(tool: str, arguments: Arguments) -> None:
            if (result := await stdio.client.call_tool(tool, arguments)).is_error:
                raise RuntimeError(result.content)

        async def over_http(tool: str, arguments: Arguments) -> None:
            reply = await connection.request("/v1/tools/call", {"name": tool, "arguments": arguments})
            if not reply["success"]:
                raise RuntimeError(reply)

        async def by_command(tool: str, arguments: Arguments) -> None:
            await asyncio.to_thread(command_line, environ, tool, arguments)

        # Each door, the process that does its work, and how many calls warm it and how many count.
        doors = [
            (in_python, this, 1, rounds),
            (over_stdio, stdio.process, 1, rounds),
            (over_http, service.process, 1, rounds),
            (by_command, this, 0, 1),
        ]
        print("\n| Feature | Input | Python | MCP stdio | HTTP | Command line |\n|---|---|---|---|---|---|")
        for name, size in itertools.product(features, COUNTS):
            feature, cells = FEATURES[name], []
            for door, process, warming, counted in doors:
                costs = []
                for serial in itertools.islice(serials, warming + counted):
                    site.renew(serial)
                    _, cost = await timed(process, door(feature.tool, feature.arguments(origin, size, serial)))
                    costs.append(cost)
                seconds, cpu = zip(*costs[warming:], strict=True)
                cells.append(f"{1000 * statistics.median(seconds):.1f} ({1000 * statistics.mean(cpu):.0f})")
            print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("features", nargs="*", help=f"by default all: {', '.join(FEATURES)}")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.features) - set(FEATURES):
        parser.error(f"there is no feature {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as origin:
        environ = environment(origin, folder) | {"SEARXNG_URL": origin}
        site = Site(Path(folder), arguments.pages, origin)
        asyncio.run(run(site, origin, environ, arguments.features or list(FEATURES), arguments.rounds))


if __name__ == "__main__":
    main()
