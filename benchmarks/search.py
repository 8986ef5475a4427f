"""Search and site plugins against their targets: `python benchmarks/search.py [search] [read] [threads]`.

Every server is on 127.0.0.1 and every reply is synthetic. Each figure is the median of its rounds.

search   A backend that answers after 200 ms. The time of an uncached `web_search`, its text included, over that of one
         bare request to the same address on an open connection. For ddgs, the library's own `DDGS.text` is timed too.
         The first search of a process, which imports the libraries, is shown apart.
read     `web_search` with read=5, where the backend and each page of about 100 kB answer after 200 ms and robots.txt is
         cached. Its time, over three round trips plus the time that extracting the five pages takes.
threads  The CPU time of a Hacker News and a Reddit thread of 200 and of 2,000 comments, from a server in this process
         that answers at once.
"""

import asyncio
import http.client
import json
import random
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any

from markfetch import Markfetch, Plugin, PolicyError, Settings, hookimpl
from markfetch.testing import Site

DELAY = 0.2
ROUNDS = 11
DUCK = "/html.duckduckgo.com/html/"

_random = random.Random(1)
_WORDS = ["".join(_random.choices("eeetaoinshrdlcumwfg", k=_random.randint(2, 9))) for _ in range(3000)]


def prose(words: int) -> str:
    return " ".join(_random.choices(_WORDS, k=words)).capitalize() + "."


class Server(Site):
    def __init__(self, delay: float) -> None:
        super().__init__()
        self._delay = delay

    def answer(self, path: str, reply: object) -> None:
        """Text is HTML and anything else is JSON. It is encoded here, so that this is not timed."""
        if isinstance(reply, str):
            self.serve(path, reply.encode(), self._delay)
        else:
            self.serve(path, json.dumps(reply).encode(), self._delay, type="application/json")

    def settings(self, backend: str = "auto") -> Settings:
        return Settings(
            environ={},
            network={"allow_hosts": "127.0.0.1"},
            policy={"rate_limit_per_domain": 0},
            snapshots={"enabled": False},
            search={"backend": backend, "searxng_url": self.url},
            ddgs={"base_url": self.url},
            hackernews={"api_url": self.url, "ranking_url": self.url},
            extract={"reddit_url": self.url},
        )


def backend() -> Server:
    server = Server(DELAY)
    urls = [f"{server.url}/page/{number}" for number in range(20)]
    server.answer("/config", {"engines": [{"name": "brave", "categories": ["general"], "enabled": True}]})
    server.answer("/search", {"results": [{"url": url, "title": prose(8), "content": prose(50)} for url in urls]})
    results = (
        f'<div class="result__body"><h2>{prose(8)}</h2><a href="{url}">{prose(50)}</a></div>' for url in urls[:10]
    )
    server.answer(DUCK, "".join(results))
    return server


async def median(
    work: Callable[[], Awaitable[object]], clock: Callable[[], float] = time.perf_counter, rounds: int = ROUNDS
) -> float:
    times = []
    for _ in range(rounds):
        started = clock()
        await work()
        times.append(clock() - started)
    return statistics.median(times)


def searching(web: Markfetch, **options: Any) -> Callable[[], Awaitable[str]]:
    async def work() -> str:
        answer = await web.search(" ".join(_WORDS[:3]), fresh=True, **options)
        assert len(answer) == 10
        assert all(hit.passages for hit in answer.hits[: options.get("read", 0)])
        return str(answer)

    return work


async def search() -> None:
    server = backend()
    connection = http.client.HTTPConnection("127.0.0.1", server.port)

    async def bare() -> None:
        connection.request("GET", "/search")
        connection.getresponse().read()

    alone = await median(bare)
    print(f"search: time added to the backend's {alone * 1000:.0f} ms (target under 15%)")
    for name in ("searxng", "ddgs"):
        async with Markfetch(server.settings(name)) as web:
            first = await median(searching(web), rounds=1)
            later = await median(searching(web))
        print(f"  {name:10} {later / alone - 1:+.1%}   first search {first * 1000:.0f} ms")
    print(f"  DDGS.text  {await library(server) / alone - 1:+.1%}")


