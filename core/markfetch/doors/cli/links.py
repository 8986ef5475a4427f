"""`markfetch links`."""

import json
from dataclasses import asdict
from typing import Any

import click

from markfetch.doors.cli.common import options_of, run, write
from markfetch.doors.cli.outputs import json_option
from markfetch.doors.cli.sources import url_only
from markfetch.operations.links import LinkOptions, as_markdown, find_links
from markfetch.reply import Reply


@click.command("links")
@click.argument("url", type=url_only)
@click.option("--urls", "bare", is_flag=True, help="Print only the addresses, one on each line.")
@json_option
@options_of(LinkOptions)
def command(url: str, bare: bool, as_json: bool, **given: Any) -> None:
    """List the links of the page at URL."""
    options = LinkOptions.parse(given)
    fields, links = run(lambda call: find_links(call, url, options))
    if not (bare or as_json):
        write(str(Reply(fields, as_markdown(links))))
    elif links:
        write("\n".join(json.dumps(asdict(link), ensure_ascii=False) if as_json else link.url for link in links))
