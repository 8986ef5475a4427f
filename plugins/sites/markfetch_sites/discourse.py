"""Discourse topics with all their posts. A forum is known by its HTML, whatever its address."""

from __future__ import annotations

import asyncio
import re
import time
from typing import TYPE_CHECKING, Any

from markfetch import Access, Document, FetchError, Plugin, RateLimitError, Request, escape_markdown, hookimpl
from markfetch_sites.handling import expected_shape, json_of, wants_the_page_itself
from markfetch_sites.writing import Writer, counted, day, line_of

if TYPE_CHECKING:
    from markfetch import Context

MAX_POSTS = 2000
MAX_SECONDS = 25
POSTS_A_REQUEST = 100
_TOPIC = re.compile(r"(https?://[^?#]*?)/t/(?:(?!\d+(?:[/?]|$))[^/?#]+/)?(\d+)(?:/(?:\d+|last))?/?(?:\?|$)")
_GENERATOR = re.compile(rb"""<meta\s[^>]{0,80}content=["']Discourse\b""")
_LIKE = 2

Post = dict[str, Any]

PLUGIN = Plugin(priority=80)


@hookimpl
async def fetch(request: Request, context: Context[None]) -> Document | None:
    if "/t/" not in request.url or not _TOPIC.match(request.url) or wants_the_page_itself(request):
        return None
    page = await context.next()
    if page.status != 200 or not _GENERATOR.search(page.body, 0, 100_000) or not (found := _TOPIC.match(page.url)):
        return None
    api = f"{found[1]}/t/{found[2]}"
    with expected_shape("The Discourse forum"):
        topic = json_of(await context.get(f"{api}.json", access=Access.API))
        posts, cause = await _all_posts(context, api, topic["post_stream"], request.deadline)
        return await asyncio.to_thread(_topic, context, page.url, api, topic, posts, cause)


async def _all_posts(
    context: Context[None], api: str, stream: dict[str, Any], deadline: float | None
) -> tuple[list[Post], str]:
    """The posts in order and, if some are missing, why."""
    posts = {post["id"]: post for post in stream["posts"]}
    stop = min(time.monotonic() + MAX_SECONDS, (deadline or float("inf")) - 2)
    wanted = stream.get("stream", ())
    cause = f"the limit is {MAX_POSTS:,} posts." if len(wanted) > MAX_POSTS else ""
    while missing := [number for number in wanted[:MAX_POSTS] if number not in posts]:
        try:
            async with asyncio.timeout(stop - time.monotonic()):
                asked = {"post_ids[]": missing[:POSTS_A_REQUEST]}
                more = json_of(await context.get(f"{api}/posts.json", params=asked, access=Access.API))
        except (FetchError, RateLimitError, TimeoutError) as error:
            cause = getattr(error, "message", "time ran out.")
            break
        before = len(posts)
        posts |= {post["id"]: post for post in more["post_stream"]["posts"]}
        if len(posts) == before:
            cause = "the forum did not send the rest."
            break
    return sorted(posts.values(), key=lambda post: post["post_number"]), cause


def _topic(
    context: Context[None], url: str, api: str, topic: dict[str, Any], posts: list[Post], cause: str
) -> Document:
    writer = Writer(topic["title"])
    for post in posts:
        if not post.get("cooked"):
            continue  # Such as "closed the topic".
        likes = next((each.get("count") for each in post.get("actions_summary", ()) if each["id"] == _LIKE), None)
        heading = line_of(
            f"Post {post['post_number']} by {escape_markdown(post.get('username') or 'a deleted user')}",
            day(post.get("created_at")),
            post.get("reply_to_post_number") and f"reply to post {post['reply_to_post_number']}",
            counted(likes or None, "like"),
            post.get("accepted_answer") and "accepted answer",
        )
        writer.heading(2, heading, f"post_{post['post_number']}")
        writer.post(context.to_markdown(_without_furniture(post["cooked"]), url), under=2)
    if cause:
        total, last = len(topic["post_stream"]["stream"]), posts[-1]["post_number"]
        writer.notes.append(
            f"Only {len(posts):,} of {total:,} posts are here: {cause} "
            f"For later ones, fetch {api}/{last + 1} with extract_main=false."
        )
    tags = (tag["name"] if isinstance(tag, dict) else tag for tag in topic.get("tags") or ())
    return writer.document(
        url=url,
        author=posts[0].get("username"),
        published_date=day(topic.get("created_at")),
        extra={"posts": len(posts), "tags": ", ".join(tags)},
    )


def _without_furniture(cooked: str) -> str:
    import turbohtml

    post = turbohtml.parse_fragment(cooked)
    post.remove(".lightbox .meta, img.avatar, .quote-controls, a.anchor, .onebox img")
    for emoji in post.select("img.emoji"):
        emoji.replace_with(turbohtml.Text(emoji.attr("alt") or ""))
    post.strip_tags("a.lightbox, a.mention")
    for aside in post.select("aside"):  # Quotes and link previews are content here.
        aside.tag = "div"
    return post.inner_html
