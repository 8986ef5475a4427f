"""`markfetch search`."""

import json
from dataclasses import asdict
from typing import Any

import click

from markfetch.doors.cli.common import options_of, run, write
from markfetch.operations.search import SearchParameters, search


@click.command("search")
@click.argument("words", nargs=-1)
@options_of(SearchParameters)
@click.option("--youtube", is_flag=True, help="Search YouTube. Needs YOUTUBE_API_KEY.")
@click.option("--channel", help="With --youtube: an @handle, channel id or URL.")
@click.option("--sort-by", type=click.Choice(["relevance", "date", "popular", "rating"]), help="With --youtube.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of Markdown.")
def command(words: tuple[str, ...], youtube: bool, as_json: bool, **given: Any) -> None:
    """Search the web for WORDS."""
    given = {name: value for name, value in given.items() if value is not None}
    if youtube or "channel" in given or "sort_by" in given:
        from markfetch.operations.youtube import YoutubeParameters, youtube_search

        limit = given.pop("count", None)
        videos = YoutubeParameters.parse({"query": " ".join(words), "limit": limit, **given})
        answer = run(lambda call: youtube_search(call, videos))
    elif words:
        pages = SearchParameters.parse({"query": " ".join(words), **given})
        answer = run(lambda call: search(call, pages))
    else:
        raise click.UsageError("Give the words to search for.")
    write(json.dumps(asdict(answer), ensure_ascii=False, indent=2) if as_json else str(answer))
