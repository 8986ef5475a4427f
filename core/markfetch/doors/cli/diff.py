"""`markfetch diff`."""

import json
import sys
from typing import Any

import click

from markfetch.doors.cli.common import options_of, run, write
from markfetch.doors.cli.outputs import json_option
from markfetch.doors.cli.sources import url_only
from markfetch.operations.diff import DiffOptions, find_change
from markfetch.reply import Reply

# 1 is a failure and 2 is bad usage.
CHANGED = 3


@click.command("diff")
@click.argument("url", type=url_only)
@click.option("--exit-code", is_flag=True, help=f"Exit with status {CHANGED} if the page has changed.")
@json_option
@options_of(DiffOptions)
def command(url: str, exit_code: bool, as_json: bool, **given: Any) -> None:
    """Show how the page at URL has changed since it was last fetched."""
    options = DiffOptions.parse(given)
    change = run(lambda call: find_change(call, url, options), converts_downloads=True)
    fields = {key: value for key, value in change.fields().items() if value not in (None, "")}
    write(
        json.dumps(fields | {"diff": change.diff}, ensure_ascii=False)
        if as_json
        else str(Reply(fields, change.markdown()))
    )
    if exit_code and change.status == "changed":
        sys.exit(CHANGED)
