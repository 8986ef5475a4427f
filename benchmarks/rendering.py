"""The speed of a warm render beside plain Playwright, and the pool's health under abuse.

`speed`: a loopback page loads a script, which fetches its text (50 ms on the server) and builds the article. markfetch
is timed from `fetch` to finished Markdown. Playwright, on the same Chromium, is timed from a new context to the HTML
after `networkidle`. The two take turns, each after a pause, as an agent's calls come; then each runs back to back.
Every result is checked for the text. Figures are medians of wall-clock time.

`soak`: 200 renders, five at a time. One in ten is cancelled at a random moment, one in twenty never gets an answer,
and one in twenty spins for ever. Memory is the proportional set size (resident, off Linux) of this process and all
its descendants, at rest after every 40. Last, the host is closed and every process that was ever seen is looked for.

    python benchmarks/rendering.py speed [ENGINE]
    python benchmarks/rendering.py soak [ENGINE]
"""

import asyncio
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

import psutil
from playwright.async_api import async_playwright

from markfetch import FetchError, Markfetch, Settings
from markfetch.testing import Site
from markfetch_browsers.engines.executables import find_browser

ROUNDS = 12
PAUSE_SECONDS = 1
SENTENCE = "The harbour master writes down the height of every tide."


def start_site() -> Site:
    site = Site()
    site.serve("/", "<title>Tides</title><div id=root></div><script src=/app.js></script>")
    script = "fetch('/data').then(r => r.text()).then(html => root.innerHTML = html)"
    site.serve("/app.js", script, type="text/javascript")
    article = "<article>" + "".join(f"<p>{day}. {SENTENCE * 4}</p>" for day in range(40))
    site.serve("/data", article, delay=0.05, type="text/plain")
    site.serve("/spin", "<script>for (;;);</script>")
    site.handle("/hang", lambda handler: handler.rfile.read())  # Until the client hangs up.
    return site


async def speed(web: Markfetch, url: str) -> None:
    async with async_playwright() as driver:
        flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        executable = find_browser(driver.chromium.executable_path)
        browser = await driver.chromium.launch(executable_path=executable, args=[*flags, "--no-proxy-server"])
        closing = []

        async def plain() -> str:
            context = await browser.new_context()
            page = await context.new_page()
            await page.goto(url, wait_until="networkidle")
            html = await page.content()
            closing.append(asyncio.create_task(context.close()))  # Off the clock, as ours is.
            return html

        async def ours() -> str:
            return (await web.fetch(url, force_render=True)).markdown

        async def timed(render: Callable[[], Awaitable[str]], pause: float) -> float:
            await asyncio.sleep(pause)
            started = time.perf_counter()
            assert f"39. {SENTENCE}" in (await render()).replace("\\", "")
            return 1000 * (time.perf_counter() - started)

        for render in (ours, plain) * 2:
            await timed(render, 0)
        paced = [[await timed(render, PAUSE_SECONDS) for render in (ours, plain)] for _ in range(ROUNDS)]
        packed = [[await timed(render, 0) for _ in range(ROUNDS)] for render in (ours, plain)]
        for title, times in (("after a pause", zip(*paced, strict=True)), ("back to back", packed)):
            own, peer = map(statistics.median, times)
            print(f"{title:14} markfetch {own:5.0f} ms   Playwright {peer:5.0f} ms   ratio {own / peer:.2f}")
        await asyncio.gather(*closing)


async def soak(web: Markfetch, url: str) -> None:
    chance, slots, me = random.Random(1), asyncio.Semaphore(5), psutil.Process()
    seen: set[psutil.Process] = set()

    async def one(number: int) -> str:
        path = {3: "/hang", 13: "/spin"}.get(number % 20, "")
        async with slots:
            try:
                async with asyncio.timeout(chance.uniform(0, 0.4) if number % 10 == 7 else None):
                    document = await web.fetch(url + path, force_render=True, timeout=1 if path else 60, fresh=True)
            except TimeoutError:
                return "cancelled"
            except FetchError:
                return "hung and timed out" if path else "FAILED"
            finally:
                seen.update(me.children(recursive=True))
        return "rendered" if SENTENCE in document.markdown else "WRONG"

    def megabytes(processes: list[psutil.Process]) -> float:
        total = 0
        for process in processes:
            with suppress(psutil.Error):
                total += getattr(memory := process.memory_full_info(), "pss", memory.rss)
        return total / 1e6

    outcomes: Counter[str] = Counter()
    for first in range(0, 200, 40):
        outcomes.update(await asyncio.gather(*map(one, range(first, first + 40))))
        await asyncio.sleep(2)
        others = me.children(recursive=True)
        print(
            f"{first + 40:3} renders: Python {megabytes([me]):.0f} MB, {len(others)} others {megabytes(others):.0f} MB"
        )
    await web.aclose()
    _, left = await asyncio.to_thread(psutil.wait_procs, seen, 5)
    living = [process for process in left if process.status() != psutil.STATUS_ZOMBIE]
    print(f"{dict(outcomes)}\nprocesses left, of {len(seen)} seen: {len(living)}")


async def main(part: str, engine: str = "playwright") -> None:
    settings = Settings(
        environ={},
        browser={"engine": engine},
        network={"allow_hosts": "127.0.0.1"},
        policy={"rate_limit_per_domain": 0},
        cache={"enabled": False},
    )
    async with Markfetch(settings) as web:
        await {"speed": speed, "soak": soak}[part](web, start_site().url)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
