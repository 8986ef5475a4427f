"""Hacker News threads, whole, from Algolia's API."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from markfetch import Access, Document, MarkfetchError, Plugin, Request, Section, hookimpl, markdown_link
from markfetch_sites.handling import BaseUrl, expected_shape, json_of, wants_the_page_itself
from markfetch_sites.writing import Comment, Writer, address, bold, counted, day, line_of

if TYPE_CHECKING:
    from markfetch import Context

SITE = "https://news.ycombinator.com"
_ITEM = re.compile(r"https?://news\.ycombinator\.com/item\?(?:.*&)?id=(\d+)(?:&|$)")


class HackernewsSettings(Section):
    api_url: BaseUrl = "https://hn.algolia.com/api/v1"
    ranking_url: BaseUrl = "https://hacker-news.firebaseio.com/v0"


PLUGIN = Plugin(hosts=("news.ycombinator.com",), settings=HackernewsSettings)


@hookimpl
async def fetch(request: Request, context: Context[HackernewsSettings]) -> Document | None:
    if not (found := _ITEM.match(request.url)) or wants_the_page_itself(request):
        return None
    official = asyncio.create_task(_official(context, found[1]))
    try:
        response = await context.get(f"{context.settings.api_url}/items/{found[1]}", access=Access.API)
        with expected_shape("Hacker News"):
            return await asyncio.to_thread(_thread, context, json_of(response), await official)
    finally:
        official.cancel()


async def _official(context: Context[HackernewsSettings], item: str) -> dict[str, Any]:
    """Algolia does not know the order on the page. The official API does, but takes a request for each comment."""
    try:
        url = f"{context.settings.ranking_url}/item/{item}.json"
        return dict(json_of(await context.get(url, access=Access.API, timeout=3)))
    except (MarkfetchError, ValueError, TypeError):
        return {}


def _thread(context: Context[Any], item: dict[str, Any], official: dict[str, Any]) -> Document:
    author, date = item.get("author"), day(item["created_at_i"])
    writer = Writer(item.get("title") or f"Comment by {author or 'a deleted user'}")
    story = item.get("story_id") not in (None, item["id"]) and f"{SITE}/item?id={item['story_id']}"
    links = (
        item.get("url") and address(item["url"]),
        story and markdown_link("whole thread", story),
    )
    writer.add(line_of(bold(author), counted(item.get("points"), "point"), date, *links))
    writer.post(_markdown(context, item), under=1)
    writer.tree(
        Comment(0, counted(option.get("points") or 0, "point"), _markdown(context, option))
        for option in item.get("options") or ()
        if isinstance(option, dict)
    )
    rank = {kid: place for place, kid in enumerate(official.get("kids") or ())}
    top = sorted(item["children"], key=lambda child: rank.get(child["id"], len(rank)))
    comments = _comments(context, list(_in_order(top, 0)))
    if comments:
        writer.heading(2, "Comments")
        writer.tree(comments)
    if len(top) > 1 and not rank:
        writer.notes.append("The comments are not in the site's ranked order.")
    if (missing := (official.get("descendants") or 0) - len(comments)) > 0:
        writer.notes.append(f"The site counts {counted(missing, 'more comment')}, too new for its API or removed.")
    extra = {"score": item.get("points"), "comments": len(comments)}
    return writer.document(author=author, published_date=date, site_name="Hacker News", extra=extra)


def _in_order(items: list[dict[str, Any]], depth: int) -> Iterator[tuple[int, dict[str, Any]]]:
    for item in items:
        if item.get("text") or item.get("children"):
            yield depth, item
            yield from _in_order(item.get("children") or [], depth + 1)


def _comments(context: Context[Any], items: list[tuple[int, dict[str, Any]]]) -> list[Comment]:
    # One conversion for all of them costs far less than one each. The mark is one that no comment can hold.
    mark = uuid4().hex
    page = "".join(f"<p>{mark}</p><div><p>{item.get('text') or ''}</div>" for _, item in items)
    bodies = context.to_markdown(page, f"{SITE}/").split(mark)[1:] if items else []
    if len(bodies) != len(items) or not all(body[:1] in ("\n", "") for body in bodies):  # A tag was left open.
        bodies = [_markdown(context, item) for _, item in items]
    return [
        Comment(depth, line_of(bold(item.get("author")), day(item.get("created_at_i"))), body, str(item["id"]))
        for (depth, item), body in zip(items, bodies, strict=True)
    ]


def _markdown(context: Context[Any], item: dict[str, Any]) -> str:
    return context.to_markdown(f"<p>{item['text']}", f"{SITE}/") if item.get("text") else ""
