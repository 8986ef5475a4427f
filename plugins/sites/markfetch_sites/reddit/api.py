"""Reads Reddit's JSON."""

from collections.abc import Iterator
from typing import Any

from markfetch import Document
from markfetch_sites.reddit.posts import CutOff, Post, Reply, listing, thread
from markfetch_sites.reddit.targets import SITE, Target
from markfetch_sites.user_markdown import with_links_resolved
from markfetch_sites.writing import day

Thing = dict[str, Any]


def read(reply: Any, target: Target) -> Document:
    if target.kind == "thread":
        post = _post(reply[0]["data"]["children"][0]["data"])
        return thread(post, list(_entries(reply[1]["data"]["children"], 0, post.permalink)), target)
    children = reply["data"]["children"]
    posts = [_post(child["data"]) for child in children if child["kind"] in ("t1", "t3")]
    return listing(posts, target, reply["data"].get("after"))


def _post(data: Thing) -> Post:
    is_comment = "body" in data
    original = (data.get("crosspost_parent_list") or [data])[0]
    pictures = [each.get("s", {}).get("u") for each in (original.get("media_metadata") or {}).values()]
    links = pictures if original.get("is_gallery") else [] if original.get("is_self") else [original.get("url")]
    flags = {"NSFW": "over_18", "pinned": "stickied", "locked": "locked"}
    return Post(
        title=data["link_title" if is_comment else "title"],
        permalink=data.get("permalink") or f"/comments/{data['link_id'][3:]}/comment/{data['id']}/",
        author=data.get("author") or "",
        subreddit=f"r/{data['subreddit']}",
        score=_score(data),
        comments=None if is_comment else data.get("num_comments"),
        date=day(data.get("created_utc")),
        body=_body(data["body"] if is_comment else original.get("selftext") or ""),
        links=[link for link in links if link],
        labels=[
            label
            for label in (data.get("link_flair_text"), *(name for name in flags if data.get(flags[name])))
            if label
        ],
        is_comment=is_comment,
    )


def _entries(things: list[Thing], depth: int, permalink: str, parent: str = "") -> Iterator[Reply | CutOff]:
    for thing in things:
        data = thing["data"]
        if thing["kind"] == "more":
            # A comment's own page shows the replies that were cut off under it.
            yield CutOff(depth, data.get("count") or 0, parent and f"{_bare(permalink)}/comment/{parent}/")
            continue
        yield Reply(
            depth=depth,
            id=data["id"],
            author=data.get("author") or "",
            score=_score(data),
            date=day(data.get("created_utc")),
            body=_body(data["body"]),
        )
        if data.get("replies"):  # An empty string when there are none.
            yield from _entries(data["replies"]["data"]["children"], depth + 1, permalink, data["id"])


def _bare(permalink: str) -> str:
    """Without the title's words."""
    return "/".join(permalink.split("/")[:5])


def _score(data: Thing) -> int | None:
    return None if data.get("score_hidden") or data.get("hide_score") else data.get("score")


def _body(markdown: str) -> str:
    # Reddit's editor pads empty paragraphs with this entity.
    markdown = markdown.replace("\n\n&#x200B;\n\n", "\n\n")
    return with_links_resolved(markdown, lambda path: SITE + path if path.startswith("/") else path)
