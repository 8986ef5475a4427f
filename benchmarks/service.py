"""The HTTP service under load, on loopback.

    python benchmarks/service.py PAGES [rate] [soak] [health] [--seconds 60] [--count 200]

PAGES is a folder of saved HTML, such as `pages` of the WCXB corpus (Murrough Foley, CC BY 4.0). A seeded sample is
taken, less the pages with a meta refresh, which would lead off this machine. This process serves them and is also the
clients, so it takes a share of the cores. Each request has a new URL and so is uncached. Settings are the defaults,
automatic snapshots and request log included, except that loopback is allowed, the rate limit is off, and there is no
browser and no search.

rate    Pages a second through POST /extract with 16 clients, on one worker and on two, beside `markfetch.extract` in
        a plain loop over the same pages. The three take turns, and the best round of each counts. CPU time a page is
        shown too, because it holds steady on a busy machine.
soak    100 clients at once on one worker, half over REST and half over MCP. Any status but 200, failed item or tool
        error is an error. Memory is the worker's resident size, averaged over each sixth of the run.
health  GET /health every 20 ms, while idle and while one worker converts a generated PDF of 1,000 pages.

The exit status is 1 if there was any error.
"""

import argparse
import asyncio
import itertools
import os
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from costs import Cost, timed
from generated_pdf import long_pdf
from launching import Connection, Service, on_http
from loopback import sample_without_redirects

import markfetch

ROUNDS = 3
PDF_PAGES = 1000


class Origin:
    """Serves `/N` and `/N.pdf` from memory, as cheaply as it can."""

    def __init__(self, pages: list[bytes]) -> None:
        self.pages = pages
        self.pdf = b""
        self.url = ""
        self._serial = itertools.count()

    def new_url(self, index: int) -> str:
        return f"{self.url}/{index % len(self.pages)}?visit={next(self._serial)}"

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                status, kind, body = 404, "text/plain", b""
                if found := re.match(rb"GET /(\d+)(\.pdf)?[? ]", head):
                    status, kind = 200, "application/pdf" if found[2] else "text/html"
                    body = self.pdf if found[2] else self.pages[int(found[1])]
                writer.write(
                    f"HTTP/1.1 {status} -\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}\r\n\r\n".encode()
                )
                writer.write(body)
                await writer.drain()
        writer.close()


async def drive(
    service: Service, urls: Iterable[str], clients: int, errors: Counter[str], *, mcp_too: bool = False
) -> list[float]:
    """Each client takes the next URL when its last is answered. Returns the seconds that each call took."""
    queue, seconds = iter(urls), []

    async def client(number: int) -> None:
        async with service.connect() as connection:
            fetch = connection.over_mcp if mcp_too and number % 2 else connection.over_rest
            for url in queue:
                started = time.perf_counter()
                try:
                    error = await fetch(url)
                except RuntimeError as refusal:
                    error = str(refusal)
                seconds.append(time.perf_counter() - started)
                errors.update([error] if error else [])

    await asyncio.gather(*map(client, range(clients)))
    return seconds


async def rate(origin: Origin, errors: Counter[str]) -> None:
    count = len(origin.pages)

    def bare() -> Cost:
        started, cpu = time.perf_counter(), time.process_time()
        for page in origin.pages:
            markfetch.extract(page, origin.url)
        return Cost(time.perf_counter() - started, time.process_time() - cpu)

    async def served(service: Service) -> Cost:
        return (await timed(service.process, drive(service, map(origin.new_url, range(count)), 16, errors)))[1]

    async with on_http(1) as one, on_http(2) as two:
        rounds = [(bare(), await served(one), await served(two)) for _ in range(ROUNDS + 1)][1:]
    best = [[min(figures) for figures in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]
    print(f"\n| {count} pages | Pages a second | Against bare | CPU ms a page | By CPU |\n|---|---|---|---|---|")
    bare_wall, bare_cpu = best[0]
    for name, (wall, cpu) in zip(("Bare extraction", "One worker", "Two workers"), best, strict=True):
        by_cpu = f"{1000 * cpu / count:.1f} | {bare_cpu / cpu:.2f}"
        print(f"| {name} | {count / wall:.0f} | {bare_wall / wall:.2f} | {by_cpu} |")
    print(f"A second worker gives {best[1][0] / best[2][0]:.2f} times the pages of one, on {os.cpu_count()} cores.")


async def soak(origin: Origin, errors: Counter[str], duration: float) -> None:
    def until(deadline: float) -> Iterator[str]:
        return map(origin.new_url, itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()))

    async with on_http() as service:
        await drive(service, map(origin.new_url, range(8)), 2, errors, mcp_too=True)
        before, sizes = errors.total(), []
        load = asyncio.create_task(drive(service, until(time.monotonic() + duration), 100, errors, mcp_too=True))
        while not (await asyncio.wait([load], timeout=duration / 120))[0]:
            sizes.append(service.process.memory_info().rss / 1e6)
    seconds = load.result()
    sixths = [statistics.mean(sizes[len(sizes) * n // 6 : len(sizes) * (n + 1) // 6]) for n in range(6)]
    print(
        f"\n100 clients for {duration:.0f} s: {len(seconds)} calls, {errors.total() - before} errors, {spread(seconds)}"
    )
    print(f"Memory in each sixth, MB: {', '.join(f'{size:.0f}' for size in sixths)}")


async def health(origin: Origin, errors: Counter[str]) -> None:
    async def check_during(connection: Connection, work: asyncio.Task[Any]) -> list[float]:
        seconds = []
        while not (await asyncio.wait([work], timeout=0.02))[0]:
            started = time.perf_counter()
            await connection.request("/health")
            seconds.append(time.perf_counter() - started)
        return seconds

    origin.pdf = long_pdf(PDF_PAGES)
    async with on_http() as service, service.connect() as connection:
        await connection.request("/health")
        idle = await check_during(connection, asyncio.create_task(asyncio.sleep(1)))
        converting = asyncio.create_task(drive(service, [f"{origin.url}/0.pdf"], 1, errors))
        busy = await check_during(connection, converting)
    print(f"\n/health while idle: {spread(idle)}")
    print(f"/health during {converting.result()[0]:.1f} s of converting a {PDF_PAGES}-page PDF: {spread(busy)}")


def spread(seconds: list[float]) -> str:
    ordered = [1000 * each for each in sorted(seconds)]
    middle, high = ordered[len(ordered) // 2], ordered[len(ordered) * 99 // 100]
    return f"median {middle:.1f} ms, 99th percentile {high:.1f} ms, longest {ordered[-1]:.1f} ms"


async def run(pages: list[bytes], parts: list[str], duration: float) -> Counter[str]:
    origin, errors = Origin(pages), Counter[str]()
    async with await asyncio.start_server(origin.answer, "127.0.0.1", 0, backlog=1024) as server:
        origin.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        if "rate" in parts:
            await rate(origin, errors)
        if "soak" in parts:
            await soak(origin, errors, duration)
        if "health" in parts:
            await health(origin, errors)
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("parts", nargs="*", help="rate, soak or health; by default all")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--count", type=int, default=200)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts := ["rate", "soak", "health"]):
        parser.error(f"there is no part {unknown.pop()}")
    pages = [file.read_bytes() for file in sample_without_redirects(arguments.pages, arguments.count)]
    errors = asyncio.run(run(pages, arguments.parts or parts, arguments.seconds))
    for error, times in errors.most_common(10):
        print(f"Error, {times} times: {error}")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