async def library(server: Server) -> float:
    from ddgs import DDGS
    from ddgs.engines import ENGINES

    # A KeyError if the engine is ever turned off, for ddgs would then ask the real ones.
    ENGINES["text"]["duckduckgo"].search_url = server.url + DUCK
    client = DDGS()

    async def work() -> None:
        assert len(client.text("words", backend="duckduckgo")) == 10

    return await median(work)


async def read() -> None:
    server = backend()
    pages = []
    for number in range(5):
        sections = (f"<h2>{prose(4)}</h2>" + "".join(f"<p>{prose(70)}</p>" for _ in range(5)) for _ in range(44))
        pages.append(f"<title>Page</title><article>{''.join(sections)}<p>{' '.join(_WORDS[:3])}</p></article>")
        server.answer(f"/page/{number}", pages[-1])
    async with Markfetch(server.settings("searxng")) as web:

        async def extract() -> None:
            for page in pages:
                web.extract(page)

        await searching(web, read=5)()
        extraction, taken = await median(extract), await median(searching(web, read=5))
    allowed = 3 * DELAY + extraction
    print(f"read=5: {taken * 1000:.0f} ms, {taken / allowed:.2f} of {allowed * 1000:.0f} ms (target under 1)")


def forest(count: int, node: Callable[[int, list[Any]], Any]) -> list[Any]:
    """Trees of ten comments, five deep."""
    trees = []
    for first in range(10, count + 10, 10):
        replies: list[Any] = []
        for number in range(first, first + 10, 2):
            replies = [node(number, replies), node(number + 1, [])]
        trees += replies
    return trees


def hackernews_item(number: int, children: list[Any]) -> dict[str, Any]:
    text = f"{prose(30)}<p>{prose(20)} <i>{prose(2)}</i>"
    return {"id": number, "author": "ann", "created_at_i": 1767355200, "text": text, "children": children}


def reddit_listing(children: list[Any]) -> dict[str, Any]:
    return {"data": {"children": children}}


def reddit_comment(number: int, children: list[Any]) -> dict[str, Any]:
    data = {
        "id": str(number),
        "author": "ann",
        "score": 3,
        "created_utc": 1767355200,
        "body": f"{prose(30)}\n\n{prose(22)}",
    }
    return {"kind": "t1", "data": data | {"replies": reddit_listing(children)}}


async def threads() -> None:
    server = Server(0)
    post = {"kind": "t3", "data": {"title": "Title", "permalink": "/r/a/comments/b/c/", "subreddit": "a"}}
    urls = {"Hacker News": "https://news.ycombinator.com/item?id=1", "Reddit": "https://redd.it/b"}

    class NoGenericPage:
        """If a handler failed, the generic path would go to the real site."""

        PLUGIN = Plugin(priority=99)

        @hookimpl
        async def fetch(self) -> None:
            raise PolicyError("A site handler failed.")

    print("threads: CPU ms")
    async with Markfetch(
        server.settings(), ["hackernews", "reddit", "native", "invisible", "links", NoGenericPage]
    ) as web:
        for count in (200, 2000):
            server.answer("/items/1", hackernews_item(1, forest(count, hackernews_item)))
            server.answer("/comments/b/.json", [reddit_listing([post]), reddit_listing(forest(count, reddit_comment))])
            for name, url in urls.items():

                async def work(url: str = url, count: int = count) -> None:
                    assert (await web.fetch(url, fresh=True)).markdown.count("- **ann**") == count

                print(f"  {name:12} {count:5} comments  {await median(work, time.process_time, 5) * 1000:.0f}")


async def main() -> None:
    parts = {"search": search, "read": read, "threads": threads}
    for name in sys.argv[1:] or parts:
        await parts[name]()


if __name__ == "__main__":
    asyncio.run(main())
