"""xkcd comics with their hover text and transcript, from the site's JSON API."""

import re
from datetime import date
from urllib.parse import urlsplit

from markfetch import Access, Context, Document, Plugin, Request, Section, escape_markdown, hookimpl, markdown_link


class XkcdSettings(Section):
    transcript: bool = True


PLUGIN = Plugin(hosts=("xkcd.com",), settings=XkcdSettings)


@hookimpl
async def fetch(request: Request, context: Context[XkcdSettings]) -> Document | None:
    url = urlsplit(request.url)
    number = re.fullmatch(r"/(\d+)/?", url.path)
    # `hosts` covers subdomains too, and what-if.xkcd.com numbers its pages in the same way.
    if not number or url.hostname not in ("xkcd.com", "www.xkcd.com", "m.xkcd.com"):
        return None
    response = await context.get(f"https://xkcd.com/{number[1]}/info.0.json", access=Access.API)
    comic = response.raise_for_status().json()
    parts = [
        f"# {escape_markdown(comic['title'])}",
        markdown_link("The picture", comic["img"]),
        f"Hover text: {escape_markdown(comic['alt'])}",
    ]
    if context.settings.transcript and comic["transcript"]:
        parts += ["## Transcript", *map(escape_markdown, filter(None, comic["transcript"].splitlines()))]
    return Document(
        "\n\n".join(parts),
        title=comic["title"],
        published_date=date(int(comic["year"]), int(comic["month"]), int(comic["day"])).isoformat(),
        extra={"number": comic["num"]},
    )
