"""The reading tools against their targets: `python benchmarks/reading.py [questions] [views] [batch]`.

questions  XQuAD (Artetxe, Ruder and Yogatama, CC BY-SA 4.0) as ../shared/corpus/questions.tar.xz holds it: one long
           page in each of eight languages. The share of questions whose answer is in the `query` reply of at most
           3,000 characters, frontmatter included, with runs of spaces taken as one. The ranking's constants were
           chosen on these same questions.
views      A document of 1 MB of Markdown, converted from HTML and then viewed from the cache through `web_fetch`. Each
           view's time, the first of its document and then a later one, over the time that conversion took. There are
           two documents, both generated from a fixed seed: a manual, with markup as documentation sites have it, and
           plain prose, which converts fastest and so is the harder case. Medians of five rounds, in CPU time.
batch      `web_fetch_batch` of 20 pages on 127.0.0.1 to .20, each answering after 200 ms, with robots.txt cached.
           Its time over the 800 ms that five at once allow. The median of five rounds. It needs those addresses, which
           Linux has.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from itertools import accumulate
from typing import Any

from corpus import DATA, labelled_pages

from markfetch import Markfetch, Settings
from markfetch.doors.toolbox import Toolbox
from markfetch.exchange import Request, Response
from markfetch.host import Host
from markfetch.testing import Site

ROUNDS = 5
DELAY = 0.2
HOSTS = 20


async def questions() -> None:
    print("questions: answer in a 3,000-character reply (target 0.96)")
    async with Markfetch(Settings(environ={})) as web:
        for label, page in labelled_pages(DATA / "questions.tar.xz"):
            document, found = web.extract(page, label["url"]), 0
            for each in label["questions"]:
                reply = str((await web.view(document, query=each["question"], max_chars=3000)).reply())
                found += len(reply) <= 3000 and " ".join(each["answer"].split()) in " ".join(reply.split())
            print(f"  {label['id']}  {found / len(label['questions']):.3f} of {len(label['questions'])}")


class Writer:
    """Words as frequent as a language's are."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        letters = "eeeeetttaaaooiinnsshrrdlcumwfgypbvk"
        self.vocabulary = [
            "".join(self._random.choices(letters, k=2 + min(rank // 20, rank % 9))) for rank in range(20_000)
        ]
        self._weights = list(accumulate(1 / rank for rank in range(1, 20_001)))

    def words(self, count: int) -> str:
        return " ".join(self._random.choices(self.vocabulary, cum_weights=self._weights, k=count))

    def prose(self, number: int) -> str:
        return f"<h2>{self.words(3)}</h2>" + "".join(f"<p>{self.words(100)}.</p>" for _ in range(5))

    def manual(self, number: int) -> str:
        words = self.words
        text = "".join(
            f"<p>{words(25)} <a href='#s{number}'>{words(2)}</a> {words(20)} <code>{words(1)}</code>.</p>"
            for _ in range(4)
        )
        code = "\n".join(f"<span class=k>{words(1)}</span> <span class=n>{words(3)}</span>" for _ in range(8))
        rows = "".join(f"<tr><td>{words(1)}<td>{words(6)}" for _ in range(5))
        items = "".join(f"<li>{words(9)}" for _ in range(4))
        return (
            f"<section id=s{number}><h2>{words(3)}</h2>{text}<pre>{code}</pre><ul>{items}</ul>"
            f"<table><tr><th>Name<th>Meaning{rows}</table></section>"
        )


@asynccontextmanager
async def tools() -> AsyncIterator[Toolbox]:
    with tempfile.TemporaryDirectory() as folder:
        sections: dict[str, Any] = {"network": {"allow_hosts": ["127.0.0.0/27"]}, "snapshots": {"dir": folder}}
        host = Host(Settings(environ={"RATE_LIMIT_PER_DOMAIN": "0"}, **sections))
        try:
            yield Toolbox(host)
        finally:
            await host.aclose()


async def call(toolbox: Toolbox, name: str, **arguments: object) -> float:
    """Its CPU time, in all threads."""
    started = time.process_time()
    reply = await toolbox.reply(name, arguments, toolbox.new_call())
    if reply.is_error or reply.fields.get("failed") or reply.fields.get("view") == "no_match":
        raise RuntimeError(str(reply))
    str(reply)
    return time.process_time() - started


async def views() -> None:
    print("views: time over that of conversion (targets: first 2.0, later 0.1)")
    writer, site = Writer(1), Site()
    asked: dict[str, list[dict[str, object]]] = {
        "section": [{"section": "s200"}, {"section": "s300"}],
        "page": [{"start_index": 400_000}, {"start_index": 700_000}],
        "query": [
            {"query": " ".join(writer.vocabulary[rank + step] for rank in (0, 5, 60, 400, 2000))} for step in (0, 1)
        ],
    }
    async with tools() as toolbox:
        host = toolbox.host

        def html(title: str, sections: list[str]) -> bytes:
            return f"<!doctype html><meta charset=utf-8><main><h1>{title}</h1>{''.join(sections)}</main>".encode()

        def convert(body: bytes) -> int:
            response = Response(site.url, body, headers={"content-type": "text/html"})
            return len(host.convert(response, Request(site.url)).markdown)

        for kind, write in (("manual", writer.manual), ("prose", writer.prose)):
            count = 1_000_000 * 100 // convert(html("Sample", [write(number) for number in range(100)]))
            sections = [write(number) for number in range(count)]
            for name, (first, later) in asked.items():
                times = []
                for turn in range(ROUNDS):
                    # A new title makes a new document, of which nothing has been worked out.
                    path = f"/{kind}-{name}-{turn}"
                    url = site.serve(path, page := html(f"Title {path}", sections))
                    started = time.process_time()
                    size = convert(page)
                    converting = time.process_time() - started
                    await host.document(Request(url))
                    fetch = partial(call, toolbox, "web_fetch", url=url)
                    cold = await fetch(**first)
                    await asyncio.sleep(0.2)  # The first call's snapshot is written in the background.
                    times.append((converting, cold, await fetch(**later)))
                converting, cold, warm = map(statistics.median, zip(*times, strict=True))
                print(
                    f"  {kind:<7}{name:<8} {size:,} characters converted in {converting * 1000:.0f} ms;"
                    f" first {cold / converting:.2f} ({cold * 1000:.1f} ms),"
                    f" later {warm / converting:.3f} ({warm * 1000:.1f} ms)"
                )


async def batch() -> None:
    writer = Writer(2)
    page = f"<title>Page</title><main>{''.join(map(writer.manual, range(10)))}</main>".encode()
    urls = [Site(f"127.0.0.{n + 1}").serve("/page", page, delay=DELAY) for n in range(HOSTS)]
    async with tools() as toolbox:
        times = []
        for turn in range(ROUNDS + 1):
            started = time.perf_counter()
            await call(toolbox, "web_fetch_batch", urls=[f"{url}?{turn}" for url in urls])
            times.append(time.perf_counter() - started)
        allowed = DELAY * HOSTS / toolbox.host.settings.batch.concurrency
    taken = statistics.median(times[1:])
    print(f"batch: {taken * 1000:.0f} ms, {taken / allowed:.2f} of what the limit allows (target 1.3)")


if __name__ == "__main__":
    parts = {"questions": questions, "views": views, "batch": batch}
    for part in sys.argv[1:] or parts:
        asyncio.run(parts[part]())
