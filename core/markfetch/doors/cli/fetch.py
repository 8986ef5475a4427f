"""`markfetch fetch`."""

import asyncio
import sys
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import aclosing, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click

from markfetch.document import Document
from markfetch.doors.cli.common import options_of, run, write
from markfetch.doors.cli.outputs import ONE_PAGE, Output, output_options
from markfetch.doors.cli.reporting import Report, explain, say, warn_of_pace
from markfetch.doors.cli.saving import Destination, as_line, as_markdown, as_record, save_page
from markfetch.doors.cli.sources import local_path, read_bytes, read_local, url_only
from markfetch.doors.cli.windows import with_wildcards_expanded
from markfetch.errors import InvalidRequestError, MarkfetchError
from markfetch.net.urls import normalise
from markfetch.operations.base import Call
from markfetch.operations.batch import Fetched, load_each, site_or_blank
from markfetch.operations.fetch import load, view_of
from markfetch.operations.options import ReadOptions
from markfetch.state.memo import CacheUse

MAX_LIST_BYTES = 50_000_000

Reader = Callable[[str], Awaitable[tuple[Document, CacheUse]]]


@click.command("fetch")
@click.argument("sources", nargs=-1, metavar="[URL|FILE|-]...")
@click.option("-i", "--input", "lists", multiple=True, metavar="FILE", help="A file of URLs; - is standard input.")
@output_options
@click.option("--base-url", default="", metavar="URL", help="The address that a local file's links resolve against.")
@click.option("--raw", is_flag=True, help="Print a URL's own HTML or text, unconverted.")
@options_of(ReadOptions)
def command(sources: tuple[str, ...], lists: tuple[str, ...], base_url: str, raw: bool, **given: Any) -> None:
    """Print URLs, files or standard input (-) as Markdown, or save them with --output.

    Documents are whole unless an option or a #fragment asks for a part. An interrupted --output goes on where it
    stopped when you run the same command again.
    """
    output = Output.taken_from(given)
    options = ReadOptions.parse(given)
    sources = with_wildcards_expanded(sources) if sys.platform == "win32" else sources
    everything = list(dict.fromkeys([*sources, *(url for name in lists for url in _listed(name))]))
    if not everything:
        raise click.UsageError("Give a URL, a file, - for standard input, or --input with a file of URLs.")
    if output.output and output.output.is_file():
        _refuse_to_replace(output.output, [*sources, *lists])
    if raw:
        if len(everything) > 1 or output.output or output.as_json or options.query or options.section:
            raise click.UsageError("--raw prints the whole of one URL.")
        return _print_raw(url_only(everything[0]), options)
    # Only the person at the keyboard may name a local file: a list of URLs can come from anyone.
    reader = partial(_read, options, set(sources), base_url and normalise(base_url))
    online = any("://" in source for source in everything)
    is_single = len(everything) == 1 and not lists
    if is_single and (output.output is None or output.output.suffix.lower() in ONE_PAGE):
        return run(lambda call: _one(partial(reader, call), everything[0], output), converts_downloads=online)
    destination = output.destination(given | {"base_url": base_url or None})
    with closing(destination) if destination else nullcontext():
        if run(
            lambda call: _many(call, partial(reader, call), everything, output, destination), converts_downloads=online
        ):
            sys.exit(1)
    return None


def _refuse_to_replace(target: Path, inputs: list[str]) -> None:
    if any(path and path.is_file() and path.samefile(target) for path in map(local_path, inputs)):
        raise click.UsageError(f"{target} is being read, so it cannot be the output. Give --output another name.")


def _listed(name: str) -> list[str]:
    from markfetch.doors.cli.url_list import read_url_list

    found = read_url_list(read_bytes(None if name == "-" else Path(name), MAX_LIST_BYTES), name)
    for number, line in found.skipped[:10]:
        say(f"markfetch: line {number} of {name} is skipped, since it has no URL: {line[:80]}")
    if len(found.skipped) > 10:
        say(f"markfetch: so are {len(found.skipped) - 10} more lines.")
    return found.urls


def _print_raw(url: str, options: ReadOptions) -> None:
    from markfetch.operations.raw import load_text

    text = run(lambda call: load_text(call, url, options))[1][options.start_index :]
    write(text[: options.max_chars])


async def _read(
    options: ReadOptions, typed: set[str], base_url: str, call: Call, source: str
) -> tuple[Document, CacheUse]:
    path = local_path(source) if source in typed else None
    if path is None and source != "-":
        document, cache = await load(call, source, options)
        return await view_of(call, document, source, options), cache

    def convert() -> Document:
        response = read_local(path, base_url, call.host.settings.extract.max_document_bytes)
        if not response.body:
            raise InvalidRequestError(f"{path or 'Standard input'} is empty.")
        document = call.host.convert(response, options.request(base_url, call))
        return document.replace(extra={**document.extra, "file": str(path)}) if path else document

    address = "" if path and "#" in str(path) else source
    return await view_of(call, await asyncio.to_thread(convert), address, options), "bypass"


async def _one(read: Reader, source: str, output: Output) -> None:
    try:
        document, _ = await read(source)
    except MarkfetchError as error:
        if output.explain:
            explain(source, error.attempts)
        if output.as_json:
            _print(source, error, output)
        raise
    if output.explain:
        explain(source, document.attempts)
    if output.output:
        save_page(output.output, as_markdown(document, output.frontmatter).encode(errors="replace"))
    else:
        _print(source, document, output)


async def _many(call: Call, read: Reader, sources: list[str], output: Output, destination: Destination | None) -> int:
    """Returns how many failed."""
    wanted = [each for each in sources if not destination or not destination.has(each)]
    for site, count in Counter(filter(None, map(site_or_blank, wanted))).most_common(1):
        warn_of_pace(call.host.settings.policy.rate_limit_per_domain, count, site)
    bar = bool(destination) or not sys.stdout.isatty()
    ready: dict[int, Fetched] = {}
    printed = 0
    with Report(len(sources), skipped=len(sources) - len(wanted), bar=bar, resumable=bool(destination)) as report:
        async with aclosing(load_each(call, wanted, read)) as results:
            async for result in results:
                if output.explain:
                    explain(result.url, result.outcome.attempts)
                if destination:
                    destination.add(result.url, result.outcome)
                else:
                    ready[result.index] = result
                report.count(result.url, result.error)
                while due := ready.pop(printed, None):
                    _print(due.url, due.outcome, output, "\n" if printed else "")
                    printed += 1
    return report.failed


def _print(source: str, outcome: Document | MarkfetchError, output: Output, gap: str = "") -> None:
    if output.as_json:
        write(as_line(as_record(source, outcome)).decode())
    elif isinstance(outcome, Document):
        write(gap + as_markdown(outcome, output.frontmatter))
        if not output.frontmatter:  # What it would have said must not be lost.
            for line in filter(None, map(outcome.fields().get, ("note", "match", "more"))):
                say(f"markfetch: {line}")
