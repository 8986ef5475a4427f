"""The main job end to end: a real MCP client, over stdio, fetches real pages from a server on loopback.

    python benchmarks/main_job.py PAGES [--server PATH/TO/markfetch] [--count 200] [--keep FOLDER]

PAGES is a folder of saved HTML, such as `pages` of the WCXB corpus (Murrough Foley, CC BY 4.0); a seeded sample is
taken. Each `web_fetch` runs alone and uncached, under default settings except that loopback is allowed, the rate limit
is off and no browser starts. A reply is valid if it is no error, its frontmatter is YAML with the URL, a word count
and the extraction method, and Markdown follows unless the page has no text at all. The proxy variables point at the
page server, so that a page which redirects to the internet is not followed there.
The exit status is 1 if any reply is not valid.
"""

import argparse
import asyncio
import os
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import mcp
import yaml
from mcp.types import TextContent

BROWSERS = "playwright,patchright,scrapling,cdp"


class Pages(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_arguments: object) -> None:
        pass


@contextmanager
def serving(folder: Path, handler: type[Pages] = Pages) -> Iterator[str]:
    """Gives the origin."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def environment(origin: str, snapshots: str) -> dict[str, str]:
    return {
        "MARKFETCH_CONFIG": os.devnull,
        "MARKFETCH_ALLOW_HOSTS": "127.0.0.1",
        "MARKFETCH_PLUGINS__DISABLED": BROWSERS,
        "MARKFETCH_DDGS__BASE_URL": origin,
        "MARKFETCH_LOG_LEVEL": "warning",
        "RATE_LIMIT_PER_DOMAIN": "0",
        "SNAPSHOT_DIR": snapshots,
        "ALL_PROXY": origin,
        "NO_PROXY": "127.0.0.1",
    } | {name: value for name, value in os.environ.items() if name == "PYTHONPYCACHEPREFIX"}


def method_of(text: str, url: str) -> str | None:
    """The extraction method of a valid reply."""
    head, _, body = text.removeprefix("---\n").partition("\n---\n")
    with suppress(yaml.YAMLError, KeyError, TypeError):
        fields = yaml.safe_load(head)
        if not text.startswith("---\n") or fields["url"] != url:
            return None
        if fields["word_count"] > 0 and body.strip():
            return str(fields["extraction_method"])
        if fields["page_word_count"] == 0:
            return "empty page"
    return None


async def fetch_all(command: list[str], origin: str, pages: list[Path], keep: Path | None) -> int:
    methods: Counter[str | None] = Counter()
    seconds = []
    with tempfile.TemporaryDirectory() as snapshots:
        environ = environment(origin, snapshots)
        async with mcp.Client(mcp.StdioServerParameters(command=command[0], args=command[1:], env=environ)) as client:
            for page in pages:
                url, started = f"{origin}/{page.name}", time.perf_counter()
                result = await client.call_tool("web_fetch", {"url": url})
                seconds.append(time.perf_counter() - started)
                text = "".join(part.text for part in result.content if isinstance(part, TextContent))
                methods[method := None if result.is_error else method_of(text, url)] += 1
                if method is None:
                    print(f"Not valid: {page.name}: {text[:600]!r}")
                if keep:
                    (keep / f"{page.stem}.md").write_text(text, "utf-8")
    invalid, middle, slow = methods.pop(None, 0), statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(f"{len(pages) - invalid} of {len(pages)} replies are valid: {dict(methods.most_common())}")
    print(
        f"A call: median {middle * 1000:.1f} ms, 95th percentile {slow * 1000:.1f} ms, first {seconds[0] * 1000:.0f} ms"
    )
    return invalid


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--server")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="an existing folder for the replies")
    arguments = parser.parse_args()
    pages = random.Random(0).sample(sorted(arguments.pages.glob("*.html")), arguments.count)
    command = [arguments.server] if arguments.server else [sys.executable, "-m", "markfetch"]
    with serving(arguments.pages) as origin:
        invalid = asyncio.run(fetch_all(command, origin, pages, arguments.keep))
    sys.exit(bool(invalid))


if __name__ == "__main__":
    main()
