"""The main job end to end: a real MCP client, over stdio, fetches real pages from a server on loopback.

    python benchmarks/main_job.py PAGES [--server PATH/TO/markfetch] [--count 200] [--keep FOLDER]

PAGES is a folder of saved HTML, such as `pages` of the WCXB corpus (Murrough Foley, CC BY 4.0); a seeded sample is
taken. Each `web_fetch` runs alone and uncached, under the settings of loopback.py. A reply is valid if it is no error,
its frontmatter is YAML with the URL, a word count and the extraction method, and Markdown follows unless the page has
no text at all.
The exit status is 1 if any reply is not valid.
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import mcp
import yaml
from launching import OURS
from loopback import environment, sample, serving
from mcp.types import TextContent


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
    pages = sample(arguments.pages, arguments.count)
    command = [arguments.server] if arguments.server else OURS
    with serving(arguments.pages) as origin:
        invalid = asyncio.run(fetch_all(command, origin, pages, arguments.keep))
    sys.exit(bool(invalid))


if __name__ == "__main__":
    main()
