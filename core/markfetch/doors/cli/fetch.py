"""`markfetch fetch`."""

import sys
from pathlib import Path
from typing import Any

import click

from markfetch.doors.cli.common import options_of, run, write
from markfetch.exchange import Response
from markfetch.operations.base import Call
from markfetch.operations.fetch import PageOptions
from markfetch.reply import Reply


@click.command("fetch")
@click.argument("source")
@options_of(PageOptions)
def command(source: str, **given: Any) -> None:
    """Print a URL, a file or standard input (-) as Markdown."""
    options = PageOptions.parse(given)
    body = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes() if Path(source).is_file() else None

    async def work(call: Call) -> Reply:
        if body is None:
            document, _ = await call.host.document(options.request(source, call))
        else:
            document = call.host.convert(Response(source, body), options.request("", call))
        return Reply(document.fields(), document.markdown)

    write(str(run(work)))
