"""`markfetch crawl`."""

import json
import sys
from contextlib import aclosing, closing
from dataclasses import asdict
from typing import Any

import click

from markfetch.crawling.frontier import SitePage
from markfetch.doors.cli.common import options_of, run, write
from markfetch.doors.cli.outputs import Output, output_options
from markfetch.doors.cli.reporting import Report, explain, say, warn_of_pace
from markfetch.doors.cli.saving import Destination
from markfetch.doors.cli.sources import url_only
from markfetch.net.urls import site_of
from markfetch.operations.base import Call
from markfetch.operations.crawl import CrawlOptions, explore, notes_on, whole_site_crawler
from markfetch.reply import Reply


@click.command("crawl")
@click.argument("url", type=url_only)
@output_options
@click.option("--urls", "bare", is_flag=True, help="Print only the addresses, one on each line.")
@options_of(CrawlOptions)
def command(url: str, bare: bool, **given: Any) -> None:
    """List the pages under URL, search them with --query, or save them all with --output.

    An interrupted --output goes on where it stopped when you run the same command again.
    """
    output = Output.taken_from(given)
    options = CrawlOptions.parse(given)
    if destination := output.destination(given):
        with closing(destination):
            sys.exit(
                1 if run(lambda call: _save(call, url, options, output, destination), converts_downloads=True) else 0
            )
    if output.explain:
        raise click.UsageError("--explain is about converting pages, so it needs --output.")
    site = run(lambda call: explore(call, url, options), converts_downloads=bool(options.query))
    if output.as_json:
        write(json.dumps(asdict(site), ensure_ascii=False))
    elif output.frontmatter and not bare:
        write(str(Reply(site.fields(), site.markdown())))
    else:
        write("\n".join(page.url for page in site.pages) if bare else site.markdown())
        _say_what_is_missing(site.stopped, site.notes)


async def _save(call: Call, url: str, options: CrawlOptions, output: Output, destination: Destination) -> int:
    """Returns how many pages failed."""
    crawler = whole_site_crawler(call, url, options)
    await crawler.begin()
    earlier = [(source, record["crawl"]) for source, record in destination.saved.items() if "crawl" in record]
    crawler.restore([(SitePage(source, depth=each["depth"]), each["found"]) for source, each in earlier])

    def total() -> int:
        return min(crawler.limits.pages, len(crawler.frontier.pages) + len(crawler.failed))

    rate, warned = call.host.settings.policy.rate_limit_per_domain, False
    with Report(total(), skipped=len(crawler.read), resumable=True) as report:
        async with aclosing(crawler.visits()) as visits:
            async for visit in visits:
                page, outcome = visit.page, visit.document or visit.error
                if outcome is None or (visit.document and destination.has(page.url)):
                    report.skip()
                    continue
                if output.explain:
                    explain(page.url, outcome.attempts)
                destination.add(page.url, outcome, {"depth": page.depth, "found": visit.found})
                report.count(page.url, visit.error, total())
                warned = warned or warn_of_pace(rate, total() - len(crawler.read), site_of(page.url))
    _say_what_is_missing(crawler.stopped, notes_on(crawler))
    return report.failed


def _say_what_is_missing(stopped: str | None, notes: tuple[str, ...]) -> None:
    for line in [*notes, *([f"Stopped early. {stopped}"] if stopped else [])]:
        say(line)
