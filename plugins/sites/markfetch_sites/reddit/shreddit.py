"""Reads Reddit's own pages, whose facts are in the attributes of custom elements."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from markfetch import Document, Response
from markfetch_sites.handling import attribute_in, number_in, parsed, text_in
from markfetch_sites.reddit.posts import CutOff, Post, Reply, listing, thread
from markfetch_sites.reddit.targets import SITE, Target
from markfetch_sites.writing import day

if TYPE_CHECKING:
    from turbohtml import Document as Tree
    from turbohtml import Element

    from markfetch import Context

_COMMENTS = "shreddit-comment, faceplate-partial[src*=more-comments]"


def read(response: Response, target: Target, context: Context[Any]) -> Document | None:
    tree = parsed(response)
    if target.kind == "listing":
        elements = tree.select("shreddit-post, shreddit-profile-comment")
        posts = [(_post if each.tag == "shreddit-post" else _own_comment)(each, context) for each in elements]
        return listing(posts, target, elements[-1].attr("comment-id") or elements[-1].attr("id")) if posts else None
    if (element := tree.select_one("shreddit-post")) is None:
        return None
    return thread(_post(element, context), list(_entries(tree, context)), target)


def _post(element: Element, context: Context[Any]) -> Post:
    permalink, link = element.attr("permalink") or "", element.attr("content-href") or ""
    return Post(
        title=element.attr("post-title") or "",
        permalink=permalink,
        author=element.attr("author") or "",
        subreddit=element.attr("subreddit-prefixed-name") or "",
        score=number_in(element.attr("score")),
        comments=number_in(element.attr("comment-count")),
        date=day(element.attr("created-timestamp")),
        body=_markdown(context, element, "[id$=-post-rtjson-content]", "[slot=text-body]"),
        links=[link] if link.startswith("http") and not link.endswith(permalink) else [],
        labels=[
            label for label in (text_in(element, "shreddit-post-flair"), "NSFW" * ("nsfw" in element.attrs)) if label
        ],
    )


def _own_comment(element: Element, context: Context[Any]) -> Post:
    return Post(
        title=text_in(element, "h2", "a[href*='/comments/']") or "a post",
        permalink=element.attr("href") or "",
        author=element.attr("author-name") or text_in(element, "a[href^='/user/']"),
        date=day(element.attr("comment-created-timestamp") or attribute_in(element, "faceplate-timeago", "ts")),
        body=_markdown(context, element, "[id$=-post-rtjson-content]"),
        is_comment=True,
    )


def _entries(tree: Tree, context: Context[Any]) -> Iterator[Reply | CutOff]:
    for element in tree.select(_COMMENTS):
        if element.tag == "shreddit-comment":
            own = (body for body in element.select("[slot=comment]")[:1] if body.closest("shreddit-comment") == element)
            yield Reply(
                depth=number_in(element.attr("depth")) or 0,
                id=(element.attr("thingid") or "").removeprefix("t1_"),
                author=element.attr("author") or "",
                score=number_in(element.attr("score")),
                date=day(element.attr("created")),
                body=next((context.to_markdown(body.inner_html, SITE) for body in own), "\\[deleted\\]"),
            )
            continue
        count = number_in(text_in(element)) or number_in(attribute_in(element, "faceplate-number", "number")) or 0
        if (parent := element.closest("shreddit-comment")) is None:
            yield CutOff(0, count)
        else:
            yield CutOff((number_in(parent.attr("depth")) or 0) + 1, count, parent.attr("permalink") or "")


def _markdown(context: Context[Any], element: Element, *selectors: str) -> str:
    bodies = (body for selector in selectors for body in element.select(selector))
    return next((context.to_markdown(body.inner_html, SITE) for body in bodies), "")
